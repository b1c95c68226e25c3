"""An MDP's rows as flat arrays, so that memory grows with the number of rows and no faster.

States are numbered, and so are *choices*: the (state, action) pairs that have rows. The choices
of one state lie next to each other, and so do the outcomes of one choice.
"""

from __future__ import annotations

import math
from array import array
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agentmdp.core.arguments import finite
from agentmdp.core.arrays import Floats, Indices, Mask
from agentmdp.core.distribution import SUM_TOLERANCE

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix: TypeAlias = "csr_array[np.float64, tuple[int, int]]"

MAX_ROWS = 20_000_000
SMALL = 1010  # states for which NumPy alone does the work: 1,000, and the few that we may add
EPSILON = 2.0**-52  # the gap between 1 and the next floating-point number


@dataclass(frozen=True, eq=False)
class Table:
    states: tuple[Any, ...]
    number_of: dict[Any, int]
    # One entry per choice. A table that the engine derives has no use for the actions.
    choice_state: Indices
    choice_action: tuple[Any, ...]
    # One entry per outcome:
    choice: Indices
    next_state: Indices
    reward: Floats
    probability: Floats

    @cached_property
    def first_choice(self) -> Indices:
        """State s has the choices from first_choice[s] up to first_choice[s + 1]."""
        return np.searchsorted(self.choice_state, np.arange(len(self.states) + 1))

    @cached_property
    def first_outcome(self) -> Indices:
        """Choice c has the outcomes from first_outcome[c] up to first_outcome[c + 1]."""
        return np.searchsorted(self.choice, np.arange(len(self.choice_state) + 1))

    @cached_property
    def choice_count(self) -> Indices:
        """How many choices each state has."""
        return np.diff(self.first_choice)

    @cached_property
    def terminal(self) -> Mask:
        return np.asarray(self.choice_count == 0)

    @cached_property
    def acting(self) -> Indices:
        """The states that are not terminal."""
        return np.flatnonzero(self.choice_count)

    @cached_property
    def actions(self) -> list[tuple[Any, ...]]:
        """Each state's actions."""
        return [self.choice_action[a:b] for a, b in pairwise(self.first_choice.tolist())]

    @property
    def source(self) -> Indices:
        """The state that each outcome leaves."""
        return self.choice_state[self.choice]

    @cached_property
    def mean_reward(self) -> Floats:
        """r(s, a) for each choice."""
        return self.by_choice(self.probability * self.reward)

    @cached_property
    def largest_reward(self) -> float:
        return float(np.abs(self.reward).max(initial=0))

    @cached_property
    def rounding(self) -> Floats:
        """The most that rounding can move a sum over each choice's outcomes, as a share."""
        return np.asarray((np.diff(self.first_outcome) + 8) * EPSILON)

    @cached_property
    def transitions(self) -> Matrix:
        """p(s' | s, a), with a row for each choice and a column for each state."""
        shape = (len(self.choice_state), len(self.states))
        return matrix(self.choice, self.next_state, self.probability, shape)

    @cached_property
    def arrivals(self) -> Matrix:
        """The same probabilities, with a row for each next state and a column for each choice."""
        return self.transitions.T.tocsr()

    def outcomes(self, choice: int) -> Iterator[tuple[Any, float, float]]:
        """One choice's next states, rewards and probabilities."""
        own = slice(*self.first_outcome[choice : choice + 2])
        states = [self.states[number] for number in self.next_state[own].tolist()]
        return zip(states, self.reward[own].tolist(), self.probability[own].tolist(), strict=True)

    def by_choice(self, amounts: Floats | Mask) -> Floats:
        """The sum of the outcomes' amounts, for each choice."""
        return np.bincount(self.choice, amounts, len(self.choice_state)).astype(np.float64)

    def expected(self, values: Floats) -> Floats:
        """The expected value of the next state, for each choice."""
        if len(self.states) > SMALL:
            return np.asarray(self.transitions @ values)
        return self.by_choice(self.probability * values[self.next_state])

    def best(self, scores: NDArray[Any]) -> Indices:
        """The first choice with the highest score, in each state that has any."""
        highest = np.maximum.reduceat(scores, self.first_choice[self.acting])
        winners = np.flatnonzero(~(scores < highest.repeat(self.choice_count[self.acting])))
        return winners[np.diff(self.choice_state[winners], prepend=-1) > 0]

    def keeping(self, choices: Indices) -> Table:
        """The table of these choices alone, in this order."""
        first = self.first_outcome[choices]
        counts = self.first_outcome[choices + 1] - first
        outcomes = ranges(first, counts)
        return replace(
            self,
            choice_state=self.choice_state[choices],
            choice_action=(),
            choice=np.arange(len(choices)).repeat(counts),
            next_state=self.next_state[outcomes],
            reward=self.reward[outcomes],
            probability=self.probability[outcomes],
        )

    def ending_at(self, outcomes: Mask) -> Table:
        """The table in which these outcomes lead to one more state, which is terminal."""
        next_state = np.where(outcomes, len(self.states), self.next_state)
        return replace(self, states=(*self.states, None), next_state=next_state)


def ranges(starts: NDArray[Any], counts: NDArray[Any]) -> Indices:
    """Each range(start, start + count), one after another."""
    return np.asarray(np.arange(counts.sum()) + (starts + counts - counts.cumsum()).repeat(counts))


def matrix(rows: Indices, columns: Indices, entries: Floats, shape: tuple[int, int]) -> Matrix:
    """A sparse matrix, in which entries at the same place add up."""
    from scipy.sparse import csr_array

    # Narrow indices make products faster, and MAX_ROWS keeps them in range.
    return csr_array((entries, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def read_table(rows: Iterable[Any], other_states: Iterable[Hashable] = ()) -> Table:
    """Check and store the rows, in one pass so that they never have to exist as a list."""
    if not isinstance(rows, Iterable):
        raise ValueError(f"rows must be an iterable of rows, not {rows!r}")
    states: dict[Hashable, int] = {}
    actions: dict[Hashable, int] = {}
    numbers, amounts = array("q"), array("d")
    for count, row in enumerate(rows):
        if count == MAX_ROWS:
            raise ValueError(f"rows has more than {MAX_ROWS:,} entries, which is the limit")
        try:
            state, action, next_state, reward, p = row
            numbers.append(states.setdefault(state, len(states)))
            numbers.append(actions.setdefault(action, len(actions)))
            numbers.append(states.setdefault(next_state, len(states)))
        except (TypeError, ValueError):
            raise ValueError(
                "each of the rows must be (state, action, next_state, reward, probability), "
                f"with hashable states and actions, not {row!r}"
            ) from None
        # Nearly every row takes this quick test alone, and is spared the building of a message.
        if not (type(reward) is type(p) is float and math.isfinite(reward) and 0 <= p <= 1):
            try:
                reward, p = finite(reward, "a reward"), finite(p, "a probability", low=0)
            except ValueError as error:
                raise ValueError(f"state {state!r}, action {action!r}: {error}") from None
        amounts.extend((reward, p))
    if not states:
        raise ValueError("rows is empty: an MDP needs at least one row")
    for state in other_states:
        states.setdefault(state, len(states))
    return _grouped(states, tuple(actions), np.asarray(numbers), np.asarray(amounts))


def _grouped(
    number_of: dict[Any, int], actions: tuple[Any, ...], numbers: Indices, amounts: Floats
) -> Table:
    states = tuple(number_of)
    state, action, next_state = numbers.reshape(-1, 3).T
    reward, p = amounts.reshape(-1, 2).T
    keys, choice = np.unique(state * len(actions) + action, return_inverse=True)
    choice_state, action = np.divmod(keys, len(actions))
    sums = np.bincount(choice, p).astype(np.float64)
    for wrong in np.flatnonzero(np.abs(sums - 1) > SUM_TOLERANCE):
        raise ValueError(
            f"state {states[choice_state[wrong]]!r}, action {actions[action[wrong]]!r}: "
            f"the probabilities sum to {sums[wrong]:.12g}, not 1"
        )
    sums[np.abs(sums - 1) <= 4 * EPSILON] = 1  # dividing would only add rounding of its own
    order = np.argsort(choice, kind="stable")
    order = order[p[order] > 0]
    return Table(
        states,
        number_of,
        choice_state,
        tuple(actions[number] for number in action.tolist()),
        choice[order],
        next_state[order],
        reward[order],
        (p / sums[choice])[order],
    )
