"""A model behind a chat endpoint, as a tool-calling agent. It needs the "endpoint" extra."""

import warnings
from typing import Any

from agentmdp.models.chat import Message
from agentmdp.models.client import TIME_TO_REASON, Client, UnsupportedError

SET_BY_THE_LOOP = ("model", "messages", "tools", "stream", "n")


class EndpointAgent:
    """A model behind an OpenAI-compatible chat API. Needs the "endpoint" extra.

    `options` go into each request, as in `reasoning_effort="low"`. With `greedy`, it asks for
    temperature 0, and warns if the model allows no choice of temperature.
    """

    def __init__(self, name: str, base_url: str, greedy: bool = False, **options: Any) -> None:
        if taken := [option for option in options if option in SET_BY_THE_LOOP]:
            raise ValueError(f"the option {taken[0]} cannot be set")
        self._client, self._options = Client(name, base_url, TIME_TO_REASON), options
        self.name, self.counts = name, self._client.counts
        self._is_greedy = greedy and "temperature" not in options

    def __call__(self, messages: list[Message], tools: list[dict[str, Any]]) -> Message:
        was_greedy = self._is_greedy
        options = self._options | ({"temperature": 0} if was_greedy else {})
        try:
            choice = self._client.chat(messages=messages, tools=tools, extra_body=options)
        except UnsupportedError as error:
            if not (was_greedy and "temperature" in str(error)):
                raise
            self._is_greedy = False
            warnings.warn(
                f"{self.name} refuses temperature 0, so its replies may vary. An exact value is "
                "then that of the replies that it happened to give.",
                stacklevel=2,
            )
            return self(messages, tools)
        about = {key: choice.get(key) for key in ("usage", "finish_reason")}
        return {**choice.get("message", {}), **about}
