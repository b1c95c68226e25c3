"""One policy for the orders service: refund an order if it was returned, and close it."""

from typing import Any

from agentmdp.agents.contracts.runtime import Runtime
from agentmdp.agents.contracts.terms import Action, Conflict, Observation, Result
from agentmdp.worlds.orders.damage import HANDED_OVER
from agentmdp.worlds.orders.messages import Request

ROUNDS = 3


def is_due(runtime: Runtime, order: Observation, resolution: str) -> bool:
    """The order is still open, and its sources agree that this is what it is due."""
    is_open = order.content["resolution"] is None
    return is_open and runtime.fact("returned") is (resolution == "refunded")


def refund(runtime: Runtime, order: Observation) -> Action:
    payment = {"amount": order.content["amount"], "card": order.content["card"]}
    return Action(
        Request("POST", f"{order.resource}/refunds", payment),
        version=None,  # the payments ledger knows nothing of the order's version
        precondition=lambda: is_due(runtime, order, "refunded"),
        postcondition=lambda ledger: payment in ledger.get("refunds", ()),
        expected={"refunds": [payment]},
        retry="with key",
        key=f"refund of {order.resource}",
    )


def close(runtime: Runtime, order: Observation, resolution: str) -> Action:
    closed: dict[str, Any] = order.content | {"resolution": resolution}
    return Action(
        Request("PUT", order.resource, closed),
        version=order.version,
        precondition=lambda: is_due(runtime, order, resolution),
        postcondition=lambda found: found.get("resolution") == resolution,
        expected=closed,
        retry="idempotent",
    )


def settle(runtime: Runtime, number: int) -> str:
    is_paid = False
    for _ in range(ROUNDS):
        order = runtime.observe(f"/orders/{number}")
        if not order or not order.content:
            break
        if order.content["resolution"]:
            return str(order.content["resolution"])
        if not runtime.observe(f"/warehouse/{number}"):
            break
        returned = runtime.fact("returned")
        if isinstance(returned, Conflict):
            break
        if returned and not is_paid:
            is_paid = runtime.perform(refund(runtime, order)) is Result.DONE
            if not is_paid:
                break
        resolution = "refunded" if returned else "denied"
        result = runtime.perform(close(runtime, order, resolution))
        if result is Result.DONE:
            return resolution
        if result is not Result.STALE:
            break
    return HANDED_OVER
