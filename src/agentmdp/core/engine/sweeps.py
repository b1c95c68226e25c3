"""Optimal values of a large discounted MDP, by modified policy iteration.

Each round takes the best choices for the values so far, and follows them for a few sweeps in place
of evaluating them exactly. The values start below v_* and only rise. Once a step of look-ahead
raises none by more than d, they are within d / (1 - gamma) of v_*.

Values are held as heights above that first guess. Faint news of a distant reward then steers the
choices, where it would be lost to rounding if added to a large number.
"""

import numpy as np

from agentmdp.core.arrays import Floats, Indices
from agentmdp.core.engine.table import Matrix, Table, ranges

MAX_SWEEPS = 4000
SWEEPS_PER_ROUND = 16


@np.errstate(all="ignore")  # an overflow leaves nothing allowed, and so gives None
def settle(table: Table, gamma: float, tolerance: float) -> tuple[Floats, Indices] | None:
    """The optimal values and choices, or None if sweeps cannot vouch for `tolerance` soon."""
    acting, ended = table.acting, np.flatnonzero(table.terminal)
    rounding = 3 * float(table.rounding.max())
    # Every state has a choice that pays at least this, so no optimal value is below the floor.
    least = float(np.maximum.reduceat(table.mean_reward, table.first_choice[acting]).min(initial=0))
    floor = least / (1 - gamma)
    extra = table.mean_reward - least
    extra[np.abs(extra) <= rounding * -least] = 0  # or rounding would drown the faint news

    heights = np.where(table.terminal, -floor, 0)
    chosen = np.where(table.terminal, 0, table.first_choice[:-1])  # a terminal's is never used
    rose, sweeps = np.zeros(len(heights), dtype=bool), 0
    while sweeps < MAX_SWEEPS:
        q = table.transitions @ (gamma * heights)
        q += extra
        best = _switch_to_best(table, q, chosen)
        best[ended] = -floor
        allowed = tolerance * (1 - gamma) - rounding * max(best.max(), -floor, table.largest_reward)
        if not allowed > 0:
            return None
        rise = best - heights
        if np.abs(rise).max() <= allowed:
            return best + floor, chosen[acting]
        # The next look-ahead checks whatever these two short cuts give.
        if (rose & (rise > 0)).any():
            best += _later_rises(table.transitions[chosen], rise.clip(min=0), ended, gamma)
            sweeps += SWEEPS_PER_ROUND
        elif rose.any():
            _ripple(table, gamma, q, best, rise, allowed)
        heights, rose, sweeps = best, rise > 0, sweeps + 1
    return None


def _switch_to_best(table: Table, q: Floats, chosen: Indices) -> Floats:
    """Each state's highest q. Alters `chosen` to match, visiting only the choices that beat it."""
    best = q.take(chosen)
    better = np.flatnonzero(q > best.repeat(table.choice_count))
    state = table.choice_state[better]
    np.maximum.at(best, state, q[better])
    winning = q[better] == best[state]
    chosen[state[winning]] = better[winning]
    return best


def _later_rises(moves: Matrix, rise: Floats, ended: Indices, gamma: float) -> Floats:
    """A lower bound on how much further the values rise if the choices stay as they are."""
    moves.data *= gamma
    total = np.zeros(len(rise))
    for _ in range(SWEEPS_PER_ROUND):
        before, rise = rise, np.asarray(moves @ rise)
        rise[ended] = 0
        total += rise
    # If every rise was at least this share of the one before, all later ones will be too.
    rising = before > 0
    share = (rise[rising] / before[rising]).min(initial=gamma)
    return total + rise * float(share / (1 - share))


def _ripple(
    table: Table, gamma: float, q: Floats, heights: Floats, rise: Floats, least: float
) -> None:
    """Raise `q` and `heights` by handing each rise to just the choices that lead to its state.

    Where moves are certain, news spreads as a thin front, and a whole sweep is mostly wasted.
    That is over once some state rises a second time.
    """
    arrivals, has_risen = table.arrivals, np.zeros(len(heights), dtype=bool)
    front = np.flatnonzero(rise > least)
    rise = rise[front]
    while len(front) and not has_risen[front].any():
        has_risen[front] = True
        count = arrivals.indptr[front + 1] - arrivals.indptr[front]
        place = ranges(arrivals.indptr[front], count)
        choice = arrivals.indices[place]
        np.add.at(q, choice, gamma * arrivals.data[place] * rise.repeat(count))
        choice = choice[q[choice] > heights[table.choice_state[choice]] + least]
        front = np.unique(table.choice_state[choice])
        before = heights[front]
        np.maximum.at(heights, table.choice_state[choice], q[choice])
        rise = heights[front] - before
