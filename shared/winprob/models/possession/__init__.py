"""The default model: a process of possessions, solved backward from the buzzer."""

from winprob.models.possession.table import PossessionModel

load = PossessionModel

__all__ = ["PossessionModel", "load"]
