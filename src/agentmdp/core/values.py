"""Exact values of a policy.

The value v_pi(s) is the expected return from s. One step of look-ahead relates it to the value
q_pi(s, a) of taking a first:

    q_pi(s, a) = sum_{s', r} p(s', r | s, a) (r + gamma v_pi(s'))
    v_pi(s)    = sum_a pi(a | s) q_pi(s, a)

That is the Bellman equation, one linear equation for each state. With the expected rewards in a
vector r and the chances of each move in a matrix P, it reads v = r + gamma P v.
"""

from collections.abc import Mapping

import numpy as np

from agentmdp.core.engine.following import follow_everywhere
from agentmdp.core.engine.solving import policy_values
from agentmdp.core.mdp import MDP, Action, Outcome, State, require_mdp
from agentmdp.core.policies import Policy, action_distribution


def solve_bellman(mdp: MDP, policy: Policy) -> dict[State, float]:
    """v_pi, by solving (I - gamma P) v = r. At gamma = 1, episodes must be sure to end.

    This is the plain version of `state_values`, for reading. It does not check its own rounding.
    """
    number = {state: i for i, state in enumerate(mdp.states)}
    size = len(number)
    r, P = np.zeros(size), np.zeros((size, size))
    for state in mdp.states:
        if mdp.is_terminal(state):
            continue  # its equation is v = 0
        for action, pi in action_distribution(policy, state).items():
            for (next_state, reward), p in mdp.p(state, action).items():
                r[number[state]] += pi * p * reward
                P[number[state], number[next_state]] += pi * p
    v = np.linalg.solve(np.eye(size) - mdp.gamma * P, r)
    return dict(zip(mdp.states, v.tolist(), strict=True))


def state_values(mdp: MDP, policy: Policy) -> dict[State, float]:
    """v_pi(s) for every state that the policy covers. Terminal states are worth 0.

    The policy must cover the start states, and every state that it can lead to. Each value is
    within 1e-8, or within 1e-14 of its own size if that is more. A model that is too
    ill-conditioned for that is refused.
    """
    require_mdp(mdp)
    weights, covered = follow_everywhere(mdp, policy)
    values = policy_values(mdp.table, mdp.gamma, weights).tolist()
    return {mdp.states[number]: values[number] for number in covered}


def action_values(mdp: MDP, values: Mapping[State, float], state: State) -> dict[Action, float]:
    """q(s, a) for each action of `state`, when `values` holds from the next state on."""
    require_mdp(mdp)

    def worth(outcome: Outcome) -> float:
        if outcome.next_state not in values:
            raise ValueError(f"values has no entry for the state {outcome.next_state!r}")
        return outcome.reward + mdp.gamma * values[outcome.next_state]

    return {action: mdp.p(state, action).expect(worth) for action in mdp.actions(state)}
