"""Whether a page is being built for the website, or is running in a reader's kernel."""

import os
from collections.abc import Callable
from typing import Any

STATIC_VARIABLE = "AGENTMDP_STATIC"
WIDGET = "application/vnd.jupyter.widget-view+json"


class BothWays:
    """HTML for the website, beside the widget that a reader's kernel would have shown."""

    def __init__(self, html: str, widget: Any) -> None:
        self.html, self.widget = html, widget

    def _repr_mimebundle_(self, **options: object) -> dict[str, object]:
        return {"text/html": self.html, WIDGET: self.widget._repr_mimebundle_()[WIDGET]}


def interactive(html: Callable[[], str], widget: Callable[[], object]) -> object:
    """The build makes the widget too, so that one run of a page tries it both ways."""
    return BothWays(html(), widget()) if os.environ.get(STATIC_VARIABLE) == "1" else widget()
