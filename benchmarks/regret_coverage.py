"""How often the 95% interval of `agentmdp try` contains the agent's value, and how precise it is.

    python benchmarks/regret_coverage.py [REPEATS]

Each agent plays a pool of episodes, and runs are drawn from the pool, whose mean is their truth.
"Precision" is the deviation of an episode's points over that of its summed costs. "Narrower" is the
width of the normal interval on the mean points over the width of ours, both at 200 episodes.
"Cautious" is the least coverage at any size, with the cautious value for the lower end.
"""

import sys
from random import Random

import numpy as np

from agentmdp.agents.contracts.terms import TRUSTING, Contract
from agentmdp.agents.language import DeskAgent
from agentmdp.evaluation.intervals import bounded_mean
from agentmdp.models import recorded_model
from agentmdp.trials.baselines import by_clerk
from agentmdp.trials.report import LEVEL, interval_of_regret
from agentmdp.trials.tasks import task_for
from agentmdp.worlds.desk.tools import CALLS, evidence_in, go_by_the_receipt, look_up_until_sure
from agentmdp.worlds.orders.tools import FINISHED, LEAST_POINTS

REPEATS = int(sys.argv[1]) if sys.argv[1:] else 2000
SIZES, POOL = (20, 200, 1000), 20_000
rng, dice = np.random.default_rng(0), Random(0)
desk, returns = task_for("desk"), task_for("returns")
model = DeskAgent(recorded_model())


def slipping(task, p):
    return lambda known: dice.choice(task.calls) if dice.random() < p else task.best_call(known)


def blundering(p):
    """The hardest case: nothing else is lost, and the one mistake is the dearest there is."""

    def rule(history):
        is_blunder = evidence_in(history) == "eligible" and dice.random() < p
        return CALLS["deny"] if is_blunder else desk.best_call(history)

    return rule


AGENTS = {
    "desk: goes by the receipt": (desk, go_by_the_receipt),
    "desk: optimal, with 1 action in 100 at random": (desk, slipping(desk, 0.01)),
    "desk: optimal, with 1 in 10 at random": (desk, slipping(desk, 0.1)),
    "desk: looks up until it knows": (desk, look_up_until_sure),
    "desk: the book's model": (desk, lambda history: CALLS[model(history).sample(rng)]),
    "desk: optimal, but denies 3% of those it knows are eligible": (desk, blundering(0.03)),
    "returns: goes by each receipt": (returns, returns.rules_of_thumb["Goes by each receipt"]),
    "returns: optimal, with 1 in 50 at random": (returns, slipping(returns, 0.02)),
}


def coverage(pool, interval_of):
    """At each size, and then the mean width at 200."""
    found = {
        n: np.array([interval_of(run) for run in rng.choice(pool, (REPEATS, n))]) for n in SIZES
    }
    covered = ((ends[:, 0] <= pool.mean()) & (pool.mean() <= ends[:, 1]) for ends in found.values())
    return " | ".join(f"{each.mean():.1%}" for each in covered), np.diff(found[200]).mean()


print("| Agent | Regret |", " | ".join(map(str, SIZES)), "| Cautious | Precision | Narrower |")
for name, (task, rule) in AGENTS.items():
    episodes = [task.played(rule, n).steps for n in range(POOL if task is desk else POOL // 5)]
    points = np.array([sum(step.points for step in steps) for steps in episodes])
    costs = np.array([sum(step.cost for step in steps) for steps in episodes])
    cells, width = coverage(costs, lambda run, task=task: interval_of_regret(list(run), task.stake))
    dearest = task.dearest_mistake
    cautious, _ = coverage(costs, lambda run, most=dearest: interval_of_regret(list(run), most))
    cells += " | " + min(cautious.split(" | "), key=lambda cell: float(cell[:-1]))
    gains = points.std() / costs.std(), 2 * 1.96 * points.std() / 200**0.5 / width
    print(f"| {name} | {costs.mean():.2f} | {cells} | {gains[0]:.1f} | {gains[1]:.1f} |")
for name, contract in {"the whole contract": Contract(), "trusting": TRUSTING}.items():
    episodes = [by_clerk(task_for("orders"), 0, n, contract).steps for n in range(POOL // 5)]
    points = np.array([sum(step.points for step in steps) for steps in episodes])
    cells, _ = coverage(points, lambda run: bounded_mean(run, LEVEL, LEAST_POINTS, FINISHED)[1:])
    print(f"| orders: {name} | | {cells} | | | |")
