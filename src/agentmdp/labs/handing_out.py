"""`agentmdp labs`: giving a student copies of the handouts."""

from pathlib import Path

from agentmdp.labs.course import COURSE


def hand_out(folder: Path) -> dict[Path, bool]:
    """Copy each handout into `folder`, unless its name is taken. Says which were written."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, and the labs need a folder")
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for name in COURSE.lab_names:
        target = folder / f"{name}.ipynb"
        handout = COURSE.handout(name).read_bytes()
        try:
            with target.open("xb") as file:
                file.write(handout)
            written[target] = True
        except FileExistsError:
            written[target] = False
    return written
