"""The two services that every way of deliberating is built from, and the meter on both."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol

from agentmdp.core.mdp import State
from agentmdp.models.interface import LanguageModel
from agentmdp.worlds.puzzles import Move, Puzzle


class Proposer(Protocol):
    def propose(self, puzzle: Puzzle, state: State, tried: Sequence[Move], rng: Random) -> Move:
        """One of the state's moves that is not in `tried`."""

    def rate(self, puzzle: Puzzle, state: State, move: Move, rng: Random) -> float:
        """How promising the move is: about 1 if it leads to success, and about 0 if not."""


def untried(puzzle: Puzzle, state: State, tried: Sequence[Move]) -> list[Move]:
    return [move for move in puzzle.moves(state) if move not in tried]


@dataclass(frozen=True)
class SyntheticProposer:
    """Not a language model. It knows the answers, and we control how well it uses them."""

    insight: float  # the chance that it proposes a winning move on purpose. Otherwise it guesses.
    noise: float  # the standard deviation of its ratings

    def propose(self, puzzle: Puzzle, state: State, tried: Sequence[Move], rng: Random) -> Move:
        moves = untried(puzzle, state, tried)
        if rng.random() < self.insight:
            moves = [m for m in moves if puzzle.can_be_solved(puzzle.imagine(state, m))] or moves
        return rng.choice(moves)

    def rate(self, puzzle: Puzzle, state: State, move: Move, rng: Random) -> float:
        return puzzle.can_be_solved(puzzle.imagine(state, move)) + rng.gauss(0, self.noise)


@dataclass(frozen=True)
class ModelProposer:
    model: LanguageModel

    def scores(self, puzzle: Puzzle, state: State, tried: Sequence[Move] = ()) -> dict[Move, float]:
        thoughts = "".join(f"Already considered: {move}\n" for move in tried)
        moves = untried(puzzle, state, tried)
        prompt = f"{puzzle.describe(state)}\n{thoughts}Next step:"
        scores = self.model.score(prompt, [move.text for move in moves])
        return {move: scores[move.text] for move in moves}

    def propose(self, puzzle: Puzzle, state: State, tried: Sequence[Move], rng: Random) -> Move:
        scores = self.scores(puzzle, state, tried)
        return rng.choices(list(scores), list(scores.values()) if any(scores.values()) else None)[0]

    def rate(self, puzzle: Puzzle, state: State, move: Move, rng: Random) -> float:
        prompt = (
            f"{puzzle.describe(state)}\nNext step: {move}\nCan this lead to success (yes or no)?"
        )
        scores = self.model.score(f"{prompt}\nAnswer:", ["yes", "no"])
        return scores["yes"] / total if (total := sum(scores.values())) else 0.5


@dataclass
class Meter:
    """One episode's access to a proposer. Each proposal or rating is one call."""

    proposer: Proposer
    puzzle: Puzzle
    budget: int
    rng: Random
    calls: int = 0

    @property
    def left(self) -> int:
        return self.budget - self.calls

    def propose(self, state: State, tried: Sequence[Move] = ()) -> Move:
        self._spend()
        return self.proposer.propose(self.puzzle, state, tried, self.rng)

    def rate(self, state: State, move: Move) -> float:
        self._spend()
        return self.proposer.rate(self.puzzle, state, move, self.rng)

    def _spend(self) -> None:
        if self.left <= 0:
            raise ValueError(f"the budget of {self.budget} calls is spent")
        self.calls += 1
