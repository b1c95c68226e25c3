"""Finite Markov decision processes.

An MDP has states, actions, a start distribution, a discount gamma, and dynamics

    p(s', r | s, a) = P(S_{t+1} = s', R_{t+1} = r | S_t = s, A_t = a).

A state with no actions is terminal: the episode ends there.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from agentmdp.core.arguments import finite, whole
from agentmdp.core.distribution import Distribution
from agentmdp.core.engine.table import Table, read_table

State: TypeAlias = Any  # anything hashable
Action: TypeAlias = Any  # anything hashable
Row: TypeAlias = tuple[State, Action, State, float, float]  # ..., next state, reward, probability

MAX_REMEMBERED = 10_000  # results of `MDP.p`, which a simulation asks for again and again


class Outcome(NamedTuple):
    next_state: State
    reward: float


@dataclass(frozen=True, eq=False, repr=False)
class MDP:
    """Build one with `MDP.from_table` or `MDP.from_dynamics`."""

    table: Table  # the rows, packed into arrays
    start: Distribution[State]
    gamma: float
    _remembered: dict[int, Distribution[Outcome]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "gamma", finite(self.gamma, "gamma", 0, 1))
        object.__setattr__(self, "start", Distribution(self.start, "start"))
        for state in self.start:
            if state not in self.table.number_of:
                raise ValueError(f"start names the state {state!r}, which is in no row")

    @classmethod
    def from_table(
        cls, rows: Iterable[Row], start: Mapping[State, float], gamma: float = 1.0
    ) -> MDP:
        """The MDP with these (state, action, next_state, reward, probability) rows.

        Equal rows add their probabilities. Rows that differ in reward stay distinct outcomes.
        """
        return cls(read_table(rows), Distribution(start, "start"), gamma)

    @classmethod
    def from_dynamics(
        cls,
        dynamics: Callable[[State, Action], Mapping[Outcome, float]],
        actions: Callable[[State], Iterable[Action]],
        start: Mapping[State, float],
        gamma: float = 1.0,
        max_states: int = 200_000,
    ) -> MDP:
        """The MDP of all the states that `dynamics` can reach from `start`.

        `dynamics(s, a)` gives {(next_state, reward): probability}, and `actions(s)` gives the
        actions of a state, none if it is terminal.
        """
        start, max_states = Distribution(start, "start"), whole(max_states, "max_states", 1)

        def rows() -> Iterator[Row]:
            found, waiting = set(start), deque(start)
            while waiting:
                if len(found) > max_states:
                    raise ValueError(f"more than max_states = {max_states:,} states can be reached")
                state = waiting.popleft()
                for action in actions(state):
                    name = f"the dynamics of state {state!r}, action {action!r}"
                    for outcome, p in Distribution(dynamics(state, action), name).items():
                        if not isinstance(outcome, tuple) or len(outcome) != 2:
                            raise ValueError(f"{name} gave {outcome!r}, not (next_state, reward)")
                        next_state, reward = outcome
                        yield state, action, next_state, reward, p
                        if next_state not in found:
                            found.add(next_state)
                            waiting.append(next_state)

        if not any(tuple(actions(state)) for state in start):
            raise ValueError("every start state is terminal: an MDP needs at least one action")
        return cls(read_table(rows(), start), start, gamma)

    @property
    def states(self) -> tuple[State, ...]:
        """Every state, the terminal ones included."""
        return self.table.states

    def actions(self, state: State) -> tuple[Action, ...]:
        """The actions that can be taken in `state`."""
        return self.table.actions[self._number(state)]

    def is_terminal(self, state: State) -> bool:
        """Whether the episode is over in `state`."""
        return not self.actions(state)

    def p(self, state: State, action: Action) -> Distribution[Outcome]:
        """The dynamics p(s', r | s, a), as a distribution over (next_state, reward)."""
        choice = self.choice(state, action)
        if (dynamics := self._remembered.get(choice)) is None:
            outcomes = self.table.outcomes(choice)
            dynamics = Distribution((Outcome(after, reward), p) for after, reward, p in outcomes)
            if len(self._remembered) < MAX_REMEMBERED:
                self._remembered[choice] = dynamics
        return dynamics

    def rows(self) -> Iterator[Row]:
        """The table that `from_table` would build this MDP from."""
        for state in self.states:
            for action in self.actions(state):
                for (next_state, reward), p in self.p(state, action).items():
                    yield state, action, next_state, reward, p

    def choice(self, state: State, action: Action) -> int:
        """The number that `self.table` gives to taking `action` in `state`."""
        actions = self.actions(state)
        if action not in actions:
            offered = f"its actions are {list(actions)}" if actions else "it is terminal"
            raise ValueError(f"state {state!r} has no action {action!r}: {offered}")
        return int(self.table.first_choice[self._number(state)]) + actions.index(action)

    def _number(self, state: State) -> int:
        try:
            return self.table.number_of[state]
        except (KeyError, TypeError):
            raise ValueError(f"{state!r} is not a state of this MDP") from None

    def __repr__(self) -> str:
        return f"<MDP with {len(self.states):,} states, gamma = {self.gamma:g}>"


def require_mdp(mdp: object) -> None:
    if not isinstance(mdp, MDP):
        raise ValueError(
            f"mdp must be an MDP, not {type(mdp).__name__}: "
            "see MDP.from_table, or history_mdp() for a POMDP"
        )
