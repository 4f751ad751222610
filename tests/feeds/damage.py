"""Documents as a faulty feed or sender might give them."""

import json

ODD_VALUES = [
    None,
    True,
    -1,
    4,
    10**30,
    1e308,
    "",
    "x" * 600,
    "NaN",
    "9999-01-01T00:00Z",
    [],
    [[]],
    {},
    {"id": 1},
]


def damaged(document, rng):
    """A copy with one value, at any depth, removed or replaced."""
    document = node = json.loads(json.dumps(document))
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85):
            break
        node = node[key]
    if rng.random() < 0.2:
        del node[key]
    else:
        node[key] = rng.choice(ODD_VALUES)
    return document
