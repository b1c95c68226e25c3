"""The off-switch game of Hadfield-Menell, Dragan, Abbeel and Russell (2017).

An action is worth U to the human. The agent can act (U), switch itself off (0), or defer to the
human, who knows U and allows the action with probability allow(U). Deferring gains

    E[allow(U) U] - max(E[U], 0).

A rational human allows exactly when U > 0. A noisy one, with temperature beta, allows with
probability 1 / (1 + exp(-U / beta)).
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from agentmdp.core.arguments import finite

# A normal density is 0 in floating point this many standard deviations out, and a mistake this
# many temperatures from indifference has probability below 1e-17.
REACH = 40.0


def deference_gain(mean: float, std: float, noise: float = 0.0) -> float:
    """The value of deferring less that of the better of acting and switching off.

    The agent believes U is normal with this `mean` and `std`; a `std` of 0 is certainty.
    `noise` is the human's beta, and 0 is a rational human.
    """
    # Changing the sign of U swaps the roles of acting and switching off, and nothing else.
    mean = abs(finite(mean, "mean"))
    std, noise = finite(std, "std", low=0), finite(noise, "noise", low=0)
    return _rational_gain(mean, std) - _cost_of_mistakes(mean, std, noise)


def _rational_gain(mean: float, std: float) -> float:
    """E[max(-U, 0)]: the harm that a rational human would block."""
    if mean >= REACH * std:
        return 0.0
    z = mean / std
    density, tail = math.exp(-z * z / 2) / math.sqrt(2 * math.pi), math.erfc(z / math.sqrt(2)) / 2
    return max(std * density - mean * tail, 0.0)


def _cost_of_mistakes(mean: float, std: float, noise: float) -> float:
    """E[|U| P(the human errs | U)]."""
    if noise == 0:
        return 0.0

    def cost(u: NDArray[np.float64]) -> NDArray[np.float64]:
        with np.errstate(over="ignore"):
            return np.asarray(np.abs(u) / (1 + np.exp(np.abs(u) / noise)))

    if std == 0:
        return float(cost(np.array(mean)))
    # Integrate over z = (u - mean) / std, on each side of the kink at u = 0 separately, and only
    # where both factors matter. The narrower of the two then always spans the nodes.
    nodes, weights = _quadrature()
    total = 0.0
    for u_low, u_high in (-REACH * noise, 0.0), (0.0, REACH * noise):
        low, high = max((u_low - mean) / std, -REACH), min((u_high - mean) / std, REACH)
        if low < high:
            z = low + (high - low) * (nodes + 1) / 2
            density = np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
            total += (high - low) / 2 * float(weights @ (density * cost(mean + std * z)))
    return total


@cache
def _quadrature() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return np.polynomial.legendre.leggauss(300)
