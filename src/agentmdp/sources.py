"""Where the package's own files and the book's are: in the checkout, or as pip installed them."""

from importlib import metadata
from pathlib import Path

PACKAGE = Path(__file__).parent


def in_checkout() -> bool:
    return not (PACKAGE / "_book").is_dir()


def book_folder() -> Path:
    """The folder that holds `_config.yml`."""
    return PACKAGE.parents[1] if in_checkout() else PACKAGE / "_book"


def requirements() -> list[str]:
    """What the package needs with no extras."""
    return [line for line in metadata.requires("agentmdp") or [] if "extra ==" not in line]
