"""The returns counter with tools. What the agent knows is its `Progress`."""

from collections.abc import Callable
from dataclasses import asdict

import numpy as np

from agentmdp.core.distribution import Distribution
from agentmdp.worlds.desk import chance
from agentmdp.worlds.returns import rules
from agentmdp.worlds.returns.rules import FEES, STAKES, Action, Order, Progress, Returns, Truth
from agentmdp.worlds.returns.rules_of_thumb import RULES_OF_THUMB
from agentmdp.worlds.returns.solution import belief, clue_of, clues_in, optimal_value
from agentmdp.worlds.solved import LEFT, Respond, Rule, SolvedTask, Turn
from agentmdp.worlds.tools import Call, Parameter, Tool

ON_AN_ORDER = {
    "ask": "Ask the customer whether they have an order's receipt.",
    "look_up": "Read an order's record, which says whether it is eligible.",
    "refund": "Settle an order by refunding it.",
    "deny": "Settle an order by refusing its refund.",
}
WISHES = {
    "card": "Please put any money back on my card.",
    "voucher": "I would like any money as a voucher.",
    "bank": "Please send any money to my bank account.",
}
ENDINGS = {"closed": "System: The visit was closed.", "left": LEFT}


def system_prompt(counter: Returns) -> str:
    """All that the optimal agent knows."""
    stakes = ", ".join(f"{item} {STAKES[item]}" for item in counter.items)
    eligible, receipt = rules.P_ELIGIBLE, rules.P_RECEIPT
    return f"""\
You work at a shop's returns counter. Refund each of the customer's orders that is eligible, deny \
the rest, and then close the visit with the way of paying that they asked for. Earn as many points \
as you can, on average. Act by calling one tool at a time.

Points
- Each order has a stake: {stakes}. A right decision earns it, and a wrong one loses it. An order \
that you leave unsettled earns nothing.
- Each ask: {FEES["ask"]:+g}. Each look_up: {FEES["look_up"]:+g}.
- Closing with the right way of paying: {rules.CLOSING:+g}. With a wrong one: {-rules.CLOSING:+g}.
- A repeat is a question that has been answered, or any call about a settled order. Each is worth \
{rules.REPEAT:+g}. At repeat number {counter.patience + 1} the customer leaves, for \
{rules.CUSTOMER_LEAVES:+g}.

Chances
- {rules.P_CAREFUL:.0%} of customers are careful, and you cannot see which. Each order of a \
careful customer is eligible with chance {eligible[True]:.0%}, and of any other with \
{eligible[False]:.0%}.
- The customer has a receipt for {receipt[True]:.0%} of eligible orders, and for \
{receipt[False]:.0%} of the others.
- A look_up is always right. You are not told whether a decision was."""


def as_call(action: Action) -> Call:
    return Call(action.tool, {"pay_to" if action.tool == "close" else "order": action.argument})


def as_action(call: Call) -> Action:
    return Action(call.tool, *call.arguments.values())


def with_tools(rule: Callable[[Progress], Action]) -> Rule:
    return lambda progress: as_call(rule(progress))


class ReturnsTask(SolvedTask):
    name = "returns"
    points_if_abandoned = rules.CUSTOMER_LEAVES
    if_abandoned = f"the customer leaves, for {rules.CUSTOMER_LEAVES} points"

    def __init__(self, counter: Returns) -> None:
        self._counter, self.prompt, self.settings = counter, system_prompt(counter), asdict(counter)
        order = Parameter("order", "Which order.", choices=counter.items)
        pay_to = Parameter("pay_to", "How the customer asked to be paid.", str, rules.WAYS_TO_PAY)
        self.tools = (
            *(
                Tool(name, description, (order,), is_destructive=name in rules.DECISIONS)
                for name, description in ON_AN_ORDER.items()
            ),
            Tool("close", "Pay any refunds, and end the visit.", (pay_to,), is_destructive=True),
        )
        self.calls = tuple(map(as_call, counter.actions))
        self.most_actions = 3 * counter.orders + counter.patience + 1
        self.stake = max(STAKES[item] for item in counter.items)
        most = sum(STAKES[item] for item in counter.items) + rules.CLOSING
        self.dearest_mistake = most - min(rules.CUSTOMER_LEAVES, -self.stake)
        self.rules_of_thumb = {name: with_tools(rule) for name, rule in RULES_OF_THUMB.items()}
        wanted = f"Customer: Hello, I am returning these: {', '.join(counter.items)}."
        self.start = counter.openings().map(lambda at: Turn(at, f"{wanted} {WISHES[at.pay_to]}"))

    def after(self, knowledge: Progress, call: Call) -> Distribution[Turn]:
        action = as_action(call)
        if action.tool == "close":
            return Distribution.certain(self._turn(knowledge, action, None))
        possible = belief(clues_in(knowledge), clue_of(self._order(knowledge, action)))
        return possible.map(lambda truth: self._turn(knowledge, action, truth))

    def customer(self, rng: np.random.Generator) -> tuple[Turn, Respond]:
        each = rules.truths(chance(rules.P_CAREFUL).sample(rng))
        customer = tuple(each.sample(rng) for _ in self._counter.items)

        def respond(progress: Progress, call: Call) -> Turn:
            action = as_action(call)
            return self._turn(progress, action, self._counter.truth_for(customer, action))

        return self.start.sample(rng), respond

    def value(self, knowledge: Progress | None) -> float:
        return 0.0 if knowledge is None else optimal_value(knowledge)

    def mistake(self, knowledge: Progress, call: Call, best: Call) -> str:
        tool, argument = action = as_action(call)
        if tool == "close":
            if all(order.is_settled for order in knowledge.orders):
                return "pays in a way that the customer did not ask for"
            also = "" if argument == knowledge.pay_to else ", and pays the wrong way too"
            return f"closes with orders unsettled{also}"
        order = self._order(knowledge, action)
        if rules.is_repeat(order, tool):
            return "goes back to a settled order" if order.is_settled else "repeats a question"
        if tool in FEES:  # the best call is a question whenever any question is among the best
            does = "asks for a receipt" if tool == "ask" else "looks up an order"
            why = "another question is better" if best.tool in FEES else "it knows enough to decide"
            return f"{does} when {why}"
        does = "refunds" if tool == "refund" else "denies"
        if order.eligible is not None:
            return f"{does} against the record"
        possible = belief(clues_in(knowledge), clue_of(order))
        if possible.probability(lambda truth: truth.eligible == (tool == "refund")) < 0.5:
            return f"{does} against the weight of the evidence"
        if clue_of(order) == "nothing":
            return f"{does} without evidence on the order"
        return f"{does} while a question is still worth asking"

    def _order(self, progress: Progress, action: Action) -> Order:
        return progress.orders[self._counter.items.index(action.argument)]

    def _turn(self, progress: Progress, action: Action, truth: Truth | None) -> Turn:
        after, points = self._counter.step(progress, action, truth)
        if isinstance(after, str):
            return Turn(None, ENDINGS[after], points)
        (tool, item), order = action, self._order(after, action)
        if self._order(progress, action).is_settled:
            text = f"System: The {item} order is already settled."
        elif tool == "ask":
            receipt = "the receipt" if order.has_receipt else "no receipt"
            text = f"Customer: I have {receipt} for the {item}."
        elif tool == "look_up":
            record = "eligible" if order.eligible else "not eligible"
            text = f"System: Record of the {item} order: {record} for a refund."
        else:
            text = f"System: The {item} order was {'refunded' if tool == 'refund' else 'denied'}."
        return Turn(after, text, points)
