"""The `agentmdp` command: run a subcommand, and turn its trouble into a line and an exit code."""

import io
import sys
from collections.abc import Sequence

from agentmdp.cli.commands import INTERRUPTED, UNUSABLE
from agentmdp.cli.parsing import parser
from agentmdp_grader.files.text import printable


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console has every script
    arguments = parser().parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(printable(f"agentmdp: {where}{error.strerror or error}"), file=sys.stderr)
    except ValueError as error:
        print(printable(f"agentmdp: {error}"), file=sys.stderr)
    except KeyboardInterrupt:
        print("\nagentmdp: interrupted", file=sys.stderr)
        return INTERRUPTED
    return UNUSABLE
