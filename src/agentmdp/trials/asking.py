"""Asking an agent so that no call is wasted: each reply is kept, and a hopeless run is stopped."""

import threading
from typing import Any

from agentmdp.agents.replies import FAILURE, ask
from agentmdp.models.chat import Agent, Message, RunStoppedError
from agentmdp.models.kept_replies import KeptReplies, Key, digest


class CapReachedError(RunStoppedError):
    pass


class Asker:
    def __init__(self, agent: Agent | None, kept: KeptReplies, max_calls: int | None) -> None:
        self._agent, self._kept, self._max_calls = agent, kept, max_calls
        self._lock, self._is_stopped = threading.Lock(), False
        if agent is not None:  # what made it raise, such as a rate limit, may have passed
            kept.replies = {k: reply for k, reply in kept.replies.items() if FAILURE not in reply}
        self._from_earlier = set(kept.replies)
        self.new_calls, self.reused = 0, set[Key]()

    def in_episode(self, label: str) -> Agent:
        """Within one label, the agent is asked once about any messages."""

        def agent(messages: list[Message], tools: list[dict[str, Any]]) -> Message:
            key = (label, digest(messages, tools))
            if key in self._from_earlier:
                self.reused.add(key)
            elif key not in self._kept.replies:
                reply = ask(self._permitted_agent(), messages, tools)
                with self._lock:
                    try:
                        self._kept.keep(key, reply)
                    except OSError as error:
                        raise RunStoppedError(f"cannot write {self._kept.path}: {error}") from None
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
