"""Policy iteration with as many digits as it takes, for models that floating point cannot settle.

An episode can last astronomically long, and then an advantage far below rounding adds up to a real
one. How long is bounded beforehand, which says how many digits are enough.

States are eliminated one at a time, as by Grassmann, Taksar and Heyman. A state's chance of being
left is the sum of its ways out, and never 1 less its chance of staying, so no probability is ever
subtracted from another.
"""

import decimal
import heapq
import math
from dataclasses import replace
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agentmdp.core.arrays import Floats, Indices
from agentmdp.core.engine import graphs, loops
from agentmdp.core.engine.table import Table

Decimals: TypeAlias = NDArray[Any]

MAX_WORK = 3e7  # multiplications of short numbers, which is some ten seconds
SPARE_DIGITS = 40
OVERFLOW = "the rewards are so large that the values overflow"
as_decimals: Any = np.frompyfunc(Decimal, 1, 1)


def policy_values(table: Table, gamma: float, weights: Floats) -> Floats:
    used = np.flatnonzero(weights)
    with decimal.localcontext(decimal.Context()):
        return _as_floats(_Model(table.keeping(used), gamma, weights[used]).values(weights[used]))


def optimum(table: Table, gamma: float, chosen: Indices) -> tuple[Floats, Indices]:
    with decimal.localcontext(decimal.Context()):
        model = _Model(table, gamma)
        while True:
            values = model.values(
                np.bincount(chosen, minlength=len(table.choice_state)).astype(float)
            )
            gain = model.advantages(values)
            improved = _improved(model, gain, chosen)
            if np.array_equal(improved, chosen):
                break
            chosen = improved
        if gamma == 1:
            loops.refuse_swinging(table, gain >= -model.tie, values < -model.tie)
        return _as_floats(values), chosen


def _improved(model: "_Model", gain: Decimals, chosen: Indices) -> Indices:
    table, gain = model.table, gain.copy()
    while True:
        best = table.best(gain)
        improved = np.where(gain[best] > model.tie, best, chosen)
        if model.gamma < 1 or not (trapped := loops.trapped(table, improved)).any():
            return improved
        looping = table.keeping(improved[trapped])
        loop = graphs.components(looping.source, looping.next_state, len(table.states))
        closing = improved[trapped & (improved != chosen)]
        for start in {loop[state]: state for state in table.choice_state[closing]}.values():
            model.spend(10 * len(table.states))
            own = np.flatnonzero(loop[looping.choice_state] == loop[start])
            if _gains(looping.keeping(own), start):
                raise loops.no_optimum(table, start, loops.GAINS)
        gain[closing] = 0


def _gains(loop: Table, start: int) -> bool:
    """Whether a lap gains more than rounding explains, as it explains 0.1 + 0.2 - 0.3."""
    is_rounded = (loop.reward % 1 != 0) | (loop.probability * 2**20 % 1 != 0)
    if not is_rounded.any():
        return True
    lap = loop.ending_at(loop.next_state == start)
    everywhere = np.ones(len(lap.choice_state))
    gain, rounding = (
        policy_values(replace(lap, reward=reward), 1, everywhere)[start]
        for reward in (lap.reward, 1e-15 * abs(lap.reward) * is_rounded)
    )
    return bool(gain > rounding)


class _Model:
    """A table in decimals. Making one sets the precision of the current context."""

    def __init__(self, table: Table, gamma: float, weights: Floats | None = None) -> None:
        self.table, self.gamma = table, Decimal(gamma)
        sizes = np.log10(np.append(abs(table.reward[table.reward != 0]), 1))
        below = math.ceil(_digits_in_length(table, gamma, weights) - sizes.min()) + SPARE_DIGITS
        digits = 2 * below + math.ceil(sizes.max())
        decimal.getcontext().prec = digits
        self.tie = Decimal(10) ** -below  # a gain that no episode is long enough to make count
        self._work_left = MAX_WORK / (1 + (digits / 150) ** 2)
        self.spend(4 * len(table.choice))
        self._reward, p = as_decimals(table.reward), as_decimals(table.probability)
        self._p = p / np.add.reduceat(p, table.first_outcome[:-1])[table.choice]

    def advantages(self, values: Decimals) -> Decimals:
        table = self.table
        self.spend(len(table.choice))
        terms = self._p * (self._reward + self.gamma * values[table.next_state])
        return np.add.reduceat(terms, table.first_outcome[:-1]) - values[table.choice_state]

    def values(self, weights: Floats) -> Decimals:
        # Each state's equation is v = (pay + sum of move * v') / (end + sum of move).
        table, size, zero = self.table, len(self.table.states), Decimal(0)
        pay, end, values = [zero] * size, [zero] * size, np.full(size, zero)
        moves: dict[int, dict[int, Decimal]] = {state: {} for state in table.acting.tolist()}
        entering: dict[int, set[int]] = {state: set() for state in moves}

        def add_move(source: int, target: int, chance: Decimal) -> None:
            if target not in moves:
                end[source] += chance
            elif target != source:
                moves[source][target] = moves[source].get(target, zero) + chance
                entering[target].add(source)

        used = np.flatnonzero(weights[table.choice])
        self.spend(4 * len(used))
        for i, source in zip(used.tolist(), table.source[used].tolist(), strict=True):
            chance = Decimal(weights[table.choice[i]]) * self._p[i]
            pay[source] += chance * self._reward[i]
            end[source] += chance * (1 - self.gamma)
            add_move(source, int(table.next_state[i]), chance * self.gamma)

        waiting, eliminated = [(0, state) for state in moves], []
        while waiting:
            guessed, state = heapq.heappop(waiting)  # the one that adds the fewest moves
            if (work := len(entering[state]) * len(moves[state])) > guessed:
                heapq.heappush(waiting, (work, state))
                continue
            self.spend(work + 4 * len(entering[state]) + len(moves[state]))
            onward = moves.pop(state)
            leaving = end[state] + sum(onward.values())
            for target in onward:
                entering[target].remove(state)
            for source in entering[state]:
                share = moves[source].pop(state) / leaving
                pay[source] += share * pay[state]
                end[source] += share * end[state]
                for target, chance in onward.items():
                    add_move(source, target, share * chance)
            eliminated.append((state, onward, leaving))
        for state, onward, leaving in reversed(eliminated):
            values[state] = (pay[state] + sum(p * values[s] for s, p in onward.items())) / leaving
        return values

    def spend(self, multiplications: int) -> None:
        self._work_left -= multiplications
        if self._work_left < 0:
            raise ValueError(
                "the model is too ill-conditioned for floating point to vouch for its values, and "
                "too large to solve with more digits. Look for episodes that almost never end, or "
                "loops that break even, or use a lower gamma"
            )


def _digits_in_length(table: Table, gamma: float, weights: Floats | None) -> float:
    """At most how many digits the mean length of an episode has, under any policy that ends it."""
    if gamma < 1:
        return -math.log10(1 - gamma)
    # From the least chance of ending within some steps, if every policy has one.
    ended, first = table.terminal.astype(float), table.first_choice[table.acting]
    for steps in range(1, min(len(ended), 10**8 // len(table.choice), 2000) + 1):
        ahead = table.expected(ended)
        worst = (
            np.minimum.reduceat(ahead, first)
            if weights is None
            else np.add.reduceat(ahead * weights, first)
        )
        ended[table.acting] = worst
        if ended.min() > 1e-250:
            return math.log10(steps / ended.min())
    # Otherwise each loop has a way out that visits no state twice, and is at most this rare.
    rarity, rarest = -np.log10(table.probability), np.zeros(len(ended))
    np.maximum.at(
        rarest, table.source, rarity - (0 if weights is None else np.log10(weights)[table.choice])
    )
    loop = graphs.components(table.source, table.next_state, len(ended))
    return float(np.bincount(loop, rarest).max()) + 2 * math.log10(len(ended))


def _as_floats(values: Decimals) -> Floats:
    floats = values.astype(np.float64)
    if not np.isfinite(floats).all():
        raise ValueError(OVERFLOW)
    return floats
