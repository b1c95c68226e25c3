"""Storing a number for the prose, from within a page's kernel. `book.numbers` writes the calls."""

import re

from IPython.display import display

# As `myst_nb.glue` marks its outputs. Importing that would load Sphinx into every kernel.
GLUE_PREFIX = "application/papermill.record/"


def paste(key: str, value: object) -> None:
    if not isinstance(value, str | int):
        raise ValueError(f"format {value!r} as text, so that the page chooses its digits")
    text = re.sub(r"^-(?=\d)", "−", str(value))
    marks = {"scrapbook": {"name": key, "mime_prefix": GLUE_PREFIX}}
    display({f"{GLUE_PREFIX}text/plain": repr(text)}, raw=True, metadata=marks)
