"""The code and the prose of a notebook that was saved as MyST or as plain Markdown."""

import re
from itertools import dropwhile

from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin

# jupytext's own reader uses this parser too, but passes over ::: fences and ```python ones.
PARSER = MarkdownIt("zero").enable("fence").use(colon_fence_plugin).disable("inline")
PYTHON = re.compile(r"\{code-cell\}|\{?python\b|ipython3?\b")
MAX_NESTING = 5


def code_and_prose(text: str, depth: int = 0) -> tuple[list[str], str]:
    cells, prose, lines, done = [], [], text.split("\n"), 0
    # An indented fence is an example in a docstring or a list, so the parser is not shown it.
    outline = "".join("\n" if line[:1].isspace() else f"{line}\n" for line in lines)
    for fence in PARSER.parse(outline):
        if not fence.type.endswith("fence") or fence.map is None:
            continue
        first, end = fence.map
        content = lines[first + 1 : first + 1 + fence.content.count("\n")]
        if PYTHON.match(fence.info.strip()):
            inner, words = ["\n".join([*_without_options(content), ""])], ""
        elif depth < MAX_NESTING:  # a directive, such as an exercise, may have cells in it
            inner, words = code_and_prose("\n".join(content), depth + 1)
        else:
            continue
        cells += inner
        prose += [*lines[done:first], words]
        done = end
    return cells, "\n".join([*prose, *lines[done:]])


def _without_options(lines: list[str]) -> list[str]:
    """They stand between two lines of dashes, or each begins with a colon."""
    if lines[:1] == ["---"] and "---" in lines[1:]:
        return lines[lines.index("---", 1) + 1 :]
    return list(dropwhile(lambda line: line.startswith(":"), lines))
