"""The probability in one situation that a person describes."""

from winprob.calculator.answer import Answer, calculate
from winprob.calculator.fields import Situation, situation
from winprob.calculator.state import state_of
from winprob.calculator.words import odds_against

__all__ = ["Answer", "Situation", "calculate", "odds_against", "situation", "state_of"]
