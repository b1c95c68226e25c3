"""Values and regrets, against the core's own solver and against simulation."""

import math
from random import Random
from statistics import pstdev

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tool_agents import Counted, always, goes_by_receipt, looks_up, looks_up_every_order

import agentmdp as am
from agentmdp.agents.language import DeskAgent
from agentmdp.models import recorded_model, tool_call
from agentmdp.trials import Desk, Returns, try_agent
from agentmdp.trials.report import interval_of_regret
from agentmdp.trials.tasks import task_for
from agentmdp.worlds.desk import ACTIONS
from agentmdp.worlds.desk.text import decision_points, transcript
from agentmdp.worlds.desk.tools import ACTION_OF

HISTORIES = Desk().pomdp().history_mdp()
BY_TEXT = {transcript(history): history for history in decision_points(Desk())}


def with_tools(policy):
    """A policy over histories, made to find its history in the messages."""

    def agent(messages, tools):
        lines = [
            m["content"] or "Action: " + m["tool_calls"][0]["function"]["name"].replace("_", " ")
            for m in messages[1:]
        ]
        return tool_call(policy(BY_TEXT["\n".join(lines)]).replace(" ", "_"))

    return agent


def true_value(policy):
    return HISTORIES.start.expect(am.state_values(HISTORIES, policy).get)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_any_policys_costs_add_up_to_its_regret(seed):
    rng = Random(seed)
    chosen = {history: rng.choices(ACTIONS, [3, 3, 1, 1, 1])[0] for history in BY_TEXT.values()}
    report = try_agent(with_tools(chosen.get), exact=True)
    value = true_value({history: {action: 1} for history, action in chosen.items()})
    assert (report.value, report.mean_return) == pytest.approx((value, value), abs=1e-9)
    assert sum(mistake.cost for mistake in report.mistakes) == pytest.approx(report.regret)
    assert math.fsum(record.weight for record in report.records) == pytest.approx(1)


def test_the_books_model_is_asked_once_at_each_history_that_it_reaches():
    policy = DeskAgent(recorded_model(), temperature=0)
    agent = Counted(with_tools(lambda history: next(iter(policy(history)))))
    report = try_agent(agent, exact=True, jobs=4)
    assert report.value == pytest.approx(true_value(policy))
    assert report.calls == len(agent.asked) == len(set(agent.asked)) == 24
    assert (report.interval, report.optimum) == (None, pytest.approx(5.12745))


def test_the_optimal_agent_loses_nothing():
    best = am.optimal_policy(HISTORIES)
    report = try_agent(with_tools(lambda history: next(iter(best[history]))), episodes=50)
    assert (report.regret, report.mistakes, report.costliest()) == (0, [], [])
    assert report.interval[0] < report.interval[1] == report.optimum


def test_a_mistake_is_named_and_priced():
    report = try_agent(always("deny"), exact=True)
    assert report.value == pytest.approx(0.6 * -20 + 0.4 * 10)
    assert report.mistakes == [pytest.approx(("denies without evidence", 13.12745, 1))]
    assert "denies without evidence: 13.13 points a customer" in str(report)


@pytest.mark.parametrize(
    ("agent", "world", "baseline"),
    [
        (looks_up, "desk", "Looks up until it knows"),
        (goes_by_receipt, "desk", "Goes by the receipt"),
        (looks_up, Desk(p_timeout=0.1, lookup=-3), "Looks up until it knows"),
        (looks_up_every_order, Returns(3), "Looks up every order"),
    ],
)
def test_sampled_customers_agree_with_the_exact_value(agent, world, baseline):
    exact, sampled = try_agent(agent, world, exact=True), try_agent(agent, world, episodes=600)
    assert exact.value == pytest.approx(exact.baselines[baseline])
    for estimate, part in (sampled.value, "cost"), (sampled.mean_return, "points"):
        error = pstdev(getattr(record, part) for record in sampled.records) / 600**0.5
        assert abs(estimate - exact.value) < 3.5 * error + 1e-9


@pytest.mark.parametrize("agent", [looks_up, goes_by_receipt])
@pytest.mark.parametrize("episodes", [20, 200])
def test_the_interval_covers_the_regret(agent, episodes):
    exact, rng = try_agent(agent, exact=True), Random(0)
    costs, chances = zip(*((record.cost, record.weight) for record in exact.records), strict=True)
    intervals = [
        interval_of_regret(rng.choices(costs, chances, k=episodes), 10) for _ in range(500)
    ]
    assert sum(low <= exact.regret <= high for low, high in intervals) >= 0.95 * 500


def test_the_cautious_value_allows_for_a_blunder_that_has_not_shown():
    task = task_for("desk")
    costs = [task.cost(history, call) for history in BY_TEXT.values() for call in task.calls]
    assert max(costs) == pytest.approx(task.dearest_mistake)
    report = try_agent(with_tools(lambda history: ACTION_OF[task.best_call(history).tool]))
    unseen_rate = 1 - 0.025 ** (1 / 200)  # Clopper and Pearson's limit, for none in 200
    assert report.cautious_value == pytest.approx(report.optimum - 30 * unseen_rate)


def test_a_good_agents_interval_is_five_times_narrower_than_its_returns_allow():
    report = try_agent(goes_by_receipt, episodes=200)
    by_returns = 2 * 1.96 * pstdev(record.points for record in report.records) / 200**0.5
    assert 5 * (report.interval[1] - report.interval[0]) < by_returns


def test_a_seed_gives_every_agent_the_same_customers():
    refunds, denies = (try_agent(always(tool), episodes=60, seed=3) for tool in ("refund", "deny"))
    pairs = {(a.points, b.points) for a, b in zip(refunds.records, denies.records, strict=True)}
    assert pairs == {(10, -20), (-10, 10)}
    assert try_agent(looks_up, episodes=60, jobs=5) == try_agent(looks_up, episodes=60)
    assert try_agent(looks_up, episodes=60, seed=1) != try_agent(looks_up, episodes=60)


def test_the_prompt_follows_the_rules_and_quotes_no_observation():
    prompt = task_for(Desk(p_timeout=0.125, wrong_denial=-7)).prompt
    assert "fails 12.5% of the time" in prompt and "A wrong denial: -7." in prompt
    assert not any(line in prompt for text in BY_TEXT for line in text.splitlines())


@pytest.mark.parametrize(
    ("world", "options", "message"),
    [
        ("moon", {}, "no world 'moon'"),
        (Desk, {}, "world must be"),
        (Desk(gamma=0.9), {}, "no discount"),
        ("orders", {"exact": True}, "no exact value"),
        ("orders", {"examples": 1}, "orders has none"),
        ("desk", {"episodes": 0}, "episodes must be"),
        ("desk", {"episodes": 10**9}, "the limits are"),
        ("desk", {"seed": -1}, "seed must be"),
    ],
)
def test_a_bad_request_is_refused_before_any_call(world, options, message):
    agent = Counted(looks_up)
    with pytest.raises(ValueError, match=message):
        try_agent(agent, world, **options)
    assert not agent.asked
