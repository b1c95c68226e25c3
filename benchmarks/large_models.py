"""Build, evaluate and solve a model with 100,000 states, 4 actions and 5 successors each.

    python benchmarks/large_models.py {grid,unstructured} GAMMA

Prints JSON: the peak memory, the Bellman residuals, and each stage's time as a multiple of the
time that it takes only to generate the rows.
"""

import json
import resource
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import agentmdp as am
from agentmdp.core.mdp import Row
from agentmdp.core.policies import random_policy

MOVES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def grid(width: int = 400, height: int = 250, slip: float = 0.05) -> Iterator[Row]:
    """A slippery grid. Every step costs 1, and the far corner ends the episode."""
    for y, x in (divmod(state, width) for state in range(width * height - 1)):
        for action in MOVES:
            for dx, dy in [*MOVES, (0, 0)]:
                target = min(max(x + dx, 0), width - 1), min(max(y + dy, 0), height - 1)
                yield (x, y), action, target, -1.0, 1 - 4 * slip if (dx, dy) == action else slip


def unstructured(states: int = 100_000) -> Iterator[Row]:
    """Successors drawn at random. One state in a hundred is terminal."""
    rng = np.random.default_rng(0)
    for state in range(states - states // 100):
        targets = rng.integers(states, size=(4, 5)).tolist()
        costs, chances = rng.random((4, 5)).tolist(), rng.dirichlet(np.ones(5), 4).tolist()
        for action in range(4):
            for target, cost, p in zip(
                targets[action], costs[action], chances[action], strict=True
            ):
                yield state, action, target, -cost, p


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def main(shape: str, gamma: float) -> None:
    rows, start = {"grid": (grid, (0, 0)), "unstructured": (unstructured, 0)}[shape]
    _, baseline = timed(lambda: sum(1 for _ in rows()))
    mdp, build = timed(lambda: am.MDP.from_table(rows(), {start: 1}, gamma))
    values, evaluate = timed(lambda: am.state_values(mdp, random_policy(mdp)))
    best, solve = timed(lambda: am.optimal_values(mdp))

    def residual(v: dict[Any, float], combine: Callable[[list[float]], Any]) -> float:
        sample = [state for state in mdp.states[::97] if not mdp.is_terminal(state)]
        gaps = [combine(list(am.action_values(mdp, v, s).values())) - v[s] for s in sample]
        return float(np.abs(gaps).max() / max(map(abs, v.values())))

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    report = {
        "peak_mb": round(peak / (2**20 if sys.platform == "darwin" else 2**10)),
        "relative_residual": max(residual(values, np.mean), residual(best, max)),
        "build": round(build / baseline, 1),
        "evaluate": round(evaluate / baseline, 1),
        "solve": round(solve / baseline, 1),
        "baseline_seconds": round(baseline, 2),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
