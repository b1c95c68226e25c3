"""Policy iteration in floating point. It is nearly always right, and `bounds` finds out when.

Between evaluations it runs cheap sweeps of look-ahead, so that few evaluations are needed.
"""

import numpy as np

from agentmdp.core.arrays import Floats, Indices
from agentmdp.core.engine import loops
from agentmdp.core.engine.linear import Equations, blur
from agentmdp.core.engine.table import Table

MAX_ROUNDS, MAX_SWEEPS_PER_ROUND = 300, 512
PLAINLY_BETTER = 1e9  # margins. Such a rise counts, whatever a hopeless state's rough value does.


class Planner:
    """A deterministic policy that is sure to end, and its equations, for any rewards."""

    def __init__(self, table: Table, gamma: float, chosen: Indices) -> None:
        self.table, self.gamma, self.chosen = table, gamma, chosen
        self.has_choices = len(chosen) < len(table.choice_state)
        self.equations = Equations(table.keeping(chosen) if self.has_choices else table, gamma)
        self.looping: Indices | None = None  # the first loop that an improvement would have closed

    def evaluate(self, rewards: Floats, slack: Floats, guess: Floats | None = None) -> Floats:
        return self.equations.solve(rewards[self.chosen], slack[self.chosen] / 4, guess)

    def improve(
        self, rewards: Floats, slack: Floats, guess: Floats | None = None, most: float = np.inf
    ) -> Floats:
        """Switch until no choice gains over half its `slack`, or until a value passes `most`."""
        values, sweeps = self.evaluate(rewards, slack, guess), 16
        tried = {hash(self.chosen.tobytes())}
        while self.has_choices and values.max() < most and len(tried) < MAX_ROUNDS:
            margin = slack / 2 + 2 * blur(self.table, rewards, values)
            improved = self._without_new_loops(self._look_ahead(rewards, values, margin, sweeps))
            if (key := hash(improved.tobytes())) in tried:
                break
            tried.add(key)
            self.chosen = improved
            self.equations = Equations(self.table.keeping(improved), self.gamma)
            before, values = values, self.evaluate(rewards, slack, values)
            rise = (values - before)[self.table.acting] / margin[improved]
            if not rise.max() > np.clip(-rise.min(), 1, PLAINLY_BETTER):
                break  # the switches were rounding noise
            sweeps = min(2 * sweeps, MAX_SWEEPS_PER_ROUND)
        return values

    def _look_ahead(self, rewards: Floats, values: Floats, margin: Floats, sweeps: int) -> Indices:
        """Look further and further ahead, keeping each choice until another beats it."""
        table, chosen, values = self.table, self.chosen, values.copy()
        first = table.first_choice[table.acting]
        for sweep in range(sweeps):
            q = rewards + self.gamma * table.expected(values)
            least = q - margin
            beaten = np.maximum.reduceat(least, first) > q[chosen]
            if beaten.any():
                chosen = np.where(beaten, table.best(least), chosen)
            elif sweep == 0:
                break
            values[table.acting] = q[chosen]
        return chosen

    def _without_new_loops(self, improved: Indices) -> Indices:
        while self.gamma == 1 and (switched := improved != self.chosen).any():
            if not (trapped := loops.trapped(self.table, improved)).any():
                break
            self.looping = improved[trapped] if self.looping is None else self.looping
            improved = np.where(trapped & switched, self.chosen, improved)
        return improved
