"""A plan's STATE in Node, in a page, in Godot and in a compiled game."""

import math
import subprocess
from contextlib import closing, contextmanager

import pytest

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Patience
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import Key, Reload, Text, Use, Wait
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.project.games import game_in
from tests.godot.support import need_godot, write_game
from tests.support import need


@contextmanager
def playing(project, values, problems, **fields):
    """Both map expressions to what they should give at the start: a value, or a part of the reason."""
    names = {f"e{number}": expression for number, expression in enumerate([*problems, *values])}
    project.write("playtroupe_plan.py", f"STATE = {names!r}\n")
    game = game_in(project.folder, Config(**fields))
    setup = Setup(1, game.config.size)

    def state(seen):
        assert not seen.errors
        return [{names[name]: each for name, each in part.items()} for part in seen.signals.state]

    with closing(open_driver(game)) as driver:
        assert not driver.code(setup).missing
        with Session(driver, game.config, setup, Patience(20), Inside.SIGNALS) as session:
            read, reasons = state(session.episode.observe())
            assert {each: why for each, why in reasons.items() if each not in problems} == {}
            assert read == values
            assert {each: why for each, why in reasons.items() if problems[each] not in why} == {}
            yield lambda action: state(session.act(action))[0]


SCRIPT = """
class Shop { stock = new Map([["rope", 2]]) }
const GAME = { bag: [{ name: "key" }], seen: new Set([1]), cells: new Uint8Array(2), far: Infinity };
GAME.self = GAME;
let { gold, game } = { gold: 5, game: "small" };
new Shop();
(function () { let hidden = 7; globalThis.peek = () => hidden; })();
function once() { let passing = 1; return passing; }
once();
function roll() { return Math.random() < 2; }
"""
SCRIPT_VALUES = {
    "gold": 5,
    "game": "small",
    "GAME": {"bag": [{"name": "key"}], "seen": [1], "cells": [0, 0], "far": math.inf, "self": None},
    "GAME.bag.map(each => each.name)": ["key"],
    "newest(Shop).stock": {"rope": 2},
    "[hidden, peek(), roll()]": [7, 7, True],
}
SCRIPT_PROBLEMS = {
    "playr.gold": "playr is not defined",
    "gold +": "SyntaxError",
    "gold = 1": "TypeError",
    "GAME.nothing": "undefined",
    "passing": "has returned",
    "fetch('/')": "withheld",
    "Promise.reject(1)": "promise",
    "Array(9999).fill(0)": "parts",
}


def test_node_gives_state_after_silence_timers_and_exit(project):
    project.write("shop.js", "let gold = 9; exports.rate = 3;")
    project.write(
        "game.js",
        SCRIPT.replace("gold", "coins")
        + """const { rate } = require("./shop.js"); let gold = 5;
        process.on("exit", () => coins++);
        require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
          if (line === "quit") process.exit();
          if (line === "later") setTimeout(() => (coins = 50), 30000);
          else coins++;
        });""",
    )
    values = {each: value for each, value in SCRIPT_VALUES.items() if each != "gold"}
    values |= {"coins": 5, "rate": 3, "locals_of('shop').gold": 9}
    problems = SCRIPT_PROBLEMS | {"gold": "locals_of", "require('fs')": "withheld"}
    with playing(project, values, problems, command=[need("node"), "game.js"]) as act:
        assert act(Text("earn"))["coins"] == 6
        act(Text("later"))
        assert act(Wait(40_000))["coins"] == 50
        assert act(Text("quit"))["coins"] == 51


def test_node_gives_the_locals_of_a_module_that_blocks(project):
    project.write("rules.mjs", "export default { most: 3 };")
    project.write(
        "game.mjs",
        """import fs from "fs"; import rules from "./rules.mjs";
        function main() { let turn = 0; while (fs.readSync(0, Buffer.alloc(99))) turn++; }
        console.log("Go"); main();""",
    )
    with playing(project, {"turn": 0, "rules.most": 3}, {}, command=[need("node"), "game.mjs"]) as act:
        assert act(Text("a"))["turn"] == 1


@pytest.mark.xdist_group("web pages")
def test_a_page_gives_state_and_again_after_a_reload(project):
    need("chromium")
    project.write("game.js", SCRIPT + "document.querySelector('button').onclick = () => gold++;")
    project.write("shop.js", "const name = 'Ada'; window.level = 2;")
    project.write(
        "index.html",
        """<!doctype html><meta http-equiv="Content-Security-Policy" content="script-src 'self'">
        <button>Earn</button><script src="game.js"></script><script type="module" src="shop.js"></script>""",
    )
    values = SCRIPT_VALUES | {"[name, level, window.level]": ["Ada", 2, 2]}
    with playing(project, values, SCRIPT_PROBLEMS, driver="web", target=".") as act:
        assert act(Use("Earn"))["gold"] == 6
        assert act(Reload())["gold"] == 5


def test_godot_gives_state_and_its_errors_are_not_the_games(project):
    need_godot()
    write_game(
        project.folder,
        """
        class_name Run
        const MOST = 3
        var gold = 5
        var cards = [Card.new(), Card.new()]
        func _ready():
            for each in ["One", "Two"]:
                var foe = preload("res://foe.gd").new()
                foe.name = each
                add_child(foe)
        func _input(event):
            if event.is_action_pressed("earn"):
                gold += 1
        """,
        actions=["earn"],
        card_gd="class_name Card\nextends Resource\nstatic var made = 4\nvar id = 'axe'\nvar at = Vector2i(1, 2)\n",
        foe_gd="extends Node\nvar hp = 2\n",
        bank_gd="extends Node\nvar rate = INF\n",
    )
    with (project.folder / "project.godot").open("a") as settings:
        settings.write('[autoload]\nBank="*res://bank.gd"\n')
    values = {
        "Run.gold": 5,
        "[main.gold % 3, Run.MOST, Card.made, Bank.rate, $Two.hp]": [2, 3, 4, math.inf, 2],
        "Run.cards.map(func(card): return card.id)": ["axe", "axe"],
        "Run.cards[0]": {"id": "axe", "at": {"x": 1, "y": 2}},
        "nodes_of('foe')": [{"hp": 2}, {"hp": 2}],
        "get_tree().current_scene is Run": True,
    }
    problems = {
        "playr.gold": "playr",
        "Run.gold +": "Parse Error",
        "Run.gould": "gould",
        "Run.cards.map(func(card): return card.idd)": "idd",
        "foe.hp": "2 nodes",
        "$Three.hp": "no node Three",
        "OS.get_name()": "withheld",
        "range(9999)": "parts",
    }
    with playing(
        project, values, problems, driver="godot", target=".", options={"engine": need_godot()}
    ) as act:
        assert act(Key("a"))["Run.gold"] == 6


def test_a_compiled_game_gives_its_globals(project):
    project.write(
        "game.cpp",
        """#include <cstdio>
        #include <string>
        #include <vector>
        enum Mood { CALM, ANGRY };
        struct Foe { short hp; Mood mood; unsigned seen : 1; Foe *next; };
        Foe foes[2] = {{3, CALM, 1, &foes[1]}, {4, ANGRY, 0, 0}}, *first = foes, *none;
        int gold = 5, board[2][2] = {{1, 2}, {3, 4}};
        char title[9] = "Ada";
        const char *motto = "On";
        std::vector<std::string> bag = {"key"};
        int main() { char line[99]; puts("Go"); while (fgets(line, 99, stdin)) gold++; }""",
    )
    subprocess.run([need("g++"), "-g", "game.cpp", "-o", "game"], cwd=project.folder, check=True)
    values = {
        "gold": 5,
        "board": [[1, 2], [3, 4]],
        "-gold / 2 + board[1][ANGRY] * sum(board)": 38,
        "foes[0]": {"hp": 3, "mood": "CALM", "seen": 1, "next": True},
        "foes.hp": [3, 4],
        "chain(first, next).mood": ["CALM", "ANGRY"],
        "first[:1].hp": [3],
        'first->next->mood == ANGRY && !none && title == "Ada"': True,
        "motto": "On",
        "bag": ["key"],
        "none": None,
    }
    problems = {
        "Gold": "no global Gold",
        "gold +": "unexpected end",
        "none->hp": "null pointer",
        "board[2]": "no item 2",
        "gold / 0": "Zero",
        "system(title)": "only calls",
    }
    with playing(project, values, problems, command=["./game"]) as act:
        assert act(Text("earn"))["gold"] == 6
