"""Optimal values v_*(s) = max_pi v_pi(s), and a policy that earns them.

They satisfy the Bellman optimality equation, v_*(s) = max_a q_*(s, a). Policy iteration solves it:
evaluate a policy, switch wherever another action looks better, and stop when none does. The
excursion on solving MDPs shows why that works.
"""

from agentmdp.core.arguments import finite
from agentmdp.core.engine.solving import TOLERANCE, optimum
from agentmdp.core.mdp import MDP, Action, State, require_mdp
from agentmdp.core.values import action_values, solve_bellman


def policy_iteration(mdp: MDP) -> dict[State, float]:
    """v_*, for a model with a discount or in which every policy ends its episodes.

    This is the plain version of `optimal_values`, for reading. It does not check its own rounding.
    """
    chosen = {state: mdp.actions(state)[0] for state in mdp.states if not mdp.is_terminal(state)}
    while True:
        values = solve_bellman(mdp, {state: {action: 1} for state, action in chosen.items()})
        has_switched = False
        for state in chosen:
            q = action_values(mdp, values, state)
            best = max(q, key=q.__getitem__)
            # Without a margin, rounding could switch a tie for ever.
            if q[best] - q[chosen[state]] > 1e-12 * max(100, abs(q[best])):
                chosen[state], has_switched = best, True
        if not has_switched:
            return values


def optimal_values(mdp: MDP, tolerance: float = TOLERANCE) -> dict[State, float]:
    """v_*(s) for every state, to within `tolerance`, or 1e-14 of its own size if that is more.

    A model that is too ill-conditioned for that is refused.
    """
    require_mdp(mdp)
    values, _ = optimum(mdp.table, mdp.gamma, finite(tolerance, "tolerance", low=0))
    return dict(zip(mdp.states, values.tolist(), strict=True))


def optimal_policy(mdp: MDP) -> dict[State, dict[Action, float]]:
    """A deterministic policy that earns v_*. Where actions tie, it takes one of them."""
    require_mdp(mdp)
    table = mdp.table
    _, chosen = optimum(table, mdp.gamma, TOLERANCE)
    return {table.states[table.choice_state[c]]: {table.choice_action[c]: 1.0} for c in chosen}
