"""Values that are within their tolerance, or an error. Never a wrong one.

1. `improving` solves the model in floating point.
2. `bounds` corrects those values, and proves how near the truth they are.
3. If it cannot, each separate part of the model is tried by itself.
4. `exact` solves what is left with more digits, or refuses a part that is too large for that.

A large discounted model first tries `sweeps`, which is quicker and has a proof of its own.
"""

from contextlib import suppress

import numpy as np

from agentmdp.core.arrays import Floats, Indices
from agentmdp.core.engine import exact, graphs, loops
from agentmdp.core.engine.advantages import lost_in_mixing
from agentmdp.core.engine.bounds import slack_for, vouched
from agentmdp.core.engine.following import chain_of, while_paid
from agentmdp.core.engine.improving import Planner
from agentmdp.core.engine.sweeps import settle
from agentmdp.core.engine.table import SMALL, Table

TOLERANCE = 1e-8
LEAST_TOLERANCE = 1e-20
MOST_PARTS = 8


@np.errstate(all="ignore")  # whatever overflows is not vouched for
def policy_values(table: Table, gamma: float, weights: Floats, parts: int = MOST_PARTS) -> Floats:
    """Each state's value, when each choice is taken with its weight."""
    weights = while_paid(table, gamma, weights)
    if not weights.any():
        return np.zeros(len(table.states))
    chain = chain_of(table, weights)
    planner = Planner(chain, gamma, np.arange(len(chain.choice_state)))
    values = vouched(planner, _rough(planner, TOLERANCE), TOLERANCE, lost_in_mixing(table, weights))
    if values is not None:
        return values
    used = np.flatnonzero(weights)
    apart = [used[part] for part in graphs.separate_parts(table.keeping(used), parts)]
    if len(apart) == 1:
        return exact.policy_values(table, gamma, weights)
    each = [policy_values(table.keeping(part), gamma, weights[part], 1) for part in apart]
    return np.asarray(sum(each))


@np.errstate(all="ignore")
def optimum(
    table: Table, gamma: float, tolerance: float, parts: int = MOST_PARTS
) -> tuple[Floats, Indices]:
    """The optimal values, and the choice to make in each state that is not terminal."""
    size, tolerance = len(table.states), max(tolerance, LEAST_TOLERANCE)
    if gamma < 1 and size > SMALL and (found := settle(table, gamma, tolerance)):
        return found
    if gamma < 1:
        ending, original = table, np.arange(len(table.choice_state))
        planner = Planner(table, gamma, table.best(table.mean_reward))
    else:
        ending, original = loops.with_idling_ended(table)
        planner = Planner(ending, gamma, loops.sure_to_end(ending))
    rough = _rough(planner, tolerance)
    if planner.looping is not None:
        _refuse_gaining(ending.keeping(planner.looping))
    values, chosen = vouched(planner, rough, tolerance), planner.chosen
    if values is None and len(apart := graphs.separate_parts(table, parts)) > 1:
        each = [optimum(table.keeping(part), gamma, tolerance, 1) for part in apart]
        choices = [part[own] for part, (_, own) in zip(apart, each, strict=True)]
        return np.asarray(sum(own for own, _ in each)), np.sort(np.concatenate(choices))
    if values is None:
        values, chosen = exact.optimum(ending, gamma, chosen)
    return values[:size], loops.with_idling_resumed(table, original, chosen)


def _rough(planner: Planner, tolerance: float) -> Floats:
    table = planner.table
    slack = slack_for(table, tolerance, np.zeros(len(table.states)))
    values = planner.improve(table.mean_reward - slack * planner.has_choices, slack)
    # At gamma = 1 the first policy was chosen with no regard to rewards, and may alone overflow.
    may_recover = planner.gamma == 1 and planner.has_choices
    if len(values) > SMALL and not may_recover and not np.isfinite(values).all():
        raise ValueError(exact.OVERFLOW)
    return values


def _refuse_gaining(looping: Table) -> None:
    """Raise if a lap of one of these loops plainly gains. `exact` settles the close calls."""
    if not (paying := looping.source[looping.reward > 0]).size:
        return
    start, gain = paying[0], 0.0
    is_start = np.arange(len(looping.states)) == start
    in_loop = graphs.reachable(looping.source, looping.next_state, is_start)[looping.choice_state]
    with suppress(ValueError):
        gain = policy_values(
            looping.ending_at(looping.next_state == start), 1, in_loop.astype(float)
        )[start]
    if gain > 2 * TOLERANCE * max(looping.largest_reward, 1):
        raise loops.no_optimum(looping, start, loops.GAINS)
