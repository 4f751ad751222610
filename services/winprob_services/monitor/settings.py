"""When the monitor raises an alert, and what it calls the teams."""

from dataclasses import dataclass, field
from typing import Annotated

from cyclopts import Parameter, validators

from winprob.alerts.thresholds import Thresholds


@Parameter(name="*", group="Alerts")
@dataclass(frozen=True, kw_only=True)
class MonitorSettings:
    alert: Thresholds = field(default_factory=Thresholds)
    drift_alpha: Annotated[float, Parameter(validator=validators.Number(gt=0, lt=1))] = 0.005
    """The evidence that a drift alert needs: the chance of a false alarm in a season."""
    drift_bits: Annotated[float, Parameter(validator=validators.Number(gt=0))] = 0.05
    """The size that it needs too: the departure, in bits a game."""
    teams: Annotated[str | None, Parameter(group="Teams")] = None
    """A table of the teams' own code, name and colour, and league if it matters. It wins over a feed."""
