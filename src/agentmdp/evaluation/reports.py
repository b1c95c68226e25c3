"""An audit as text for a terminal, and as data for JSON."""

import textwrap
import unicodedata
from typing import Any

from agentmdp.evaluation import wording
from agentmdp.evaluation.audit import Audit, Comparison
from agentmdp_grader.files.text import printable

FORMAT = 1
WIDTH = 80
MOST_NAMED = 5  # tasks in one list
LONGEST_NAME = 30


def as_text(audit: Audit, comparison: Comparison | None = None) -> str:
    if comparison is None:
        table = _table(wording.estimates(audit))
        return "\n".join([*_heading(audit), "", *table, "", *_flaky(audit), *_notes(audit.notes)])
    lines = []
    for label, one in (("A", audit), ("B", comparison.second)):
        lines += _wrap(f"{label} is {wording.source(one)}: {wording.size(one)}")
        lines += [*_wrap(wording.consistency(one)), *_notes(one.notes), ""]
    lines += [*_table(wording.gaps(comparison)), "", *_wrap(wording.changes(comparison))]
    if comparison.worse:
        named = [f"{_short(task)} ({b - a:+.2f})" for task, a, b in comparison.worse[:MOST_NAMED]]
        lines += _wrap(f"Largest falls: {', '.join(named)}")
    return "\n".join([*lines, *_wrap(wording.verdict(comparison)), *_notes(comparison.notes)])


def as_data(audit: Audit, comparison: Comparison | None = None) -> dict[str, Any]:
    data = {"format": FORMAT, "level": audit.level, **_one_agent(audit)}
    if comparison is not None:
        data["against"] = _one_agent(comparison.second)
        data["comparison"] = {
            "tasks": comparison.tasks,
            "pass_hat_k": {
                str(k): {"tasks": tasks, "first": first, "second": second}
                | {"difference": difference, "interval": [low, high]}
                for k, tasks, first, second, (difference, low, high) in comparison.gaps
            },
            "better": [change._asdict() for change in comparison.better],
            "worse": [change._asdict() for change in comparison.worse],
            "notes": comparison.notes,
        }
    return data


def _one_agent(audit: Audit) -> dict[str, Any]:
    tally, rows = audit.tally, {str(row.k): row for row in audit.rows}
    return {
        "source": wording.source(audit),
        "columns": {
            "task": tally.columns.task,
            "trial": tally.columns.trial,
            "success": tally.columns.outcome,
        },
        "tasks": len(tally.tasks),
        "runs": int(tally.trials.sum()),
        "pass_hat_k": {k: row.pass_hat_k.estimate for k, row in rows.items()},
        "pass_at_k": {k: row.pass_at_k.estimate for k, row in rows.items()},
        "intervals": {
            "pass_hat_k": {k: list(row.pass_hat_k[1:]) for k, row in rows.items()},
            "pass_at_k": {k: list(row.pass_at_k[1:]) for k, row in rows.items()},
        },
        "tasks_used": {k: row.tasks for k, row in rows.items()},
        "always_passed": audit.always,
        "never_passed": audit.never,
        "flaky": [task._asdict() for task in audit.flaky],
        "notes": audit.notes,
    }


def _heading(audit: Audit) -> list[str]:
    return _wrap(f"{wording.source(audit)}: {wording.size(audit)}") + _wrap(wording.columns(audit))


def _flaky(audit: Audit) -> list[str]:
    named = [f"{_short(task)} ({c}/{n})" for task, c, n in audit.flaky[:MOST_NAMED]]
    flakiest = _wrap(f"Flakiest: {', '.join(named)}") if named else []
    return _wrap(wording.consistency(audit)) + flakiest


def _notes(notes: list[str]) -> list[str]:
    return [line for note in notes for line in _wrap(f"Note: {note}")]


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.rjust, row, widths)) for row in rows]


def _short(name: str) -> str:
    """Long names tend to differ at their ends."""
    return name if len(name) <= LONGEST_NAME else f"...{name[3 - LONGEST_NAME :]}"


def _wrap(text: str) -> list[str]:
    text = printable(text).replace("\n", r"\n")
    has_wide = any(unicodedata.east_asian_width(character) in "WF" for character in text)
    width = WIDTH // 2 if has_wide else WIDTH
    return textwrap.wrap(text, width, subsequent_indent="  ", break_on_hyphens=False)
