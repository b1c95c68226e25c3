"""Solving v = r + gamma P v in floating point, as well as that can. `bounds` checks the result.

A small system is inverted. In a large one, elimination is quick on grids and chains, and takes
hours when states are wired at random. An iterative method is the other way round. So we iterate
while that makes fast progress, and eliminate when it does not. A model can have both a tangle and
a long chain. Plain sweeps then settle the chain first, and leave the tangle to the iteration.
"""

from collections.abc import Callable

import numpy as np

from agentmdp.core.arrays import Floats
from agentmdp.core.engine.table import SMALL, Matrix, Table

# A policy that almost never ends has a matrix that is singular in floating point. With this leak
# it gets rough values, which are enough to improve it by. Refinement takes the leak out again.
LEAK = 1e-13
MAX_STALLS = 3  # refinements that fail to halve what is left
MAX_ELIMINATION_WORK = 1e11  # operations, roughly
SWEEPS_PER_TRY, TRIES = 2000, 10


def blur(table: Table, rewards: Floats, values: Floats) -> Floats:
    """The most that rounding can move `reward + gamma E[v(s')] - v(s)`, for each choice."""
    sizes = np.abs(values)
    terms = np.abs(rewards) + sizes[table.choice_state] + table.expected(sizes)
    return np.asarray(table.rounding * terms)


class Equations:
    """The Bellman equations of a chain: a table with at most one choice in each state."""

    def __init__(self, chain: Table, gamma: float) -> None:
        self._chain, self._gamma = chain, gamma
        self._direct: Callable[[Floats], Floats] | None = None
        acting, size, leaky = chain.acting, len(chain.acting), min(gamma, 1 - LEAK)
        if len(chain.states) > SMALL:
            from scipy.sparse import eye_array

            self._system = (eye_array(size) - leaky * chain.transitions[:, acting]).tocsr()
        else:
            moves = np.zeros((size, len(chain.states)))
            np.add.at(moves, (chain.choice, chain.next_state), chain.probability)
            # The transpose needs no swaps of rows, which would mix the values of unrelated states.
            self._direct = np.linalg.inv(np.eye(size) - leaky * moves[:, acting].T).T.dot

    def solve(self, rewards: Floats, slack: Floats | float, guess: Floats | None = None) -> Floats:
        """Values that leave each equation off by no more than its `slack` and its rounding."""
        chain = self._chain
        values = np.zeros(len(chain.states)) if guess is None else guess.copy()
        least, stalls = np.inf, 0
        while stalls < MAX_STALLS:
            residual = rewards + self._gamma * chain.expected(values) - values[chain.acting]
            allowed = slack + blur(chain, rewards, values)
            if (
                least < np.inf
            ):  # the rounding in a large value must not drown a small one's equation
                residual[np.abs(residual) <= allowed] = 0
            if not 0 < (scale := np.abs(residual).max(initial=0)) < np.inf:
                break
            least, stalls = min(least, scale), stalls + (scale > least / 2)
            accuracy = float(np.clip(0.01 * allowed.min() / scale, 1e-9, 0.01))
            values[chain.acting] += scale * self._roughly(residual / scale, accuracy)
        return values

    def _roughly(self, rewards: Floats, accuracy: float) -> Floats:
        if self._direct is None:
            from scipy.sparse.linalg import splu

            # From zero, BiCGSTAB can break down when few states pay anything.
            guess = np.random.default_rng(0).random(len(rewards))
            values = _iterate(self._system, rewards, guess, accuracy)
            if values is None and _elimination_work(self._system) > MAX_ELIMINATION_WORK:
                values = _sweep_and_iterate(self._system, rewards, accuracy)
            if values is not None:
                return values
            self._direct = splu(self._system.tocsc(), diag_pivot_thresh=0, panel_size=2).solve
        return self._direct(rewards)


def _iterate(system: Matrix, rewards: Floats, guess: Floats, accuracy: float) -> Floats | None:
    from scipy.sparse.linalg import bicgstab

    values = bicgstab(system, rewards, guess, rtol=accuracy, maxiter=150)[0]
    return np.asarray(values) if np.abs(rewards - system @ values).max() < 0.1 else None


def _sweep_and_iterate(system: Matrix, rewards: Floats, accuracy: float) -> Floats | None:
    values = np.zeros(len(rewards))
    for _ in range(TRIES):
        for _ in range(SWEEPS_PER_TRY):
            values += rewards - system @ values
        if (solved := _iterate(system, rewards, values, accuracy)) is not None:
            return solved
    return None


def _elimination_work(system: Matrix) -> float:
    """An estimate, from how near the diagonal a good numbering of the states brings the entries."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    order = reverse_cuthill_mckee(system)
    rows, columns = system[order][:, order].nonzero()
    return len(order) * float(np.abs(rows - columns).max()) ** 2
