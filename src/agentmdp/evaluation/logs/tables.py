"""Reading runs from a table, one row at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import TextIO

from agentmdp.evaluation.logs.columns import roles
from agentmdp.evaluation.logs.log import Log, LogError, Reading, Row
from agentmdp_grader.files.tables import MAX_HEADER, NoHeaderError, Table

MAX_LINES = 10_000_000


def read_table(path: Path, file: TextIO, reading: Reading) -> Log:
    top, chunks = file.tell(), iter(partial(file.read, 2**20), "")
    if sum(max(chunk.count("\n"), chunk.count("\r")) for chunk in chunks) > MAX_LINES:
        raise LogError(f"it has over {MAX_LINES:,} lines, which is the limit")
    file.seek(top)

    def is_header(needed: int, rows: list[list[str]]) -> bool:
        return len(rows[0]) > 1 and roles(rows[0], reading) >= needed

    try:  # the best candidate, so that even a header with unusual names can be quoted in a message
        table = Table(file, *(partial(is_header, needed) for needed in (2, 1, 0)))
    except NoHeaderError:
        raise LogError(
            "it is neither JSON nor a table with columns for the task and the outcome"
        ) from None
    if len(table.header_line) > MAX_HEADER:
        raise LogError(f"its header has over {MAX_HEADER:,} characters, which is the limit")
    names = [name.strip() for name in table.header]

    def rows(wanted: Sequence[str | None]) -> Iterator[Row]:
        header, width = table.header, len(names)
        pick = itemgetter(*(width if name is None else names.index(name) for name in wanted))
        for line, row in table.rows():
            if len(row) > width and "".join(row[width:]).strip():
                raise LogError(
                    f"line {line} has {len(row)} cells and the header has {width}: "
                    f"put quotes round any cell that contains {table.delimiter!r}"
                )
            # Joining two logs end to end repeats the header.
            if row != header and "".join(row).strip():
                row += [""] * (width + 1 - len(row))
                yield line, pick(row)

    return Log(path, names, rows, "line", thousands="." if table.delimiter == ";" else ",")
