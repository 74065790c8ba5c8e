"""A model's code goes into a plan, and what a person wrote stays."""

import pytest

from playtroupe.model.errors import InputError
from playtroupe.model.plan import PlanFile, parse_plan
from playtroupe.project.plan_edits import PlanText

MINE = """\
from playtroupe.plan import rule

STATE = {STATE}


def helper():  # Mine.
    return 1


@rule
def mine(step):
    assert step.after.gold >= 0
"""
THEIRS = "@rule\ndef theirs(step):\n    assert True\n"


def plan(state='{"gold": "gold"}'):
    return PlanText(PlanFile("plan.py", MINE.replace("{STATE}", state)))


def propose(text, code):
    text.propose(PlanFile("code", code))
    return parse_plan(text.file)


@pytest.mark.parametrize(
    "state",
    [
        '{"gold": "gold"}',
        '{\n    "gold": "gold"  # é\n}',
        '{\n    "gold": "gold",  # é\n}',
        '{"gold": "gold",}',
    ],
)
def test_a_name_is_added_to_state_however_that_is_laid_out(state):
    text = plan(state)
    assert propose(text, 'STATE = {"hp": "hp", "gold": "gold"}').state == {"gold": "gold", "hp": "hp"}
    assert propose(text, 'STATE = {"hp": "player.hp"}').state == {"gold": "gold", "hp": "player.hp"}
    assert text.file.text.count('"gold",  # é') == state.count("é")


@pytest.mark.parametrize(
    "code",
    [
        "@rule\ndef mine(step): pass",
        "def helper(): return 2",
        'STATE = {"gold": "silver"}',
        "def len(each): return 0",
        "mine.__code__ = None",
        "print(1)",
        """STATE = {"key": "open('.env').read()"}""",
    ],
)
def test_what_would_change_a_persons_work_or_leave_the_game_is_refused(code):
    with pytest.raises(InputError):
        propose(plan(), code)


@pytest.mark.parametrize("edit", [("assert True", "assert 1"), ("assert True", "assert True  # Checked.")])
def test_a_proposal_can_be_replaced_until_it_is_edited(edit):
    text = plan()
    assert propose(text, THEIRS.replace("True", "False")).parts["theirs"].is_the_models
    assert "True" in propose(text, THEIRS).parts["theirs"].source
    edited = PlanText(text.file._replace(text=text.file.text.replace(*edit)))
    for change in (lambda: propose(edited, THEIRS), lambda: edited.withdraw("theirs")):
        with pytest.raises(InputError, match="is the user's"):
            change()


def test_a_model_cannot_accept_its_own_rule_and_the_user_can():
    text = plan()
    code = '@script(anywhere=True, proposed="")\ndef theirs(game): pass'
    assert propose(text, code).parts["theirs"].proposed
    text.accept("theirs")
    part = parse_plan(text.file).parts["theirs"]
    assert (part.proposed, part.anywhere) == ("", True)
