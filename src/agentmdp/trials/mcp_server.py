"""The same tools over the Model Context Protocol, so that any of its clients can be the agent.

The client has the loop, so here each of its calls is taken as one reply. It needs the "mcp" extra.
"""

import asyncio
from itertools import count
from pathlib import Path
from typing import Any

from agentmdp import __version__
from agentmdp.agents.loop import Conversation
from agentmdp.models.chat import tool_call
from agentmdp.trials.records import (
    MCP_CLIENT,
    Record,
    Setup,
    as_line,
    is_in_use,
    read_log,
    write_log,
)
from agentmdp.trials.tasks import preamble
from agentmdp.worlds.tools import Task, Tool

BRIEFING = Tool(
    "briefing",
    "Read your task, its points and chances, and how the current episode began. Call this first.",
    is_read_only=True,
)
ALL_DONE = "There are no more episodes. Stop calling tools."


class Session:
    """One episode after another. Each is logged as it ends, and an earlier log is carried on."""

    def __init__(
        self, task: Task, log: Path, episodes: int, seed: int, retries: int, prompt: str | None
    ) -> None:
        self.task, self._log, self._episodes = task, log, episodes
        self._setup = Setup(MCP_CLIENT, task.name, task.settings, seed, retries)
        self._preamble = preamble(task, prompt, examples=0)
        setup, self.records = read_log(log) if is_in_use(log) else (self._setup, [])
        if setup != self._setup:
            raise ValueError(f"{log} is of another agent, world or seed: choose another name")
        write_log(log, setup, self.records)  # in the form that more lines can be added to
        self._begin()

    def briefing(self) -> str:
        return f"{self._preamble[0]['content']}\n\n{self._opening()}"

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[list[str], bool]:
        """What the client is told, and whether it is an error."""
        if name == BRIEFING.name:
            return [self.briefing()], False
        if len(self.records) >= self._episodes:
            return [ALL_DONE], True
        conversation = self._conversation
        conversation.answer(tool_call(name, **arguments))
        told, is_error = [conversation.messages[-1]["content"]], conversation.attempts[-1].problem
        if conversation.episode.is_over:
            self.records.append(record := Record.of(self._number, conversation))
            with self._log.open("ab") as file:
                file.write(as_line(self._setup, record))
            self._begin()
            told += [record.steps[-1].result] * record.is_abandoned + [self._opening()]
        return told, bool(is_error)

    def _begin(self) -> None:
        finished = {record.episode for record in self.records}
        self._number = next(number for number in count() if number not in finished)
        episode = self.task.episode(self._setup.seed, self._number)
        retries = self._setup.retries
        self._conversation = Conversation(episode, self.task.tools, self._preamble, retries)

    def _opening(self) -> str:
        if len(self.records) >= self._episodes:
            return ALL_DONE
        heading = f"Episode {len(self.records) + 1} of {self._episodes}, a new {self.task.noun}."
        return f"{heading}\n{self._conversation.episode.opening}"


def serve(session: Session) -> None:
    """On standard input and output, until the client leaves."""
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    def described(tool: Tool) -> types.Tool:
        hints = types.ToolAnnotations(
            read_only_hint=tool.is_read_only,
            destructive_hint=tool.is_destructive,
            idempotent_hint=tool.is_read_only,
            open_world_hint=False,
        )
        return types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=tool.schema(),
            annotations=hints,
        )

    async def list_tools(context: object, request: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(described, (BRIEFING, *session.task.tools))))

    async def call_tool(context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        told, is_error = session.call(call.name, call.arguments or {})
        texts: list[types.ContentBlock] = [types.TextContent(text=text) for text in told]
        return types.CallToolResult(content=texts, is_error=is_error)

    server: Server[Any] = Server(
        f"agentmdp-{session.task.name}",
        version=__version__,
        instructions=session.briefing(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())
