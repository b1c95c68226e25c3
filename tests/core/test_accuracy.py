"""Every value is within its tolerance of the exact one, or the model is refused."""

import itertools
from fractions import Fraction
from random import Random

import numpy as np
import pytest
import rational
from hypothesis import given, settings
from hypothesis import strategies as st
from rational import awkward_rows, is_within

import agentmdp as am
from agentmdp.core.engine import exact, solving
from agentmdp.core.policies import always, random_policy

seeds = st.integers(0, 10**6)
gammas = st.sampled_from([1, 1, 1, 1 - 1e-15, 1 - 1e-9, 0.9])


def model(rows, gamma=1):
    rows = list(rows)
    return am.MDP.from_table(rows, {rows[0][0]: 1}, gamma)


def assert_within(found, truth, tolerance=1e-8):
    wrong = [s for s in truth if not is_within(found[s], truth[s], tolerance)]
    assert [(s, found[s], float(truth[s])) for s in wrong] == []


@pytest.fixture
def in_floating_point(monkeypatch):
    """For models that must not need the slow method, as their larger cousins could not have it."""
    monkeypatch.setattr(exact, "MAX_WORK", 0)


def check_optimum(seed, gamma, tolerance=1e-8):
    rows = awkward_rows(seed)
    mdp, exact_model = model(rows, gamma), rational.dynamics(rows)
    truth = rational.optimum(exact_model, gamma)
    if None in truth.values():
        with pytest.raises(ValueError, match="infinite or has no limit"):
            am.optimal_values(mdp)
    else:
        assert_within(am.optimal_values(mdp, tolerance), truth, max(tolerance, 1e-20))
        assert_within(rational.values(exact_model, gamma, am.optimal_policy(mdp)), truth)


def check_policy(seed, gamma):
    rows, rng = awkward_rows(seed, states=6), Random(seed)
    shares = {state: rng.choice([0.5, 0.3, 1e-9, 1e-15]) for state in range(6)}
    policy = {state: am.Distribution({"a": p, "b": 1 - p}) for state, p in shares.items()}
    truth = rational.values(rational.dynamics(rows), gamma, policy)
    if None in truth.values():
        with pytest.raises(ValueError, match="infinite or has no limit"):
            am.state_values(model(rows, gamma), policy)
    else:
        assert_within(am.state_values(model(rows, gamma), policy), truth)


@settings(max_examples=150)
@given(seeds, gammas, st.sampled_from([1e-8, 1e-8, 1e-2, 0]))
def test_optimal_values_and_policies_agree_with_fractions(seed, gamma, tolerance):
    check_optimum(seed, gamma, tolerance)


@settings(max_examples=150)
@given(seeds, gammas)
def test_a_policys_values_agree_with_fractions(seed, gamma):
    check_policy(seed, gamma)


@given(seeds, gammas)
def test_the_slow_method_agrees_with_fractions_by_itself(seed, gamma):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solving, "vouched", lambda *arguments: None)
        check_optimum(seed, gamma)
        check_policy(seed, gamma)


@given(seeds, st.sampled_from([1e-3, 1e-7, 1e-11]))
def test_values_from_a_faulty_solver_are_never_vouched_for(seed, fault):
    from agentmdp.core.engine.linear import Equations

    solve, rng = Equations.solve, np.random.default_rng(seed)

    def faulty(self, *arguments):
        values = solve(self, *arguments)
        return values + fault * rng.normal(size=len(values)) * (values != 0)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Equations, "solve", faulty)
        check_optimum(seed, 1)


def corridor(length):
    """Rushing is the likelier way to step forward, and would take for ever."""
    for s in range(length):
        yield from [(s, "rush", s + 1, -1, 0.1), (s, "rush", max(s - 1, 0), -1, 0.9)]
        yield from [(s, "creep", s + 1, -1, 0.05), (s, "creep", s, -1, 0.95)]


def uphill(length, forward, prize=1):
    for s in range(length):
        yield s, "go", s + 1, prize * (s == length - 1), forward
        yield s, "go", max(s - 1, 0), 0, 1 - forward


@pytest.mark.parametrize("length", [18, 400, 5000])
def test_a_hopeless_first_policy_is_no_obstacle(length, in_floating_point):
    assert am.optimal_values(model(corridor(length)))[0] == pytest.approx(
        10 - 20 * length, abs=1e-8
    )


@pytest.mark.parametrize(("length", "forward"), [(34, 0.25), (100, 0.4), (20, 1e-15), (1500, 0.4)])
def test_a_prize_that_takes_for_ever_is_still_won(length, forward):
    mdp = model(uphill(length, forward))
    assert am.optimal_values(mdp)[0] == am.state_values(mdp, always("go"))[0] == 1


def test_an_advantage_far_below_rounding_adds_up():
    mdp = model([*uphill(80, 0.25, prize=2), *((s, "quit", "out", 1, 1) for s in range(80))])
    assert am.optimal_values(mdp)[0] == 2
    assert am.optimal_policy(mdp)[0] == {"go": 1}


@pytest.mark.parametrize("others", [1, 3000])
@pytest.mark.parametrize("huge", [1e12, -1e100])
def test_a_huge_reward_elsewhere_changes_nothing(huge, others, in_floating_point):
    rows = [(0, "quit", "end", 0, 1), (0, "work", 0, 0.03, 1 - 1e-6), (0, "work", "end", 0, 1e-6)]
    rows += [(-s, "go", t, huge, 0.5) for s in range(1, others + 1) for t in ("end", -1 - s // 2)]
    assert am.optimal_values(model(rows))[0] == pytest.approx(29_999.97, abs=1e-8, rel=0)


def test_a_tiny_cost_beside_a_huge_one_does_not_break_even():
    assert am.optimal_values(model([(0, "wait", 0, -1e-6, 1), (0, "go", 1, -1e12, 1)]))[0] == -1e12


def test_huge_rewards_that_cancel_leave_the_small_ones():
    rows = [(0, "go", 1, 1e15, 1), (1, "go", 2, 0.01, 1), (2, "go", 3, -1e15, 1)]
    for gamma in 1, 1 - 1e-15:
        truth = rational.optimum(rational.dynamics(rows), gamma)
        assert_within(am.optimal_values(model(rows, gamma)), truth)


def test_sweeps_do_not_vouch_for_a_mean_reward_that_rounding_has_spoilt():
    outcomes = [(7e12, 0.3), (-3e12, 0.7)]
    rows = [(s, "go", "end", reward, p) for s in range(2000) for reward, p in outcomes]
    truth = sum(Fraction(r) * Fraction(p) for r, p in outcomes)
    assert is_within(am.optimal_values(model(rows, 0.9))[0], truth) and abs(truth) > 1e-5


def grid(side, reward, slip=0.1):
    """`reward(cell, next cell)` pays for each step, and the far corner ends the episode."""
    moves = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    for cell in list(itertools.product(range(side), repeat=2))[:-1]:
        for action, move in itertools.product(moves, moves):
            target = tuple(min(max(a + b, 0), side - 1) for a, b in zip(cell, move, strict=True))
            yield (
                cell,
                action,
                target,
                reward(cell, target),
                1 - 3 * slip if move == action else slip,
            )


@pytest.mark.parametrize("slip", [0, 0.1])
@pytest.mark.parametrize("shaping", [0, 1])
def test_a_large_grid_in_which_every_choice_ties(slip, shaping, in_floating_point):
    def reward(cell, target):
        return (target == (39, 39)) + shaping * (sum(target) - sum(cell))

    values = am.optimal_values(model(grid(40, reward, slip)))
    assert_within(values, {(0, 0): 1 + 78 * shaping, (20, 3): 1 + 55 * shaping})


def test_large_rewards_of_both_signs_in_a_large_model(in_floating_point):
    def heights(cell):
        return 1e9 * Random(str(cell)).randint(-9, 9) * (cell != (39, 39))

    mdp = model(grid(40, lambda cell, target: heights(target) - heights(cell)))
    values = am.state_values(mdp, random_policy(mdp))
    assert_within(values, {cell: -heights(cell) for cell in mdp.states})


def test_a_loop_that_gains_only_by_rounding_breaks_even():
    rows = [(0, "on", 1, 0.1, 1), (1, "on", 2, 0.2, 1), (2, "on", 0, -0.3, 1), (0, "out", 3, 5, 1)]
    assert am.optimal_values(model(rows))[0] == 5
    rows[:3] = [(0, "on", 1, 1e12, 1), (1, "on", 2, 1e-6, 1), (2, "on", 0, -1e12, 1)]
    with pytest.raises(ValueError, match="rewards for ever"):
        am.optimal_values(model(rows))


@pytest.mark.parametrize(
    "loop",
    [
        [(0, "on", 1, -20, 1), *((s, "on", (s + 1) % 201, 0.1, 1) for s in range(1, 201))],
        [(0, "bet", 0, 9, 0.1), (0, "bet", 0, -1, 0.9)],
        [(0, "on", 1, 0, 1), (1, "on", 0, 0, 0.001)]
        + [(1, "on", 1, reward, 0.333) for reward in (0.1, 0.2, -0.3)],
    ],
    ids=["a long lap", "a fair bet", "a lingering lap"],
)
def test_rounding_is_judged_over_a_whole_lap(loop):
    assert am.optimal_values(model([*loop, (0, "out", "end", 50, 1)]))[0] == 50


def test_one_loops_rounding_does_not_excuse_anothers_gain():
    rows = [(0, "on", 1, -1000000.2, 1), (1, "on", 2, 1000000.1, 1), (2, "on", 0, 0.1, 1)]
    rows += [("x", "on", "x", 1e-9, 1), ("x", "out", "end", 0, 1), (0, "out", "end", 0, 1)]
    with pytest.raises(ValueError, match=r"'x'.*rewards for ever"):
        am.optimal_values(model(rows))


def test_a_policy_that_idles_does_not_stray_into_a_loop_that_pays():
    rows = [("a", "wait", "b", 0, 1), ("b", "wait", "a", 0, 1), ("b", "go", "c", -0.3, 1)]
    mdp = model([*rows, ("c", "go", "d", 0.1, 1), ("d", "go", "a", 0.2, 1)])
    assert_within(am.state_values(mdp, am.optimal_policy(mdp)), {"a": 0, "b": 0, "c": 0.3})


@pytest.mark.parametrize(
    ("awkward", "worth"),
    [
        ([("a", "end", 1e300, 1)], 1e300),
        ([("a", "end", -1.7e308, 1), ("b", "end", 0, 1)], 0),
        ([("a", "end", 1e22, 0.5), ("a", "end", -1e22, 0.5)], 0),
        ([("a", "end", 1, 1), ("toss", "x", 1, 0.5), ("toss", "x", -1, 0.5)], 1),
    ],
    ids=["huge", "forbidden", "a huge gamble", "a fair coin"],
)
def test_an_awkward_state_does_not_slow_a_separate_part(awkward, worth, monkeypatch):
    monkeypatch.setattr(exact, "MAX_WORK", 10**5)  # too little for the grid
    alone = list(grid(12, lambda cell, target: -1))
    mdp = model([*alone, *(("x", *row) for row in awkward)])
    truth = am.optimal_values(model(alone)) | {"x": worth}
    assert_within(am.optimal_values(mdp), truth)
    assert_within(am.state_values(mdp, am.optimal_policy(mdp)), truth)


def test_a_first_policy_that_overflows_is_no_obstacle():
    costs = {"bad": -1e306, "good": -1}
    rows = [(s, action, s + 1, cost, 1) for s in range(1200) for action, cost in costs.items()]
    assert am.optimal_values(model(rows))[0] == -1200


def test_a_large_model_with_a_gaining_loop_is_told_so(in_floating_point):
    def reward(cell, target):
        return 3 if (cell, target) == ((5, 5), (5, 6)) else -1

    with pytest.raises(ValueError, match="rewards for ever"):
        am.optimal_values(model(grid(40, reward, slip=0)))


def test_what_is_too_large_for_more_digits_is_refused():
    mdp = model(uphill(20_000, 0.25))
    for solve in am.optimal_values, lambda mdp: am.state_values(mdp, always("go")):
        with pytest.raises(ValueError, match="too ill-conditioned"):
            solve(mdp)
