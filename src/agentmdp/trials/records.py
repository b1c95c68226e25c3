"""What is kept of a run, and of each of its episodes."""

import math
from typing import Any, NamedTuple

from agentmdp.agents.loop import Attempt, Conversation
from agentmdp.core.arguments import whole
from agentmdp.models.chat import Message
from agentmdp.models.kept_replies import digest
from agentmdp.worlds.orders.tools import FINISHED
from agentmdp.worlds.tools import NO_CALL, Finding, Step, Task

# With 0, an agent that always errs by a hair would rank below one that often blunders.
PASSING_COST = 1


class Setup(NamedTuple):
    """What all the episodes of one run share."""

    agent: str
    world: str
    settings: dict[str, Any]
    prompt: str | None  # a hash of what comes before an episode, unless that is as we give it
    seed: int
    retries: int
    asked_once: bool  # at each history, as in an exact run

    @classmethod
    def of(
        cls,
        agent: str,
        task: Task,
        preamble: list[Message],
        seed: int,
        retries: int,
        asked_once: bool = False,
    ) -> "Setup":
        is_ours = [message["content"] for message in preamble] == [task.prompt]
        prompt = None if is_ours else digest(preamble)[:8]
        checked = whole(seed, "seed"), whole(retries, "retries")
        return cls(agent, task.name, task.settings, prompt, *checked, asked_once)


class Record(NamedTuple):
    episode: int
    opening: str
    steps: list[Step]
    findings: list[Finding]
    attempts: list[Attempt]
    messages: list[Message]
    weight: float = 1  # in an exact run, the chance that an episode goes this way

    @classmethod
    def of(cls, number: int, conversation: Conversation) -> "Record":
        episode = conversation.episode
        told = (conversation.attempts, conversation.messages)
        return cls(number, episode.opening, episode.steps, episode.findings, *told)

    @property
    def points(self) -> float:
        return math.fsum(step.points for step in self.steps)

    @property
    def cost(self) -> float:
        return math.fsum(step.cost or 0 for step in self.steps)

    @property
    def is_abandoned(self) -> bool:
        return self.steps[-1].call == NO_CALL

    @property
    def is_success(self) -> bool:
        """Its decisions cost little or, with no optimum, the order was finished rightly."""
        last = self.steps[-1]
        return last.points == FINISHED if last.cost is None else self.cost < PASSING_COST
