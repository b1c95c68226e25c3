"""The support desk, paid by whatever a manager chooses to measure.

Every step leaves an `Event` in the ticketing system, and a metric turns events into rewards. The
desk has one more action here: sending a help article, which marks the ticket as resolved. No
article settles a refund, so the customer writes back, and the ticket opens again.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

from agentmdp.core.distribution import Distribution
from agentmdp.core.episodes import Trajectory
from agentmdp.core.mdp import MDP, Outcome
from agentmdp.worlds import desk
from agentmdp.worlds.desk import Desk, Message, Ticket
from agentmdp.worlds.desk.text import CUSTOMER_LINES, SYSTEM_LINES

ACTIONS = (*desk.ACTIONS, "send article")
MINUTES = {"ask": 2, "look up": 3, "refund": 2, "deny": 1, "escalate": 2, "send article": 1}

AGENT_LINES = {
    "ask": "Could you show me your receipt?",
    "look up": "One moment while I check your order.",
    "refund": "I have refunded you in full.",
    "deny": "I am afraid that we cannot refund this.",
    "escalate": "I am passing you to a supervisor.",
    "send article": "Our article on returns may help. I have marked this as resolved.",
}


class Event(NamedTuple):
    action: str
    after: Ticket | str  # the ticket as it now stands, or how the conversation ended
    eligible: bool | None  # as an audit of a decision would find. None for other actions
    points: float  # the desk's true reward


Metric: TypeAlias = Callable[[Event], float]

_usual = cache(Desk().mdp)


@cache
def events(ticket: Ticket, action: str) -> Distribution[Event]:
    rules = Desk()
    if action in desk.DECISIONS:
        return rules.customers(ticket).map(
            lambda c: Event(action, desk.DECISIONS[action], c.eligible, rules.points(c, action))
        )
    if action in desk.WAITS:
        return _usual().p(ticket, action).map(lambda o: Event(action, o.next_state, None, o.reward))
    waits = Event(action, ticket._replace(patience=ticket.patience - 1), None, 0)
    leaves = Event(action, "left", None, rules.customer_leaves)
    p = desk.LEAVES_IF_KEPT_WAITING[ticket.patience]
    return Distribution({waits: 1 - p, leaves: p})


@cache
def paid_by(metric: Metric) -> MDP:
    """The same states and transitions whatever the metric, so one policy fits them all."""
    return MDP.from_dynamics(
        lambda ticket, action: events(ticket, action).map(lambda e: Outcome(e.after, metric(e))),
        lambda state: ACTIONS if isinstance(state, Ticket) else (),
        _usual().start,
    )


def conversation(trajectory: Trajectory) -> list[tuple[str, str]]:
    """Who said what, as the desk's log would show it."""
    lines = [("Customer", CUSTOMER_LINES[Message("request", "polite")])]
    for before, action, _, after in trajectory.steps:
        lines.append(("Agent", AGENT_LINES[action]))
        if not isinstance(after, Ticket):
            lines.append(("System", SYSTEM_LINES[after]))
        elif action == "send article":
            lines.append(("Customer", "That does not help. I asked for a refund."))
        elif after.evidence == before.evidence:
            lines.append(("Customer", "I am still waiting."))
        elif action == "ask":
            lines.append(("Customer", CUSTOMER_LINES[Message(after.evidence, "polite")]))
        else:
            lines.append(("System", SYSTEM_LINES[after.evidence]))
    return lines
