"""The code and the prose of a notebook that was saved as MyST or as plain Markdown."""

import re

from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin

# jupytext's own reader uses this parser too, but passes over ::: fences and ```python ones.
PARSER = MarkdownIt("zero").enable("fence").use(colon_fence_plugin).disable("inline")
PYTHON = re.compile(r"\{code-cell\}|\{?python\b|ipython3?\b")
MAX_NESTING = 5


def code_and_prose(text: str, depth: int = 0) -> tuple[list[str], str]:
    cells, prose, lines, done = [], [], text.split("\n"), 0
    for fence in PARSER.parse(text):
        if not fence.type.endswith("fence") or fence.map is None:
            continue
        if PYTHON.match(fence.info.strip()):
            inner, words = [_without_options(fence.content)], ""
        elif depth < MAX_NESTING:  # a directive, such as an exercise, may have cells in it
            inner, words = code_and_prose(fence.content, depth + 1)
        else:
            continue
        cells += inner
        prose += [*lines[done : fence.map[0]], words]
        done = fence.map[1]
    return cells, "\n".join([*prose, *lines[done:]])


def _without_options(cell: str) -> str:
    if not cell.startswith((":", "---")):
        return cell
    from jupytext.myst import parse_directive_options  # which takes a second to import

    try:
        return "\n".join(parse_directive_options(cell, "")[0])
    except Exception:  # options that are not YAML will be reported as code that does not parse
        return cell
