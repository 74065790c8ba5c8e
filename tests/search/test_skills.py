"""Each kind of play that the bots have, on a game of a few lines. A game is a generator: it yields what it prints."""

import random

import pytest

from playtroupe.model.actions import Text
from playtroupe.model.code.source import Code
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.model.observation import Activity, Exit, Observation
from playtroupe.search.batches import Assignment
from playtroupe.search.explorer import Explorer

WON = "You win!"


def observed(printed, over=False):
    rows = printed.split("\n")[-24:]
    ending = {"activity": Activity.EXITED, "exit": Exit(code=0)} if over else {}
    cursor = (len(rows[-1]), len(rows) - 1)
    return Observation("\n".join(rows), cursor=cursor, printed=printed, reads_lines=True, **ending)


def wins(game, budget, seed=1):
    troupe = Explorer(Config(command=["game"], vary_size=False), Assignment(0, 1, Setup(seed)), Code())
    while budget > 0:
        running = game(random.Random(troupe.plan().seed))
        troupe.see(None, observed(next(running)), None, False)
        for move in troupe.propose():
            budget -= 1
            typed = move.action.text if isinstance(move.action, Text) else ""
            try:
                seen = observed(f"{typed}\n{running.send(typed)}")
            except StopIteration as end:
                if end.value == WON:
                    return True
                seen = observed(f"{typed}\n{end.value}\n", over=True)
            troupe.see(move.action, seen, None, False)
            if seen.over:
                break
        troupe.finish()
    return False


def hoard(_):
    """Even odds spend the gold as fast as it comes."""
    gold, said = 0, ""
    while gold < 60:
        choice = yield f"{said}\nGold: {gold}\n1) Work\n2) Feast\n3) Gamble\n4) Donate\n> "
        gold, said = (gold + 1, "You earn a coin.") if choice == "1" else (0, "It is all gone.")
    return WON


def workshop(_):
    bag, said = {"ore": 0, "coal": 0}, "Commands: mine <rock>, smelt <rock> <amount>, rest"
    while True:
        match (yield f"{said}\nBag: ore x{bag['ore']}, coal x{bag['coal']}\n$ ").split():
            case ["mine", rock] if rock in bag:
                bag[rock], said = bag[rock] + 1, "You swing the pick."
            case ["smelt", "ore", "2" | "3" | "4"] if min(bag.values()) >= 3:
                return WON
            case ["smelt", "ore", amount] if amount.isdigit():
                said = "That makes no bar."
            case ["rest", *_]:
                said = "You doze."
            case _:
                said = "Eh?"


def maze(_):
    rows = ["#########", "#...#...#", "###.#.#.#", "#...#.#.#", "#.###.#.#", "#.....#E#", "#########"]
    x = y = 1
    while rows[y][x] != "E":
        board = [
            " ".join("P" if (i, j) == (x, y) else c for i, c in enumerate(r)) for j, r in enumerate(rows)
        ]
        typed = yield "\n".join(board) + "\nMove: "
        dx, dy = {"n": (0, -1), "s": (0, 1), "w": (-1, 0), "e": (1, 0)}.get(typed, (0, 0))
        x, y = (x, y) if rows[y + dy][x + dx] == "#" else (x + dx, y + dy)
    return WON


def fights(chance):
    """Attacking is the only way on, and also how every game is lost."""
    health = 6
    for foe in ("rat", "wolf", "troll", "ogre", "giant", "dragon"):
        while (yield f"A {foe} bars the way.\nHealth: {health}\n1) Attack\n2) Hide\n3) Shout\n> ") != "1":
            pass
        if (health := health - chance.randint(0, 3)) <= 0:
            return "You fall."
    return WON


def inn(_):
    doors = {"lobby": "hall", "hall": "lobby, kitchen, attic", "kitchen": "hall", "attic": "hall"}
    room, key, said = "lobby", "kitchen", "Commands: go <room>, take <item>, wind <item>, look"
    while True:
        verb, _, noun = (yield f"{said}\n> ").partition(" ")
        if (verb, noun, room, key) == ("wind", "clock", "attic", "held"):
            return WON
        if verb == "look" or (verb == "go" and noun in doors[room].split(", ")):
            room = noun if verb == "go" else room
            thing = "key" if key == room else "clock" if room == "attic" else "rug"
            said = f"The {room} of the old inn.\nThere is a {thing} here.\nDoors: {doors[room]}"
        elif (verb, noun, key) == ("take", "key", room):
            key, said = "held", "O.K."
        else:
            said = "It needs a key." if (verb, noun, room) == ("wind", "clock", "attic") else "You can't."


def burrow(_):
    """Digging ignores its noun, so a made-up one works too, and its reply is no refusal."""
    room, dug, said = 0, False, "Commands: north, south, dig <thing>, look"
    while True:
        verb = (yield f"{said}\n> ").partition(" ")[0]
        if verb == "north" and room == 1 and dug:
            return WON
        if verb in ("north", "south", "look"):
            room = {"north": 1, "south": 0}.get(verb, room)
            said = ("You are in a field.", "You are at a bank of earth.")[room]
        elif verb == "dig" and room == 1 and not dug:
            dug, said = True, "A tunnel opens to the north."
        else:
            said = "Nothing happens."


def cottage(_):
    """Each thing is named only by the one that hides it, and the way down needs all three."""
    rooms = ["Yard\nA cottage stands to the north.", "Parlour\nThere is a chest here.", "Cellar\nIt is cold."]
    steps = ["open chest", "take candle", "light candle"]
    replies = ["The chest holds a candle.", "Taken.", "The candle burns."]
    room, done, said = 0, 0, rooms[0]
    while room < 2:
        line = yield f"{said}\n> "
        if line in ("look", "north" if room == 0 else "south"):
            room = room if line == "look" else 1 - room
            said = rooms[room]
        elif room == 1 and line in steps[: done + 1]:
            said = replies[done] if line == steps[min(done, 2)] and done < 3 else "You already did."
            done += said in replies
        elif (line, room, done) == ("down", 1, 3):
            return WON
        else:
            is_there = room == 1 and line.partition(" ")[2] in ("chest", "candle")[: done + 1]
            said = "You can't do that." if is_there or " " not in line else "You can't see any such thing."


@pytest.mark.parametrize(
    ("game", "budget"),
    [
        (hoard, 3000),
        (workshop, 3000),
        (maze, 1500),
        (fights, 4000),
        (inn, 5000),
        (burrow, 1000),
        (cottage, 1500),
    ],
)
def test_it_wins(game, budget):
    assert any(wins(game, budget, seed) for seed in (1, 2, 3))


def test_a_score_that_was_only_typed_is_none():
    troupe = Explorer(Config(command=["game"]), Assignment(0, 1, Setup(1)), Code())
    troupe.plan()
    troupe.see(None, observed("A yard.\n> "), None, False)
    troupe.see(Text("look"), observed("look\nScore: 0\n> "), None, False)
    troupe.see(Text("dig"), observed("dig\nScore: 5\n> "), None, False)
    troupe.see(Text("score 9999"), observed("score 9999\nscore 9999\nEh?\n> "), None, False)
    assert "9999" not in troupe.conclude().best_score.expects.pattern


def test_the_wrapped_echo_of_a_long_line_is_no_news():
    troupe = Explorer(Config(command=["game"]), Assignment(0, 1, Setup(1)), Code())
    troupe.plan()
    troupe.see(None, observed("A field.\n> "), None, False)
    known = len(troupe.world.archive.all())
    troupe.see(Text("A" * 300), observed("AAAA\nLine too long, cut to\nsome old words\n> "), None, False)
    assert len(troupe.world.archive.all()) == known
