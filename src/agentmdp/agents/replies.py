"""From whatever an agent returns to calls that a world can carry out, or to an error."""

import json
import re
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agentmdp.models.chat import Agent, Message, RunStoppedError
from agentmdp.worlds.tools import BadCallError, Call, Tool

FAILURE = "failure"  # the key that says why there is no message
ABOUT_A_REPLY = (FAILURE, "usage", "finish_reason")  # never sent back to a model
MAX_ARGUMENTS, MAX_BRACKETS = 64_000, 200  # characters, and how many of them may be { or [


def ask(agent: Agent, messages: list[Message], tools: list[dict[str, Any]]) -> Message:
    """The agent's reply as plain data. It is handed copies, which it is free to change."""
    try:
        reply = agent(*json.loads(json.dumps([messages, tools])))
    except RunStoppedError:
        raise
    except (Exception, SystemExit) as error:
        return {FAILURE: f"The agent raised {type(error).__name__}{_place_of(error)}: {error}"}
    try:
        plain = json.loads(json.dumps(reply, default=_from_sdk))
    except (TypeError, ValueError, RecursionError) as error:
        return {FAILURE: f"The agent's reply is not JSON: {error}"}
    if isinstance(plain, str):
        return {"content": plain}
    if not isinstance(plain, dict) or "choices" in plain:
        return {FAILURE: f"The agent should return one message, not {json.dumps(plain)[:200]}"}
    return plain


def _place_of(error: BaseException) -> str:
    """The last line that ran in the agent's own file, and not in a library that it called."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""


def _from_sdk(thing: Any) -> Any:
    if not hasattr(thing, "model_dump"):
        raise TypeError(f"it holds a {type(thing).__name__}")
    return thing.model_dump(mode="json", exclude_none=True)


def calls_in(reply: Message, tools: Sequence[Tool]) -> list[Call]:
    """All of the reply's calls, if all are valid."""
    by_name, calls = {tool.name: tool for tool in tools}, []
    choose = f"Call one of these tools: {', '.join(by_name)}"
    if not (requests := _requests(reply)):
        if reply.get("finish_reason") == "length":
            raise BadCallError(f"the reply ran out of tokens before it called a tool. {choose}")
        raise BadCallError(f"the reply calls no tool. {choose}")
    for request in requests:
        name = request["function"]["name"]
        if name not in by_name:
            raise BadCallError(f"there is no tool {name[:60]!r}. {choose}")
        calls.append(by_name[name].call(_arguments(request)))
    return calls


def for_history(reply: Message, earlier: list[Message]) -> Message:
    """The reply, without the faults for which a server would refuse the next request."""
    message = {key: value for key, value in reply.items() if key not in ABOUT_A_REPLY}
    message.pop("tool_calls", None)
    if not (requests := _requests(reply)):
        return message | {"role": "assistant", "content": reply.get("content") or "(no reply)"}
    calls, ids = [], [before["tool_call_id"] for before in earlier if before["role"] == "tool"]
    for request in requests:
        try:
            arguments = _arguments(request)
        except BadCallError:
            arguments = {}
        name = re.sub(r"[^\w-]", "_", request["function"]["name"][:64], flags=re.ASCII)
        given = request.get("id")
        is_new = isinstance(given, str) and given not in ("", *ids)
        ids.append(given if is_new else f"call{len(ids):05}")
        function = {"name": name or "_", "arguments": json.dumps(arguments)}
        calls.append(request | {"id": ids[-1], "type": "function", "function": function})
    return {"content": None} | message | {"role": "assistant", "tool_calls": calls}


def _requests(reply: Message) -> list[dict[str, Any]]:
    """The reply's tool calls, or none unless each at least names a function."""
    requests = reply.get("tool_calls")
    return requests if isinstance(requests, list) and all(map(_has_name, requests)) else []


def _has_name(request: Any) -> bool:
    function = request.get("function") if isinstance(request, dict) else None
    return isinstance(function, dict) and isinstance(function.get("name"), str)


def _arguments(request: dict[str, Any]) -> dict[str, Any]:
    given, name = request["function"].get("arguments"), request["function"]["name"]
    text = given if isinstance(given, str) else json.dumps(given)
    if len(text) > MAX_ARGUMENTS or text.count("{") + text.count("[") > MAX_BRACKETS:
        raise BadCallError(f"the arguments of {name} are too long")
    try:
        arguments = json.loads(text.strip() or "null")
        json.dumps(arguments, allow_nan=False)
    except ValueError:
        raise BadCallError(f"the arguments of {name} are not JSON: {text[:200]}") from None
    if not isinstance(arguments, dict | None):
        raise BadCallError(f"the arguments of {name} must be a JSON object")
    return arguments or {}
