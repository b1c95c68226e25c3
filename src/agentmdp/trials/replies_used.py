"""Counting an agent's replies and their tokens, and refusing a run that has too few usable ones."""

from collections import Counter

from agentmdp.agents.loop import Attempt
from agentmdp.models.kept_replies import digest
from agentmdp.trials.records import Record

TOKENS = ("prompt_tokens", "completion_tokens")
ENOUGH_TO_TELL, HOPELESS = 30, 0.9  # replies, and the share of them that are unusable
MOST_SHOWN = 600  # characters of a reply


class RepliesUsed:
    def __init__(self, asked_once: bool) -> None:
        self._asked_once, self._seen = asked_once, set[str]()
        self.calls = self.unusable = 0
        self.tokens: Counter[str] = Counter()
        self.example: Attempt | None = None

    def add(self, record: Record) -> None:
        for number, attempt in enumerate(record.attempts):
            if self._asked_once:  # episodes share their beginnings, which were asked about once
                if (history := digest(record.messages[: attempt.place], number)) in self._seen:
                    continue
                self._seen.add(history)
            self.calls += 1
            if attempt.problem:
                self.unusable, self.example = self.unusable + 1, self.example or attempt
            for kind in TOKENS if isinstance(attempt.usage, dict) else ():
                if isinstance(count := attempt.usage.get(kind), int):
                    self.tokens[kind] += count

    def check_for_hope(self) -> None:
        if self.calls >= ENOUGH_TO_TELL and self.unusable > HOPELESS * self.calls:
            self.check_for_a_value()

    def check_for_a_value(self) -> None:
        if self.unusable > self.calls / 2:
            raise ValueError(
                f"{self.unusable:,} of {self.calls:,} replies were unusable, so there is no value. "
                f"The first:\n{self.shown_example()}"
            )

    def shown_example(self) -> str:
        lines = (self.example.reply, self.example.problem) if self.example else ()
        return "\n".join(line[:MOST_SHOWN] for line in lines if line)
