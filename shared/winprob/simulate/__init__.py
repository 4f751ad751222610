"""Games drawn from a known process, whose forecasts are therefore known to be right, or wrong.

`winprob.simulate.possession.simulate_games` draws whole play-by-play, and
`winprob.simulate.brownian.BrownianProcess` draws margins and their probabilities.
"""
