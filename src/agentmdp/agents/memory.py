"""Memory: what a policy keeps of its history."""

from collections.abc import Callable, Hashable, Mapping

from agentmdp.core.arguments import whole
from agentmdp.core.distribution import Distribution
from agentmdp.core.mdp import MDP, Action, Outcome, State
from agentmdp.core.pomdp import POMDP, History, Observation
from agentmdp.core.values import state_values


def window(history: History, observations: int) -> History:
    """(o_j, a_j, ..., o_t): the last few observations, and the actions between them."""
    return history[-(2 * whole(observations, "observations", 1) - 1) :]


def value_with_memory(
    world: POMDP,
    remember: Callable[[Hashable, Action | None, Observation], Hashable],
    act: Callable[[Hashable], Mapping[Action, float]],
    blank: Hashable = (),
) -> float:
    """The exact score of an agent that has finitely many memories, even in an endless task.

    Its memory starts `blank`, becomes `remember(memory, action, observation)` after each
    observation, and is all that `act` sees. The state and the memory together are Markov.
    """

    def arrive(memory: Hashable, action: Action | None, state: State) -> Distribution[State]:
        if world.mdp.is_terminal(state):
            return Distribution.certain((state, None))
        return world.observe(action, state).map(
            lambda seen: (state, remember(memory, action, seen))
        )

    def dynamics(pair: State, action: Action) -> Distribution[Outcome]:
        return Distribution(
            (Outcome(after, reward), p * q)
            for (state, reward), p in world.mdp.p(pair[0], action).items()
            for after, q in arrive(pair[1], action, state).items()
        )

    def taken(pair: State) -> list[Action]:
        return [] if world.mdp.is_terminal(pair[0]) else list(Distribution(act(pair[1])))

    start = world.mdp.start.then(lambda state: arrive(blank, None, state))
    pairs = MDP.from_dynamics(dynamics, taken, start, world.mdp.gamma)
    return start.expect(state_values(pairs, lambda pair: act(pair[1])).__getitem__)
