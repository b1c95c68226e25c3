"""The sampler's short cuts must leave the distribution of returns as it is."""

import numpy as np
import pytest
from scipy import stats

import agentmdp as am
from agentmdp.core.engine.sampling import BATCH, STRIDE
from agentmdp.core.engine.slots import Steps
from agentmdp.core.policies import always


@pytest.mark.parametrize("slots", [1, 7, 1024])
@pytest.mark.parametrize(
    "chances",
    [[0.25, 0.25, 0.5], [1 / 3, 1 / 3, 1 / 3], [0.9997, 0.0001, 0.0002], [1 / 3000] * 3000],
    ids=["on the slots' edges", "across them", "rarer than a slot", "more steps than slots"],
)
def test_steps_are_drawn_with_their_probabilities(monkeypatch, slots, chances):
    monkeypatch.setattr("agentmdp.core.engine.slots.MAX_SLOTS_PER_STATE", slots)
    rows = [("before", "go", "end", -1, 1)]
    rows += [("here", "go", "end", number, p) for number, p in enumerate(chances)]
    rows += [("after", "go", "end", -1, 1)]
    returns = am.sample_returns(am.MDP.from_table(rows, {"here": 1}), always("go"), 300_000)
    counts = np.bincount(returns.astype(int), minlength=len(chances))
    assert stats.chisquare(counts, len(returns) * np.array(chances)).pvalue > 1e-4


def test_episodes_of_every_length_are_paid_in_full_in_every_batch():
    lengths = range(3 * STRIDE)
    rows = [(left, "go", left - 1, 1, 1) for left in lengths[1:]]
    mdp = am.MDP.from_table(rows, am.Distribution.uniform(lengths), gamma=0.5)
    returns = am.sample_returns(mdp, always("go"), episodes=2 * BATCH + 1)
    found, counts = np.unique(returns, return_counts=True)
    assert list(found) == [2 - 2 * 0.5**length for length in lengths]
    assert stats.chisquare(counts).pvalue > 1e-4


def lingering(steps, state="here"):
    return [(state, "go", state, 1, 1 - 1 / steps), (state, "go", "end", 1, 1 / steps)]


def with_a_trap(chance):
    rows = [(s, "go", s + 1, 1, 1) for s in range(200)]
    rows += [(200, "go", "end", 1, 1 - chance), (200, "go", "trap", 1, chance)]
    return rows + lingering(1e15, "trap")


@pytest.mark.parametrize(
    ("rows", "gamma", "episodes"),
    [
        (lingering(1e9), 1, 20_000_000),
        (lingering(1e9), 1, 1),
        (lingering(1000), 1, 20_000_000),
        (lingering(500_000), 1, 12_000),
        ([("here", "go", "here", 1, 1)], 0.99, 20_000_000),
        (with_a_trap(1e-5), 1, 10_000_000),
        ([*lingering(9e5), ("here", "go", "trap", 1, 1e-18), *lingering(1e7, "trap")], 1, 10_000),
    ],
    ids=["both", "one long", "many", "few and long", "endless", "a late trap", "long, and a trap"],
)
def test_a_job_that_is_sure_to_pass_a_limit_takes_no_step(rows, gamma, episodes, monkeypatch):
    monkeypatch.setattr(Steps, "draw", lambda *_: pytest.fail("it began to sample"))
    with pytest.raises(ValueError, match="too long to sample"):
        am.sample_returns(am.MDP.from_table(rows, {rows[0][0]: 1}, gamma), always("go"), episodes)


def test_a_rare_trap_is_not_held_against_the_states_before_it():
    rows = [*lingering(1000), ("here", "go", "trap", 1, 1e-10), *lingering(1e15, "trap")]
    returns = am.sample_returns(am.MDP.from_table(rows, {"here": 1}), always("go"), 100)
    assert 600 < returns.mean() < 1400


def test_a_trap_that_is_seldom_met_stops_only_the_jobs_that_meet_it():
    rare, likely = (am.MDP.from_table(with_a_trap(chance), {0: 1}) for chance in (1e-7, 0.05))
    assert set(am.sample_returns(rare, always("go"), 1000)) == {201}
    with pytest.raises(ValueError, match=r"'trap'.*too long to sample"):
        am.sample_returns(likely, always("go"), 100)
