"""A Hugging Face model as a tool-calling agent, through its chat template."""

import math
from typing import Any

from agentmdp.models.chat import Message, RunStoppedError
from agentmdp.models.hugging_face import load
from agentmdp.models.tool_text import OPENING, as_message, in_plain_turns, with_objects

MAX_NEW_TOKENS = 256


class HuggingFaceAgent:
    """A chat model from the Hugging Face hub, run on this machine. Needs the "model" extra.

    It takes the likeliest token each time, unless `options` has a `temperature` above 0. The
    options go to `generate`. If the model's template has no place for tools, they are listed in
    the system prompt, and each reply is begun for it, up to the tool's name.
    """

    def __init__(self, name: str, revision: str | None = None, **options: Any) -> None:
        self.name = name
        self._tokenizer, self._model = load(name, revision)
        if not self._tokenizer.chat_template:
            raise ValueError(f"{name} has no chat template: choose a model that is tuned for chat")
        sampling = {"do_sample": True, "top_k": 0} if options.get("temperature") else {}
        if not sampling:
            options.pop("temperature", None)
        self._options = {"max_new_tokens": MAX_NEW_TOKENS, "do_sample": False} | sampling | options

    def prompt(self, messages: list[Message], tools: list[dict[str, Any]]) -> str:
        """The text that the model is to continue."""
        hello = [{"role": "user", "content": "Hello"}]
        if self._render(hello, tools) != self._render(hello, None):
            return self._render([with_objects(message) for message in messages], tools)
        return self._render(in_plain_turns(messages, tools), None) + OPENING

    def __call__(self, messages: list[Message], tools: list[dict[str, Any]]) -> Message:
        text = self.prompt(messages, tools)
        inputs = self._tokenizer(text, add_special_tokens=False, return_tensors="pt")
        length = inputs.input_ids.shape[1]
        if length > (limit := getattr(self._model.config, "max_position_embeddings", math.inf)):
            raise RunStoppedError(f"the prompt has {length} tokens, and {self.name} takes {limit}")
        is_begun = text.endswith(OPENING)
        stop = {"stop_strings": "</tool_call>", "tokenizer": self._tokenizer} if is_begun else {}
        tokens = self._model.generate(**inputs, **stop, **self._options)[0, length:]
        written = self._tokenizer.decode(tokens, skip_special_tokens=True)
        return as_message(OPENING + written if is_begun else written) | {
            "usage": {"prompt_tokens": length, "completion_tokens": len(tokens)},
            "finish_reason": "length" if len(tokens) == self._options["max_new_tokens"] else "stop",
        }

    def _render(self, messages: list[Message], tools: list[dict[str, Any]] | None) -> str:
        settings = {"tools": tools, "add_generation_prompt": True, "tokenize": False}
        return str(self._tokenizer.apply_chat_template(messages, **settings))
