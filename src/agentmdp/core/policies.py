"""Policies: pi(a | s), a distribution over actions for whatever the agent sees.

A policy is a table {state: {action: probability}}, or a function from a state to such a mapping.
In a POMDP it is given the history in place of the state.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from agentmdp.core.distribution import Distribution, checked
from agentmdp.core.mdp import MDP, Action

Policy: TypeAlias = Mapping[Any, Mapping[Action, float]] | Callable[[Any], Mapping[Action, float]]


class NotCoveredError(ValueError):
    """The policy does not say what to do in a state."""

    def __init__(self, seen: Any) -> None:
        super().__init__(f"the policy does not say what to do in {seen!r}, which it can reach")


def action_distribution(policy: Policy, seen: Any) -> Distribution[Action]:
    """pi(. | seen), checked."""
    if not isinstance(policy, Mapping) and not callable(policy):
        raise ValueError(f"policy must be a mapping or a function, not {policy!r}")
    try:
        actions = policy[seen] if isinstance(policy, Mapping) else policy(seen)
    except KeyError as error:
        if error.args != (seen,):  # some other lookup failed, inside the policy's own code
            raise
        raise NotCoveredError(seen) from None
    if not isinstance(actions, Mapping):
        raise ValueError(
            f"the policy must give {{action: probability}} in {seen!r}, not {actions!r}"
        )
    return checked(actions, lambda: f"the policy at {seen!r}")


def always(action: Action) -> Policy:
    """The policy that takes `action` whatever it sees."""
    return lambda seen: {action: 1.0}


def random_policy(mdp: MDP) -> Policy:
    """The policy that picks among the available actions with equal probability."""
    return lambda state: Distribution.uniform(mdp.actions(state))
