"""An agent is a function from messages and tools to a message, all in OpenAI's chat format."""

import json
from collections.abc import Callable
from typing import Any, TypeAlias

Message: TypeAlias = dict[str, Any]
Agent: TypeAlias = Callable[[list[Message], list[dict[str, Any]]], Any]


class RunStoppedError(ValueError):
    """No reply can be had, through no fault of the agent's. So nothing is scored against it."""


def tool_call(name: str, /, **arguments: Any) -> Message:
    """The message that calls one tool: `tool_call("look_up", order="lamp")`."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": "call", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}
