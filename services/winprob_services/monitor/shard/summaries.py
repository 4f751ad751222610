"""What a finished game adds to each forecaster's calibration."""

from winprob.audit import Summary, summarize_game, summarize_series
from winprob.game.rows import Row
from winprob_services.bus.messages.results import Result, pool_of
from winprob_services.monitor.shard.game import MonitoredGame


def _summary(rows: list[Row], home_won: bool) -> Summary:
    if all(row.period for row in rows):
        return summarize_game(rows, home_won)
    times = [row.time for row in rows if row.time is not None]
    return summarize_series(
        times if len(times) == len(rows) else range(len(rows)), [row.p_home for row in rows], home_won
    )


def results_of(game: MonitoredGame) -> list[Result]:
    header, details = game.header, game.header.details
    if header.home_won is None or header.voided or game.is_partial:
        return []
    return [
        Result(
            details.game_id,
            name,
            pool_of(details.origin or "live", details.season_type),
            header.start,
            details.date,
            details.home,
            details.away,
            details.season_type,
            header.versions.get(name),
            _summary(rows, header.home_won).to_bytes(),
            alerted=tuple(sorted({cause.kind for cause in game.causes(name)})),
        )
        for name, rows in game.timeline.rows.items()
    ]
