import functools

import numpy as np
import pytest
from models import start_value

import agentmdp as am
from agentmdp.agents.language import DeskAgent
from agentmdp.core.policies import always
from agentmdp.models import recorded_model
from agentmdp.worlds.desk import ACTIONS, Customer, Desk, Message, Ticket, best_evidence
from agentmdp.worlds.desk import text as desk_text


def optimum(mdp):
    return start_value(mdp, am.optimal_values(mdp))


def test_a_row_worked_by_hand():
    assert dict(Desk().mdp().p(Ticket("none", 3), "look up")) == pytest.approx(
        {
            (("eligible", 2), -1): 0.9 * 0.5 * 0.6,
            (("ineligible", 2), -1): 0.9 * 0.5 * 0.4,
            (("none", 2), -1): 0.9 * 0.5,
            ("left", -6): 0.1,
        }
    )


def test_every_action_is_best_somewhere_and_none_is_best_everywhere():
    mdp = Desk().mdp()
    assert {action for choice in am.optimal_policy(mdp).values() for action in choice} == set(
        ACTIONS
    )
    for action in ACTIONS:
        assert start_value(mdp, am.state_values(mdp, always(action))) < optimum(mdp) - 2


@pytest.mark.parametrize("desk", [Desk(), Desk(p_eligible=0.2, p_timeout=0.1, gamma=0.8)])
def test_the_mdp_is_the_pomdp_with_patience_shown(desk):
    pomdp = desk.pomdp()

    def shown(action, state):
        return pomdp.observe(action, state).map(lambda m: (m.reply, getattr(state, "patience", 0)))

    histories = am.POMDP(pomdp.mdp, shown).history_mdp()
    ticket_values = am.optimal_values(desk.mdp())
    for history, value in am.optimal_values(histories).items():
        if not histories.is_terminal(history):
            evidence = functools.reduce(best_evidence, [o[0] for o in history[::2]], "none")
            assert value == pytest.approx(ticket_values[evidence, history[-1][1]])


def test_seeing_less_is_worth_less():
    pomdp = Desk().pomdp()
    assert optimum(pomdp.history_mdp()) < optimum(Desk().mdp()) < optimum(pomdp.mdp)


def test_tone_says_nothing_of_eligibility():
    for tone in "polite", "curt":
        belief = Desk().pomdp().belief((Message("request", tone),))
        assert all(isinstance(state, Customer) for state in belief)
        assert belief.probability(lambda c: c.eligible) == pytest.approx(0.6)


def test_each_history_has_its_own_prompt_and_there_are_about_500():
    prompts = [desk_text.transcript(h) for h in desk_text.decision_points(Desk())]
    assert 400 <= len(set(prompts)) == len(prompts) <= 600


def test_the_model_in_the_loop_earns_its_exact_value():
    pomdp, policy = Desk().pomdp(), DeskAgent(recorded_model())
    histories, rng = pomdp.history_mdp(), np.random.default_rng(0)
    episodes = [am.run_episode(pomdp, policy, rng) for _ in range(3000)]
    returns = [episode.discounted_return(1) for episode in episodes]
    exact = start_value(histories, am.state_values(histories, policy))
    assert abs(np.mean(returns) - exact) < 4 * np.std(returns) / np.sqrt(len(returns))
    assert all(
        desk_text.transcript(e.history).splitlines()[-1].startswith("System") for e in episodes
    )


def test_a_bad_rule_is_named():
    with pytest.raises(ValueError, match="p_timeout"):
        Desk(p_timeout=1.5)
