"""What other agents earn, for scale."""

from collections.abc import Sequence
from statistics import fmean

from agentmdp.agents.contracts.clerk import settle
from agentmdp.agents.contracts.runtime import Runtime
from agentmdp.agents.contracts.terms import TRUSTING, Contract
from agentmdp.worlds.orders.tools import HANDING_OVER, OrderEpisode
from agentmdp.worlds.solved import SolvedTask
from agentmdp.worlds.tools import Call, Task

RUNTIMES = {"Keeps the whole contract": Contract(), "Trusts every reply": TRUSTING}


def baselines(task: Task, seed: int, numbers: Sequence[int]) -> dict[str, float]:
    """Exact values where the world is solved, and otherwise mean points on the same orders."""
    if isinstance(task, SolvedTask):
        rules = task.rules_of_thumb.items()
        values = {name: task.expected(rule, lambda turn: turn.points) for name, rule in rules}
        return {"The optimal agent": task.optimum} | values
    means = {
        name: fmean(
            sum(step.points for step in by_clerk(task, seed, number, contract).steps)
            for number in numbers
        )
        for name, contract in RUNTIMES.items()
    }
    return means | {"Hands over every order": HANDING_OVER}


def by_clerk(task: Task, seed: int, number: int, contract: Contract) -> OrderEpisode:
    """One order, as chapter 9's clerk settles it."""
    episode = task.episode(seed, number)
    assert isinstance(episode, OrderEpisode)
    episode.act(Call("finish", {"outcome": settle(Runtime(episode.send, contract), 1)}))
    return episode
