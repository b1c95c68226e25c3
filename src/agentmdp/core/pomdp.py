"""Partially observable MDPs: the agent sees observations, and never the state.

After action a leads to state s', the agent observes o with probability O(o | s', a). Its history
is h_t = (o_0, a_0, ..., o_t), and its belief is the distribution of the state given that history:

    b'(s') is proportional to O(o | s', a) sum_s p(s' | s, a) b(s).
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from agentmdp.core.arguments import whole
from agentmdp.core.distribution import Distribution, checked
from agentmdp.core.mdp import MDP, Action, Outcome, State, require_mdp

Observation: TypeAlias = Any  # anything hashable
History: TypeAlias = tuple[Any, ...]  # (o_0, a_0, o_1, ..., o_t)
Belief: TypeAlias = Distribution[State]

ENDED = "ended"  # the one terminal state of a history MDP
MAX_HISTORY_STEPS = 200


@dataclass(frozen=True)
class POMDP:
    """An MDP behind a sensor. `sensor(action, next_state)` gives {observation: probability}.

    The first observation of an episode is `sensor(None, start_state)`.
    """

    mdp: MDP
    sensor: Callable[[Action | None, State], Mapping[Observation, float]]

    def __post_init__(self) -> None:
        require_mdp(self.mdp)
        if not callable(self.sensor):
            raise ValueError(f"sensor must be a function, not {self.sensor!r}")

    def observe(self, action: Action | None, state: State) -> Distribution[Observation]:
        """O(o | s', a), for the state s' that the action led to."""
        seen = self.sensor(action, state)
        return checked(seen, lambda: f"the sensor at state {state!r} after action {action!r}")

    def belief(self, history: History) -> Belief:
        """The distribution of the state, for an agent that has seen `history` and is to act."""
        if not isinstance(history, tuple | list) or len(history) % 2 == 0:
            raise ValueError(f"history must be (o_0, a_0, ..., o_t), not {history!r}")
        belief = self._weigh(self.mdp.start, None, history[0])
        for action, observation in zip(history[1::2], history[2::2], strict=True):
            belief = self.update(belief, action, observation)
        return belief

    def update(self, belief: Belief, action: Action, observation: Observation) -> Belief:
        """The belief after one more action and observation."""
        outcomes = Distribution(belief, "belief").then(lambda state: self.mdp.p(state, action))
        return self._weigh(outcomes.map(lambda outcome: outcome.next_state), action, observation)

    def actions(self, belief: Belief) -> tuple[Action, ...]:
        """The actions of the states that might hold. They must agree, or they would be a clue."""
        first, *others = belief
        for other in others:
            if set(self.mdp.actions(other)) != set(self.mdp.actions(first)):
                raise ValueError(
                    f"states {first!r} and {other!r} can look alike but differ in their actions"
                )
        return self.mdp.actions(first)

    def _weigh(self, predicted: Belief, action: Action | None, observation: Observation) -> Belief:
        # Being asked to act is evidence too: it rules out the terminal states.
        likelihood = {
            state: self.observe(action, state).get(observation, 0.0)
            for state in predicted
            if not self.mdp.is_terminal(state)
        }
        if not any(likelihood.values()):
            raise ValueError(
                f"observation {observation!r} after action {action!r} is impossible "
                "in an episode that is still running"
            )
        return predicted.given(lambda state: likelihood.get(state, 0.0))

    def history_mdp(self, horizon: int | None = None, max_states: int = 50_000) -> MDP:
        """The same task as an MDP whose states are histories, cut off after `horizon` actions.

        The whole history is Markov, so the tools for MDPs give exact answers for the POMDP.
        """
        horizon = None if horizon is None else whole(horizon, "horizon", 1)

        @cache
        def belief(history: History) -> Belief:
            if len(history) == 1:
                return self.belief(history)
            return self.update(belief(history[:-2]), *history[-2:])

        def arrive(past: History, state: State) -> Distribution[History | str]:
            if self.mdp.is_terminal(state) or len(past) // 2 == horizon:
                return Distribution.certain(ENDED)
            if len(past) // 2 > MAX_HISTORY_STEPS:
                raise ValueError(f"episodes run past {MAX_HISTORY_STEPS} steps: give a horizon")
            return self.observe(past[-1] if past else None, state).map(lambda o: (*past, o))

        def actions(history: State) -> tuple[Action, ...]:
            return () if history == ENDED else self.actions(belief(history))

        def dynamics(history: History, action: Action) -> Distribution[Outcome]:
            outcomes = belief(history).then(lambda state: self.mdp.p(state, action))
            return Distribution(
                [
                    (Outcome(longer, reward), p * q)
                    for (state, reward), p in outcomes.items()
                    for longer, q in arrive((*history, action), state).items()
                ]
            )

        start = self.mdp.start.then(lambda state: arrive((), state))
        return MDP.from_dynamics(dynamics, actions, start, self.mdp.gamma, max_states)
