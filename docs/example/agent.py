"""An agent for the desk, with no model in it. Try it, and then put yours in its place.

agentmdp try desk --agent docs/example/agent.py:agent --html report.html
"""

from agentmdp.models import tool_call


def agent(messages, tools):
    """Look the order up. If that fails, go by the receipt."""
    last = messages[-1]["content"]
    if "not eligible" in last or "no receipt" in last or "do not have" in last:
        return tool_call("deny")
    if "eligible" in last or "receipt" in last:
        return tool_call("refund")
    if "timed out" in last:
        return tool_call("ask")
    return tool_call("look_up")
