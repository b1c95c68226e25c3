"""Simulated returns: the agent loop, run for many episodes at once."""

import math

import numpy as np

from agentmdp.core.arrays import Floats, Indices
from agentmdp.core.engine.following import chain_of, follow_from_start, while_paid
from agentmdp.core.engine.linear import Equations
from agentmdp.core.engine.slots import Steps
from agentmdp.core.engine.table import Table
from agentmdp.core.mdp import MDP
from agentmdp.core.policies import Policy

TAIL = 1e-8  # an endless episode stops once all that it could still earn is below this
MAX_EPISODES = 20_000_000
MAX_STEPS_PER_EPISODE = 1_000_000
MAX_STEPS_IN_ALL = 5_000_000_000
STRIDE = 4  # steps between looks for finished episodes, which cost more than a step does
STEPS_BETWEEN_CHECKS = 64 * STRIDE
BATCH = 16_000  # episodes whose arrays fit in the processor's cache


@np.errstate(all="ignore")  # an overflow is refused at the end
def sampled_returns(mdp: MDP, policy: Policy, episodes: int, rng: np.random.Generator) -> Floats:
    if episodes > MAX_EPISODES:
        raise ValueError(f"episodes must be at most {MAX_EPISODES:,}, not {episodes:,}")
    weights = while_paid(mdp.table, mdp.gamma, follow_from_start(mdp, policy))
    chain = chain_of(mdp.table, weights)
    live, horizon, steps = ~chain.terminal, _horizon(chain, mdp.gamma), Steps(chain)
    starts, chances = [chain.number_of[state] for state in mdp.start], list(mdp.start.values())
    lengths = np.zeros(len(live))
    if horizon > MAX_STEPS_PER_EPISODE or horizon * episodes > MAX_STEPS_IN_ALL:
        lengths = _lengths_if_doomed(chain, horizon)
        starting = np.zeros(len(live))
        starting[starts] = chances
        _refuse_at_once(chain, horizon, lengths, episodes * starting)

    state = np.full(episodes, starts[0])
    if len(starts) > 1:
        state = rng.choice(starts, size=episodes, p=chances)
    returns, running = np.zeros(episodes), np.arange(episodes)
    t = 0
    while t < horizon and len(running):
        for first in range(0, len(running), BATCH):
            batch = slice(first, first + BATCH)
            earned, state[batch] = _stride(steps, state[batch], mdp.gamma, rng)
            returns[running[batch]] += mdp.gamma**t * earned
        going_on = np.flatnonzero(live[state])
        running, state, t = running[going_on], state[going_on], t + STRIDE
        if t % STEPS_BETWEEN_CHECKS == 0:
            for number in state[lengths[state] > 0]:  # by bad luck
                raise _too_long(chain, number, lengths[number], episodes)
    if not np.isfinite(returns).all():
        raise ValueError("the rewards are so large that the returns overflow")
    return returns


def _stride(
    steps: Steps, state: Indices, gamma: float, rng: np.random.Generator
) -> tuple[Floats, Indices]:
    """The discounted rewards of the next few steps, and the states that they lead to."""
    earned = np.zeros(len(state))
    for t in range(STRIDE):
        step = steps.draw(state, rng)
        earned += gamma**t * steps.reward[step]
        state = steps.target[step]
    return earned, state


def _horizon(chain: Table, gamma: float) -> float:
    """The number of steps t after which gamma^t max|r| / (1 - gamma) is below TAIL."""
    if gamma == 1:
        return math.inf
    if gamma == 0:
        return 1
    largest = max(chain.largest_reward, 1)  # or tiny rewards would all count as tail
    return max(1, math.ceil((math.log(TAIL * (1 - gamma)) - math.log(largest)) / math.log(gamma)))


def _lengths(chain: Table, horizon: float) -> Floats:
    """The mean steps from each state, if episodes are cut short after `horizon` on average."""
    return Equations(chain, 1 - 1 / horizon).solve(np.ones(len(chain.acting)), slack=1e-3)


def _lengths_if_doomed(chain: Table, horizon: float) -> Floats:
    """The mean steps from each state whose episodes are usually too long, and 0 from the rest."""
    lengths = _lengths(chain, horizon)
    if (doomed := lengths > MAX_STEPS_PER_EPISODE).any():
        # A mean can be huge through a trap that is too rare to meet. Cut short, it is not.
        doomed &= _lengths(chain, MAX_STEPS_PER_EPISODE) >= MAX_STEPS_PER_EPISODE / 2
    return np.where(doomed, lengths, 0)


def _refuse_at_once(chain: Table, horizon: float, lengths: Floats, starting: Floats) -> None:
    """Raise if, with `starting` episodes in each state, a limit is all but sure to be passed."""
    doomed, episodes = lengths > 0, round(starting.sum())
    before = chain.keeping(np.flatnonzero(~doomed[chain.choice_state]))
    if doomed.any():
        entering = before.expected(doomed.astype(float))
        chance = doomed + Equations(before, 1).solve(entering, slack=1e-15)
        if starting @ chance >= min(0.999 * episodes, 10):
            number = np.lexsort((starting, doomed))[-1]
            raise _too_long(chain, number, lengths[number], episodes)
    usual = _lengths(before, horizon)
    if starting @ usual > MAX_STEPS_IN_ALL:
        number = (starting * usual).argmax()
        raise _too_long(chain, number, usual[number], episodes)


def _too_long(chain: Table, number: int | np.intp, length: float, episodes: int) -> ValueError:
    return ValueError(
        f"episodes from state {chain.states[number]!r} last {length:.2g} steps or more, which is "
        f"too long to sample {episodes:,} of them: lower gamma or episodes, or use state_values"
    )
