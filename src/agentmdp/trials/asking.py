"""Asking an agent so that no call is wasted: each reply is kept, and a hopeless run is stopped."""

import threading
from collections.abc import Callable
from typing import Any

from agentmdp.agents.replies import FAILURE, ask
from agentmdp.models.chat import Agent, Message, RunStoppedError
from agentmdp.models.kept_replies import KeptReplies, Key, digest

OUTAGE = 30  # failures in a row


class CapReachedError(RunStoppedError):
    pass


class Asker:
    def __init__(self, agent: Agent | None, kept: KeptReplies, max_calls: int | None) -> None:
        self._agent, self._kept, self._max_calls = agent, kept, max_calls
        self._lock, self._is_stopped, self._failures_in_a_row = threading.Lock(), False, 0
        if agent is not None:  # what made it raise, such as a rate limit, may have passed
            kept.replies = {k: reply for k, reply in kept.replies.items() if FAILURE not in reply}
        self._from_earlier = set(kept.replies)
        self.new_calls, self.reused = 0, set[Key]()
        self.on_reply: Callable[[], object] = lambda: None

    def in_episode(self, label: str) -> Agent:
        """Within one label, the agent is asked about any messages only until it has replied."""
        failures = 0

        def agent(messages: list[Message], tools: list[dict[str, Any]]) -> Message:
            nonlocal failures
            asked = digest(messages, tools)
            if_replied, if_failed = (label, asked), (label, f"{asked} failure {failures}")
            key = if_failed if if_failed in self._kept.replies else if_replied
            if key in self._from_earlier:
                self.reused.add(key)
            elif key not in self._kept.replies:
                reply = ask(self._permitted_agent(), messages, tools)
                self._keep(key := if_failed if FAILURE in reply else if_replied, reply)
            failures = failures + 1 if key == if_failed else 0
            return self._kept.replies[key]

        return agent

    def stop(self) -> None:
        """Calls that are under way are finished and kept. No other is made."""
        self._is_stopped = True

    def _permitted_agent(self) -> Agent:
        if self._agent is None:
            raise RunStoppedError(
                f"{self._kept.path} lacks a reply that this run needs: give the same world, "
                "prompt, seed and options as when it was made, or give the agent as well"
            )
        with self._lock:
            if self._is_stopped:
                raise RunStoppedError("the run was stopped")
            if self.new_calls == self._max_calls:
                raise CapReachedError(f"stopped at the cap of {self._max_calls:,} calls")
            self.new_calls += 1
        return self._agent

    def _keep(self, key: Key, reply: Message) -> None:
        with self._lock:
            try:
                self._kept.keep(key, reply)
            except OSError as error:
                raise RunStoppedError(f"cannot write {self._kept.path}: {error}") from None
            self.on_reply()
            self._failures_in_a_row = self._failures_in_a_row + 1 if FAILURE in reply else 0
            if self._failures_in_a_row >= OUTAGE:
                raise RunStoppedError(
                    f"the last {OUTAGE} replies were all unusable, so there is no value. "
                    f"The last:\n{reply[FAILURE][:600]}"
                )
