"""Reading a game's score, and playing for it by rewinding."""

import sqlite3
import sys
from contextlib import closing, suppress

import pytest

from playtroupe.perception.score import shown_in, told_in
from tests.support import eventually

MINEFIELD = """
import curses, random
def play(window):
    score, at = 0, 1
    while True:
        mine = random.randrange(3)
        window.erase()
        window.addstr(0, 0, f"High score: 9000    Score: {score}")
        window.addstr(2, 2 * at, "^")
        key = window.getch()
        if key in (curses.KEY_LEFT, curses.KEY_RIGHT):
            at = (at + (1 if key == curses.KEY_RIGHT else -1)) % 3
            if at == mine and random.random() < 0.3:
                return
            score += 1
curses.wrapper(play)
"""
TOWER = """
rooms = ["Yard", "Porch", "Stair", "Loft", "Roof"]
things = ["bell", "key", "rope", "coin", "flag"]
at, held, opened = 0, [], set()
def look():
    print(rooms[at])
    print(f"A {'gaping' if at in opened else 'heavy'} hatch leads up.")
    print(f"A {things[at]} lies here." * (things[at] not in held))
look()
while True:
    verb, _, noun = input("> ").strip().partition(" ")
    if verb == "look":
        look()
    elif verb == "inventory":
        print("You are carrying:", *held, sep="\\n  ")
    elif verb == "score":
        print(f"Your score is {10 * len(held)} out of 50.")
    elif verb in ("up", "u") and at in opened and at < 4:
        at += 1
        look()
    elif verb in ("up", "u", "down", "d", "north", "south", "east", "west"):
        print("A cold wind holds you back from that way.")
    elif (verb, noun) == ("move", "hatch") and things[at] in held:
        opened.add(at)
        print("It slides aside.")
    elif (verb, noun) == ("take", things[at]) and noun not in held:
        held.append(noun)
        print("Taken.")
    elif noun == "hatch" and verb in ("take", "examine", "move", "open"):
        print("It is made of oak." if verb == "examine" else "It will not budge.")
    elif verb in ("take", "examine", "move", "open"):
        print("You see no such thing." if noun else f"What do you want to {verb}?")
    else:
        print("I do not understand.")
"""


@pytest.mark.parametrize(
    ("row", "score"),
    [
        ("Score: 12  Lives: 3", 12),
        ("Hi-score: 900 | Score: 1,250", 1250),
        ("blocks        16 pts", 16),
        ("High score: 900", None),
        ("Hit points: 14", None),
        ("A ring is worth 10 points.", None),
        ("Score 100 to win!", None),
    ],
)
def test_a_record_or_a_rule_is_not_the_score(row, score):
    assert getattr(shown_in(row), "value", None) == score


@pytest.mark.parametrize(
    "reply",
    [
        "Your score is 35 (of 350), in 9 moves.",
        "You would score 35 out of 350.",
        "You have earned 35 of 99 points.",
    ],
)
def test_the_answer_to_score_is_read(reply):
    assert told_in(reply).value == 35


def best_score(project, source, actions):
    project.write("game.py", source)
    project.configure(command=[sys.executable, "-S", "game.py"], vary_size=False)
    result = project.run("--proof-seconds", 7, actions=actions, seed=2).json
    (route,) = (each for each in result["routes"] if each["name"] == "best score")
    replayed = project.cli("replay", route["replay"], "--json").json
    assert replayed["reproduced"] and result["cleanup"]["confirmed"]
    return replayed["screen"]


def test_going_back_from_each_death_beats_any_luck(project):
    """One move in ten is fatal, so 60 in a row come once in 500 games."""
    assert int(best_score(project, MINEFIELD, 3500).split("Score: ")[1].split()[0]) >= 60


def test_a_parser_game_is_asked_for_its_score(project):
    assert int(best_score(project, TOWER, 4000).rpartition("Your score is ")[2].split()[0]) >= 10


def test_what_was_learned_survives_a_kill(project):
    project.write("game.py", TOWER)
    project.configure(command=[sys.executable, "-S", "game.py"])

    def learned():
        path = project.folder / ".playtroupe/store.sqlite"
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as store:
            return store.execute("SELECT 1 FROM campaigns").fetchall()

    with project.start("run", "--seconds", 100, "--workers", 1) as process:
        eventually(learned)
        process.kill()
    assert any("what earlier runs learned" in note for note in project.run(actions=5).json["notes"])
