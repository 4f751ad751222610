"""ESPN: its documents, and the tables that wehoop and hoopR make of them."""

FORECASTER = "espn"  # The name under which its own probabilities are audited.
