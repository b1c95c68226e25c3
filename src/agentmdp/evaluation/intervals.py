"""Confidence intervals for a mean over tasks.

The task is the unit, since trials of one task resemble each other. To find the lower limit, add
one unseen task with the worst possible score, and ask how low the mean could be if the tasks were
weighted at random. The upper limit adds the best possible score. This is Gaffke's bound, with a
beta distribution fitted in place of sampling the weights. For scores that are all 0 or 1, it is
exactly the Clopper-Pearson interval.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agentmdp.core.arguments import finite


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def over_tasks(scores: ArrayLike, level: float = 0.95) -> Interval:
    """The mean of one score from 0 to 1 for each task, and where the mean of all such tasks is."""
    return bounded_mean(_checked(scores, "scores"), level, least=0, most=1)


def paired_difference(first: ArrayLike, second: ArrayLike, level: float = 0.95) -> Interval:
    """How much better the second agent is, from both agents' scores on the same tasks."""
    before, after = _checked(first, "first"), _checked(second, "second")
    if len(before) != len(after):
        raise ValueError(f"first has {len(before)} tasks and second has {len(after)}")
    return bounded_mean(after - before, level, least=-1, most=1)


def bounded_mean(values: ArrayLike, level: float, least: float, most: float) -> Interval:
    """The mean of values that lie from `least` to `most`, and where the mean of all such is."""
    scores = np.asarray(values, dtype=float)
    if not 0 < finite(level, "level") < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, not {level!r}")
    mean, tail = float(scores.mean()), (1 - float(level)) / 2
    low = _reweighted_mean(np.append(scores, least), tail)
    high = _reweighted_mean(np.append(scores, most), 1 - tail)
    return Interval(mean, min(low, mean), max(high, mean))


def _reweighted_mean(scores: NDArray[np.float64], quantile: float) -> float:
    """A quantile of the mean of the scores, under weights from a flat Dirichlet distribution."""
    from scipy.special import betaincinv

    least, span = scores.min(), np.ptp(scores)
    if span == 0:
        return float(least)
    scaled = (scores - least) / span
    mean, variance = scaled.mean(), scaled.var() / (len(scores) + 1)
    size = mean * (1 - mean) / variance - 1
    return float(least + span * betaincinv(mean * size, (1 - mean) * size, quantile))


def _checked(values: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        scores = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be a sequence of numbers") from None
    if scores.ndim != 1 or not len(scores):
        raise ValueError(f"{name} must have one number for each of one or more tasks")
    if not (is_score := (scores >= 0) & (scores <= 1)).all():
        task = is_score.argmin()
        raise ValueError(f"{name}[{task}] must be from 0 to 1, not {scores[task]}")
    return scores
