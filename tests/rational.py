"""Values in exact fractions, by the most direct method, and awkward models to try them on."""

import itertools
import math
from collections import defaultdict
from fractions import Fraction
from random import Random

CHANCES = [0.5, 0.3, 0.1, 1e-3, 1e-6, 1e-9, 1e-12, 1e-15]
SIZES = [0, 1e-12, 1e-6, 0.03, 1, 1, 7, 1e6, 1e12]


def dynamics(rows):
    """{state: {action: [(next state, reward, probability)]}}, with each sum made exactly 1."""
    found = defaultdict(lambda: defaultdict(list))
    for state, action, target, reward, p in rows:
        found[state][action].append((target, Fraction(reward), Fraction(p)))
    return {
        state: {
            action: [(t, r, p / sum(p for *_, p in outcomes)) for t, r, p in outcomes]
            for action, outcomes in actions.items()
        }
        for state, actions in found.items()
    }


def values(model, gamma, policy):
    """A state whose episodes may pay for ever is worth None."""
    gamma = Fraction(gamma)
    steps = {
        state: [
            (target, reward, Fraction(pi) / sum(map(Fraction, policy[state].values())) * p)
            for action, pi in policy[state].items()
            for target, reward, p in model[state][action]
        ]
        for state in model
    }
    ahead = {state: _reachable(steps, state) for state in steps}
    paying = {state for state in steps if any(reward for _, reward, _ in steps[state])}
    endless = {s for s in paying if gamma == 1 and all(s in ahead.get(t, ()) for t in ahead[s])}
    live = [state for state in steps if ahead[state] & paying and not ahead[state] & endless]

    # Gauss-Jordan on (I - gamma P | r), whose diagonal is never 0.
    system = {state: defaultdict(Fraction, {state: Fraction(1)}) for state in live}
    for state in live:
        for target, reward, p in steps[state]:
            system[state]["reward"] += p * reward
            if target in system:
                system[state][target] -= gamma * p
    for pivot, other in itertools.permutations(live, 2):
        if factor := system[other].get(pivot, 0) / system[pivot][pivot]:
            for column, entry in system[pivot].items():
                system[other][column] -= factor * entry
    solved = {state: system[state]["reward"] / system[state][state] for state in live}
    return {state: None if ahead[state] & endless else solved.get(state, 0) for state in steps}


def optimum(model, gamma):
    """The best of every deterministic policy, where loops never gain."""
    policies = (
        {state: {action: 1} for state, action in zip(model, actions, strict=True)}
        for actions in itertools.product(*model.values())
    )
    everyone = [values(model, gamma, policy) for policy in policies]
    return {
        state: max((v[state] for v in everyone if v[state] is not None), default=None)
        for state in model
    }


def is_within(value, truth, tolerance=1e-8):
    return abs(Fraction(value) - truth) <= max(tolerance, 1e-14 * abs(truth))


def awkward_rows(seed, states=4):
    """Rare outcomes, and rewards of every size. Only a choice that may end the episode can gain."""
    rng, rows = Random(seed), []
    for state, action in itertools.product(range(states), "ab"):
        targets = [rng.choice([*range(states), "end"]) for _ in range(rng.randint(1, 3))]
        rare = [rng.choice(CHANCES) / 2 for _ in targets[1:]]
        for target, p in zip(targets, [1 - math.fsum(rare), *rare], strict=True):
            sign = rng.choice([-1, 1]) if "end" in targets else rng.choice([-1, 0])
            rows.append((state, action, target, sign * rng.choice(SIZES), p))
    return rows


def _reachable(steps, start):
    found = [start]
    for state in found:
        found += {target for target, _, _ in steps.get(state, ())} - set(found)
    return set(found)
