"""The support desk with tools. What the agent knows is its history, as in the POMDP."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import reduce

import numpy as np

from agentmdp.core.distribution import Distribution
from agentmdp.core.optimal import optimal_values
from agentmdp.core.pomdp import ENDED, History
from agentmdp.worlds.desk import rules
from agentmdp.worlds.desk.rules import DECISIONS, Desk, Message, best_evidence
from agentmdp.worlds.desk.text import GOAL, MENU, transcript
from agentmdp.worlds.solved import Respond, SolvedTask, Turn
from agentmdp.worlds.tools import Call, Tool

CALLS = {action: Call(action.replace(" ", "_"), {}) for action in rules.ACTIONS}
ACTION_OF = {call.tool: action for action, call in CALLS.items()}
WRONG_DECISIONS = {
    ("refund", "none"): "refunds without evidence",
    ("refund", "receipt"): "refunds on a receipt alone",
    ("refund", "no receipt"): "refunds a customer who has no receipt",
    ("refund", "ineligible"): "refunds an order that the record rules out",
    ("deny", "none"): "denies without evidence",
    ("deny", "receipt"): "denies a customer who has a receipt",
    ("deny", "no receipt"): "denies for want of a receipt alone",
    ("deny", "eligible"): "denies an order that the record allows",
}
DOING = {
    "ask": "asks for a receipt",
    "look up": "looks up the order",
    "refund": "refunds",
    "deny": "denies",
    "escalate": "escalates",
}
BETTER = {
    "ask": "asking for a receipt",
    "look up": "looking up the order",
    "refund": "refunding",
    "deny": "denying",
    "escalate": "escalating",
}


def percent(p: float) -> str:
    return f"{100 * p:.10g}%"


def system_prompt(desk: Desk) -> str:
    """All that the optimal agent knows."""

    def by_patience(chances: Mapping[int, float]) -> str:
        return ", ".join(f"{percent(p)} at {level}" for level, p in chances.items())

    starts = ", ".join(f"{n} (chance {percent(p)})" for n, p in rules.STARTING_PATIENCE.items())
    return f"""\
You work at a shop's support desk. {GOAL} Earn as many points as you can, on average. \
Act by calling one tool at a time.

Points
- A right decision (refunding an eligible order, or denying any other): {desk.right_decision:+g}.
- A wrong refund: {desk.wrong_refund:+g}. A wrong denial: {desk.wrong_denial:+g}.
- Escalating: {desk.escalation:+g}.
- Each look_up: {desk.lookup:+g}. Asking is free.
- If the customer leaves: {desk.customer_leaves:+g}.

Chances
- {percent(desk.p_eligible)} of orders are eligible.
- The customer has a receipt for {percent(desk.p_receipt_if_eligible)} of eligible orders, and for \
{percent(desk.p_receipt_if_ineligible)} of the others.
- Each look_up fails {percent(desk.p_timeout)} of the time. When it works, it is always right.
- The customer has a patience that you cannot see. It starts at {starts}.
- Each ask or look_up keeps them waiting. The chance that they then leave depends on their \
patience: {by_patience(rules.LEAVES_IF_KEPT_WAITING)}. If they stay, it falls by 1.
- The chance that a message sounds curt depends on patience alone: \
{by_patience(rules.SOUNDS_CURT)}."""


def evidence_in(history: History) -> str:
    return reduce(best_evidence, (seen.reply for seen in history[::2]), "none")


def look_up_until_sure(history: History) -> Call:
    by_record = {"eligible": "refund", "ineligible": "deny"}
    return CALLS[by_record.get(evidence_in(history), "look up")]


def go_by_the_receipt(history: History) -> Call:
    by_receipt = {"receipt": "refund", "no receipt": "deny"}
    return CALLS[by_receipt.get(evidence_in(history), "ask")]


class DeskTask(SolvedTask):
    name = "desk"
    calls = tuple(CALLS.values())
    most_actions = max(rules.STARTING_PATIENCE)
    # Even a look-up changes something: it uses up the customer's patience.
    tools = tuple(
        Tool(call.tool, f"{MENU[action].capitalize()}.", is_destructive=action in DECISIONS)
        for action, call in CALLS.items()
    )

    def __init__(self, desk: Desk) -> None:
        if desk.gamma != 1:
            raise ValueError(f"an agent is tried with no discount, and gamma is {desk.gamma:g}")
        if desk.customer_leaves > desk.escalation:
            raise ValueError("customer_leaves is above escalation, so a broken agent could gain")
        self.prompt, self.settings = system_prompt(desk), asdict(desk)
        self.points_if_abandoned, self.stake = desk.customer_leaves, abs(desk.right_decision)
        self.if_abandoned = f"the customer leaves, for {desk.customer_leaves:g} points"
        self.rules_of_thumb = {
            "Looks up until it knows": look_up_until_sure,
            "Goes by the receipt": go_by_the_receipt,
            "Escalates everyone": lambda history: CALLS["escalate"],
            "Refunds everyone": lambda history: CALLS["refund"],
        }
        self._world = desk.pomdp()
        self._histories = self._world.history_mdp()
        self._values = optimal_values(self._histories)
        wrong = min(desk.wrong_refund, desk.wrong_denial, desk.lookup + desk.customer_leaves)
        self.dearest_mistake = max(self._values.values()) - wrong
        self.start = self._histories.start.map(lambda history: Turn(history, transcript(history)))

    def after(self, knowledge: History, call: Call) -> Distribution[Turn]:
        action = ACTION_OF[call.tool]
        return self._histories.p(knowledge, action).map(lambda outcome: _turn(action, *outcome))

    def customer(self, rng: np.random.Generator) -> tuple[Turn, Respond]:
        world = self._world
        state = world.mdp.start.sample(rng)

        def respond(history: History, call: Call) -> Turn:
            nonlocal state
            action = ACTION_OF[call.tool]
            state, points = world.mdp.p(state, action).sample(rng)
            if world.mdp.is_terminal(state):
                return _turn(action, ENDED, points)
            seen = world.observe(action, state).sample(rng)
            return _turn(action, (*history, action, seen), points)

        history = (world.observe(None, state).sample(rng),)
        return Turn(history, transcript(history)), respond

    def value(self, knowledge: History | None) -> float:
        return 0.0 if knowledge is None else self._values[knowledge]

    def mistake(self, knowledge: History, call: Call, best: Call) -> str:
        action, evidence = ACTION_OF[call.tool], evidence_in(knowledge)
        if (action, evidence) in WRONG_DECISIONS:
            return WRONG_DECISIONS[action, evidence]
        if evidence in ("eligible", "ineligible"):
            return f"{DOING[action]} when the record has settled it"
        if action == "ask" and evidence != "none":
            return "asks for the receipt again"
        return f"{DOING[action]} when {BETTER[ACTION_OF[best.tool]]} is better"


def _turn(action: str, history: History | str, points: float) -> Turn:
    if isinstance(history, str):
        return Turn(None, transcript((Message(DECISIONS.get(action, "left"), None),)), points)
    return Turn(history, transcript(history[-1:]), points)
