"""Proving that values are within their tolerance.

Take any values v, and pay each choice its advantage q(s, a) - v(s) in place of its reward. A
policy's value in that model is exactly its true value less v. So solving it corrects v, with digits
to spare. To bound the correction, solve it twice more, with a little slack taken from each step and
then added to it, and check the result:

    below <= advantage + gamma E[below]   for the policy's choices, so it earns v + below or more
    above >= advantage + gamma E[above]   for every choice, so no policy earns over v + above

Those checks allow for their own rounding. It does not matter how `below` and `above` were found.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np

from agentmdp.core.arrays import Floats, Mask
from agentmdp.core.engine import graphs, loops
from agentmdp.core.engine.advantages import advantages
from agentmdp.core.engine.improving import Planner
from agentmdp.core.engine.linear import blur
from agentmdp.core.engine.table import SMALL, Table

RELATIVE = 1e-14  # of a value's own size, where that is more than the tolerance
# The slack of a step, as a share of the tolerance. It adds up over an episode, so long ones need
# less of it, and less slack takes more work.
SHARES = (3e-5, 1e-8, 1e-11, 1e-14)


def slack_for(table: Table, tolerance: float, values: Floats, share: float = SHARES[0]) -> Floats:
    unit = np.maximum(_fineness(table, tolerance), RELATIVE * abs(values))
    return np.asarray(share * (unit[table.choice_state] + table.expected(unit)))


def vouched(
    planner: Planner, values: Floats, tolerance: float, lost: Floats | None = None
) -> Floats | None:
    """The optimal values, from rough ones, or None if floating point cannot vouch for them."""
    table, gamma = planner.table, planner.gamma
    may_dawdle = gamma == 1 and planner.has_choices
    for share in SHARES if len(values) > SMALL else SHARES[1:]:
        if may_dawdle and share != SHARES[0]:  # make nearly equal values equal, and so level
            grain = 2.0 ** np.floor(np.log2(_fineness(table, tolerance) / 16))
            values = np.round(values / grain) * grain
        slack = slack_for(table, tolerance, values, share)
        gain, error, level = advantages(table, gamma, values, lost)
        if not np.isfinite(error).all():
            return None
        # Paying the slack also keeps the policy from taking for ever to gain next to nothing.
        below = planner.improve(gain - error - slack, slack)
        correction = planner.evaluate(gain, slack / 1e6)
        values = values + correction
        allowed = np.maximum(tolerance, RELATIVE * abs(values)) * 0.9  # the rest is to round in

        is_bound = (_surplus(table, gamma, error - gain, -below)[planner.chosen] < 0).all()
        if not (is_bound and (abs(correction - below) <= allowed).all()):
            continue
        for above in _ceilings(planner, gain + error, slack, level, (correction + allowed).max()):
            if (np.maximum(above, correction) - np.minimum(below, correction) <= allowed).all():
                if may_dawdle:
                    loops.refuse_swinging(table, table.by_choice(~level) == 0, values < -allowed)
                return values
    return None


def _fineness(table: Table, tolerance: float) -> float:
    """The tolerance, or less if all rewards are tiny, so that such values still have digits."""
    return tolerance * min(max(table.largest_reward, 1e-250), 1)


def _surplus(table: Table, gamma: float, rewards: Floats, values: Floats) -> Floats:
    """The most that each choice's `reward + gamma E[v(s')] - v(s)` could be."""
    surplus = rewards + gamma * table.expected(values) - values[table.choice_state]
    return surplus + blur(table, rewards, values)


def _ceiling(planner: Planner, rewards: Floats, slack: Floats, most: float) -> Iterator[Floats]:
    above = planner.improve(rewards + slack, slack, most=most)
    if (_surplus(planner.table, planner.gamma, rewards, above) < 0).all():
        yield above


def _ceilings(
    planner: Planner, rewards: Floats, slack: Floats, level: Mask, most: float
) -> Iterator[Floats]:
    """Upper bounds on the best total of `rewards`, from the quickest to find.

    Where tied choices can dawdle, their slack adds up without end. But a step that is exactly level
    needs none, if the bound is the same on both sides. So we merge the states that level steps
    join: first those in loops, and then all of them.
    """
    table, size = planner.table, len(planner.table.states)
    yield from _ceiling(copy(planner), rewards, slack, most)
    if planner.gamma < 1 or not planner.has_choices:
        return
    level = level & ~table.terminal[table.next_state]
    is_level = table.by_choice(~level) == 0
    for joining in graphs.endless_choices(table, is_level)[table.choice], level:
        if joining.any():
            ends = table.source[joining], table.next_state[joining]
            label = graphs.components(np.concatenate(ends), np.concatenate(ends[::-1]), size)
            order = np.argsort(label[table.choice_state], kind="stable")
            merged = table.keeping(order)
            source, target = label[merged.choice_state], label[merged.next_state]
            # A level choice that stays within its merged state gains nothing, and may as well end.
            stays = is_level[order] & (merged.by_choice(source[merged.choice] != target) == 0)
            merged = replace(merged, choice_state=source, next_state=target)
            merged = merged.ending_at(stays[merged.choice])
            rival = Planner(merged, 1, loops.sure_to_end(merged))
            for above in _ceiling(rival, rewards[order], slack[order], most):
                yield above[label]
