"""A small neural network that chooses among classes, some of which a row may rule out."""

from itertools import pairwise
from typing import Final

import numpy as np
from numpy.typing import NDArray

from winprob.models.states import Floats, Ints, Mask

Singles = NDArray[np.float32]
Layers = list[Singles]  # In each, the last row is the bias.

HIDDEN: Final = (64, 48)
BATCH: Final = 512
LEARNING_RATE: Final = 4e-3
WEIGHT_DECAY: Final = 0.1
BORROWED_DECAY: Final = 1.0  # Chosen on left-out games of FIBA and of college women.
EPOCHS: Final = 14
WARM_UP_STEPS: Final = 200


def predict(layers: Layers, inputs: Singles, allowed: Mask) -> Floats:
    layers = _resized(layers, inputs.shape[1], allowed.shape[1])
    return _softmax(_activations(layers, inputs)[-1].astype(np.float64), allowed)


def train(
    inputs: Singles, allowed: Mask, chosen: Ints, rng: np.random.Generator, borrowed: Layers | None = None
) -> Layers:
    """Maximum likelihood by AdamW, at a rate that falls to nothing so that little noise is left.

    Borrowed weights are where the search starts, and what the weights then decay toward in place of zero.
    """
    sizes = (inputs.shape[1], *HIDDEN, allowed.shape[1])
    layers = [rng.normal(0, 1 / np.sqrt(n), (n + 1, m)).astype(np.float32) for n, m in pairwise(sizes)]
    anchors, decay = [np.zeros_like(layer) for layer in layers], WEIGHT_DECAY
    if borrowed:
        anchors = _resized(borrowed, sizes[0], sizes[-1])
        layers, decay = [anchor.copy() for anchor in anchors], BORROWED_DECAY
    means, squares = [np.zeros_like(layer) for layer in layers], [np.zeros_like(layer) for layer in layers]
    steps = WARM_UP_STEPS + EPOCHS * len(chosen) // BATCH
    for step in range(steps):
        rows = rng.integers(len(chosen), size=BATCH)
        *below, scores = _activations(layers, inputs[rows])
        error = _softmax(scores, allowed[rows])
        error[np.arange(BATCH), chosen[rows]] -= 1
        error /= BATCH
        rate = LEARNING_RATE * min(step / WARM_UP_STEPS, 1) * (1 - step / steps)
        by_layer = list(zip(layers, anchors, means, squares, below, strict=True))
        for layer, anchor, mean, square, values in reversed(by_layer):
            gradient = np.vstack([values.T @ error, error.sum(axis=0)])
            error = (error @ layer[:-1].T) * (values > 0)
            mean += 0.1 * (gradient - mean)
            square += 0.005 * (gradient**2 - square)
            layer -= rate * (mean / np.sqrt(square + 1e-12) + decay * (layer - anchor))
    return layers


def _resized(layers: Layers, inputs: int, classes: int) -> Layers:
    """For another league's or release's network: its last inputs dropped, or more added with no weight."""
    first, *hidden, last = layers
    if (len(first) - 1, last.shape[1]) == (inputs, classes):
        return layers
    weights = np.pad(first[:-1][:inputs], ((0, max(inputs + 1 - len(first), 0)), (0, 0)))
    return [np.vstack([weights, first[-1]]), *hidden, np.pad(last, ((0, 0), (0, classes - last.shape[1])))]


def _activations(layers: Layers, inputs: Singles) -> list[Singles]:
    values = [inputs]
    for layer in layers:
        if len(values) > 1:
            np.maximum(values[-1], 0, out=values[-1])
        values.append(values[-1] @ layer[:-1] + layer[-1])
    return values


def _softmax(scores: NDArray[np.floating], allowed: Mask) -> Floats:
    scores = np.where(allowed, scores, -np.inf)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    p: Floats = odds / odds.sum(axis=1, keepdims=True)
    return p
