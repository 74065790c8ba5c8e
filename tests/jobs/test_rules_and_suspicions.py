"""Softlocks, leaked values, dead controls and the designer's invariants, from play to proof."""

import sys
from contextlib import closing

import pytest

import playtroupe
from playtroupe.drivers import open_driver
from playtroupe.evidence.session import Session
from playtroupe.model.actions import Key, Text
from playtroupe.model.config import Config, Launch
from playtroupe.model.expressions import Expression
from playtroupe.model.game import Setup
from playtroupe.model.observation import Observation
from playtroupe.model.results.events import FindingChanged
from playtroupe.oracles.judge import Judge
from playtroupe.project.games import game_in
from playtroupe.search.endings import endings_and_secrets

RULES = [
    {"name": "gold is never negative", "check": "gold >= 0"},
    {
        "name": "buying costs the price",
        "when": r"buy .* for (?P<price>\d+)",
        "check": "gold == before.gold - price",
    },
]


def shop(project, fault, actions=600, **fields):
    project.add("search/shop.py")
    project.configure(command=[sys.executable, "-S", "shop.py", fault], vary_size=False, **fields)
    return project.run(actions=actions)


def summary(ran):
    return [(finding["kind"], finding["status"]) for finding in ran.json["findings"]]


def test_a_win_that_the_player_typed_is_no_ending():
    refusal = Observation("Congratulations is no class", printed="Congratulations is no class")
    assert [each.name for each in endings_and_secrets(refusal, [Text("go")])] == [
        "ending: Congratulations is no class"
    ]
    assert endings_and_secrets(refusal, [Text("congratulations"), Text("go")]) == []


def test_a_sound_game_breaks_no_rule_and_its_ending_and_secret_are_kept(project):
    ran = shop(project, "", actions=1500, invariants=[*RULES, "mana > 0"])
    assert (ran.code, summary(ran)) == (0, [])
    assert [each.partition(":")[0] for each in ran.json["not_tested"]] == [
        "Invariant 'mana > 0'",
        "Which of the game's code ran",
    ]
    routes = {route["name"]: route["actions"] for route in ran.json["routes"]}
    assert routes == {"ending: You win": 7, "secret: found a secret passage": 7}


@pytest.mark.parametrize(
    ("fault", "title", "actions"),
    [
        ("debt", "gold is never negative (gold = -2)", 5),
        pytest.param("price", "buying costs the price", 4, marks=pytest.mark.slow),
    ],
)
def test_a_broken_invariant_is_verified_and_shrunk(project, fault, title, actions):
    ran = shop(project, fault, invariants=RULES)
    (finding,) = ran.json["findings"]
    assert (ran.code, finding["kind"], finding["status"], finding["actions"]) == (
        1,
        "invariant",
        "verified",
        actions,
    )
    assert title in finding["title"]
    assert project.cli("replay", finding["replay"]).code == 0


def test_nan_where_a_number_stood_is_verified(project):
    ran = shop(project, "leak")
    assert summary(ran) == [("leaked-value", "verified")]
    assert "Gold: NaN" in ran.json["findings"][0]["title"]


def test_a_dead_control_is_a_suspicion_and_stays_out_of_the_exit_code(project):
    ran = shop(project, "dead", actions=3000)
    assert (ran.code, summary(ran)) == (0, [("dead-control", "unconfirmed")])
    assert "Polish boots" in ran.json["findings"][0]["title"]
    assert ran.json["findings"][0]["quorum"] == {"reproduced": 3, "attempts": 3}


def test_a_place_from_which_the_goal_cannot_be_reached_is_a_suspicion(project):
    ran = shop(project, "trap", actions=3000, goals={"won": "You win"})
    assert (ran.code, summary(ran)) == (0, [("softlock", "unconfirmed")])
    assert "The pit is deep" in ran.json["findings"][0]["screen"]


@pytest.mark.parametrize(("arguments", "found"), [(["freeze"], [("softlock", "verified")]), ([], [])])
def test_a_screen_that_ignores_every_key_is_a_softlock_unless_it_is_the_end(project, arguments, found):
    project.add("search/corridor.py")
    project.configure(command=[sys.executable, "-S", "corridor.py", *arguments])
    proven = []

    def hear(event):
        if isinstance(event, FindingChanged) and event.finding.status == "verified":
            proven.append(event)

    # Shrinking a walk through a maze is slow, and is not what is tested.
    bounds = {"seconds": 150, "actions": 4000, "seed": 1, "workers": 1, "size": "80x24"}
    result = playtroupe.playtest(project.folder, on_event=hear, should_stop=lambda: bool(proven), **bounds)
    assert [(each.symptom.kind, each.status) for each in result.findings] == found


@pytest.mark.parametrize(
    ("before", "typed", "after", "suspicion"),
    [
        ("Score: 4", "go", "Score: undefined", False),
        ("Hello", "go", "Welcome back, dear {name}!", True),
        ("Bonus: 3", "go", "Bonus: None", True),
        ("Hello", "go", "Weapon: None", None),
        ("Hello", "go", "#..%d..{abc}..#", None),
        ("Hello", "%s%s", "You said %s", None),
        ("Hello", "undefined", "Unknown word undefined", None),
    ],
)
def test_what_counts_as_a_leak(before, typed, after, suspicion):
    judge = Judge(Launch(command=["game"]))
    judge.examine(None, Observation(before))
    symptom = judge.examine(Text(typed), Observation(after))
    assert (symptom and symptom.is_suspicion) is suspicion


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("0 <= hp <= max(gold, 10)", True),
        ("gold - before.gold == -2 and not hp > 9", True),
        ("name in 'Ada Lovelace' and len(name) == 3", True),
        ("hp % 2 == 0 or gold // 2 == 9", False),
        ("mana > 0", None),
        ("hp / (gold - 8) > 1", None),
        ("name * 99999999999 == ''", None),
    ],
)
def test_expressions(text, holds):
    assert Expression(text).holds({"hp": 5, "gold": 8, "before.gold": 10, "name": "Ada"}) is holds


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "hp.__class__",
        "abs(hp).real",
        "9 ** 9 ** 9",
        "[x for x in hp]",
        "hp >",
        "lambda: 1",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match=r"not allowed|not an expression"):
        Expression(text)


PAUSES = """
import curses
def play(window):
    window.timeout(100)
    at, paused = 0, False
    while True:
        paused ^= window.getch() == ord("p")
        if not paused:
            at += 1
            window.erase()
            window.addstr(0, at % 20, "o")
curses.wrapper(play)
"""
REDRAWS = """
def ask(wanted, question):
    while print("\\x1b[2J\\x1b[HTHE FAIR\\nNot understood.") or input(question) != wanted:
        pass
ask("plugh", "Who goes there? ")
ask({wanted!r}, {question!r})
input("Welcome.")
"""


def after_idle_inputs(project, source, actions):
    """What the oracles make of it, once they have tried all that they want to."""
    project.write("game.py", source)
    game = game_in(project.folder, Config(command=[sys.executable, "-S", "game.py"]))
    with closing(open_driver(game)) as driver, Session(driver, game.config, Setup()) as session:
        for action in actions:
            session.act(action)
        assert session.probe
        while session.probe:
            session.act(session.probe)
        return session.symptom


def test_the_key_that_paused_a_game_is_tried_again(project):
    assert after_idle_inputs(project, PAUSES, [Key(name) for name in "apbcdefghijklm"]) is None


@pytest.mark.parametrize(
    ("wanted", "question", "suspected"),
    [("plugh", "And again? ", False), ("250", "Stake up to 250: ", False), ("kettle", "Well? ", True)],
)
def test_a_prompt_that_draws_its_refusal_again_is_at_most_a_suspicion(project, wanted, question, suspected):
    actions = [Text("plugh"), *(Text(f"word{n}") for n in range(12))]
    symptom = after_idle_inputs(project, REDRAWS.format(wanted=wanted, question=question), actions)
    assert symptom.is_suspicion if suspected else symptom is None


def test_an_option_that_only_changes_a_variable_is_not_a_dead_control(project):
    source = """
hard, gold = False, 0
while True:
    choice = input(f"Gold: {gold}\\n1. Dig deep\\n2. Toggle traps\\n3. Polish boots\\n> ")
    if choice == "1":
        gold = (gold + 1) % 9
        print("You dig", ["sand", "clay", "rock"][gold % 3])
    elif choice == "2":
        hard = not hard
"""
    project.write("game.py", source)
    project.configure(command=[sys.executable, "game.py"], vary_size=False)
    titles = [finding["title"] for finding in project.run(actions=1500).json["findings"]]
    assert len(titles) == 1 and "Polish boots" in titles[0]


def test_a_goal_with_backspaces_is_read_as_it_was_meant_and_says_so(project):
    project.write(
        "game.py", "while True: print('You win' if input('1. Go\\n2. Stay\\n> ') == '1' else 'A twin')"
    )
    project.configure(command=[sys.executable, "-S", "game.py"], goals=["\bwin\b"])
    ran = project.run()
    assert r"\bwin\b" in [route["name"] for route in ran.json["routes"]]
    assert any("backspace" in note and r"'\bwin\b'" in note for note in ran.json["notes"])
