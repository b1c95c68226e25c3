"""`agentmdp mcp` in a process of its own, with the SDK's client as the agent."""

import asyncio
import json
import sys

import pytest
from filelock import FileLock
from mcp import Client, StdioServerParameters
from tool_agents import looks_up, looks_up_every_order, trusts_the_service

from agentmdp.cli import main
from agentmdp.trials import read_report, try_agent
from agentmdp.trials.mcp_server import ALL_DONE, GO_ON, Session
from agentmdp.trials.tasks import task_for


def connected(world, log, episodes, play, **options):
    arguments = ["-m", "agentmdp", "mcp", world, "--log", str(log), "--episodes", str(episodes)]

    async def run():
        server = StdioServerParameters(command=sys.executable, args=arguments)
        async with Client(server, **options) as client:
            return await play(client)

    return asyncio.run(run())


def as_client(agent):
    async def play(client):
        listed = (await client.list_tools()).tools
        tools = [{"function": {"parameters": tool.input_schema}} for tool in listed[1:]]
        told = []
        while (text := (await client.call_tool("next_episode")).content[0].text) != ALL_DONE:
            assert told or client.instructions == text
            opening = text.rpartition("\n\n")[2]
            messages, blocks = [{"role": "system"}, {"role": "user", "content": opening}], []
            while len(blocks) < 2:
                call = agent(messages, tools)["tool_calls"][0]["function"]
                result = await client.call_tool(call["name"], json.loads(call["arguments"]))
                assert not result.is_error and not result.structured_content
                blocks = [block.text for block in result.content]
                messages.append({"role": "tool", "content": blocks[0]})
                told.append(blocks[0])
            assert (await client.call_tool(listed[1].name)).is_error
        return listed, told

    return play


@pytest.mark.parametrize(
    ("agent", "world", "options", "read_only"),
    [
        (looks_up, "desk", {"mode": "legacy"}, []),
        (looks_up_every_order, "returns", {}, []),
        (trusts_the_service, "orders", {}, ["read_order", "read_warehouse", "read_refunds"]),
    ],
)
def test_a_client_sees_what_a_function_sees_and_gets_the_same_report(
    tmp_path, agent, world, options, read_only
):
    listed, told = connected(world, tmp_path / "log", 6, as_client(agent), **options)
    report = try_agent(agent, world, episodes=6)
    assert read_report(tmp_path / "log") == report
    assert told == [step.result for record in report.records for step in record.steps]
    assert [tool.input_schema for tool in listed[1:]] == [t.schema() for t in report.task.tools]
    assert [t.name for t in listed if t.annotations.read_only_hint] == read_only
    assert all(t.annotations.destructive_hint for t in listed if "refund" in t.name.split("_"))


def test_bad_calls_are_errors_and_a_later_session_carries_on(tmp_path):
    def session(world="desk", prompt=None):
        return Session(task_for(world), tmp_path / "log", 9, seed=0, retries=1, prompt=prompt)

    first = session()
    assert first.call("refund", {"name": 1})[1] is True
    told, is_error = first.call("dance", {})
    assert is_error and told[1] == "System: The customer left."
    assert first.call("deny", {}) == (["Not carried out.", GO_ON], True)
    assert "Episode 2 of 9" in first.call("next_episode", {})[0][0]
    first.call("escalate", {})
    with (tmp_path / "log").open("a") as log:
        log.write('{"format": 1, "task": "des')  # as a power cut leaves it
    second = session()
    assert "Episode 3 of 9" in second.briefing()
    second.call("escalate", {})
    report = read_report(tmp_path / "log")
    assert [record.points for record in report.records] == [-5, 3, 3]
    assert report.unusable_replies == 2
    for other in {"world": "returns"}, {"prompt": "Be kind."}:
        with pytest.raises(ValueError, match="another agent, world, prompt or seed"):
            session(**other)
    with pytest.raises(ValueError, match="would overwrite"):
        try_agent(looks_up, log=tmp_path / "log")


def test_the_opening_is_not_told_again(tmp_path):
    session = Session(task_for("returns"), tmp_path / "log", 1, 0, 2, None)
    assert "Customer: Hello" in session.call("next_episode", {})[0][0]
    session.call("ask", {"order": "mug"})
    assert "Customer: Hello" not in session.call("next_episode", {})[0][0]


def test_two_servers_cannot_share_a_log(tmp_path, capsys):
    with FileLock(tmp_path / ".log.lock"):
        assert main(["mcp", "desk", "--log", str(tmp_path / "log")]) == 2
    assert "another server is writing" in capsys.readouterr().err
