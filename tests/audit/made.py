"""Series for the tests."""

from dataclasses import replace

import numpy as np

from winprob.simulate.brownian import BrownianProcess


def brownian(games, seed=0, **settings):
    """So many games as one `Paths`."""
    batches = list(BrownianProcess(**settings).draw(games, seed))
    return replace(batches[0], expected=np.vstack([batch.expected for batch in batches])).paths
