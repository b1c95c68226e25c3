"""Finding the task, the trial and the outcome among a log's columns.

Names are compared without case, spaces or punctuation, so `Task ID` and `taskId` are `task_id`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agentmdp.evaluation.logs.log import LogError, Reading, listed, quoted
from agentmdp_grader.files.text import plain


def _numbered(words: str) -> list[str]:
    endings = ("id", "index", "idx", "number", "num", "no", "", "name")
    return [word + ending for word in words.split() for ending in endings]


# An earlier name is preferred to a later one.
TASKS = _numbered("task problem instance question scenario testcase case test example item")
TRIALS = _numbered("trial attempt repeat repetition rep replicate rollout epoch run sample seed")
VERDICTS = ["success", "successful", "succeeded", "issuccess", "tasksuccess", "passed", "pass"]
VERDICTS += ["correct", "iscorrect", "solved", "resolved"]
OUTCOMES = [*VERDICTS, "reward", "score", "outcome", "result"]
AGENTS = _numbered("agent model llm policy method strategy system defence defense variant")
DOMAINS = _numbered("domain suite env environment benchmark dataset")
ENDING, CRASH = "termination_reason", "info.error"  # tau2-bench's and tau-bench's


class Columns(NamedTuple):
    task: list[str]
    trial: str | None
    outcome: str
    other_outcomes: list[str]
    agents: list[str]
    domains: list[str]
    filters: dict[str, str]


def choose_columns(names: Sequence[str], reading: Reading) -> Columns:
    task = [_named(names, name, "--task") for name in reading.task]
    trial = _named(names, reading.trial, "--trial") if reading.trial else None
    outcomes = [_named(names, reading.success, "--success")] if reading.success else []

    free = [name for name in names if name not in (*task, trial, *outcomes)]
    trial = trial or next(iter(_usual(free, TRIALS)), None)
    # With no trial beside it, a bare id is more likely to be the run's own.
    task = task or _usual(free, [*TASKS, "id"] if trial else TASKS)[:1]
    outcomes = outcomes or _usual(free, OUTCOMES)
    for found, what, flag in ((task, "task", "--task"), (outcomes, "outcome", "--success")):
        if not found:
            raise LogError(f"no {what} column among {listed(names, 12)}: name it with {flag}")
    if len(rivals := _usual(outcomes, VERDICTS)) > 1:
        raise LogError(f"{listed(rivals)} could each be the outcome: choose one with --success")

    used = [name for name in (*task, trial, outcomes[0]) if name]
    for name in used:
        if list(map(plain, names)).count(plain(name)) > 1:
            raise LogError(f"two columns are called {quoted(name)}: rename one")
        if used.count(name) > 1:
            raise LogError(f"the column {quoted(name)} is named for two purposes")
    rest = [name for name in names if name not in used]
    agents, domains = ([n for n in rest if _last_word(n) in kind] for kind in (AGENTS, DOMAINS))
    filters = {_named(names, name, "--where"): value for name, value in reading.where.items()}
    return Columns(task, trial, outcomes[0], outcomes[1:], agents, domains, filters)


def roles(names: Sequence[str], reading: Reading) -> int:
    """How many of the task and the outcome these names include."""
    keys = {_key(name) for name in names} | {_last_word(name) for name in names}
    tasks = [*TASKS, "id", *map(_key, reading.task)]
    outcomes = [*OUTCOMES, _key(reading.success)] if reading.success else OUTCOMES
    return (not keys.isdisjoint(tasks)) + (not keys.isdisjoint(outcomes))


def is_task(name: str) -> bool:
    return _key(name) in TASKS


def is_grouping(name: str) -> bool:
    return _last_word(name) in AGENTS + DOMAINS


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", plain(name))


def _last_word(name: str) -> str:
    """Of a nested field, such as reward_info.reward."""
    return _key(name.rstrip(". ").rpartition(".")[2])


def _usual(names: Sequence[str], usual: Sequence[str]) -> list[str]:
    """The names that are usual ones, best first. A nested field counts only if no other does."""
    for key in (_key, _last_word):
        if found := [name for name in names if key(name) in usual]:
            least = min(name.count(".") for name in found)
            outermost = [name for name in found if name.count(".") == least]
            return sorted(outermost, key=lambda name: usual.index(key(name)))
    return []


def _named(names: Sequence[str], wanted: str, flag: str) -> str:
    if wanted in names:
        return wanted
    match [name for name in names if _key(name) == _key(wanted)]:
        case [name]:
            return name
        case []:
            raise LogError(f"{flag} names {quoted(wanted)}, which is not among {listed(names, 12)}")
        case found:
            raise LogError(f"{flag} could mean any of {listed(found)}: spell it exactly")
