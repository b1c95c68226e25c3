"""Text from other people's files: decoding it, comparing it and showing it."""

import logging
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every empty file


class Text(NamedTuple):
    """`mark + text.encode(encoding)` gives the same bytes back, whatever their code page was."""

    text: str
    encoding: str
    mark: bytes  # the byte-order mark, if there was one


def decode(data: bytes, code_page: str = "cp1252") -> Text:
    """By its byte-order mark, or else as UTF-8, or else in the code page. Any bytes are Latin-1."""
    from bs4 import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=["utf-8", code_page, "latin-1"])
    mark = data[: len(data) - len(read.markup)]
    return Text(read.unicode_markup or "", read.original_encoding or "utf-8", mark)


def read_text(path: Path, max_bytes: int) -> Text:
    """A table's or a log's text, with its line endings left as they are."""
    if path.stat().st_size > max_bytes:
        raise ValueError(f"{path} is over {max_bytes // 10**6} MB, which is the limit")
    if (data := path.read_bytes()).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError(f"{path} is a workbook: save it as CSV")
    if (read := decode(data)).mark and "\0" in read.text[:1000]:
        raise ValueError(f"{path} is cut short or damaged")
    return read


def plain(text: str) -> str:
    """Text for comparing, without the differences that a spreadsheet or a typist brings."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub("[\u200b-\u200f\ufeff]", "", text).split()).removeprefix("'")


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
