"""From a file to each task's successes and trials."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from agentmdp.core.arguments import finite
from agentmdp.evaluation.logs.columns import Columns, choose_columns
from agentmdp.evaluation.logs.json_runs import read_json
from agentmdp.evaluation.logs.log import Log, LogError, Reading, counted, listed, quoted
from agentmdp.evaluation.logs.runs import Run, Runs
from agentmdp.evaluation.logs.tables import read_table
from agentmdp_grader.files.tables import TableError
from agentmdp_grader.files.text import open_text

MAX_BYTES = 500_000_000
JSON_START = re.compile(r"\s*(\{|\[\s*([\[\]{\"\d]|$))")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
NONE = -1  # in place of a trial's number or an outcome


@dataclass(frozen=True)
class Tally:
    path: Path
    reading: Reading
    columns: Columns
    tasks: list[tuple[str, ...]]  # each one's domain cells, and then its own
    successes: NDArray[np.int64]
    trials: NDArray[np.int64]
    domains: list[tuple[str, ...]]
    notes: list[str]

    def name(self, task: int) -> str:
        return _name(self.tasks[task], self.domains)


def read_tally(path: Path, reading: Reading) -> Tally:
    """`path` is a log, or the folder that tau2-bench writes."""
    if reading.threshold is not None:
        finite(reading.threshold, "--threshold")
    if (path / "results.json").is_file():
        path = path / "results.json"
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is {'a folder' if path.is_dir() else 'not a file'}: name the log")
    try:
        with open_text(path, MAX_BYTES) as (file, _):
            return _tally(_read(path, file, reading), reading)
    except (LogError, TableError) as error:
        raise ValueError(f"{path}: {error}") from None
    except RecursionError:
        raise ValueError(f"{path}: it is nested more deeply than Python can read") from None


def _read(path: Path, file: TextIO, reading: Reading) -> Log:
    top, start = file.tell(), file.read(2**16)
    file.seek(top)
    if not start:
        raise LogError("it is empty")
    if "\0" in start:
        raise LogError("it is not text: unpack it, or save it as UTF-8")
    if JSON_START.match(start) or path.suffix.lower() in JSON_SUFFIXES:
        return read_json(path, file.read())
    return read_table(path, file, reading)


def _tally(log: Log, reading: Reading) -> Tally:
    columns = choose_columns(log.names, reading)
    runs = Runs(log, columns, reading)
    tasks, labels, (task, trial, passed) = _numbered(runs)
    notes, domains = list(runs.notes()), runs.domains
    if columns.other_outcomes:
        others = listed(columns.other_outcomes)
        notes.append(f"The outcome is {quoted(columns.outcome)}. For {others}, use --success.")

    # A run with no outcome is no rival to its rerun.
    scored = passed != NONE
    task, trial, passed = task[scored], trial[scored], passed[scored]
    repeats = _repeats(task, trial, keep_last=reading.repeats == "last")
    if repeats.any():
        first = repeats.argmax()
        example = f"trial {quoted(labels[trial[first]][0])} of task "
        example += quoted(_name(tasks[task[first]], domains))
        treatment = f"Only the {reading.repeats} of each is counted."
        if reading.repeats == "all":
            treatment = "All are counted: see --repeats, or --where if the log mixes agents."
        else:
            task, passed = task[~repeats], passed[~repeats]
        count = counted(int(repeats.sum()), "run")
        notes.append(f"{count} repeated a trial, such as {example}. {treatment}")

    trials = np.bincount(task, minlength=len(tasks))
    successes = np.bincount(task[passed == 1], minlength=len(tasks))
    if not trials.any():
        raise LogError("none of its runs has an outcome" if tasks else "it has no runs")
    if lost := [_name(tasks[i], domains) for i in np.flatnonzero(trials == 0)]:
        notes.append(f"Left out {counted(len(lost), 'task')} with no outcome: {listed(lost)}.")
    kept = np.flatnonzero(trials)
    tasks = [tasks[i] for i in kept]
    return Tally(log.path, reading, columns, tasks, successes[kept], trials[kept], domains, notes)


def _numbered(
    runs: Iterable[Run],
) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]], NDArray[np.int64]]:
    """The distinct tasks and trials, and each run as three numbers, which take little memory."""
    tasks: dict[tuple[str, ...], int] = {}
    trials: dict[tuple[str, ...], int] = {}
    numbers = array("q")
    for task, trial, passed in runs:
        numbers.append(tasks.setdefault(task, len(tasks)))
        numbers.append(NONE if trial is None else trials.setdefault(trial, len(trials)))
        numbers.append(NONE if passed is None else passed)
    return list(tasks), list(trials), np.frombuffer(numbers, np.int64).reshape(-1, 3).T


def _repeats(
    task: NDArray[np.int64], trial: NDArray[np.int64], keep_last: bool
) -> NDArray[np.bool]:
    """Which runs are left over when one run is kept for each task and trial."""
    order = slice(None, None, -1 if keep_last else 1)
    _, kept = np.unique(((task << 32) + trial)[order], return_index=True)
    is_spare = np.ones(len(task), bool)
    is_spare[kept] = False
    is_spare[trial[order] == NONE] = False
    return is_spare[order]


def _name(task: tuple[str, ...], domains: list[tuple[str, ...]]) -> str:
    """A task's name includes its domain only if the log has several."""
    return "/".join(task if len(domains) > 1 else task[len(domains[0]) :])
