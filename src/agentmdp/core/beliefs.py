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
NOTHING = object()  # what is seen once the episode is over. No world has this observation.


class BeliefState(NamedTuple):
    probabilities: frozenset[tuple[State, float]]
    steps_left: int | None

    def probability(self, state: State) -> float:
        return dict(self.probabilities).get(state, 0.0)


class Arrival(NamedTuple):
    next_state: State
    reward: float
    seen: object


def _belief_after(joint: Distribution[Arrival], seen: object) -> Belief:
    """Bayes' rule: condition on what was seen, and keep the state."""
    fitting = joint.given(lambda arrival: arrival.seen == seen)
    return fitting.map(lambda arrival: arrival.next_state)


def belief_mdp(world: POMDP, horizon: int | None = None, max_states: int = 50_000) -> MDP:
    """Its optimal value is the best that any agent can do without seeing the state."""
    horizon = None if horizon is None else whole(horizon, "horizon", 1)
    unrounded: dict[BeliefState, Belief] = {}

    def arrivals(
        outcomes: Distribution[Outcome], action: Action | None, steps_left: int | None
    ) -> Distribution[Outcome]:
        """Group the outcomes by what is observed, and make each group a belief."""

        def with_observation(outcome: Outcome) -> Distribution[Arrival]:
            if world.mdp.is_terminal(outcome.next_state) or steps_left == 0:
                return Distribution.certain(Arrival(*outcome, NOTHING))
            observations = world.observe(action, outcome.next_state)
            return observations.map(lambda seen: Arrival(*outcome, seen))

        joint = outcomes.then(with_observation)
        after: dict[object, State] = {NOTHING: ENDED}
        for seen in dict.fromkeys(arrival.seen for arrival in joint if arrival.seen is not NOTHING):
            belief = _belief_after(joint, seen)
            rounded = ((state, round(p, DIGITS)) for state, p in belief.items())
            after[seen] = BeliefState(frozenset(pair for pair in rounded if pair[1]), steps_left)
            unrounded.setdefault(after[seen], belief)
        return joint.map(lambda arrival: Outcome(after[arrival.seen], arrival.reward))

    def dynamics(here: BeliefState, action: Action) -> Distribution[Outcome]:
        outcomes = unrounded[here].then(lambda state: world.mdp.p(state, action))
        return arrivals(outcomes, action, None if here.steps_left is None else here.steps_left - 1)

    def actions(here: State) -> tuple[Action, ...]:
        return () if here == ENDED else world.actions(unrounded[here])

    opening = arrivals(world.mdp.start.map(lambda state: Outcome(state, 0)), None, horizon)
    start = opening.map(lambda outcome: outcome.next_state)
    return MDP.from_dynamics(dynamics, actions, start, world.mdp.gamma, max_states)
