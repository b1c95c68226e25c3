"""The worlds that an agent can be tried in, and what it is told before an episode."""

from functools import lru_cache
from typing import Any, TypeAlias

from agentmdp.agents.loop import Conversation
from agentmdp.models.chat import Message, tool_call
from agentmdp.worlds.desk import Desk
from agentmdp.worlds.desk.tools import DeskTask
from agentmdp.worlds.orders.tools import Orders, OrdersTask
from agentmdp.worlds.returns import Returns
from agentmdp.worlds.returns.tools import ReturnsTask
from agentmdp.worlds.solved import SolvedTask
from agentmdp.worlds.tools import Task

World: TypeAlias = str | Desk | Returns | Orders
WORLDS: dict[str, tuple[Any, Any]] = {
    "desk": (Desk, DeskTask),
    "returns": (Returns, ReturnsTask),
    "orders": (Orders, OrdersTask),
}
EXAMPLES_SEED = 2**63  # so that no example is one of the customers to come


def world_named(name: str, **settings: Any) -> World:
    if name not in WORLDS:
        raise ValueError(f"there is no world {name!r}: choose from {', '.join(WORLDS)}")
    world: World = WORLDS[name][0](**settings)
    return world


@lru_cache(maxsize=8)
def task_for(world: World) -> Task:
    if isinstance(world, str):
        return task_for(world_named(world))
    for rules, with_tools in WORLDS.values():
        if isinstance(world, rules):
            task: Task = with_tools(world)
            return task
    raise ValueError(f"world must be a name, a Desk, a Returns or an Orders, not {world!r}")


def preamble(task: Task, prompt: str | None, examples: int) -> list[Message]:
    """The system prompt, and then any episodes of the optimal agent as earlier turns."""
    messages = [{"role": "system", "content": task.prompt if prompt is None else prompt}]
    for number in range(examples):
        if not isinstance(task, SolvedTask):
            raise ValueError(f"examples come from the optimal agent, and {task.name} has none")
        episode = task.episode(EXAMPLES_SEED, number)
        conversation = Conversation(episode, task.tools, messages, retries=0)
        while not episode.is_over:
            best = task.best_call(episode.knowledge)
            conversation.answer(tool_call(best.tool, **best.arguments))
        messages = conversation.messages
    return messages
