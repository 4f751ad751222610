"""Basketball win probability: game state, models and audits, with no sockets and no clock."""
