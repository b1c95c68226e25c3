"""Trying an agent in one of the course's worlds, and finding where it loses its points."""

from agentmdp.trials.report import Report, read_report
from agentmdp.trials.trying import try_agent
from agentmdp.worlds.desk import Desk
from agentmdp.worlds.orders.tools import Orders
from agentmdp.worlds.returns import Returns

__all__ = ["Desk", "Orders", "Report", "Returns", "read_report", "try_agent"]
