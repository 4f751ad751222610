"""Limits that more than one service relies on. Each is far above real use."""

MAX_DELAY_S = 300
# Longer than the longest delay, so that a delayed view can always be rebuilt.
HISTORY_S = 2 * MAX_DELAY_S

TICK_S = 1.0
# Without a pulse for this long, some service is dead or behind, and every number is stale.
PULSE_STALE_S = 15.0

MAX_OPEN_GAMES_PER_SHARD = 1000
MAX_BACKLOG = 10_000  # Stream entries waiting in one shard.
MAX_FORECASTERS = 64
MAX_SOURCES_PER_GAME = 8
