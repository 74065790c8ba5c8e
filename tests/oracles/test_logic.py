"""Each logic oracle suspects its fault, is quiet once that is fixed, and `check` tells the two apart."""

import sys
from contextlib import closing
from textwrap import dedent

import pytest

from playtroupe.drivers import open_driver
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import Relaunch, Text, Use
from playtroupe.model.game import Setup
from playtroupe.model.symptoms import SUSPICIONS
from playtroupe.oracles.logic.growth import WEIGHING
from playtroupe.oracles.logic.saves import CUT
from playtroupe.project.games import load_game
from tests.godot.support import need_godot, write_game
from tests.support import need

BETS = """
    coins = 40
    while True:
        print(f"Coins: {coins}")
        bet = input("How much do you bet? ")
        if not bet.removeprefix("-").isdecimal() or len(bet) > 9 or int(bet) > coins or (FIXED and int(bet) < 0):
            print("You cannot bet that.")
        else:
            coins = max(1, coins - int(bet))
"""
DEBT = """
    gold = 8
    while input(f"Gold: {gold}\\n> ") == "hire":
        gold -= 5 * (gold >= 5 or not FIXED)
"""
ROUNDS = """
    score = best = 0
    while True:
        print("Welcome to the range.")
        score *= not FIXED
        while input(f"Score: {score}  Best: {best}\\n> ") == "shoot":
            score += 10
            best = max(best, score)
        input("You are dead. Play again? (y/n) ")
"""
DIALS = """
    heat = 0
    while True:
        word = input("> ")
        if word.isdecimal():
            heat = int(word) if FIXED else heat
            print(f"Heat is now {word}.")
        else:
            print(f"Heat: {heat}")
"""
SAVES = """
    import os
    gold = arrows = 0
    print("Type hunt, status, save or load.")
    while True:
        word = input("> ")
        if word == "hunt":
            gold, arrows = gold + 2, arrows + 1
            print("A good hunt.")
        elif word == "save":
            with open("new", "w") as file:
                file.write(f"{gold} {arrows * FIXED}")
            os.replace("new", "saved")
            print("Saved.")
        elif word == "load" and os.path.exists("saved"):
            gold, arrows = map(int, open("saved").read().split())
            print("Loaded.")
        elif word == "status":
            print(f"Gold: {gold}  Arrows: {arrows}")
"""
GATES = """
    import os
    unlocked = False
    print("Type unlock, enter, save or load.")
    while True:
        word = input("> ")
        if word == "unlock":
            print("It is already open." if unlocked else "The bolt slides.")
            unlocked = True
        elif word == "enter":
            print("A garden, in bloom." if unlocked else "The gate is locked.")
        elif word == "save":
            with open("new", "w") as file:
                file.write("open" * unlocked * FIXED)
            os.replace("new", "saved")
            print("Saved.")
        elif word == "load" and os.path.exists("saved"):
            unlocked = bool(open("saved").read())
            print("Loaded.")
"""
AUTOSAVES = """
    import json, os
    class Farm:
        def __init__(self): self.hens, self.eggs, self.price = 1, 0, 5
    farm = Farm()
    if os.path.exists("farm"):
        vars(farm).update(json.load(open("farm")))
    while input("Farm> ") == "buy":
        farm.hens, farm.eggs, farm.price = farm.hens + 1, farm.eggs + 3, farm.price + 2
        with open("farm", "w") as file:
            json.dump({name: value for name, value in vars(farm).items() if FIXED or name != "price"}, file)
"""
HARVESTS = """
    import json, os
    kept = json.load(open("hof")) if os.path.exists("hof") else [0, 0, 0]
    while input("Kohl: {}  Mohn: {}  Lauch: {}\\n> ".format(*kept)) == "ernten":
        kept = [each + 2 for each in kept]
        json.dump([*kept[:2], kept[2] * FIXED], open("hof", "w"))
"""
QUITS = """
    import os
    class Diver: score = 0
    diver = Diver()
    diver.score = int(open("dive").read()) if FIXED and os.path.exists("dive") else 0
    while (word := input("> ")) != "quit" or input("Your progress will be saved. Quit? (y/n) ") != "y":
        diver.score += 5 * (word == "dive")
    with open("dive", "w") as file:
        file.write(str(diver.score))
"""
SQUARES = """
    input("Ready? ")
    while not ((square := input("Which square? ")) == "back" and FIXED):
        print("You cannot go there. Choose from 1 to 4." if square.isdecimal() else "That is not a number.")
    input("Back at the start. ")
"""
BROKE = """
    print("Money: 0")
    while (bet := input("Your bet? ")) != "0" or not FIXED:
        print("You cannot bet that.")
    input("You leave the table.\\n> ")
"""
CHOICES = """
    coin, room = True, 0
    menus = ["1. Make a wish\\n2. Go to the river\\n> ", "1. Pay the ferry\\n2. Go to the square\\n> "]
    while True:
        print(["A square.", "A river."][room], "You have a coin." * coin)
        word = input(menus[room])
        if word == "2":
            room = 1 - room
        elif word == "1" and not room and coin:
            coin = FIXED
            print("The well is deep.")
        elif word == "1" and room and coin:
            print("You cross. You win!")
            break
"""


def install(project, source, fixed, **config):
    project.write("game.py", f"FIXED = {fixed}\n{dedent(source)}")
    project.configure(
        command=[sys.executable, "game.py"], vary_size=False, pace="turns", clock="virtual", **config
    )


def suspected(project, *episodes):
    """A string is a line to type."""
    game, found = load_game(project.folder), []
    with closing(open_driver(game)) as driver:
        for actions in episodes:
            setup = Setup(1, game.config.size, keeps_files=Relaunch() in actions)
            with Session(
                driver, game.config, setup, inside=Inside.SIGNALS, watching=frozenset(SUSPICIONS)
            ) as session:
                for given in actions:
                    action = Text(given) if isinstance(given, str) else given
                    while action and session.takes(action):
                        session.act(action)
                        found += session.suspicions
                        action = session.probe
    return found


FAULTS = {
    "bets": (BETS, ["-613"], "negative-accepted", "coins goes from 40 to 653"),
    "debt": (DEBT, ["hire", "hire"], "negative-accepted", "gold -2"),
    "rounds": (ROUNDS, ["shoot", "die", "y"], "stale-after-restart", "score 10"),
    "dials": (DIALS, ["status", "70", "status"], "contradiction", "heat 0"),
    "dials unasked": (DIALS, ["scan", "70", "scan"], "contradiction", "heat 0"),
    "quits": (QUITS, ["dive", "quit", "y", Relaunch(), "load", "restore"], "save-mismatch", "diver.score 0"),
    "saves": (
        SAVES,
        ["status", "hunt", "status", "save", Relaunch(), "load", "status"],
        "save-mismatch",
        "arrows 0",
    ),
    "gates": (
        GATES,
        ["unlock", "save", "enter", Relaunch(), "load", "enter"],
        "save-mismatch",
        "“The gate is locked.”",
    ),
    "autosaves": (AUTOSAVES, ["buy", Relaunch()], "save-mismatch", "farm.price 5"),
    "autosaves in German": (HARVESTS, ["ernten", Relaunch()], "save-mismatch", "lauch 0"),
    "squares": (
        SQUARES,
        ["", *"1234567"],
        "softlock",
        "1 to 4, and 15 ways to cancel, all bring the question back",
    ),
    "broke": (BROKE, ["5"], "softlock", "0, 1 and 14 ways to cancel are all refused"),
}


@pytest.mark.parametrize(("source", "actions", "kind", "observed"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_suspected_once_and_its_fix_is_not(project, source, actions, kind, observed):
    install(project, source, fixed=False)
    assert [(each.kind, each.observed) for each in suspected(project, actions)] == [(kind, observed)]
    install(project, source, fixed=True)
    assert suspected(project, actions) == []


def test_a_game_that_keeps_only_its_coins_and_records_has_lost_nothing(project):
    source = """
        import json, os
        score, (coins, best) = 0, json.load(open("kept")) if os.path.exists("kept") else (0, 0)
        while input(f"Score: {score}  Coins: {coins}  Best: {best}\\n> "):
            score, coins, best = score + 10, coins + 1, max(best, score + 10)
            json.dump([coins, best], open("kept", "w"))
    """
    install(project, source, fixed=True)
    assert suspected(project, ["run", "run", Relaunch()]) == []


def test_what_the_plan_names_is_compared_after_a_relaunch(project):
    install(project, HARVESTS.replace("Kohl: {}  Mohn: {}  Lauch: {}", "Ein Feld."), fixed=False)
    project.write(
        "playtroupe_plan.py", 'STATE = {"cabbage": "kept[0]", "poppy": "kept[1]", "leek": "kept[2]"}'
    )
    assert [each.observed for each in suspected(project, ["ernten", Relaunch()])] == ["leek 0"]


def test_an_early_question_about_restarting_is_no_new_game(project):
    source = """
        score = 0
        while word := input(f"Score: {score}\\n> "):
            score += 10 * (word == "pick")
            if word == "restart":
                print(f"Score: {score}\\nAll of it will be lost.")
                score *= input("Are you sure? (y/n) ") != "y"
    """
    install(project, source, fixed=True)
    assert suspected(project, ["pick", "restart", "y"]) == []


def test_a_stake_that_is_cleared_after_its_round_is_no_contradiction(project):
    source = """
        while word := input("Stake: 0\\n> "):
            input(f"Your stake is now {word}.\\n> ")
            print("The dealer wins.")
    """
    install(project, source, fixed=True)
    assert suspected(project, ["70", "deal"]) == []


def test_a_refusal_that_quotes_the_answer_names_no_range(project):
    source = """
        while (word := input("Which class? ")) != "mage":
            print(word, "is not an option!")
    """
    install(project, source, fixed=True)
    assert suspected(project, ["5-7", "between 5 and 7", *"abdefg"]) == []


@pytest.mark.parametrize("refusal", ["Invalid bet", "Too few coins", "You cannot stake"])
def test_an_amount_that_a_refusal_quotes_is_not_taken(project, refusal):
    source = f"""
        while True:
            bet = input("Money: 40\\nHow much do you bet? ")
            print("{refusal}:", bet)
    """
    install(project, source, fixed=True)
    assert suspected(project, ["0", "-613", "99991", "-1226", "-613"]) == []


def test_a_shop_that_wants_a_word_is_no_softlock(project):
    install(project, BROKE.replace("Your bet?", "What will you buy?"), fixed=False)
    assert suspected(project, ["5"]) == []


PAGE = """<body style="overflow: hidden"><div id=out></div><div id=heap hidden></div>
<button onclick="out.innerHTML = '<p>Shop</p>'">Tidy</button>
<button onclick="out.innerHTML = '<button style=position:fixed;left:3000px>Pay</button>'">Far</button>
<button onclick="out.innerHTML = at('First words') + at('Other words')">Over</button>
<script>const at = (text) => `<p style="position: fixed; top: 99px">${text}</p>`</script>
<button onclick="heap.innerHTML = '<i></i>'.repeat(20)">Reuse</button>
<button onclick="heap.innerHTML += '<i></i>'.repeat(20)">Pile</button>"""


def test_a_page_with_a_broken_layout_or_a_leak(project):
    need("chromium")
    project.write("index.html", PAGE)
    project.configure(driver="web", target=".")
    found = suspected(
        project, [Use("Tidy"), *[Use("Reuse")] * 10, Use("Far"), Use("Over"), *[Use("Pile")] * 10]
    )
    assert [each.identity for each in found] == ["suspected outside", "suspected overlap", "suspected growth"]


def weighed(button):
    return [WEIGHING, *[*[Use(button)] * 5, WEIGHING] * 2]


def test_a_page_that_holds_ever_more_memory(project):
    need("chromium")
    project.write(
        "index.html",
        """<script>let kept = [], big = () => Array(100000).fill(0.5)</script>
        <button onclick="kept = [big()]">Reuse</button> <button onclick="kept.push(big())">Pile</button>""",
    )
    project.configure(driver="web", target=".")
    assert suspected(project, weighed("Reuse")) == []
    assert [each.site for each in suspected(project, weighed("Pile"))] == ["memory"]


NODES = """
var kept = []
func _ready():
    for name in ["Tidy", "Pile", "Hoard"]:
        var button := Button.new()
        button.text = name
        button.position.y = 60 * get_child_count()
        button.pressed.connect(Callable(self, name.to_lower()))
        add_child(button)
func tidy():
    for each in 20: Node.new().free()
func pile():
    for each in 20: Node.new()
func hoard():
    kept.append(range(50000))
"""


def test_a_godot_game_that_leaks_orphans_and_memory(project):
    need_godot()
    write_game(project.folder, NODES)
    found = suspected(project, [*weighed("Tidy"), *[Use("Pile")] * 10, *weighed("Hoard")])
    assert [each.site for each in found] == ["orphan nodes", "memory"]


@pytest.mark.parametrize(
    ("source", "kind", "actions"),
    [
        (BETS, "negative-accepted", 200),
        pytest.param(SAVES, "save-mismatch", 3000, marks=pytest.mark.slow),
        pytest.param(GATES, "save-mismatch", 8000, marks=pytest.mark.slow),
        pytest.param(CHOICES, "unwinnable", 8000, marks=pytest.mark.slow),
    ],
    ids=["bets", "saves", "gates", "choices"],
)
def test_a_suspicion_counts_once_it_is_confirmed_and_check_repeats_its_experiment(
    project, source, kind, actions
):
    install(project, source, fixed=False)
    ran = project.run(actions=actions)
    (finding,) = ran.json["findings"]
    assert (ran.code, finding["kind"], finding["status"]) == (0, kind, "unconfirmed")
    assert {each["kind"]: each["why_not"] for each in ran.json["experiments"]}[kind] == ""
    project.cli("triage", finding["id"], "--mark", "confirmed")
    assert project.run(actions=5).code == 1
    project.cli("keep", finding["id"])
    assert project.cli("check").code == 1
    install(project, source, fixed=True)
    assert project.cli("check", "--json").json["checks"][0]["status"] == "fixed"


@pytest.mark.parametrize(
    "source",
    [
        AUTOSAVES.replace('while input("Farm> ") == "buy":', 'while input("1. Buy a hen\\n> ") != "quit":'),
        QUITS,
    ],
    ids=["always", "on quitting"],
)
def test_the_bots_look_for_a_save_that_the_game_makes_by_itself(project, source):
    install(project, source, fixed=False)
    assert [each["kind"] for each in project.run(actions=2500).json["findings"]] == ["save-mismatch"]


BOUTS = """
    wins, health, rival = 0, 10, 9
    while input(f"Wins: {wins}  Health: {health}  Rival: {rival}\\n> ") == "swing":
        health, rival = health - 2, rival - 3
        if not rival:
            wins, health, rival = wins + 1, 10, 9
"""


def test_values_that_come_round_again_in_play_were_not_loaded(project):
    install(project, BOUTS, fixed=True)
    assert suspected(project, [*["swing"] * 4, Relaunch(), "swing"]) == []


@pytest.mark.parametrize(("reply", "is_tested"), [("Saved.", True), ("That is not an option!", False)])
def test_a_cut_save_is_only_tested_if_the_game_took_the_save(project, reply, is_tested):
    install(project, f"while True: input('> '); print({reply!r})", fixed=True)
    game = load_game(project.folder)
    setup = Setup(1, game.config.size, keeps_files=True)
    with (
        closing(open_driver(game)) as driver,
        Session(driver, game.config, setup, watching=frozenset(SUSPICIONS)) as session,
    ):
        for action in (Text("save"), Relaunch(cut=True), Text("load")):
            session.act(action)
        assert (CUT in session.reading.tested) == is_tested


NEVER_SAVES = """
import random
class Hero:
    pass
hero = Hero()
hero.turns, hero.energy, hero.wounds = 0, 0, 0
while input("1. Go on\\n> ") != "quit":
    hero.turns, hero.energy = 1, 3
    hero.wounds += random.random() < 0.3
    print("You go on.")
"""


def test_values_that_play_gives_again_were_not_loaded(project):
    project.write("game.py", NEVER_SAVES)
    project.configure(command=["{python}", "game.py"], vary_size=False)
    assert project.run(actions=2500).json["findings"] == []


def test_a_kind_can_be_switched_off(project):
    install(project, BETS, fixed=False, suspicions={"negative-accepted": False})
    assert project.run(actions=200).json["findings"] == []


def test_a_rule_that_held_is_added_with_the_comments_kept_and_then_broken(project):
    install(project, BETS, fixed=True)
    config = project.write("playtroupe.toml", "# Mine.\n" + (project.folder / "playtroupe.toml").read_text())
    assert [each["check"] for each in project.run(actions=2000).json["proposed_rules"]] == ["coins >= 0"]
    assert project.cli("rules", "--add", "1").code == 0
    assert config.read_text().startswith("# Mine.")
    project.write(
        "game.py", (project.folder / "game.py").read_text().replace("max(1, coins - int(bet))", "-int(bet)")
    )
    assert "invariant" in [each["kind"] for each in project.run(actions=900).json["findings"]]
