"""A state while one play is being applied to it."""

from typing import Any, TypeAlias

import msgspec

from winprob.game.state import State

# State's fields, but writable: a copy in and out costs less than a single `_replace`.
Draft: TypeAlias = Any
new_draft = msgspec.defstruct("Draft", State._fields, gc=False)
