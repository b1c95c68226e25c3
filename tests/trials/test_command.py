"""`agentmdp try` and `report`: what they print and store, and that no call is paid for twice."""

import json
import re
import sys
import tempfile
from random import Random

import pytest
from book_pages import ROOT
from bs4 import BeautifulSoup
from tool_agents import Counted, goes_by_receipt, looks_up, looks_up_every_order, trusts_the_service

from agentmdp.cli import main
from agentmdp.models import recorded_agent, tool_call
from agentmdp.trials import read_report, try_agent
from agentmdp.trials.asking import CapReachedError

LOOKS_UP = ["try", "desk", "--agent", "tool_agents:looks_up"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


@pytest.fixture
def data(capsys):
    def run(*arguments):
        assert main([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_the_readmes_line_works_with_no_key(folder, capsys):
    line = re.search(r"agentmdp (try desk --agent [^`#]+)", (ROOT / "README.md").read_text("utf-8"))
    assert line[1].strip() in (ROOT / "Makefile").read_text("utf-8")
    assert main(line[1].replace("docs/", f"{ROOT}/docs/").split()) == 0
    printed = capsys.readouterr()
    assert "Optimum 5.13" in printed.out and "Expect about" in printed.err
    assert [path.name for path in folder.iterdir()] == ["report.html"]


def test_the_json_has_the_promised_keys_though_the_agent_prints(folder, data):
    (folder / "helper.py").write_text("TOOL = 'escalate'")
    (folder / "mine.py").write_text(
        "import helper\nfrom agentmdp.models import tool_call\nprint('loading')\n"
        "def act(messages, tools):\n    print('thinking')\n    return tool_call(helper.TOOL)"
    )
    found = data("try", "desk", "--agent", "mine.py:act", "--exact")
    expected = {"format": 1, "value": 3, "optimum": 5.12745, "regret": 2.12745, "interval": None}
    expected |= {"exact": True, "episodes": 2, "calls": 2, "unusable_replies": 0}
    assert {key: found[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("agent", "world"),
    [(looks_up, "desk"), (looks_up_every_order, "returns"), (trusts_the_service, "orders")],
)
def test_the_log_gives_the_same_report_and_the_audit_reads_it(agent, world, data):
    report = try_agent(agent, world, episodes=20, seed=4, log="runs.jsonl")
    assert read_report("runs.jsonl") == report
    assert read_report("runs.jsonl").as_html() == report.as_html()
    assert data("report", "runs.jsonl")["value"] == report.value
    passed = sum(record.is_success for record in report.records) / 20
    assert data("audit", "runs.jsonl")["pass_hat_k"] == {"1": pytest.approx(passed)}


def test_two_agents_are_compared_on_the_same_customers(capsys):
    try_agent(looks_up, log="a.jsonl")
    agent = Counted(goes_by_receipt)
    assert try_agent(agent, exact=True, log="b.jsonl").calls == len(agent.asked)
    assert main(["audit", "a.jsonl", "--against", "b.jsonl"]) == 0
    assert "in favour of B" in capsys.readouterr().out


@pytest.mark.parametrize("options", [{"jobs": 1}, {"jobs": 6}, {"jobs": 6, "exact": True}])
def test_a_run_that_is_stopped_again_and_again_pays_for_each_reply_once(options):
    agent, options = Counted(looks_up), options | {"episodes": 30}
    whole = try_agent(looks_up, **options)
    for stops in range(1, (whole.calls - 1) // 7 + 1):
        with pytest.raises(CapReachedError):
            try_agent(agent, recording="kept", max_calls=7, **options)
        assert len(agent.asked) == 7 * stops
    report = try_agent(agent, recording="kept", max_calls=7, **options)
    assert (report.value, len(agent.asked)) == (whole.value, whole.calls)
    assert try_agent(None, recording="kept", **options).value == whole.value


def test_an_agent_that_plays_at_random_is_replayed_episode_by_episode(folder):
    rng = Random(0)
    agent = Counted(lambda messages, tools: tool_call(rng.choice(["refund", "deny"])))
    first = try_agent(agent, episodes=40, recording="kept")
    assert len(first.mistakes) == 2
    (folder / "kept").write_bytes((folder / "kept").read_bytes()[:-20])  # as a power cut leaves it
    again = try_agent(agent, episodes=40, recording="kept")
    assert (again.records[:39], len(agent.asked)) == (first.records[:39], 41)
    assert try_agent(None, episodes=40, recording="kept").value == again.value
    with pytest.raises(ValueError, match="lacks a reply"):
        try_agent(None, episodes=40, recording="kept", prompt="Another")
    with pytest.raises(ValueError, match="holds replies of Counted, and not of looks_up"):
        try_agent(looks_up, recording="kept")


@pytest.mark.parametrize("exact", [False, True])
def test_a_function_that_fails_now_and_then_loses_nothing_and_pays_once(exact):
    def flaky(messages, tools):
        if len(agent.asked) % 3 == 0:
            raise TimeoutError
        return looks_up(messages, tools)

    agent, options = Counted(flaky), {"episodes": 30, "exact": exact, "recording": "kept"}
    report = try_agent(agent, **options)
    assert report.value == try_agent(looks_up, episodes=30, exact=exact).value
    assert (report.calls, report.unusable_replies) == (len(agent.asked), len(agent.asked) // 3)
    assert try_agent(None, **options).records == report.records
    assert try_agent(agent, **options).value == report.value and len(agent.asked) == report.calls


def test_a_lasting_outage_in_a_function_stops_the_run_and_spares_the_log(folder):
    try_agent(looks_up, log="log")
    before = (folder / "log").read_bytes()
    agent = Counted(lambda m, tools: looks_up(m, tools) if len(agent.asked) < 300 else 1 / 0)
    with pytest.raises(ValueError, match="last 30 replies were all unusable"):
        try_agent(agent, log="log")
    assert (folder / "log").read_bytes() == before


def test_a_recording_that_was_sorted_and_saved_on_windows_is_carried_on(folder):
    agent = Counted(looks_up)
    try_agent(agent, episodes=5, recording="kept")
    lines = map(json.loads, (folder / "kept").read_text().splitlines())
    (folder / "kept").write_text(
        "\r\n".join(json.dumps(x, sort_keys=True) for x in lines), "utf-16"
    )
    assert try_agent(agent, episodes=9, recording="kept").calls == len(agent.asked)
    assert try_agent(None, episodes=9, recording="kept").calls == len(agent.asked)


def test_an_exact_recording_is_an_agent():
    try_agent(looks_up, exact=True, recording="kept")
    assert try_agent(recorded_agent("kept"), seed=9) == try_agent(looks_up, seed=9)


def test_the_command_carries_on_with_or_without_a_log(folder, capsys, data):
    whole = data(*LOOKS_UP)
    assert main([*LOOKS_UP, "--max-calls", "300"]) == 1
    kept = re.search(r"--recording (\S+)", capsys.readouterr().err)[1]
    assert data(*LOOKS_UP, "--max-calls", "300", "--recording", kept) == whole | {
        "reused_replies": 300
    }
    logged = [*LOOKS_UP, "--max-calls", "300", "--log", "runs.jsonl"]
    assert main(logged) == 1
    assert 0 < read_report("runs.jsonl").episodes < 200
    assert data(*logged) == whole | {"reused_replies": 300}
    assert data("report", "runs.jsonl") == whole


def test_an_edited_agent_is_asked_afresh(folder, data):
    source = "from agentmdp.models import tool_call\nact = lambda messages, tools: tool_call({!r})"
    for tool, value in ("escalate", 3), ("refund", 2):
        (folder / "mine.py").write_text(source.format(tool))
        found = data("try", "desk", "--agent", "mine.py:act", "--exact", "--log", "runs.jsonl")
        assert found["value"] == pytest.approx(value)
        assert data("report", "runs.jsonl")["calls"] == found["calls"] == 2
    named = ["try", "desk", "--agent", "mine.py:act", "--exact", "--recording", "kept"]
    assert data(*named)["reused_replies"] == 0
    (folder / "mine.py").write_text(source.format("refund") + "  # mended")
    assert main(named) == 2
    assert data(*named, "--same-agent")["reused_replies"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_prompt_is_read_however_it_was_saved(folder, encoding):
    (folder / "prompt.txt").write_bytes("Café rules:\r\nbe kind.\r\n".encode(encoding))
    assert main([*LOOKS_UP, "--episodes", "1", "--prompt", "prompt.txt", "--log", "log"]) == 0
    assert read_report("log").records[0].messages[0]["content"] == "Café rules:\nbe kind."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["try", "desk"], "name an agent"),
        (["try", "desk", "--agent", "mine.py"], "FILE.py:NAME"),
        (["try", "desk", "--agent", "absent.py:act"], "cannot load absent.py"),
        (["try", "desk", "--agent", "tool_agents:absent"], "has no 'absent'"),
        (["try", "desk", "--agent", "tool_agents:json"], "should be a function"),
        (["try", "desk", "--agent", "tool_agents:seen"], "takes 1 positional argument"),
        (["try", "desk", "--recording", "notes.txt"], "is not a recording"),
        ([*LOOKS_UP, "--endpoint", "http://127.0.0.1:1"], "need --model"),
        ([*LOOKS_UP, "--orders", "3"], "is for the world returns"),
        ([*LOOKS_UP, "--log", "notes.txt"], "would overwrite notes.txt"),
        ([*LOOKS_UP, "--log", "."], "is not a file"),
        ([*LOOKS_UP, "--recording", "notes.txt"], "is not a recording"),
        ([*LOOKS_UP, "--prompt", "notes.txt", "--html", "notes.txt"], "would overwrite"),
        (["try", "desk", "--agent", "notes.txt:act", "--html", "notes.txt"], "overwrite the agent"),
        ([*LOOKS_UP, "--log", "new", "--html", "new"], "would overwrite the log"),
        (["report", "notes.txt"], "line 1, is damaged, or is not from"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(folder, capsys, arguments, message):
    (folder / "notes.txt").write_text("Mine")
    assert main(arguments) == 2
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out
    assert (folder / "notes.txt").read_text() == "Mine"


def test_logs_of_two_runs_are_not_mixed(folder):
    for seed in 0, 1:
        try_agent(looks_up, episodes=2, seed=seed, log=str(seed))
    first, second = ((folder / name).read_text() for name in "01")
    for text, message in (
        (first + second, "line 3, is of another"),
        (first + first, "repeats episode 0"),
        (first.replace('"format": 1', '"format": 2'), "newer format"),
    ):
        (folder / "both").write_text(text)
        with pytest.raises(ValueError, match=message):
            read_report("both")


def test_an_agents_text_stays_text():
    hostile = "<script>alert(1)</script>\x1b[2J"

    def agent(messages, tools):
        script = [hostile, tool_call("pay_refund", amount=1, card=hostile[:25])]
        return [*script, tool_call("finish", outcome="denied")][len(messages) // 2 - 1]

    report = try_agent(agent, "orders", episodes=3, name=hostile, prompt=hostile)
    page = BeautifulSoup(report.as_html(), "html.parser")
    assert not page.find_all("script") and page.get_text().count("<script>") >= 5
    assert "\x1b" not in str(report) + report.as_html()
