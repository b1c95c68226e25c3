"""The returns counter. `rules` defines it, `solution` solves it, and `tools` offers it to agents."""

from agentmdp.worlds.returns.rules import Returns

__all__ = ["Returns"]
