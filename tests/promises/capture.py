"""Keep what a release writes, so that later ones can be tested against it.

    CLONE/.venv/bin/python tests/promises/capture.py CLONE WORKPLACE

CLONE is a checkout of the release, after `make book`. The grader notes where a download was, so
choose a new WORKPLACE whose path may be published. Every student here is synthetic.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from random import Random

import jupytext
import nbclient
import nbformat
import surface

ENTERED = {
    "synthetic001_1001": {"q7": "4.5", "comment": "Très bien, naïveté aside."},
    "synthetic002_1002": {"q7": "2", "q1": "1", "late": "yes"},
    "synthetic003_1003": {"total": "17"},
    "synthetic005_1005": {"q7": "5", "late": "no"},
}
# docs/orders.md names these in a table, and shows no import of them.
TABLED = [
    "contracts.clerk",
    "contracts.runtime.Runtime",
    "contracts.tracing.trace",
    "orders.damage",
]
TABLED += [
    f"contracts.terms.{n}" for n in ("Contract", "Observation", "Action", "Outcome", "Conflict")
]


def agentmdp(*arguments):
    return subprocess.check_output([sys.executable, "-m", "agentmdp", *arguments], text=True)


def labs(clone):
    """Each handout with its answers typed in, run, and saved with its outputs."""
    agentmdp("labs", "labs")
    for path in Path("labs").iterdir():
        notebook = nbformat.read(path, 4)
        solution = jupytext.read(clone / "solutions" / f"{path.stem}.md")
        for cell, solved in zip(notebook.cells, solution.cells, strict=True):
            if cell.cell_type == "code":
                cell.source = re.sub(r" *# (BEGIN|END) SOLUTION\n?", "", solved.source)
        nbformat.write(nbclient.execute(notebook, record_timing=False), path)


def grading():
    agentmdp("sample-class", "grading", "--students", "15")
    command = ["grade", "off-switch", "grading/submissions.zip", "--out", "grading/results"]
    agentmdp(*command, "--late-penalty", "10")
    marks = Path("grading/results/marks.csv")
    with marks.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | ENTERED.get(row["student"], {}) for row in csv.DictReader(file)]
    with marks.open("w", encoding="cp1252", newline="") as file:  # as Excel saves it in France
        csv.writer(file, delimiter=";").writerows([list(rows[0]), *(r.values() for r in rows)])
    agentmdp(*command, "--gradebook", "grading/gradebook.csv")


def gradescope():
    Path("gradescope").mkdir()
    agentmdp("gradescope", "off-switch", "--out", "gradescope/autograder.zip")
    shutil.unpack_archive("gradescope/autograder.zip", "trial/source")
    Path("trial/submission").mkdir()
    with zipfile.ZipFile("grading/submissions.zip") as download:
        Path("trial/submission/lab.ipynb").write_bytes(download.read(download.namelist()[1]))
    subprocess.run(["bash", "trial/source/run_autograder"], check=True, stdout=subprocess.DEVNULL)
    shutil.copy("trial/submission/lab.ipynb", "gradescope")
    shutil.copy("trial/results/results.json", "gradescope")
    shutil.rmtree("trial")


def audit():
    Path("audit").mkdir()
    rng = Random(0)
    for name, skill in ("old", 0.5), ("new", 0.7):
        runs = [f"t{task},{n},{int(rng.random() < skill)}" for task in range(12) for n in range(3)]
        Path(f"audit/{name}.csv").write_text("\n".join(["task,trial,success", *runs]))
    printed = agentmdp("audit", "audit/old.csv", "--against", "audit/new.csv", "--json")
    Path("audit/audit.json").write_text(printed)


def documented(clone):
    """The code that the manual shows, and the names that it uses."""
    shutil.copytree(clone / "docs" / "example", "docs", ignore=shutil.ignore_patterns("__py*"))
    for page in sorted((clone / "docs").glob("*.md")):
        for number, code in enumerate(re.findall(r"```python\n(.+?)```", page.read_text(), re.S)):
            Path(f"docs/snippet-{page.stem}-{number}.py").write_text(code)
    code = "\n".join(path.read_text() for path in sorted(Path("docs").iterdir()))
    imports = re.findall(r"^from (agentmdp\S*) import ([\w, ]+?)(?: as \w+)?$", code, re.M)
    names = [f"{module}.{name}" for module, listed in imports for name in listed.split(", ")]
    return names + [f"agentmdp.{name}" for name in TABLED]


def main(clone, workplace):
    commit = subprocess.check_output(["git", "-C", clone, "rev-parse", "--short=7", "HEAD"])
    kept = Path(__file__).resolve().with_name(commit.decode().strip())
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    workplace.mkdir(parents=True)
    os.chdir(workplace)
    labs(clone)
    grading()
    gradescope()
    audit()
    Path("recording").mkdir()
    shutil.copy(next(clone.glob("src/**/ledgers.jsonl.gz")), "recording")
    names = re.findall(r"\.\. auto\w+:: ([\w.]+)", (clone / "reference" / "api.md").read_text())
    site = clone / "_build" / "html"
    pages = [
        p.relative_to(site).as_posix() for p in site.rglob("*") if p.suffix in (".html", ".ipynb")
    ]
    found = {
        "names": surface.signatures([*names, *documented(clone)]),
        "commands": surface.commands(),
        "pages": sorted(page for page in pages if not page.startswith("_")),
    }
    kept.mkdir()
    (kept / "surface.json").write_text(json.dumps(found, indent=1) + "\n")
    shutil.make_archive(str(kept / "stored"), "zip")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
