"""The one reader of tables: any delimiter, any line ending, and title rows above the header."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import chain, islice, product
from typing import TypeAlias

TITLE_ROWS = 20  # how far down the header may be
MAX_HEADER = 50_000  # characters
MAX_CELL = 100_000_000

HeaderTest: TypeAlias = Callable[[list[list[str]]], bool]  # is the first of these rows the header?


class TableError(ValueError):
    pass


class NoHeaderError(TableError):
    pass


class Table:
    """Finds its header by the first test that any line passes, given `rows_seen` lines from there.

    With `keep_spaces`, a cell keeps its leading spaces unless the table has one after each comma.
    """

    def __init__(
        self, text: str, *tests: HeaderTest, rows_seen: int = 1, keep_spaces: bool = False
    ) -> None:
        csv.field_size_limit(MAX_CELL)
        # StringIO would take four bytes for each character.
        file = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
        top = list(islice(file, TITLE_ROWS + rows_seen))
        start, self.delimiter = _find_header(top, tests, rows_seen)
        self.above, self.header_line = top[:start], top[start]
        is_spaced = f"{self.delimiter} " in top[start] and f'{self.delimiter} "' in text
        self._skip_spaces, self._lines = is_spaced or not keep_spaces, chain(top[start:], file)
        reader = csv.reader(
            self._lines, delimiter=self.delimiter, skipinitialspace=self._skip_spaces
        )
        self.header = next(reader)
        self._lines_read = start + reader.line_num

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with the number of its first line. Iterate once."""
        reader = csv.reader(
            self._lines, delimiter=self.delimiter, skipinitialspace=self._skip_spaces, strict=True
        )
        line = first = self._lines_read + 1
        try:
            for row in reader:
                yield line, row
                line = first + reader.line_num
        except csv.Error as error:
            raise TableError(f"line {line} has a quote out of place ({error})") from None


def _find_header(top: list[str], tests: tuple[HeaderTest, ...], rows_seen: int) -> tuple[int, str]:
    """How many lines stand above the header, and the delimiter that makes it one."""
    for is_header, start, delimiter in product(tests, range(len(top[:TITLE_ROWS])), ",;\t|"):
        sample = (line[:MAX_HEADER] for line in top[start : start + rows_seen])
        if is_header(list(csv.reader(sample, delimiter=delimiter, skipinitialspace=True))):
            return start, delimiter
    raise NoHeaderError
