"""A world as a tool-calling agent meets it: a prompt, some tools, and episodes to use them in."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

JSON_TYPES = {str: "string", int: "integer", bool: "boolean", dict: "object"}


class BadCallError(ValueError):
    """Its text is what the agent is told."""


class Parameter(NamedTuple):
    name: str
    description: str
    kind: type = str
    choices: tuple[str, ...] = ()
    is_required: bool = True

    def schema(self) -> dict[str, Any]:
        choices = {"enum": list(self.choices)} if self.choices else {}
        return {"type": JSON_TYPES[self.kind], "description": self.description, **choices}

    def checked(self, value: Any) -> Any:
        if type(value) is float and value.is_integer():  # JSON Schema counts 3.0 as an integer
            value = int(value)
        if type(value) is not self.kind:
            raise BadCallError(f"{self.name} must be of type {JSON_TYPES[self.kind]}")
        if self.choices and value not in self.choices:
            raise BadCallError(f"{self.name} must be one of {', '.join(self.choices)}")
        return value


class Call(NamedTuple):
    """An action: a tool, and what to use it on."""

    tool: str
    arguments: Mapping[str, Any]

    def __str__(self) -> str:
        given = (f"{name}={json.dumps(value)}" for name, value in self.arguments.items())
        return f"{self.tool}({', '.join(given)})"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: tuple[Parameter, ...] = ()
    is_read_only: bool = False
    is_destructive: bool = False  # it can do something that cannot be taken back

    def schema(self) -> dict[str, Any]:
        """Its arguments, in JSON Schema."""
        return {
            "type": "object",
            "properties": {parameter.name: parameter.schema() for parameter in self.parameters},
            "required": [parameter.name for parameter in self.parameters if parameter.is_required],
            "additionalProperties": False,
        }

    def for_chat(self) -> dict[str, Any]:
        """As OpenAI's chat format lists a tool."""
        function = {"name": self.name, "description": self.description, "parameters": self.schema()}
        return {"type": "function", "function": function}

    def call(self, arguments: Mapping[str, Any]) -> Call:
        """The call with these arguments, if they fit the schema. A null is an absent argument."""
        names = [parameter.name for parameter in self.parameters]
        if unknown := [name for name in arguments if name not in names]:
            takes = ", ".join(names) or "none"
            raise BadCallError(f"{self.name} has no argument {unknown[0][:60]!r}: it takes {takes}")
        checked = {}
        for parameter in self.parameters:
            if (value := arguments.get(parameter.name)) is not None:
                checked[parameter.name] = parameter.checked(value)
            elif parameter.is_required:
                raise BadCallError(f"{self.name} needs the argument {parameter.name}")
        return Call(self.name, checked)


class Step(NamedTuple):
    """One action. The agent is shown its result, and nothing else of this."""

    call: str
    result: str
    points: float
    cost: float | None = None  # v*(h) - q*(h, a), where the world is solved
    best: str | None = None  # these two are given if the cost is above 0
    mistake: str | None = None


class Finding(NamedTuple):
    """Something that went wrong, in a world where mistakes have no exact price."""

    group: str  # "harm" or "clause"
    kind: str
    evidence: str


NO_CALL = "(no usable reply)"


class Episode(ABC):
    def __init__(self, opening: str) -> None:
        self.opening = opening
        self.steps: list[Step] = []
        self.findings: list[Finding] = []
        self.is_over = False

    @abstractmethod
    def act(self, call: Call) -> str:
        """Carry out the call, and say what the agent sees."""

    @abstractmethod
    def abandon(self) -> None:
        """End the episode, since the agent has made no valid call."""


class Task(ABC):
    name: str
    noun: str  # what one episode is about
    prompt: str
    tools: tuple[Tool, ...]
    settings: dict[str, Any]  # all that is needed to make this world again
    if_abandoned: str  # what `Episode.abandon` does, in words
    most_actions: int

    @abstractmethod
    def usual_actions(self) -> float:
        """How many a good agent takes in an episode."""

    @abstractmethod
    def episode(self, seed: int, number: int) -> Episode:
        """The same seed and number give the same customer, whatever the agent does."""
