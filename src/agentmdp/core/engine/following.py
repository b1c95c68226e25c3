"""Following a policy: its weight pi(a | s) on each of a table's choices, and the chain it leaves.

The chain is a table with one choice in each state, whose outcomes have the probabilities
pi(a | s) p(s', r | s, a).
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from agentmdp.core.arrays import Floats
from agentmdp.core.engine import graphs
from agentmdp.core.engine.table import Table
from agentmdp.core.mdp import MDP
from agentmdp.core.policies import NotCoveredError, Policy, action_distribution


def follow_everywhere(mdp: MDP, policy: Policy) -> tuple[Floats, list[int]]:
    """The weights, and the states that are terminal or that the policy covers."""
    table, weights = mdp.table, _no_weights(mdp, policy)
    covered = table.terminal.copy()
    for number in table.acting.tolist():
        try:
            _weigh(mdp, policy, number, weights)
        except NotCoveredError:
            continue
        covered[number] = True
    starts = [table.number_of[state] for state in mdp.start]
    needed = np.append(starts, table.next_state[weights[table.choice] > 0])
    for number in needed[~covered[needed]]:
        raise NotCoveredError(table.states[number])
    return weights, np.flatnonzero(covered).tolist()


def follow_from_start(mdp: MDP, policy: Policy) -> Floats:
    """The weights in the states that the policy reaches. It is asked about no others."""
    table, weights = mdp.table, _no_weights(mdp, policy)
    done, waiting = table.terminal.copy(), {table.number_of[state] for state in mdp.start}
    while waiting:
        if not done[number := waiting.pop()]:
            done[number] = True
            for choice in _weigh(mdp, policy, number, weights):
                first, last = table.first_outcome[choice : choice + 2]
                waiting.update(table.next_state[first:last].tolist())
    return weights


def while_paid(table: Table, gamma: float, weights: Floats) -> Floats:
    """The weights, less those of states after which nothing is paid. Raises if there is no end."""
    used = weights[table.choice] > 0
    source, target = table.source[used], table.next_state[used]
    paying = np.zeros(len(table.states), dtype=bool)
    paying[source[table.reward[used] != 0]] = True
    if gamma == 1:
        for number in np.flatnonzero(paying & graphs.closed(source, target, len(paying))):
            raise ValueError(
                f"with gamma = 1 the return from state {table.states[number]!r} is infinite or "
                "has no limit: the policy never leaves a loop whose rewards are not all 0"
            )
    return weights * graphs.reachable(target, source, paying)[table.choice_state]


def chain_of(table: Table, weights: Floats) -> Table:
    used = weights[table.choice] > 0
    source = table.source[used]
    is_first = np.diff(source, prepend=-1) > 0
    return replace(
        table,
        choice_state=source[is_first],
        choice_action=(),
        choice=is_first.cumsum() - 1,
        next_state=table.next_state[used],
        reward=table.reward[used],
        probability=(weights[table.choice] * table.probability)[used],
    )


def _no_weights(mdp: MDP, policy: Policy) -> Floats:
    for state in policy if isinstance(policy, Mapping) else ():
        if state not in mdp.table.number_of:
            raise ValueError(f"the policy names {state!r}, which is not a state of this MDP")
    return np.zeros(len(mdp.table.choice_state))


def _weigh(mdp: MDP, policy: Policy, number: int, weights: Floats) -> list[int]:
    """Enter one state's weights, and give the choices that have any."""
    state, choices = mdp.states[number], []
    first, actions = int(mdp.table.first_choice[number]), mdp.actions(state)
    for action, pi in action_distribution(policy, state).items():
        # `mdp.choice` gives the same number more slowly, and explains an unknown action.
        choices.append(
            first + actions.index(action) if action in actions else mdp.choice(state, action)
        )
        weights[choices[-1]] = pi
    return choices
