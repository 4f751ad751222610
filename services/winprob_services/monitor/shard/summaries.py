"""What a finished game adds to each forecaster's calibration."""

from winprob.audit import Summary, summarize_games, summarize_series
from winprob.game.details import Details, pool_of
from winprob.game.rows import Row
from winprob.game.rules import Rules
from winprob_services.bus.messages.fields import shared_fields
from winprob_services.bus.messages.results import Result
from winprob_services.monitor.shard.game import MonitoredGame

_from_details = shared_fields(Details, Result, but=["league"])


def _summary(rows: list[Row], home_won: bool, rules: Rules) -> Summary:
    if all(row.period for row in rows):
        return summarize_games([(rows, home_won)], rules)[0]
    times = [row.time for row in rows if row.time is not None]
    return summarize_series(
        times if len(times) == len(rows) else range(len(rows)), [row.p_home for row in rows], home_won
    )


def results_of(game: MonitoredGame) -> list[Result]:
    header, details = game.header, game.details
    if header.home_won is None or header.voided or game.is_partial:
        return []
    return [
        Result(
            **_from_details(details),
            league=game.rules.league,
            pool=pool_of(details.origin or "live", details.season_type),
            forecaster=name,
            start=header.start,
            model_version=header.versions.get(name),
            summary=_summary(rows, header.home_won, game.rules).to_bytes(),
            alerted=tuple(sorted({cause.kind for cause in game.causes(name)})),
        )
        for name, rows in game.timeline.rows.items()
    ]
