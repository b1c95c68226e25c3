"""Playing an agent's episodes: a sample of them, or every way that one can go."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from agentmdp.agents.loop import Conversation
from agentmdp.models.chat import Message
from agentmdp.models.kept_replies import EXACT
from agentmdp.trials.asking import Asker
from agentmdp.trials.log import is_an_advance, write_log
from agentmdp.trials.records import Record, Setup
from agentmdp.trials.replies_used import RepliesUsed
from agentmdp.worlds.solved import Branch, SolvedTask
from agentmdp.worlds.tools import Episode, Task

MAX_BRANCHES = 20_000


@dataclass
class Run:
    task: Task
    setup: Setup
    preamble: list[Message]
    asker: Asker
    jobs: int
    shows_progress: bool

    def sample(self, episodes: int, log: Path | None) -> list[Record]:
        finished: dict[int, Record] = {}

        def play(number: int) -> Record:
            finished[number] = self._play(self.task.episode(self.setup.seed, number), number)
            return finished[number]

        try:
            self._play_all(play, deque(range(episodes)), episodes)
        except BaseException:
            # Only up to the first gap, since short episodes finish first and would bias the rest.
            count = min(set(range(episodes + 1)) - finished.keys())
            if log and is_an_advance(log, self.setup, count):
                write_log(log, self.setup, (finished[number] for number in range(count)))
            raise
        records = [finished[number] for number in range(episodes)]
        if log:
            write_log(log, self.setup, records)
        return records

    def every_branch(self, task: SolvedTask) -> list[Record]:
        """Each branch replays a finished one up to its fork, so no history is asked about twice."""
        paths: deque[tuple[int, ...]] = deque([()])
        finished: dict[tuple[int, ...], Record] = {}

        def play(path: tuple[int, ...]) -> Record:
            if len(finished) + len(paths) > MAX_BRANCHES:
                raise ValueError(
                    f"this agent's episodes can go over {MAX_BRANCHES:,} ways, which is the limit "
                    "for an exact value: sample episodes, or use fewer orders"
                )
            branch = Branch(task, path)
            finished[path] = self._play(branch, 0)._replace(weight=branch.chance)
            paths.extend(branch.forks)
            return finished[path]

        self._play_all(play, paths, total=None)
        return [finished[path]._replace(episode=n) for n, path in enumerate(sorted(finished))]

    def _play(self, episode: Episode, number: int) -> Record:
        label = EXACT if self.setup.asked_once else f"{self.setup.seed}-{number}"
        conversation = Conversation(episode, self.task.tools, self.preamble, self.setup.retries)
        conversation.run(self.asker.in_episode(label))
        return Record.of(number, conversation)

    def _play_all(
        self, play: Callable[[Any], Record], waiting: deque[Any], total: int | None
    ) -> None:
        """`play` may add to `waiting`."""
        used, is_hidden = RepliesUsed(self.setup.asked_once), not self.shows_progress
        bar = tqdm(
            total=total, unit=" episodes", delay=1, miniters=0, leave=False, disable=is_hidden
        )

        def show(episodes: int = 0) -> None:
            bar.set_postfix_str(
                f"{self.asker.new_calls:,} calls, {used.unusable:,} unusable", False
            )
            bar.update(episodes)

        def count(record: Record) -> None:
            used.add(record)
            show(episodes=1)
            used.check_for_hope()

        self.asker.on_reply = show
        with bar:
            while waiting and self.jobs == 1:  # in this thread, as some agents need
                count(play(waiting.popleft()))
            self._side_by_side(play, waiting, count)
        used.check_for_a_value()

    def _side_by_side(
        self, play: Callable[[Any], Record], waiting: deque[Any], count: Callable[[Record], None]
    ) -> None:
        running: set[Future[Record]] = set()
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                while waiting or running:
                    while waiting and len(running) < self.jobs:
                        running.add(pool.submit(play, waiting.popleft()))
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    for future in done:
                        count(future.result())
            except BaseException:
                self.asker.stop()
                raise
