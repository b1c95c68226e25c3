"""A program written against a release keeps working. The site's tests hold the pages' addresses."""

import subprocess
import sys

import pytest
from promises import surface
from promises.releases import released

from agentmdp.moved import MOVED


def test_there_is_a_release_to_hold_to():
    assert "agentmdp.optimal_values" in released("names")[0]


@pytest.mark.parametrize(
    ("name", "then"), [pair for names in released("names") for pair in names.items()], ids=str
)
def test_a_name_takes_what_it_took(name, then):
    thing = surface.resolve_name(name)
    if then is not None:
        now = surface.parameters(thing)
        assert now[: len(then)] == then
        assert all(len(added) == 3 for added in now[len(then) :]), "a new one needs a default"


@pytest.mark.parametrize(
    ("name", "then"), [pair for listed in released("commands") for pair in listed.items()]
)
def test_a_command_takes_what_it_took(name, then):
    now = surface.commands()[name]
    assert now["positional"] == then["positional"]
    assert set(now["required"]) <= set(then["required"])
    for flag, was in then["flags"].items():
        assert (now["flags"][flag]["takes"], now["flags"][flag]["default"]) == (
            was["takes"],
            was["default"],
        )
        assert set(was["choices"] or ()) <= set(now["flags"][flag]["choices"] or ())


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_a_moved_name_is_the_new_one(old, new):
    assert surface.resolve_name(old) is surface.resolve_name(new)


def test_a_moved_name_is_there_however_its_module_is_imported():
    code = "from agentmdp.contracts import terms; terms.Outcome.DONE"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
