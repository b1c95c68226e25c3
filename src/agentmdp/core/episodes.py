"""The agent loop, and the trajectories S_0, A_0, R_1, S_1, ... that it produces.

`run_episode` draws one trajectory. `trajectories` lists them all, with their probabilities.
`sample_returns` keeps only the return of each, and so can draw millions.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agentmdp.core.arguments import finite, generator, whole
from agentmdp.core.arrays import Floats
from agentmdp.core.distribution import Distribution
from agentmdp.core.engine.sampling import sampled_returns
from agentmdp.core.mdp import MDP, Action, State, require_mdp
from agentmdp.core.policies import Policy, action_distribution
from agentmdp.core.pomdp import POMDP, History

MAX_LISTED_STEPS = 2_000_000


class Step(NamedTuple):
    state: State
    action: Action
    reward: float
    next_state: State


@dataclass(frozen=True)
class Trajectory:
    start: State
    steps: tuple[Step, ...]
    truncated: bool  # cut off by a step limit before it reached a terminal state
    history: History = ()  # what the agent saw and did, in a POMDP

    @property
    def last_state(self) -> State:
        return self.steps[-1].next_state if self.steps else self.start

    def discounted_return(self, gamma: float) -> float:
        """G_0 = R_1 + gamma R_2 + gamma^2 R_3 + ..."""
        gamma = finite(gamma, "gamma", 0, 1)
        return sum(gamma**i * step.reward for i, step in enumerate(self.steps))


def run_episode(
    world: MDP | POMDP, policy: Policy, seed: int | np.random.Generator, max_steps: int = 1000
) -> Trajectory:
    """One episode. The policy sees the state of an MDP, and only the history of a POMDP.

    The result has `steps`, each with a `state`, `action`, `reward` and `next_state`. It also has
    `start`, `last_state`, `truncated`, `history` and `discounted_return(gamma)`.
    """
    rng, max_steps = generator(seed), whole(max_steps, "max_steps")
    if not isinstance(world, MDP | POMDP):
        raise ValueError(f"world must be an MDP or a POMDP, not {type(world).__name__}")
    mdp, hidden = (world.mdp, world) if isinstance(world, POMDP) else (world, None)

    start = state = mdp.start.sample(rng)
    history: History = (hidden.observe(None, state).sample(rng),) if hidden else ()
    steps: list[Step] = []
    while not mdp.is_terminal(state) and len(steps) < max_steps:
        action = action_distribution(policy, history if hidden else state).sample(rng)
        next_state, reward = mdp.p(state, action).sample(rng)
        if hidden:
            history += (action, hidden.observe(action, next_state).sample(rng))
        steps.append(Step(state, action, reward, next_state))
        state = next_state
    return Trajectory(start, tuple(steps), not mdp.is_terminal(state), history)


def trajectories(mdp: MDP, policy: Policy, max_steps: int = 1000) -> Distribution[Trajectory]:
    """Every trajectory, with probability p(s_0) prod_t pi(a_t | s_t) p(s_t+1, r_t+1 | s_t, a_t)."""
    require_mdp(mdp)
    max_steps = whole(max_steps, "max_steps")
    finished: list[tuple[Trajectory, float]] = []
    growing: list[tuple[State, tuple[Step, ...], float]] = [
        (state, (), p) for state, p in mdp.start.items()
    ]
    listed = 0
    while growing:
        start, steps, probability = growing.pop()
        state = steps[-1].next_state if steps else start
        listed += len(steps)
        if listed > MAX_LISTED_STEPS:
            raise ValueError("too many trajectories to list: lower max_steps, or sample them")
        if mdp.is_terminal(state) or len(steps) == max_steps:
            finished.append((Trajectory(start, steps, not mdp.is_terminal(state)), probability))
            continue
        for action, pi in action_distribution(policy, state).items():
            for (next_state, reward), p in mdp.p(state, action).items():
                step = Step(state, action, reward, next_state)
                growing.append((start, (*steps, step), probability * pi * p))
    return Distribution(reversed(finished))


def sample_returns(
    mdp: MDP, policy: Policy, episodes: int = 100_000, seed: int | np.random.Generator = 0
) -> Floats:
    """The discounted returns of independent episodes, each from the start distribution.

    They are distributed as `run_episode(...).discounted_return(gamma)` is, with no step limit.
    """
    require_mdp(mdp)
    return sampled_returns(mdp, policy, whole(episodes, "episodes", 1), generator(seed))
