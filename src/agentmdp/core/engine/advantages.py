"""The advantage q(s, a) - v(s) of each choice, to about twice the digits of floating point.

Good values nearly cancel in it, so ordinary arithmetic would leave only rounding. But the rounding
error of a sum or a product is itself a floating-point number, which can be found and carried along.
The methods are Knuth's and Dekker's, and for long sums that of Rump, Ogita and Oishi.
"""

from typing import NamedTuple

import numpy as np

from agentmdp.core.arrays import Floats, Indices, Mask
from agentmdp.core.engine.table import Table

BLOCK = 2000  # choices whose arrays fit in the processor's cache


class Advantages(NamedTuple):
    gain: Floats
    error: Floats  # the most that each gain can be off
    level: Mask  # the outcomes for which r + gamma v(s') is exactly v(s)


def advantages(table: Table, gamma: float, values: Floats, lost: Floats | None) -> Advantages:
    """`lost` is what rounding took from each of the table's probabilities, if anything."""
    ahead, ahead_error = _product(np.float64(gamma), values)
    gain, size = np.zeros((2, len(table.choice_state)))
    level = np.zeros(len(table.choice), dtype=bool)
    for start in range(0, len(gain), BLOCK):
        block, edges = slice(start, start + BLOCK), table.first_outcome[start : start + BLOCK + 1]
        own, first = slice(edges[0], edges[-1]), edges[:-1] - edges[0]
        p, reward, target = table.probability[own], table.reward[own], table.next_state[own]
        here, there = values[table.choice_state[table.choice[own]]], ahead[target]

        change, first_error = _sum(there, -here)
        term, second_error = _sum(change, reward)
        term_error = ahead_error[target] + first_error + second_error
        weighted, small = _product(p, term)
        small += p * term_error + (0 if lost is None else lost[own] * term)
        exact, left_over = _totals(weighted, first)
        gain[block] = exact + (left_over + np.add.reduceat(small, first))
        size[block] = np.add.reduceat(p * (abs(reward) + abs(here) + abs(there)), first)
        level[own] = (term == 0) & (term_error == 0)
    return Advantages(gain, table.rounding * (abs(gain) + 8 * table.rounding * size), level)


def lost_in_mixing(table: Table, weights: Floats) -> Floats:
    """What rounding takes from each pi(a | s) p(s', r | s, a), where p is scaled to sum to 1."""
    lost = np.zeros(len(table.choice))
    for start in range(0, len(weights), BLOCK):
        edges = table.first_outcome[start : start + BLOCK + 1]
        own = slice(edges[0], edges[-1])
        exact, left_over = _totals(table.probability[own], edges[:-1] - edges[0])
        mixed, error = _product(weights[table.choice[own]], table.probability[own])
        lost[own] = error - mixed * (exact - 1 + left_over).repeat(np.diff(edges))
    return lost[weights[table.choice] > 0]


def _sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a + b as it is rounded, and its error."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _product(a: Floats | np.float64, b: Floats) -> tuple[Floats, Floats]:
    """a * b as it is rounded, and its error. Halves of 26 bits multiply exactly."""
    a_high, b_high = ((big := x * (2**27 + 1)) - (big - x) for x in (a, b))
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _totals(terms: Floats, first: Indices) -> tuple[Floats, Floats]:
    """Each run's sum, as that of its terms' leading bits, which is exact, and that of the rest."""
    reach = np.ldexp(2.0, np.frexp(np.add.reduceat(abs(terms), first))[1])
    reach = reach.repeat(np.diff(first, append=len(terms)))
    leading = (reach + terms) - reach
    return np.add.reduceat(leading, first), np.add.reduceat(terms - leading, first)
