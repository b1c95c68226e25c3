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
from agentmdp.trials.log import MCP_CLIENT, as_line, is_in_use, read_log, write_log
from agentmdp.trials.records import Record, Setup
from agentmdp.trials.tasks import preamble
from agentmdp.worlds.tools import Task, Tool

NEXT = Tool(
    "next_episode",
    "Begin an episode, and read your task and its opening. Call it first, and after each one ends.",
)
GO_ON = f"This episode is over. Call {NEXT.name} to go on."
ALL_DONE = "There are no more episodes. Stop calling tools."


class Session:
    """One episode after another. Each is logged as it ends, and an earlier log is carried on."""

    def __init__(
        self, task: Task, log: Path, episodes: int, seed: int, retries: int, prompt: str | None
    ) -> None:
        self.task, self._log, self._episodes = task, log, episodes
        self._preamble = preamble(task, prompt, examples=0)
        self._setup = Setup.of(MCP_CLIENT, task, self._preamble, seed, retries)
        self.records: list[Record] = []
        if is_in_use(log):
            setup, self.records = read_log(log, may_be_cut=True)
            if setup != self._setup:
                raise ValueError(f"{log} is of another agent, world, prompt or seed: use another")
        write_log(log, self._setup, self.records)  # in the form that more lines can be added to
        self._begin()

    def briefing(self) -> str:
        """The opening is told only before the first action, since remembering it is a test."""
        if len(self.records) >= self._episodes:
            return ALL_DONE
        episode, heading = self._conversation.episode, f"Episode {len(self.records) + 1}"
        state = "It is under way: finish it first." if episode.steps else episode.opening
        return f"{self._preamble[0]['content']}\n\n{heading} of {self._episodes}.\n{state}"

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[list[str], bool]:
        """What the client is told, and whether it is an error."""
        conversation = self._conversation
        if name == NEXT.name:
            if conversation.episode.is_over:
                self._begin()
            return [self.briefing()], False
        # A call that was sent along with the last one must not land on the next customer.
        if conversation.episode.is_over or len(self.records) >= self._episodes:
            return ["Not carried out.", self._what_next()], True
        conversation.answer(tool_call(name, **arguments))
        told = [conversation.messages[-1]["content"]]
        if conversation.episode.is_over:
            self.records.append(record := Record.of(self._number, conversation))
            with self._log.open("ab") as file:
                file.write(as_line(self._setup, record))
            if record.is_abandoned:
                told.append(record.steps[-1].result)
            told.append(self._what_next())
        return told, conversation.attempts[-1].problem is not None

    def _begin(self) -> None:
        finished = {record.episode for record in self.records}
        self._number = next(number for number in count() if number not in finished)
        episode = self.task.episode(self._setup.seed, self._number)
        retries = self._setup.retries
        self._conversation = Conversation(episode, self.task.tools, self._preamble, retries)

    def _what_next(self) -> str:
        return GO_ON if len(self.records) < self._episodes else ALL_DONE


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
        return types.ListToolsResult(tools=list(map(described, (NEXT, *session.task.tools))))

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
