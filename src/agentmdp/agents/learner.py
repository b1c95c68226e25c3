"""A learning agent for `worlds.houses`, in the four parts of Russell and Norvig (2021).

Each part is a field of `Learner`. Set one to None to see what it was for.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from agentmdp.agents.ladder import best_prospect, likeliest, tracker
from agentmdp.core.mdp import MDP, Outcome, State
from agentmdp.core.pomdp import POMDP, Belief, History
from agentmdp.worlds.houses import ACCIDENT, ACCIDENT_COST, ACTIONS, Percept

# For each state and action, how often each next state and mark has followed.
Experience: TypeAlias = defaultdict[tuple[State, str], Counter[Outcome]]


def critic(percept: Percept | str, accident_cost: float = ACCIDENT_COST) -> float:
    """A mark for the last step, by a standard that the agent did not set."""
    return -1 - accident_cost if percept == ACCIDENT else -1


def learning_element(given: MDP, experience: Experience) -> MDP:
    """A new model, in which the designer's word counts as one more trial."""
    rows = [
        (s, a, after, r, p / (experience[s, a].total() + 1)) for s, a, after, r, p in given.rows()
    ]
    for (s, a), seen in experience.items():
        rows += [(s, a, *outcome, n / (seen.total() + 1)) for outcome, n in seen.items()]
    return MDP.from_table(rows, given.start)


def problem_generator(state: State, experience: Experience) -> str | None:
    """An action that has been tried here fewer than five times, if there is one."""
    action = min(ACTIONS, key=lambda a: experience[state, a].total())
    return action if experience[state, action].total() < 5 else None


@dataclass
class Learner:
    given: POMDP
    performance_element: Callable[[MDP], Callable[[Belief], str]] | None = best_prospect
    critic: Callable[[Percept | str], float] | None = critic
    learning_element: Callable[[MDP, Experience], MDP] | None = learning_element
    problem_generator: Callable[[State, Experience], str | None] | None = problem_generator
    experience: Experience = field(default_factory=lambda: defaultdict(Counter))

    def __post_init__(self) -> None:
        self._belief, self._has_experimented = tracker(self.given), False
        self._adopt(self.given.mdp)

    def __call__(self, history: History) -> Mapping[str, float]:
        belief = self._belief(history)
        # One experiment a day, and only where the robot knows its own state.
        if self.problem_generator and len(belief) == 1 and not self._has_experimented:
            trial = self.problem_generator(likeliest(belief), self.experience)
            if trial:
                self._has_experimented = True
                return {trial: 1.0}
        if self._choose is None:
            return dict.fromkeys(ACTIONS, 1 / len(ACTIONS))
        return {self._choose(belief): 1.0}

    def reflect(self, history: History) -> None:
        """Learn from a day's percepts and actions."""
        self._has_experimented = False
        for end in range(3, len(history) + 1, 2):
            before, (action, percept) = self._belief(history[: end - 2]), history[end - 2 : end]
            if len(before) == 1:
                is_over = isinstance(percept, str)
                after = percept if is_over else likeliest(self._belief(history[:end]))
                mark = self.critic(percept) if self.critic else 0.0
                self.experience[likeliest(before), action][Outcome(after, mark)] += 1
        if self.learning_element:
            self._adopt(self.learning_element(self.given.mdp, self.experience))

    def _adopt(self, model: MDP) -> None:
        self._choose = self.performance_element(model) if self.performance_element else None
