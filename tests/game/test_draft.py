from typing import get_type_hints

from winprob.game.state import Draft, State


def test_a_draft_has_a_states_fields_in_order():
    assert list(get_type_hints(Draft).items()) == list(get_type_hints(State).items())
