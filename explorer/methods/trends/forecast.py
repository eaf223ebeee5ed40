"""The chance that a phrase breaks out, learned from the outcomes that were known at the time.

A small neural network is trained a little in every cycle, so no cycle waits for a refit and its state is
a few arrays. Near misses teach it too: it learns which of four shares of the bar a phrase will reach.
"""

import numpy as np

from explorer.methods.trends.memory import Diary
from explorer.methods.trends.signals import NEWEST, SIGNALS, STAYING, TRUST_SIGNALS

_LEVELS = np.array([0.7, 0.85, 1, 1.3], np.float32)
_HIDDEN = 32
_BATCH, _STEPS, _RATE = 256, 12, 3e-3
_SHRINKAGE = 20.0
_MOST_EXAMPLES = 40_000
_SCHOOLING, _STEPS_AFTER = 6_000, 3  # after that many steps, these few per cycle keep it up to date
# Row 0 of the weights is the full forecast, row 1 the one that does not see trust.
_SEEN = np.ones((2, 1, SIGNALS), np.float32)
_SEEN[1, :, -TRUST_SIGNALS:] = 0
_CUTS = np.cumsum([SIGNALS * _HIDDEN, _HIDDEN, SIGNALS, _HIDDEN, len(_LEVELS)])


class Forecast:
    KEPT = ("weights", "smoothed", "moments", "steps", "scale", "examples", "calibration")

    def __init__(self) -> None:
        self.weights = np.zeros((2, _CUTS[-1]), np.float32)
        self.weights[:, : _CUTS[0]] = np.random.default_rng(0).normal(0, SIGNALS**-0.5, _CUTS[0])
        self.smoothed = self.weights.copy()
        self.moments = np.zeros((2, *self.weights.shape), np.float32)
        self.steps = np.zeros(1, np.int64)
        self.scale = np.array([[0], [1]], np.float32).repeat(SIGNALS, axis=1)
        self.examples = Diary(signals=(np.float32, SIGNALS), reached=np.float32, weight=np.float32)
        self.calibration = np.array([1.0, 0.0])

    def odds(self, signals: np.ndarray) -> np.ndarray:
        """Log odds of a breakout, with trust and without it."""
        return self._forward(self.smoothed, signals)[0] + _layers(self.smoothed)[4][:, :, 2]

    def chance(self, odds: np.ndarray) -> np.ndarray:
        return _logistic(self.calibration[0] * odds + self.calibration[1])

    def learn(self, cycle: int, signals: np.ndarray, reached: np.ndarray) -> None:
        """Add a pool whose outcome is now known: the highest share of its bar that each phrase reached."""
        random = np.random.default_rng(abs(cycle))
        # Most of a pool is far from its bar and stays there. A few of those, weighted, stand for all.
        odds = np.where(reached >= _LEVELS[0], 1, np.clip(6 * np.exp(2 * signals[:, STAYING]), 0.04, 1))
        kept = random.random(len(odds)) < odds
        self.examples.write(cycle, signals=signals[kept], reached=reached[kept], weight=1 / odds[kept])
        self.examples.keep_newest(_MOST_EXAMPLES)
        examples = self.examples.rows
        if not kept.any():
            return
        if self.steps[0] < 40 * _STEPS:
            self.scale[:] = examples["signals"].mean(axis=0), examples["signals"].std(axis=0) + 0.1
        most = _STEPS if self.steps[0] < _SCHOOLING else _STEPS_AFTER
        for _ in range(min(most, 2 + kept.sum() // 6)):
            self._step(examples.take(random.integers(len(examples), size=_BATCH)), _SHRINKAGE / len(examples))
        self.smoothed += 0.2 * (self.weights - self.smoothed)

    def calibrate(self, known: np.ndarray) -> None:
        """One Newton step of Platt's scaling, on the `odds` that were shown and whether each `came_true`."""
        inputs, chances = np.array([known["odds"], np.ones(len(known))]), self.chance(known["odds"])
        prior = np.diag([10.0, 1.0])
        slope = inputs @ (known["came_true"] - chances) - prior @ (self.calibration - [1, 0])
        step = np.linalg.solve((inputs * chances * (1 - chances)) @ inputs.T + prior, slope)
        self.calibration = np.maximum(self.calibration + np.clip(step, -0.3, 0.3), [0.1, -np.inf])

    def _forward(self, weights: np.ndarray, signals: np.ndarray) -> tuple[np.ndarray, ...]:
        first, second, direct, bias, _ = _layers(weights)
        inputs = np.clip((signals - self.scale[0]) / self.scale[1], -8, 8) * _SEEN
        hidden = np.maximum(inputs @ first + bias, 0)
        guess = signals[:, STAYING] + signals[:, NEWEST] - 1
        return guess + (hidden @ second + inputs @ direct)[:, :, 0], inputs, hidden

    def _step(self, batch: np.ndarray, shrinkage: float) -> None:
        """One step of Adam on the weighted log loss."""
        odds, inputs, hidden = self._forward(self.weights, np.ascontiguousarray(batch["signals"]))
        _, second, _, _, thresholds = _layers(self.weights)
        errors = _logistic(odds[:, :, None] + thresholds) - (batch["reached"][:, None] >= _LEVELS)
        errors *= batch["weight"][:, None] / (len(batch) * len(_LEVELS))
        error = errors.sum(axis=2, keepdims=True)
        back = (hidden > 0) * (error * second.mT)
        parts = [inputs.mT @ back, hidden.mT @ error, inputs.mT @ error, back.sum(axis=1), errors.sum(axis=1)]
        slope = np.concatenate([part.reshape(2, -1) for part in parts], axis=1)
        slope[:, : _CUTS[2]] += shrinkage * self.weights[:, : _CUTS[2]]
        self.steps += 1
        self.moments[0] += 0.1 * (slope - self.moments[0])
        self.moments[1] += 0.01 * (slope**2 + 1e-16 - self.moments[1])
        self.weights -= _RATE * self.moments[0] / np.sqrt(self.moments[1] / (1 - 0.99 ** int(self.steps[0])))
        # Weights that shrink toward nothing would become subnormal numbers, which are very slow.
        self.weights[np.abs(self.weights) < 1e-9] = 1e-9


def _layers(weights: np.ndarray) -> tuple[np.ndarray, ...]:
    shapes = [(SIGNALS, _HIDDEN), (_HIDDEN, 1), (SIGNALS, 1), (1, _HIDDEN), (1, len(_LEVELS))]
    ends = zip([0, *_CUTS], _CUTS, shapes, strict=False)
    return tuple(weights[:, first:end].reshape(2, *shape) for first, end, shape in ends)


def _logistic(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)
