"""The returns counter, solved exactly over beliefs.

Three facts keep this small. A belief is one number, the chance that the customer is careful, and
it depends only on how many clues of each kind have been seen. Waiting costs nothing, so some best
agent asks all its questions first and settles the orders last. And a repeat can only lose points.
"""

from functools import cache
from math import prod
from typing import TypeAlias

from agentmdp.core.distribution import Distribution
from agentmdp.worlds.desk import chance
from agentmdp.worlds.returns import rules
from agentmdp.worlds.returns.rules import FEES, STAKES, Order, Progress, Truth, truths

# Once an order's record is known, its receipt says nothing more about the customer.
CLUES = {
    "nothing": lambda truth: True,
    "receipt": lambda truth: truth.has_receipt,
    "no receipt": lambda truth: not truth.has_receipt,
    "eligible": lambda truth: truth.eligible,
    "ineligible": lambda truth: not truth.eligible,
}
Clues: TypeAlias = tuple[str, ...]  # one for each order, sorted
Doubts: TypeAlias = tuple[tuple[int, str], ...]  # the stake and clue of each order still in doubt


def clue_of(order: Order) -> str:
    if order.eligible is not None:
        return "eligible" if order.eligible else "ineligible"
    return {None: "nothing", True: "receipt", False: "no receipt"}[order.has_receipt]


def clues_in(progress: Progress) -> Clues:
    return tuple(sorted(map(clue_of, progress.orders)))


@cache
def belief(clues: Clues, about: str) -> Distribution[Truth]:
    """What may be true of an order whose own clue is `about`, given the clues of all of them."""
    careful = chance(rules.P_CAREFUL).given(
        lambda is_careful: prod(truths(is_careful).probability(CLUES[clue]) for clue in clues)
    )
    return careful.then(lambda is_careful: truths(is_careful).given(CLUES[about]))


@cache
def _answers(clues: Clues, about: str, yes: str, no: str) -> list[tuple[float, str, Clues]]:
    """A question's two answers: the chance of each, the order's new clue, and all the clues."""
    others = list(clues)
    others.remove(about)
    p = belief(clues, about).probability(CLUES[yes])
    return [(q, new, tuple(sorted([*others, new]))) for q, new in ((p, yes), (1 - p, no))]


@cache
def _worth(doubts: Doubts, clues: Clues) -> float:
    """The most that the orders in doubt can earn: settle them all now, or ask one more question."""
    settle_all, questions = 0.0, []
    for place, (stake, clue) in enumerate(doubts):
        before, later = doubts[:place], doubts[place + 1 :]
        records = _answers(clues, clue, "eligible", "ineligible")
        settle_all += stake * abs(records[0][0] - records[1][0])  # by going with the likelier
        rest = sum(p * _worth(before + later, after) for p, _, after in records)
        questions.append(FEES["look_up"] + stake + rest)
        if clue == "nothing":
            receipts = _answers(clues, clue, "receipt", "no receipt")
            rest = sum(p * _worth((*before, (stake, new), *later), c) for p, new, c in receipts)
            questions.append(FEES["ask"] + rest)
    return max([settle_all, *questions])


def optimal_value(progress: Progress) -> float:
    """v*: the orders whose records are known, those in doubt, and closing the right way."""
    staked = zip(STAKES.values(), progress.orders, strict=False)
    unsettled = [(stake, order) for stake, order in staked if not order.is_settled]
    certain = sum(stake for stake, order in unsettled if order.eligible is not None)
    doubts = tuple((stake, clue_of(order)) for stake, order in unsettled if order.eligible is None)
    return certain + _worth(doubts, clues_in(progress)) + rules.CLOSING
