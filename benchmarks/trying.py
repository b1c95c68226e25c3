"""What `agentmdp try` itself costs, with a function for an agent.

    python benchmarks/trying.py

The whole command is timed, start-up included, beside `run_episode` with the same policy in a new
process. Then the returns counter is solved at each size, from nothing.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

from timing import best_times, seconds

from agentmdp.worlds.returns import Returns, solution
from agentmdp.worlds.returns.tools import ReturnsTask

EPISODES = 1000
AGENT = Path(__file__).parents[1] / "docs" / "example" / "agent.py"
BARE_LOOP = f"""
import agentmdp as am
from agentmdp.worlds.desk import Desk
after = {{"request": "look up", "timeout": "ask", "eligible": "refund", "receipt": "refund"}}
world = Desk().pomdp()
for seed in range({EPISODES}):
    am.run_episode(world, lambda history: {{after.get(history[-1].reply, "deny"): 1}}, seed)
"""


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


command = ["-m", "agentmdp", "try", "desk", "--agent", f"{AGENT}:agent", f"--episodes={EPISODES}"]
rivals = {"try": partial(python, *command), "bare": partial(python, "-c", BARE_LOOP)}
best = best_times(rivals, rounds=3)
ratio = best["try"] / best["bare"]
print(f"{EPISODES:,} desk episodes: {best['try']:.1f} s, {ratio:.1f} times the bare loop")

for orders in range(4, 9):
    solution._worth.cache_clear()
    task = ReturnsTask(Returns(orders))
    taken = seconds(partial(getattr, task, "optimum"))
    lengths = [len(task.played(task.best_call, number).steps) for number in range(200)]
    print(
        f"{orders} orders: optimum {task.optimum:.2f}, solved in {taken:.2f} s, "
        f"{min(lengths)} to {max(lengths)} actions"
    )
