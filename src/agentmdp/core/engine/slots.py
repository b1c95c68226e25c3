"""Drawing the next step of a chain, for many episodes at once.

Each state owns a stretch of the number line, which its steps share by their probabilities. A
uniform point of that stretch picks a step. Searching for the point is slow, so the stretch is cut
into equal slots, and a slot that lies within a single step simply remembers it.
"""

import numpy as np

from agentmdp.core.arrays import Indices
from agentmdp.core.engine.table import Table

MAX_SLOTS_PER_STATE = 1024
MAX_SLOTS_IN_ALL = 2**20
SHARED = -1  # marks a slot that more than one step has a part of


class Steps:
    """A chain's steps. A state that has none gets one that stays put and pays nothing."""

    def __init__(self, chain: Table) -> None:
        size, stopped = len(chain.states), np.flatnonzero(chain.terminal)
        places = np.searchsorted(chain.source, stopped)
        source = np.insert(chain.source, places, stopped)
        self.target = np.insert(chain.next_state, places, stopped)
        self.reward = np.insert(chain.reward, places, 0)

        first = np.searchsorted(source, np.arange(size + 1))
        running_total = np.append(0, np.insert(chain.probability, places, 1).cumsum())
        self._last = first[1:] - 1
        within_state = np.minimum(running_total[1:] - running_total[first[source]], 1)
        within_state[self._last] = 1
        self._slots = max(1, min(MAX_SLOTS_PER_STATE, MAX_SLOTS_IN_ALL // size))
        self._ends = (source + within_state) * self._slots

        slot = np.arange(size * self._slots)
        step = np.searchsorted(self._ends, slot, side="right")
        self._step_in = np.where(self._ends[step] >= slot + 1, step, SHARED)

    def draw(self, state: Indices, rng: np.random.Generator) -> Indices:
        """One step from each of the states."""
        slot = state * self._slots
        slot += rng.integers(self._slots, size=len(state), dtype=np.uint16)
        step = self._step_in[slot]
        if len(shared := np.flatnonzero(step == SHARED)):
            found = np.searchsorted(self._ends, slot[shared] + rng.random(len(shared)), "right")
            # Rounding can carry a point past the end of its state's stretch.
            step[shared] = np.minimum(found, self._last[state[shared]])
        return step
