"""`agentmdp audit`: read one or two logs, and print or write the report."""

import argparse
import json
import sys
from dataclasses import fields, replace
from pathlib import Path

from agentmdp.cli.pages import check_page, write_page
from agentmdp.evaluation.audit import Audit, Comparison, audit, compare
from agentmdp.evaluation.logs.log import Reading
from agentmdp.evaluation.logs.tally import read_tally
from agentmdp.evaluation.reports import as_data, as_text
from agentmdp_grader.files.text import printable


def run_audit(arguments: argparse.Namespace) -> None:
    options = {field.name: getattr(arguments, field.name) for field in fields(Reading)}
    options["where"] = _conditions(arguments.where, "--where")
    reading = Reading(**options)
    first = audit(read_tally(arguments.runs, reading), arguments.k, arguments.level)
    comparison = None
    if arguments.against or arguments.against_where:
        where = {**reading.where, **_conditions(arguments.against_where, "--against-where")}
        other = read_tally(arguments.against or arguments.runs, replace(reading, where=where))
        comparison = compare(first, audit(other, arguments.k, arguments.level))
    if arguments.html:
        _write_page(arguments.html, first, comparison)
    if arguments.json:
        print(json.dumps(as_data(first, comparison), indent=1))
    else:
        print(as_text(first, comparison))
    if arguments.html:
        print(printable(f"Wrote {arguments.html}"), file=sys.stderr if arguments.json else None)


def _conditions(given: list[str], flag: str) -> dict[str, str]:
    conditions: dict[str, str] = {}
    for condition in given:
        column, equals, value = condition.partition("=")
        if not equals:
            raise ValueError(f"{flag} needs COLUMN=VALUE, not {condition!r}")
        if conditions.setdefault(column, value) != value:
            raise ValueError(f"{flag} gives two values for {column!r}: see --against-where")
    return conditions


def _write_page(path: Path, first: Audit, comparison: Comparison | None) -> None:
    from agentmdp.display.audit_page import audit_page

    audits = (first, comparison.second) if comparison else (first,)
    check_page(path, [("log", one.tally.path) for one in audits])
    write_page(path, audit_page(first, comparison))
