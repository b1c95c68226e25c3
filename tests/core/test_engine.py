"""The engine against the plain versions in `core`, with NumPy alone and with SciPy."""

import contextlib
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from models import random_rows, random_table_policy

import agentmdp as am
from agentmdp.core.engine import exact, graphs, linear, solving, table
from agentmdp.core.optimal import policy_iteration
from agentmdp.core.values import solve_bellman

seeds, gammas = st.integers(0, 10**6), st.sampled_from([0, 0.5, 0.99, 1])


@contextlib.contextmanager
def treated_as(size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exact, "MAX_WORK", 0)  # or it would cover for a fault in the fast methods
        for module in (graphs, linear, solving, table) if size == "large" else ():
            patch.setattr(module, "SMALL", 0)
        yield


@pytest.mark.parametrize("size", ["small", "large"])
@given(seeds, gammas, st.integers(2, 12))
def test_values_are_those_of_the_plain_linear_solve(size, seed, gamma, states):
    mdp = am.MDP.from_table(random_rows(seed, states), {0: 1}, gamma)
    policy = random_table_policy(mdp, seed)
    with treated_as(size):
        assert am.state_values(mdp, policy) == pytest.approx(solve_bellman(mdp, policy), abs=1e-8)


@pytest.mark.parametrize("size", ["small", "large"])
@given(seeds, gammas, st.integers(2, 12))
def test_optimal_values_are_those_of_plain_policy_iteration(size, seed, gamma, states):
    mdp = am.MDP.from_table(random_rows(seed, states), {0: 1}, gamma)
    plain = policy_iteration(mdp)
    with treated_as(size):
        assert am.optimal_values(mdp) == pytest.approx(plain, abs=1e-8)
        assert solve_bellman(mdp, am.optimal_policy(mdp)) == pytest.approx(plain, abs=1e-8)


@given(seeds, st.integers(0, 40))
def test_our_searches_of_a_small_graph_agree_with_scipys(seed, edges):
    rng = np.random.default_rng(seed)
    sources, targets = rng.integers(15, size=(2, edges))
    roots, found = rng.random(15) < 0.2, []
    for size in "small", "large":
        with treated_as(size):
            label = graphs.components(sources, targets, 15)
            parents = graphs.search_parents(sources, targets, roots).clip(min=-1)
        found.append(((label[:, None] == label).tolist(), parents.tolist()))
    assert found[0] == found[1]


def test_small_models_need_numpy_alone():
    program = """
import sys
sys.modules.update(dict.fromkeys(["scipy", "matplotlib", "IPython"]))
import agentmdp as am
from agentmdp.core.beliefs import belief_mdp
from agentmdp.worlds.desk import Desk
from agentmdp.worlds.tiger import tiger

idling = am.MDP.from_table([(0, "stay", 0, 0, 1), (0, "go", 1, 2, 1)], {0: 1})
for mdp in Desk().pomdp().history_mdp(), belief_mdp(tiger()), idling:
    policy = am.optimal_policy(mdp)
    am.sample_returns(mdp, policy, 10)
    print(round(mdp.start.expect(am.state_values(mdp, policy).get), 2))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["5.13", "19.37", "2.0"]
