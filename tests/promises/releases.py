"""What each release wrote, as `capture.py` kept it."""

import json
from pathlib import Path

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json"))


def released(kind):
    """Each release's names, commands or pages."""
    return [json.loads((release / "surface.json").read_bytes())[kind] for release in RELEASES]
