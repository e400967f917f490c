"""Turns a label's lead over the others into the chance that it is right (Platt, 1999)."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MAX_LEAD = 20.0
GUESS = np.array([0.0, 1.0, 0.0])  # The curve before any evidence, and what little evidence is drawn toward.
PULL = 1.0
STEPS = 100


def leads(scores: Floats) -> Floats:
    """The log odds of each row's best score against the rest. A label with no competitor has a lead of 0.

    >>> leads(np.log([[0.1, 0.8, 0.1]])).round(3).tolist()
    [1.386]
    """
    rest = np.exp(scores - scores.max(axis=1, keepdims=True))
    rest[np.arange(len(rest)), rest.argmax(axis=1)] = 0
    odds: Floats = rest.sum(axis=1)
    return np.minimum(-np.log(np.where(odds > 0, odds, 1)), MAX_LEAD)


def fit(lead: Floats, right: NDArray[np.bool_]) -> Floats:
    """A logistic curve through past outcomes, given oldest first. Later ones count more, as the model improves.

    >>> curve = fit(np.full(1000, 9.0), np.arange(1000) % 4 > 0)
    >>> confidence(curve, np.array([9.0])).round(2).tolist()
    [0.75]
    """
    inputs, recency = _inputs(lead), np.linspace(0, 2, len(lead) + 1)[1:]
    # The logistic loss never bends more than this, so these steps cannot overshoot as Newton's own can.
    bend = (inputs.T * recency) @ inputs / 4 + PULL * np.eye(len(GUESS))
    curve, step = GUESS.copy(), np.linalg.inv(bend)
    for _ in range(STEPS):
        curve += step @ (inputs.T @ (recency * (right - _logistic(inputs @ curve))) - PULL * (curve - GUESS))
    return curve


def confidence(curve: Floats, lead: Floats) -> Floats:
    return _logistic(_inputs(lead) @ curve)


def _inputs(lead: Floats) -> Floats:
    return np.column_stack([np.ones(len(lead)), lead, np.arcsinh(lead)])


def _logistic(values: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(values / 2)) / 2
    return chances
