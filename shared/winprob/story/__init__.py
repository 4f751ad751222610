"""Who moved the probability: each play's credit, a game's story, and the leaders of many games."""
