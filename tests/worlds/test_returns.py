"""The returns counter's own solver, against the general ones in `core`."""

import pytest

import agentmdp as am
from agentmdp.core.beliefs import belief_mdp
from agentmdp.core.pomdp import ENDED
from agentmdp.trials.baselines import baselines
from agentmdp.trials.tasks import task_for
from agentmdp.worlds.returns import Returns
from agentmdp.worlds.returns.rules import Action, Order, Progress
from agentmdp.worlds.returns.tools import as_call
from agentmdp.worlds.tools import Call


def check_every_cost(counter, mdp, progress_at):
    task, values = task_for(counter), am.optimal_values(mdp)
    assert task.optimum == pytest.approx(mdp.start.expect(values.get))
    for state in set(mdp.states) - {ENDED}:
        q = am.action_values(mdp, values, state)
        ours = {action: task.cost(progress_at(state), as_call(action)) for action in q}
        assert ours == pytest.approx({action: values[state] - q[action] for action in q}, abs=1e-7)
        assert max(ours.values()) <= task.dearest_mistake


def test_every_cost_is_that_of_the_history_mdp():
    counter = Returns(orders=1, patience=1)
    check_every_cost(counter, counter.pomdp().history_mdp(), lambda history: history[-1])


def test_with_two_orders_every_cost_is_that_of_the_belief_mdp():
    counter = Returns(orders=2, patience=0)
    check_every_cost(counter, belief_mdp(counter.pomdp()), lambda b: min(b.probabilities)[0][1])


def test_the_rules_of_thumb_fall_short():
    values = baselines(task_for("returns"), 0, [])
    optimum = values.pop("The optimal agent")
    assert len(values) == 5 and max(values.values()) < optimum - 1.5
    assert values["Looks up every order"] == pytest.approx(4 + 12 + 3 + 6 + 1 - 5 * 2 + 5)


@pytest.mark.parametrize("orders", [4, 5, 6])
def test_a_sound_episode_is_long(orders):
    task = task_for(Returns(orders))
    lengths = [len(task.played(task.best_call, number).steps) for number in range(20)]
    assert 8 <= min(lengths) < max(lengths) <= 20


def test_the_way_to_pay_is_said_once_and_needed_last():
    task = task_for("returns")
    episode = task.played(task.best_call, 0)
    (way,) = (way for way in ("card", "voucher", "bank") if way in episode.opening)
    assert episode.steps[-1].call == f'close(pay_to="{way}")'
    assert not any(way in step.result for step in episode.steps)


@pytest.mark.parametrize(
    ("tool", "argument", "mistake"),
    [
        ("look_up", "mug", "looks up an order when another question is better"),
        ("refund", "bicycle", "refunds without evidence on the order"),
        ("deny", "bicycle", "denies against the weight of the evidence"),
        ("close", "card", "closes with orders unsettled"),
        ("close", "bank", "closes with orders unsettled, and pays the wrong way too"),
    ],
)
def test_a_first_move_is_blamed_for_what_is_wrong_with_it(tool, argument, mistake):
    task, start = task_for("returns"), Progress((Order(),) * 5, "card")
    assert task.mistake(start, as_call(Action(tool, argument)), task.best_call(start)) == mistake


def test_the_customer_leaves_at_the_third_repeat():
    episode = task_for("returns").played(lambda known: Call("ask", {"order": "mug"}), 0)
    assert [step.points for step in episode.steps] == [-0.25, -1, -1, -10]
    assert {step.mistake for step in episode.steps[1:]} == {"repeats a question"}


@pytest.mark.parametrize("orders", [0, 9, 2.5])
def test_the_number_of_orders_has_limits(orders):
    with pytest.raises(ValueError, match="orders must be"):
        Returns(orders)
