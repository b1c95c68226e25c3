import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import agentmdp as am
from agentmdp.core.beliefs import belief_mdp
from agentmdp.worlds.tiger import tiger

if sys.version_info >= (3, 13):
    pytest.skip("pomdp-py has no build for Python 3.13 or later", allow_module_level=True)

import pomdp_py
from pomdp_py.algorithms.value_function import value
from pomdp_py.problems.tiger import tiger_problem as problem


@given(st.lists(st.sampled_from(["left", "right"]), max_size=4), st.floats(0.55, 0.9))
def test_beliefs_agree_with_pomdp_py(reports, accuracy):
    agent = problem.TigerProblem.create("tiger-left", 0.5, 1 - accuracy).agent
    theirs, ours = agent.belief, tiger(accuracy).mdp.start
    for report in reports:
        step = (problem.TigerAction("listen"), problem.TigerObservation(f"tiger-{report}"))
        models = (agent.observation_model, agent.transition_model)
        theirs = pomdp_py.update_histogram_belief(theirs, *step, *models)
        ours = tiger(accuracy).update(ours, "listen", report)
    assert ours["left"] == pytest.approx(theirs[problem.TigerState("tiger-left")], abs=1e-5)


@pytest.mark.parametrize(("accuracy", "horizon"), [(0.85, 3), (0.95, 2), (0.9, 4)])
def test_values_agree_with_pomdp_py(accuracy, horizon):
    agent = problem.TigerProblem.create("tiger-left", 0.5, 1 - accuracy).agent
    sets = (list(agent.all_states), list(agent.all_actions), list(agent.all_observations))
    models = (agent.transition_model, agent.observation_model, agent.reward_model)
    theirs = value(agent.belief, *sets, *models, 0.95, horizon=horizon)
    beliefs = belief_mdp(tiger(accuracy), horizon)
    assert beliefs.start.expect(am.optimal_values(beliefs).get) == pytest.approx(theirs, abs=1e-5)
