"""What each command does. Each imports what it needs, so that all of them start fast."""

import argparse
import signal
import sys
from functools import partial
from pathlib import Path

from agentmdp_grader.files.text import printable

OK, FAILED, UNUSABLE, INTERRUPTED = 0, 1, 2, 130


def build(arguments: argparse.Namespace) -> int:
    if (site := _built_site(arguments.out)) is None:
        return FAILED
    print(f"The book is at {site / 'index.html'}")
    return OK


def _built_site(out: Path | None = None) -> Path | None:
    from agentmdp.book.site import BuildError, build_site

    print("Building the book.", flush=True)
    try:
        return build_site(out)
    except BuildError as error:
        print(f"agentmdp: {error}", file=sys.stderr)
        return None


def pdf(arguments: argparse.Namespace) -> int:
    from importlib.util import find_spec

    from agentmdp.book.browser import find_chromium

    # The build takes minutes, so whatever else can go wrong is found first.
    if not all(map(find_spec, ["jupyter_book", "playwright", "pypdf"])):
        raise ValueError("the PDF needs two extras: install the package again with [book,pdf]")
    if arguments.out and arguments.out.is_dir():
        raise ValueError(f"{arguments.out} is a folder, and the PDF needs a file's name")
    chromium = find_chromium()
    from agentmdp.book.pdf.printing import write_pdf

    if (site := _built_site()) is None:
        return FAILED
    out = arguments.out or site.with_name("agentmdp.pdf")
    print("Printing it.", flush=True)
    print(f"Wrote {write_pdf(site, out, chromium)} pages to {out}")
    return OK


def labs(arguments: argparse.Namespace) -> int:
    from agentmdp.labs.handing_out import hand_out

    for path, is_new in hand_out(arguments.folder).items():
        print(f"Wrote {path}" if is_new else f"Kept {path}, which was already there")
    return OK


def check(arguments: argparse.Namespace) -> int:
    from agentmdp.labs.course import COURSE
    from agentmdp_grader.intake.notebooks import UnusableError, read_file
    from agentmdp_grader.judge.lab import PRACTICE_SEED
    from agentmdp_grader.judge.self_check import self_check
    from agentmdp_grader.sandbox.launch import fresh_process
    from agentmdp_grader.sandbox.limits import Limits
    from agentmdp_grader.sandbox.session import Session

    seed = PRACTICE_SEED if arguments.seed is None else arguments.seed
    try:
        lab, cells, _ = read_file(arguments.notebook, COURSE)
        with Session(cells, partial(fresh_process, COURSE), Limits()) as session:
            report = self_check(lab, session.ask, seed)
    except UnusableError as error:
        raise ValueError(f"cannot check {arguments.notebook}: {error}") from None
    print(f"Lab: {lab.name}\n")
    for cell, problem in sorted(session.cell_errors.items()):
        print(printable(f"Code cell {cell} had a problem: {problem}"))
    print(report.text)
    return OK if report.score == lab.points else FAILED


def grade(arguments: argparse.Namespace) -> int:
    from agentmdp.labs.course import COURSE
    from agentmdp_grader.grade import Request, grade

    options = {name: value for name, value in vars(arguments).items() if name != "run"}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        grade(COURSE, Request(**options), say=lambda line: print(printable(line), flush=True))
    except KeyboardInterrupt:
        print("\nWhat was marked is saved. Run the same command to carry on.", file=sys.stderr)
        return INTERRUPTED
    return OK


def sample_class(arguments: argparse.Namespace) -> int:
    from agentmdp.labs.sample_class import write_sample_class

    write_sample_class(arguments.folder, arguments.students)
    print(f"Wrote a synthetic class to {arguments.folder}. Its README.txt says how to grade it.")
    return OK


def gradescope(arguments: argparse.Namespace) -> int:
    from agentmdp.labs.course import COURSE
    from agentmdp.sources import requirements
    from agentmdp_grader.lms.gradescope import write_autograder

    write_autograder(COURSE, arguments.lab, requirements(), arguments.out, arguments.seed)
    print(f"Wrote {arguments.out}. It holds the seed, so keep it from students.")
    return OK


def export(arguments: argparse.Namespace) -> int:
    from agentmdp.book.student_copy import export_student_copy

    export_student_copy(arguments.folder)
    print(f"Wrote the students' copy to {arguments.folder}, with no solutions and no history.")
    return OK


def audit(arguments: argparse.Namespace) -> int:
    from agentmdp.cli.auditing import run_audit

    run_audit(arguments)
    return OK


def try_agent(arguments: argparse.Namespace) -> int:
    from agentmdp.cli.trying import run_try
    from agentmdp.trials.asking import CapReachedError

    try:
        run_try(arguments)
    except CapReachedError as error:
        print(f"agentmdp: {error}", file=sys.stderr)
        return FAILED
    return OK


def mcp(arguments: argparse.Namespace) -> int:
    from agentmdp.cli.trying import run_mcp

    run_mcp(arguments)
    return OK


def report(arguments: argparse.Namespace) -> int:
    from agentmdp.cli.trying import run_report

    run_report(arguments)
    return OK


def record(arguments: argparse.Namespace) -> int:
    from agentmdp.cli.recording import run_record

    return OK if run_record(arguments) else FAILED
