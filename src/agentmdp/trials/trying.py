"""`try_agent`: check what is asked for, say how many calls it will take, run it and report."""

import inspect
import sys
from itertools import islice
from pathlib import Path

from agentmdp.agents.loop import RETRIES
from agentmdp.core.arguments import whole
from agentmdp.models.chat import Agent
from agentmdp.models.kept_replies import KeptReplies
from agentmdp.trials.asking import Asker
from agentmdp.trials.log import check_replaceable
from agentmdp.trials.records import Setup
from agentmdp.trials.report import Report, report_on
from agentmdp.trials.run import Run
from agentmdp.trials.tasks import World, preamble, task_for
from agentmdp.worlds.solved import SolvedTask
from agentmdp.worlds.tools import Task

MAX_EPISODES, MAX_JOBS = 100_000, 256
MOST_COUNTED = 2000  # histories, for the forecast


def try_agent(
    agent: Agent | None,
    world: World = "desk",
    *,
    episodes: int = 200,
    seed: int = 0,
    exact: bool = False,
    prompt: str | None = None,
    examples: int = 0,
    retries: int = RETRIES,
    jobs: int = 1,
    max_calls: int | None = None,
    log: str | Path | None = None,
    recording: str | Path | None = None,
    name: str | None = None,
    version: str | None = None,
    progress: bool = False,
) -> Report:
    """Run an agent in a world, and report on it, as `agentmdp try` does.

    An agent is a function `(messages, tools) -> message`, in OpenAI's chat format. The world is
    "desk", "returns" or "orders", or a `Desk`, `Returns` or `Orders` with settings of your own.
    `prompt` is the text of a system prompt. If most replies are unusable, it raises a `ValueError`.

    `recording` is a file that keeps each reply, so a later run asks only for those that it lacks.
    It is refused if it was made under another `name` or `version`. With it, the agent may be None.
    """
    task, log = task_for(world), Path(log) if log else None
    if agent is not None:
        _check(agent)
        name = name or _name_of(agent)
    elif not recording:
        raise ValueError("give an agent, or a recording of one")
    if whole(episodes, "episodes", 1) > MAX_EPISODES or whole(jobs, "jobs", 1) > MAX_JOBS:
        raise ValueError(f"the limits are {MAX_EPISODES:,} episodes and {MAX_JOBS} jobs")
    if exact and not isinstance(task, SolvedTask):
        raise ValueError(f"{task.name} is not solved, so it has no exact value: sample episodes")
    if log:
        if recording and log.resolve() == Path(recording).resolve():
            raise ValueError("the log and the recording need two different files")
        check_replaceable(log)
    messages = preamble(task, prompt, whole(examples, "examples"))
    kept = KeptReplies(Path(recording) if recording else None, name, version)
    asker = Asker(agent, kept, None if max_calls is None else whole(max_calls, "max_calls"))
    setup = Setup.of(kept.agent, task, messages, seed, retries, asked_once=bool(exact))
    run = Run(task, setup, messages, asker, jobs, progress)
    if progress and agent is not None:
        print(forecast(task, episodes, exact, retries), file=sys.stderr)

    if exact and isinstance(task, SolvedTask):
        records = run.every_branch(task)
        if log:  # every reply that these need has been given already
            run.sample(episodes, log)
    else:
        records = run.sample(episodes, log)
    return report_on(task, setup, records, bool(exact), len(asker.reused))


def _name_of(agent: Agent) -> str:
    return str(getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__))


def _check(agent: object) -> None:
    if not callable(agent):
        raise ValueError(f"agent must be a function (messages, tools) -> message, not {agent!r}")
    if inspect.iscoroutinefunction(agent):
        raise ValueError(
            "the agent is async: wrap it in a plain function that calls asyncio.run, "
            "and use jobs to run episodes side by side"
        )


def forecast(task: Task, episodes: int, exact: bool, retries: int) -> str:
    """How many calls to expect."""
    if exact and isinstance(task, SolvedTask):
        reached = len(list(islice(task.histories(task.best_call), MOST_COUNTED)))
        count = f"{reached:,}" if reached < MOST_COUNTED else f"at least {reached:,}"
        return f"Expect one call at each history that it reaches: {count} if it plays well."
    usual = float(f"{episodes * task.usual_actions():.2g}")
    most = episodes * task.most_actions * (1 + retries)
    return f"Expect about {usual:,.0f} calls if it plays well, and at most {most:,}."
