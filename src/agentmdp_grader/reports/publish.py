"""Writing every report from the records and the instructor's marks."""

import csv
import io

from agentmdp_grader.files.sheets import as_number, as_text
from agentmdp_grader.files.writing import atomically
from agentmdp_grader.judge.lab import Lab
from agentmdp_grader.reports.overview import Overview
from agentmdp_grader.reports.pages import write_page
from agentmdp_grader.results.gradebook import Gradebook
from agentmdp_grader.results.manual import sync_manual
from agentmdp_grader.results.records import GRADED, Record, file_stem
from agentmdp_grader.results.standing import Policy, Standing, standing
from agentmdp_grader.results.store import Store

LATE = {True: "yes", False: "no", None: ""}


def publish(
    store: Store,
    command: str,
    lab: Lab,
    policy: Policy,
    present: set[str],
    protection: list[str],
    gradebook: Gradebook | None,
) -> list[str]:
    """Returns a summary for the terminal. `command` is the name of the course's own."""
    out, overview = store.folder, Overview(lab)
    hashes = {record.identity.student: record.sha256 for record in store.records()}
    manuals, warnings = sync_manual(out / "marks.csv", lab, hashes, policy.out_of(lab))
    common = {"command": command, "lab": lab, "policy": policy}

    with atomically(out / "grades.csv") as file:
        for position, record in enumerate(store.records()):
            student = record.identity.student
            late = gradebook.says_late(record.identity) if gradebook else None
            result = standing(record, manuals[student], lab, policy, late)
            reasons = overview.add(record, manuals[student], result, student in present)
            row = _row(record, result, lab, policy, reasons)
            file.write(_as_csv([list(row)] * (position == 0) + [list(row.values())]))
            about = {"record": record, "standing": result, "comment": manuals[student].comment}
            for kind in "feedback", "evidence":
                write_page(
                    out / kind / f"{file_stem(student)}.html", f"{kind}.html", **common, **about
                )

    for question in lab.written:
        graded = (record for record in store.records() if record.status == GRADED)
        about = {"question": question, "records": graded, "manuals": manuals}
        write_page(out / "written" / f"{question.name}.html", "written.html", **common, **about)

    upload = []
    if gradebook:
        upload = gradebook.fill(overview.standings, policy.out_of(lab))
        with atomically(out / "upload.csv") as file:
            file.write(gradebook.sheet.to_bytes())
    elif (out / "upload.csv").exists():
        warnings.append(
            "upload.csv is from an earlier run. Give --gradebook to bring it up to date."
        )
    summary = [*overview.summary(policy), *warnings]
    about = {"overview": overview, "summary": summary, "upload": upload, "protection": protection}
    write_page(out / "report.html", "report.html", **common, **about)
    listed = [line if len(line) < 300 else f"{line[:280]}... (see the report)" for line in upload]
    gradebook_lines = [f"Gradebook to upload: {out / 'upload.csv'}", *listed] if upload else []
    return [*summary, *gradebook_lines, f"Class report: {out / 'report.html'}"]


def _row(
    record: Record, result: Standing, lab: Lab, policy: Policy, notes: list[str]
) -> dict[str, str]:
    names = [question.name for question in lab.questions] + [text.name for text in lab.written]
    return {
        "student": as_text(record.identity.student),
        "status": record.status,
        "score": as_number(result.score),
        "max_score": str(lab.points),
        **{name: as_number(result.marks.get(name)) for name in names},
        "late": LATE[result.late],
        "penalty": as_number(result.penalty or None),
        "total": as_number(result.total),
        "max_total": str(policy.out_of(lab)),
        "overridden": " ".join(result.overridden),
        "name": as_text(record.identity.name),
        "lms_id": as_text(record.identity.lms_id),
        "file": as_text(record.file),
        "sha256": record.sha256,
        "feedback": f"feedback/{file_stem(record.identity.student)}.html",
        "notes": as_text(" ".join(notes)),
    }


def _as_csv(rows: list[list[str]]) -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="replace")
