"""Large discounted models are solved by sweeps, which must keep the exact method's promises."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from models import random_rows

import agentmdp as am
from agentmdp.core.engine.sweeps import settle

LENGTH = 2000


def corridor(gamma, step=-1.0, prize=0.0):
    rows = [(s, "back", max(s - 1, 0), step, 1) for s in range(LENGTH)]
    rows += [(s, "on", s + 1, step, 1) for s in range(LENGTH - 1)]
    rows += [(LENGTH - 1, "on", "end", step + prize, 1)]
    return am.MDP.from_table(rows, {0: 1}, gamma)


@given(
    st.integers(0, 10**6),
    st.sampled_from([0, 0.5, 0.9, 0.99]),
    st.sampled_from([1e-8, 1e-2]),
    st.sampled_from([-9, 0, 9]),
    st.booleans(),
)
def test_sweeps_agree_with_the_exact_method(seed, gamma, tolerance, bonus, endless):
    rows = [
        (state, action, 0 if endless and target == "end" else target, reward + bonus, p)
        for state, action, target, reward, p in random_rows(seed, states=12)
    ]
    mdp = am.MDP.from_table(rows, {0: 1}, gamma)
    table, exact = mdp.table, am.optimal_values(mdp, tolerance=0)
    values, chosen = settle(table, gamma, tolerance)
    np.testing.assert_allclose(values, list(exact.values()), atol=tolerance, rtol=0)
    assert not values[table.terminal].any()
    policy = {table.states[table.choice_state[c]]: {table.choice_action[c]: 1} for c in chosen}
    assert am.state_values(mdp, policy) == pytest.approx(exact, abs=tolerance)


@pytest.mark.parametrize(
    ("gamma", "step", "tolerance", "swept"),
    [
        (0.9, -1, 1e-8, True),
        (0.9, -1, 0, False),
        (0.9, -1e6, 1e-8, False),
        (1 - 1e-9, -1, 1e-8, False),
    ],
)
def test_what_sweeps_cannot_vouch_for_is_solved_exactly(gamma, step, tolerance, swept):
    mdp = corridor(gamma, step)
    assert (settle(mdp.table, gamma, tolerance) is not None) == swept
    expected = step * np.cumsum(gamma ** np.arange(LENGTH))[::-1]
    values = am.optimal_values(mdp, tolerance)
    found = [values[state] for state in range(LENGTH)]
    np.testing.assert_allclose(found, expected, atol=1e-8, rtol=1e-13)
    assert values["end"] == 0


@given(st.integers(0, 10**6), st.sampled_from([0.5, 0.9, 0.99]), st.booleans())
def test_certain_moves_give_the_values_of_the_cheapest_paths(seed, gamma, equal_costs):
    rng, size = np.random.default_rng(seed), 60
    targets = (np.arange(size)[:, None] + rng.integers(-3, 4, (size, 3))).clip(0, size).tolist()
    costs = np.ones((size, 3)) if equal_costs else rng.choice([1, 1, 1, 2.5], (size, 3))
    rows = [(s, a, targets[s][a], -costs[s, a], 1) for s in range(size) for a in range(3)]
    mdp = am.MDP.from_table(rows, {0: 1}, gamma)
    values, _ = settle(mdp.table, gamma, 1e-8)
    exact = list(am.optimal_values(mdp, tolerance=0).values())
    np.testing.assert_allclose(values, exact, atol=1e-8, rtol=0)


def test_news_crosses_a_corridor_in_a_few_whole_sweeps(monkeypatch):
    monkeypatch.setattr("agentmdp.core.engine.sweeps.MAX_SWEEPS", 4)
    mdp = corridor(0.99)
    values, _ = settle(mdp.table, 0.99, 1e-8)
    assert values[mdp.table.number_of[LENGTH - 500]] == pytest.approx(100 * (0.99**500 - 1))


def test_sweeps_that_run_out_give_way(monkeypatch):
    monkeypatch.setattr("agentmdp.core.engine.sweeps.MAX_SWEEPS", 2)
    mdp = corridor(0.9, step=0, prize=1)
    assert settle(mdp.table, 0.9, 1e-8) is None
    assert am.optimal_values(mdp)[LENGTH - 51] == pytest.approx(0.9**50, abs=1e-8)


def test_a_large_model_has_a_policy_that_earns_its_optimum():
    mdp = am.MDP.from_table(random_rows(0, states=LENGTH, ending=0.001), {0: 1}, 0.99)
    earned = am.state_values(mdp, am.optimal_policy(mdp))
    assert earned == pytest.approx(am.optimal_values(mdp), abs=1e-8)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("step", [1e308, -1e308])
def test_values_that_overflow_are_refused(step):
    with pytest.raises(ValueError, match="overflow"):
        am.optimal_values(corridor(0.9, step))
