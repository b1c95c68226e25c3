"""The sentences and tables of an audit, which the terminal and the page both show."""

from collections.abc import Sequence
from typing import TypeVar

from agentmdp.evaluation.audit import Audit, Comparison, Gap, Row
from agentmdp.evaluation.intervals import Interval
from agentmdp.evaluation.logs.log import counted
from agentmdp_grader.files.text import legible

Line = TypeVar("Line", Row, Gap)
MOST_LINES = 10


def source(audit: Audit) -> str:
    tally = audit.tally
    chosen = [f"{name}={value}" for name, value in tally.columns.filters.items()]
    return legible(tally.path.name) + (f" ({', '.join(chosen)})" if chosen else "")


def size(audit: Audit) -> str:
    trials = audit.tally.trials
    fewest, most = int(trials.min()), int(trials.max())
    each = f"{fewest:,} to " * (fewest < most) + counted(most, "trial")
    return f"{counted(int(trials.sum()), 'run')} of {counted(len(trials), 'task')}, {each} each"


def columns(audit: Audit) -> str:
    found, threshold = audit.tally.columns, audit.tally.reading.threshold
    outcome = found.outcome + ("" if threshold is None else f" (passes at {threshold:g})")
    return f"Columns: {', '.join(filter(None, [*found.task, found.trial, outcome]))}"


def consistency(audit: Audit) -> str:
    return (
        f"{counted(audit.always, 'task')} always passed, {audit.never:,} never did, "
        f"and {len(audit.flaky):,} {'was' if len(audit.flaky) == 1 else 'were'} flaky."
    )


def changes(comparison: Comparison) -> str:
    better, worse = len(comparison.better), len(comparison.worse)
    return (
        f"B did better on {counted(better, 'task')}, worse on {worse:,}, "
        f"and the same on {comparison.tasks - better - worse:,}."
    )


def verdict(comparison: Comparison) -> str:
    """On the smallest k, and on the largest too if that points another way."""
    first, last = comparison.gaps[0], comparison.gaps[-1]
    if ahead := _favoured(first):
        said = f"The interval for pass^{first.k} excludes 0, in favour of {ahead}."
    else:
        said = f"The interval for pass^{first.k} includes 0, so it does not show which is better."
    if _favoured(last) not in (None, ahead):
        said += f" The interval for pass^{last.k} excludes 0, in favour of {_favoured(last)}."
    return said


def _favoured(gap: Gap) -> str | None:
    _, low, high = gap[-1]
    return "B" if low > 0 else "A" if high < 0 else None


def estimates(audit: Audit) -> list[list[str]]:
    """A header, and then a line for each k."""
    interval = _interval_heading(audit.level)
    return [["k", "tasks", "pass^k", interval, "pass@k", interval]] + [
        [f"{row.k:,}", f"{row.tasks:,}", *_cells(row.pass_hat_k), *_cells(row.pass_at_k)]
        for row in _few(audit.rows, audit)
    ]


def gaps(comparison: Comparison) -> list[list[str]]:
    interval = _interval_heading(comparison.second.level)
    return [["k", "tasks", "pass^k A", "pass^k B", "B - A", interval]] + [
        [f"{k:,}", f"{tasks:,}", f"{first:.3f}", f"{second:.3f}", *_cells(difference, "+")]
        for k, tasks, first, second, difference in _few(comparison.gaps, comparison.second)
    ]


def _interval_heading(level: float) -> str:
    return f"{100 * level:g}% interval"


def _cells(interval: Interval, sign: str = "") -> list[str]:
    estimate, low, high = (f"{number:{sign}z.3f}" for number in interval)
    return [estimate, f"{low} to {high}"]


def _few(lines: Sequence[Line], audit: Audit) -> Sequence[Line]:
    """A long run of every k is cut to the powers of two and the last."""
    if len(lines) <= MOST_LINES or audit.is_chosen:
        return lines
    return [line for line in lines if line.k.bit_count() == 1 or line is lines[-1]]
