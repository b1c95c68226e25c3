"""Moodle.

Work is in `Full Name_participantid_assignsubmission_file`, as a folder or a prefix. The grading
worksheet is of one assignment. Its headers are translated, so we go by its shape where we can.
"""

import re

from agentmdp_grader.files.sheets import Sheet, cell, number
from agentmdp_grader.files.text import plain
from agentmdp_grader.lms.system import Identity, Likeness, System, Upload

NAME = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_.*)?", re.S)
PARTICIPANT = re.compile(r"[^\d,;\t]+?(\d+)")  # each row begins with a word and a number


class Moodle(System):
    name, gradebook = "moodle", "a Moodle grading worksheet"
    identifying = frozenset({"full name", "id number", "email address"})

    def read_name(self, name: str) -> Upload | None:
        if not (match := NAME.fullmatch(name)):
            return None
        label = f"{match['name']}_{match['id']}"
        return Upload(Identity(label, self.name, match["id"], match["name"]))

    def likeness(self, rows: list[list[str]]) -> Likeness:
        header, *below = rows
        is_header = sum(bool(plain(t)) for t in header) >= 3 and not re.search(
            r"\d", _first(header)
        )
        is_like = is_header and PARTICIPANT.fullmatch(next(filter(None, map(_first, below)), ""))
        return Likeness.LIKELY if is_like else Likeness.NONE

    def student_ids(self, sheet: Sheet) -> dict[int, str]:
        matches = [PARTICIPANT.fullmatch(_first(row)) for row in sheet.rows]
        return {row: match[1] for row, match in enumerate(matches) if match}

    def grade_column(self, sheet: Sheet, students: list[int]) -> int | None:
        """In any language, the grade is just before the maximum, which is the same in every row."""
        if (column := sheet.column("grade")) is not None:
            return column
        for column in reversed(range(len(sheet.header) - 1)):
            grades, maxima = (
                {cell(sheet.rows[r], c) for r in students} for c in (column, column + 1)
            )
            is_numeric = all(not text or number(text) is not None for text in grades)
            if is_numeric and len(maxima) == 1 and number(maxima.pop()):
                return column
        return None

    def maximum(self, sheet: Sheet, students: list[int], column: int) -> str:
        return cell(sheet.rows[students[0]], column + 1)

    def says_late(self, sheet: Sheet, row: int) -> bool | None:
        """The status, in English, reads "Submitted for grading - 2 days late"."""
        status = plain(cell(sheet.rows[row], sheet.column("status")))
        return bool(re.search(r"\blate\b", status)) if status.startswith("submitted") else None


def _first(row: list[str]) -> str:
    return next((text.strip() for text in row if text.strip()), "")
