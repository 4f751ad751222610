"""From what has changed in some games' inputs to the rows that the monitor needs."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from winprob.game.details import OPEN
from winprob.game.machine import replay
from winprob.game.rows import Row
from winprob.game.state import FINAL, State
from winprob.models import Model, load_model
from winprob.timeline import Stretch, score_stretches
from winprob_services.bus.messages.forecasts import GameUpdate, Header, Replace
from winprob_services.model.game_inputs import GameInputs
from winprob_services.model.headers import header_of
from winprob_services.model.settings import ModelSettings


class _Rescore(NamedTuple):
    update: GameUpdate
    header: Header
    start: int
    stretch: Stretch


def load_models(settings: ModelSettings) -> dict[str, Model]:
    """By forecaster name, the one on air first. A second fit of one model is told apart by its version."""
    models: dict[str, Model] = {}
    for model in map(load_model, (settings.model, *settings.shadow_models)):
        namesake = models.setdefault(model.name, model)
        if namesake.version != model.version:
            models[f"{model.name}@{model.version}"] = model
    return models


class Rescorer:
    def __init__(self, models: Mapping[str, Model], settings: ModelSettings) -> None:
        self._models = models
        self._settings = settings
        self._on_air = next(iter(models))
        self._versions = {name: model.version for name, model in models.items()}

    def review(self, games: Iterable[GameInputs], now: float) -> list[GameUpdate]:
        """A message for each game that has news at the tick `now`, from one call of each model."""
        reviewed: list[tuple[GameInputs, GameUpdate]] = []
        rescores: list[_Rescore] = []
        for inputs in games:
            inputs.settle()
            last, header = inputs.facts.header, header_of(inputs, self._on_air, now, self._settings)
            at = inputs.received_at or now
            update = GameUpdate(inputs.game_id, at, inputs.is_backfill, header, [], inputs.points_caught_up)
            if (start := self._first_stale_row(inputs, last, header)) is not None:
                rescores.append(self._rescore(inputs, update, header, start))
            for name, start in inputs.points_from.items():
                points = inputs.outsiders[name].plays[start:]
                rows = [Row(p.play_id, p.period, p.clock, p.p_home, time=p.time) for p in points]
                update.replacements.append(Replace(name, start, rows))
            reviewed.append((inputs, update))
        if rescores:
            self._score(rescores)
        for inputs, update in reviewed:
            if update.header == inputs.facts.header:
                update.header = None
            else:
                inputs.note(header=update.header)
        return [update for _, update in reviewed if update.header or update.replacements]

    def _first_stale_row(self, inputs: GameInputs, last: Header | None, header: Header) -> int | None:
        if header.series:
            return None
        if last is None or _basis(last) != _basis(header):
            return 0
        aired, start = inputs.aired, inputs.plays_from.get(header.source or "")
        if header.borrowed:
            start = aired.changed_from if inputs.plays_from else None
        if start is None and header.closing != last.closing:
            start = len(aired.plays)
        while start and aired.states[start].phase == FINAL:  # What follows can undo that final.
            start -= 1
        # One timeline never mixes two models. A finished game keeps its own until its plays change.
        if self._is_from_other_models(header) and (start is not None or header.status in OPEN):
            return 0
        return start

    def _is_from_other_models(self, header: Header) -> bool:
        return header.versions != self._versions or header.forecaster != self._on_air

    def _rescore(self, inputs: GameInputs, update: GameUpdate, header: Header, start: int) -> _Rescore:
        is_new_model = bool(header.versions) and self._is_from_other_models(header)
        if self._is_from_other_models(header):
            update.replacements += [Replace(name, 0, []) for name in header.versions.keys() - self._models]
            header = replace(header, forecaster=self._on_air, versions=self._versions)
        if header.source is None:
            return _Rescore(update, header, 0, Stretch(inputs.details, [], [State()]))
        plays, states = [*inputs.aired.plays[start:], *header.closing], inputs.aired.states[start:]
        states += replay(header.closing, states[-1])
        # What a new model makes of plays that have been aired is no news either.
        if caught_up := len(inputs.aired.plays) if is_new_model else inputs.plays_caught_up(header.source):
            update.caught_up |= dict.fromkeys(self._models, caught_up)
        return _Rescore(update, header, start, Stretch(inputs.details, plays, states))

    def _score(self, rescores: list[_Rescore]) -> None:
        stretches = [rescore.stretch for rescore in rescores]
        for name, model in self._models.items():
            for rescore, scored in zip(rescores, score_stretches(model, stretches), strict=True):
                rescore.update.replacements.append(Replace(name, rescore.start, scored.rows))
                if name == self._on_air and rescore.start == 0:
                    rescore.update.header = replace(rescore.header, p_pregame=scored.p_before)


def _basis(header: Header) -> tuple[object, ...]:
    """What every row depends on."""
    details = header.details
    return header.source, header.borrowed, details.home_spread, details.p_pregame, details.total
