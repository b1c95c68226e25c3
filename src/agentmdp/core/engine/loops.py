"""Loops at gamma = 1, where an episode that never ends may have no return.

The solvers consider only policies that are sure to end. Idling in a loop that pays nothing is
worth 0, so it becomes one more way to end. Improving such a policy can close a loop only if the
loop gains on average, and then the optimum is infinite.
"""

import numpy as np

from agentmdp.core.arrays import Indices, Mask
from agentmdp.core.engine import graphs
from agentmdp.core.engine.table import Table

GAINS = "a policy can collect rewards for ever"


def with_idling_ended(table: Table) -> tuple[Table, Indices]:
    """The table with a second copy of each idle choice, which ends, and each choice's original."""
    idle = graphs.endless_choices(table, table.by_choice(table.reward != 0) == 0)
    original = np.arange(len(idle)).repeat(1 + idle)
    if not idle.any():
        return table, original
    doubled, is_copy = table.keeping(original), np.diff(original, prepend=-1) == 0
    return doubled.ending_at(is_copy[doubled.choice]), original


def with_idling_resumed(table: Table, original: Indices, chosen: Indices) -> Indices:
    """The chosen choices in the first table. Once one idles, so do all the states that it meets."""
    is_copy, idle = np.diff(original, prepend=-1) == 0, np.bincount(original) > 1
    begins = np.zeros(len(table.states), dtype=bool)
    begins[table.acting] = is_copy[chosen]
    if not begins.any():
        return original[chosen]
    used = idle[table.choice]
    idling = graphs.reachable(table.source[used], table.next_state[used], begins)
    return np.where(idling[table.acting], table.best(idle), original[chosen])


def sure_to_end(table: Table) -> Indices:
    """Of the choices that may step along a shortest way to an end, those that get nearest."""
    source = table.source
    toward = graphs.search_parents(table.next_state, source, table.terminal)
    for number in np.flatnonzero(toward < 0):
        raise no_optimum(table, number, "every policy stays in a loop that pays or costs")
    may_advance = table.by_choice(table.next_state == toward[source]) > 0
    # Each state's distance from an end, by jumps that double in length.
    distance = (~table.terminal).astype(float)
    jump = np.where(table.terminal, np.arange(len(toward)), toward)
    while distance[jump].any():
        distance, jump = distance + distance[jump], jump[jump]
    return table.best(np.where(may_advance, -table.expected(distance), -np.inf))


def trapped(table: Table, chosen: Indices) -> Mask:
    """Which of the chosen choices go round a loop for ever."""
    chain = table.keeping(chosen)
    return graphs.closed(chain.source, chain.next_state, len(table.states))[table.acting]


def refuse_swinging(table: Table, tied: Mask, negative: Mask) -> None:
    """Raise if a loop that breaks even, such as +1, -1, +1, ..., sometimes beats finishing."""
    if negative.any():
        looping = table.choice_state[graphs.endless_choices(table, tied)]
        for number in looping[negative[looping]]:
            raise no_optimum(table, number, "the best course is a loop whose total swings")


def no_optimum(table: Table, number: int | np.intp, reason: str) -> ValueError:
    return ValueError(
        f"with gamma = 1 the best return from state {table.states[number]!r} is infinite or has "
        f"no limit: {reason}"
    )
