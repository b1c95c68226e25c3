"""Running an agent's episodes: a sample of them, or every way that one can go."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from agentmdp.agents.loop import RETRIES, Conversation
from agentmdp.core.arguments import whole
from agentmdp.models.chat import Agent, Message
from agentmdp.models.kept_replies import KeptReplies
from agentmdp.trials.asking import Asker
from agentmdp.trials.records import Record, Setup, check_replaceable, write_log
from agentmdp.trials.replies_used import RepliesUsed
from agentmdp.trials.report import Report, report_on
from agentmdp.trials.tasks import World, preamble, task_for
from agentmdp.worlds.solved import Branch, SolvedTask
from agentmdp.worlds.tools import Episode, Task

Job = TypeVar("Job")
EPISODES, MAX_EPISODES, MAX_BRANCHES, MAX_JOBS = 200, 100_000, 20_000, 256
MOST_COUNTED = 2000  # histories, for the forecast


def try_agent(
    agent: Agent | None,
    world: World = "desk",
    *,
    episodes: int = EPISODES,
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
    progress: bool = False,
) -> Report:
    """Run an agent in a world, and report on it. Each keyword is a flag of `agentmdp try`.

    An agent is a function `(messages, tools) -> message`, in OpenAI's chat format. The world is
    "desk", "returns" or "orders", or a `Desk`, `Returns` or `Orders` with settings of your own.
    `recording` keeps each reply, and a later run asks only for those that it lacks. With a
    recording, the agent may be None. If most replies are unusable, it raises a `ValueError`.
    """
    task, seed, log = task_for(world), whole(seed, "seed"), Path(log) if log else None
    if not callable(agent) and not (agent is None and recording):
        raise ValueError(f"agent must be a function (messages, tools) -> message, not {agent!r}")
    if whole(episodes, "episodes", 1) > MAX_EPISODES or whole(jobs, "jobs", 1) > MAX_JOBS:
        raise ValueError(f"the limits are {MAX_EPISODES:,} episodes and {MAX_JOBS} jobs")
    if exact and not isinstance(task, SolvedTask):
        raise ValueError(f"{task.name} is not solved, so it has no exact value: sample episodes")
    if log:
        if recording and log.resolve() == Path(recording).resolve():
            raise ValueError("the log and the recording need two different files")
        check_replaceable(log)
    cap = None if max_calls is None else whole(max_calls, "max_calls")
    opening = preamble(task, prompt, whole(examples, "examples"))
    kept = KeptReplies(Path(recording) if recording else None, agent and (name or _name_of(agent)))
    setup = Setup(kept.agent, task.name, task.settings, seed, whole(retries, "retries"))
    run = Run(task, setup, opening, Asker(agent, kept, cap), jobs, progress)
    if progress and agent:
        print(forecast(task, episodes, exact, retries), file=sys.stderr)

    if not exact:
        return run.report(run.sample(episodes, log), is_exact=False)
    assert isinstance(task, SolvedTask)
    report = run.report(run.every_branch(task), is_exact=True)
    if log:  # every reply that these need has been given already
        run.sample(episodes, log, label="exact")
    return report


def _name_of(agent: Agent) -> str:
    return str(getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__))


def forecast(task: Task, episodes: int, exact: bool, retries: int) -> str:
    """How many calls to expect."""
    if exact and isinstance(task, SolvedTask):
        reached = len(list(islice(task.histories(task.best_call), MOST_COUNTED)))
        count = f"{'at least ' * (reached == MOST_COUNTED)}{reached:,}"
        return f"Expect one call at each history that it reaches: {count} if it plays well."
    usual, most = episodes * task.usual_actions(), episodes * task.most_actions * (1 + retries)
    return (
        f"Expect about {float(f'{usual:.2g}'):,.0f} calls if it plays well, and at most {most:,}."
    )


class Run:
    def __init__(
        self, task: Task, setup: Setup, opening: list[Message], asker: Asker, jobs: int, shown: bool
    ) -> None:
        self._task, self._setup, self._opening = task, setup, opening
        self._asker, self._jobs, self._is_shown = asker, jobs, shown

    def sample(self, episodes: int, log: Path | None, label: str | None = None) -> list[Record]:
        seed = self._setup.seed

        def play(number: int) -> Record:
            episode = self._task.episode(seed, number)
            return self._play(episode, number, label or f"{seed}-{number}")

        finished: dict[int, Record] = {}
        try:
            for record in self._watched(play, deque(range(episodes)), episodes):
                finished[record.episode] = record
        finally:
            # Only up to the first gap, since short episodes finish first and would bias the rest.
            count = min(set(range(episodes + 1)) - finished.keys())
            records = [finished[number] for number in range(count)]
            if log and records:
                write_log(log, self._setup, records)
        return records

    def every_branch(self, task: SolvedTask) -> list[Record]:
        """Each branch replays a finished one up to its fork, so no history is asked about twice."""
        paths: deque[tuple[int, ...]] = deque([()])
        finished = {}

        def play(path: tuple[int, ...]) -> Record:
            branch = Branch(task, path)
            finished[path] = self._play(branch, 0, "exact")._replace(weight=branch.chance)
            paths.extend(branch.forks)
            return finished[path]

        for _ in self._watched(play, paths, None):
            if len(finished) + len(paths) > MAX_BRANCHES:
                raise ValueError(
                    f"this agent's episodes can go over {MAX_BRANCHES:,} ways, which is the limit "
                    "for an exact value: sample episodes, or use fewer orders"
                )
        return [finished[path]._replace(episode=n) for n, path in enumerate(sorted(finished))]

    def report(self, records: list[Record], is_exact: bool) -> Report:
        return report_on(self._task, self._setup, records, is_exact, len(self._asker.reused))

    def _play(self, episode: Episode, number: int, label: str) -> Record:
        conversation = Conversation(episode, self._task.tools, self._opening, self._setup.retries)
        conversation.run(self._asker.in_episode(label))
        return Record.of(number, conversation)

    def _watched(
        self, play: Callable[[Job], Record], waiting: deque[Job], total: int | None
    ) -> Iterator[Record]:
        used = RepliesUsed(is_exact=total is None)
        hidden = not self._is_shown
        with tqdm(total=total, unit=" episodes", delay=1, leave=False, disable=hidden) as bar:
            for record in self._side_by_side(play, waiting):
                used.add(record)
                bar.set_postfix_str(f"{used.calls:,} calls, {used.unusable:,} unusable", False)
                bar.update()
                yield record
                used.check_for_hope()

    def _side_by_side(self, play: Callable[[Job], Record], waiting: deque[Job]) -> Iterable[Record]:
        """`play` may add to `waiting`. One job runs in this thread, as some agents need."""
        if self._jobs == 1:
            while waiting:
                yield play(waiting.popleft())
            return
        running: set[Future[Record]] = set()
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                while waiting or running:
                    while waiting and len(running) < self._jobs:
                        running.add(pool.submit(play, waiting.popleft()))
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in done)
            except BaseException:
                self._asker.stop()
                raise
