"""marks.csv, the instructor's own file: written marks, overrides, lateness and comments.

A run adds rows for new students, and never changes what the instructor has typed.
"""

import codecs
from dataclasses import dataclass, field
from pathlib import Path

from agentmdp_grader.files.sheets import NO, YES, Sheet, as_text, cell, number, put, read_sheet
from agentmdp_grader.files.text import plain
from agentmdp_grader.files.writing import atomically
from agentmdp_grader.judge.lab import Lab
from agentmdp_grader.results.records import student_key


@dataclass
class Manual:
    marks: dict[str, float] = field(default_factory=dict)  # by question, or "total"
    late: bool | None = None
    comment: str = ""
    is_stale: bool = False  # the student's file has changed since these marks were given


def sync_manual(
    path: Path, lab: Lab, hashes: dict[str, str], out_of: int
) -> tuple[dict[str, Manual], list[str]]:
    """Each student's entries, and warnings. `hashes` has every student's file's hash."""
    most = {question.name: question.points for question in lab.written}
    most |= {question.name: question.points for question in lab.questions}
    most["total"] = out_of
    written = [question.name for question in lab.written]
    overrides = [name for name in most if name not in written]
    backup = path.parent / "records" / "marks-backup.csv"
    if backup.exists() and not path.exists():
        raise ValueError(
            f"{path} is missing. Copy it back from {backup}, or delete that to start again"
        )
    if path.exists():
        sheet = read_sheet(path, _is_header, "a table with a student column and marks")
    else:
        header = ["student", *written, "comment", "late", *overrides, "key", "file"]
        sheet = Sheet(header, [], mark=codecs.BOM_UTF8)  # with which Excel reads UTF-8
    before = sheet.to_bytes() if path.exists() else b""
    titles = [plain(title) for title in sheet.header]
    warnings = _check_titles(titles, most, path)

    by_key = {student_key(student): student for student in hashes}
    by_label = {as_text(student): student for student in hashes}
    found: dict[str, Manual] = {}
    for line, row in enumerate(sheet.rows, start=sheet.first_line):
        label, key = cell(row, sheet.column("student")), plain(cell(row, sheet.column("key")))
        if plain(label) == "student" and key in ("key", ""):
            continue  # the header again, as when two markers' tables are pasted together
        if any(text.strip() for text in row[len(titles) :]):
            raise ValueError(f"{path}, row {line}: it has more cells than the header")
        manual = _read_row(sheet, row, most, f"{path}, row {line}")
        student, named = by_key.get(key), by_label.get(label)
        if student and named and student != named:
            raise ValueError(f"{path}, row {line}: the key is {student}'s. Was one column sorted?")
        if (student := student or named) is None:
            if manual != Manual():
                warnings.append(f"{path.name}, row {line}: {label!r} matches no submission.")
        elif manual != Manual() and found.get(student, Manual()) != Manual():
            raise ValueError(f"{path}, row {line}: {student} has marks in an earlier row too")
        else:
            _track_file(sheet, row, manual, hashes[student])
            found[student] = manual if manual != Manual() else found.get(student, manual)

    for student in hashes:
        if student not in found:
            entries = {"student": as_text(student), "key": student_key(student)}
            sheet.rows.append([entries.get(title, "") for title in titles])
            found[student] = Manual()
            _track_file(sheet, sheet.rows[-1], found[student], hashes[student])
    if (after := sheet.to_bytes()) != before:
        with atomically(path, durable=True) as file:
            file.write(after)
    if any(manual != Manual() for manual in found.values()):
        with atomically(backup, durable=True) as file:
            file.write(after)
    return found, warnings


def _is_header(rows: list[list[str]]) -> bool:
    return len(rows[0]) > 1 and "student" in map(plain, rows[0])


def _check_titles(titles: list[str], most: dict[str, int], path: Path) -> list[str]:
    """Refuse a column of ours that is there twice, and warn of any that is not ours."""
    known = {*most, "student", "comment", "late", "key", "file", ""}
    for title in titles:
        if title and title in known and titles.count(title) > 1:
            raise ValueError(f"{path} has two columns called {title}")
    return [f"{path.name}: the column {t!r} is not used." for t in titles if t not in known]


def _read_row(sheet: Sheet, row: list[str], most: dict[str, int], where: str) -> Manual:
    manual = Manual(comment=cell(row, sheet.column("comment")))
    for name, points in most.items():
        if text := cell(row, sheet.column(name)):
            mark = number(text)
            if mark is None or mark > points:
                raise ValueError(
                    f"{where}: {name} is {text!r}, and must be a number from 0 to {points}"
                )
            manual.marks[name] = mark
    if late := plain(cell(row, sheet.column("late"))):
        if late not in YES | NO:
            raise ValueError(f"{where}: late is {late!r}, and must be yes, no or empty")
        manual.late = late in YES
    return manual


def _track_file(sheet: Sheet, row: list[str], manual: Manual, sha256: str) -> None:
    """The file column follows the student's file until marks are given, and then stays."""
    if (column := sheet.column("file")) is not None:
        current, noted = f"sha-{sha256[:10]}", plain(cell(row, column))
        if manual.marks and noted:
            manual.is_stale = noted != current
        else:
            put(row, column, current)
