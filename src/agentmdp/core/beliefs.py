"""The belief MDP: a POMDP as seen by an agent that keeps its belief and forgets its history.

The belief is Markov, and many histories share one, so this is often far smaller than the MDP of
histories. It can be finite even when episodes never end.
"""

from typing import NamedTuple

from agentmdp.core.arguments import whole
from agentmdp.core.distribution import Distribution
from agentmdp.core.mdp import MDP, Action, Outcome, State
from agentmdp.core.pomdp import ENDED, POMDP, Belief

DIGITS = 10  # beliefs that agree this far count as one


class BeliefState(NamedTuple):
    probabilities: frozenset[tuple[State, float]]
    steps_left: int | None

    def probability(self, state: State) -> float:
        return dict(self.probabilities).get(state, 0.0)


def belief_mdp(world: POMDP, horizon: int | None = None, max_states: int = 50_000) -> MDP:
    """Its optimal value is the best that any agent can do without seeing the state."""
    horizon = None if horizon is None else whole(horizon, "horizon", 1)
    unrounded: dict[BeliefState, Belief] = {}

    def arrivals(
        outcomes: Distribution[Outcome], action: Action | None, steps_left: int | None
    ) -> Distribution[Outcome]:
        """Group the outcomes by what is observed, and make each group a belief."""

        def with_observation(outcome: Outcome) -> Distribution[tuple[Outcome, object]]:
            if world.mdp.is_terminal(outcome.next_state) or steps_left == 0:
                return Distribution.certain((outcome, None))
            return world.observe(action, outcome.next_state).map(lambda seen: (outcome, (seen,)))

        joint = outcomes.then(with_observation)
        after: dict[object, State] = {None: ENDED}
        for seen in dict.fromkeys(seen for _, seen in joint if seen is not None):
            belief = joint.given(lambda j, s=seen: j[1] == s).map(lambda j: j[0].next_state)  # type: ignore[misc]
            rounded = ((state, round(p, DIGITS)) for state, p in belief.items())
            after[seen] = BeliefState(frozenset(pair for pair in rounded if pair[1]), steps_left)
            unrounded.setdefault(after[seen], belief)
        return joint.map(lambda j: Outcome(after[j[1]], j[0].reward))

    def dynamics(here: BeliefState, action: Action) -> Distribution[Outcome]:
        outcomes = unrounded[here].then(lambda state: world.mdp.p(state, action))
        return arrivals(outcomes, action, here.steps_left and here.steps_left - 1)

    def actions(here: State) -> tuple[Action, ...]:
        return () if here == ENDED else world.actions(unrounded[here])

    opening = arrivals(world.mdp.start.map(lambda state: Outcome(state, 0)), None, horizon)
    start = opening.map(lambda outcome: outcome.next_state)
    return MDP.from_dynamics(dynamics, actions, start, world.mdp.gamma, max_states)
