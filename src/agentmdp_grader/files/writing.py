"""Writing files so that nothing is half written, and nothing of the user's is replaced."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO


@contextlib.contextmanager
def atomically(path: Path, durable: bool = False) -> Iterator[IO[bytes]]:
    """`durable` also survives a power cut, for files that cannot be made again for nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def new_folder(folder: Path) -> None:
    """Make the folder. One that is already there must be empty."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} is already in use: choose a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
