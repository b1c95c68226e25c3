"""The returns counter. `rules` defines it, `solution` solves it, and `tools` presents it."""

from agentmdp.worlds.returns.rules import Returns

__all__ = ["Returns"]
