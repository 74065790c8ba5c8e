"""The bots on real games, with no config. Action caps and seeds make each result the same on any machine."""

import sys
from contextlib import closing

import pytest

from playtroupe.drivers import open_driver
from playtroupe.model.actions import Key, Text
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.project.games import game_in
from playtroupe.search.batches import Assignment, Batch
from playtroupe.search.runner import Runner
from tests.support import GAMES, need


def fixture(name, *arguments):
    return [sys.executable, str(GAMES / "search" / name), *arguments]


@pytest.fixture
def play(tmp_path):
    def run(command, actions, until=lambda _: False, strategy="troupe", batch=100, **fields):
        """Returns every step as (action, observation), and the reports."""
        game, steps, reports = game_in(tmp_path, Config(command=command, **fields)), [], []
        with closing(open_driver(game)) as driver:
            runner = Runner(
                driver, game.config, Assignment(0, 1, Setup(1), strategy), lambda *step: steps.append(step)
            )
            while (spent := sum(r.actions for r in reports)) < actions and not (
                reports and until(reports[-1])
            ):
                reports.append(runner.run(Batch(200, min(batch, actions - spent), 20)))
            runner.close()
        return steps, reports

    return run


@pytest.mark.parametrize(("strategy", "gets_it"), [("troupe", True), ("random", False)])
def test_commands_are_made_from_the_words_on_the_screen(play, strategy, gets_it):
    """The key is in a box, which has to be opened."""
    goals = {"key": "Taken"}
    _, reports = play(fixture("tower.py"), 2000, lambda each: "key" in each.routes, strategy, goals=goals)
    assert ("key" in reports[-1].routes) is gets_it


def test_it_works_a_cursor_menu_then_fetches_the_key_for_the_door(play):
    _, reports = play(
        fixture("corridor.py"), 3000, until=lambda report: "won" in report.routes, goals={"won": "You win"}
    )
    assert "won" in reports[-1].routes


def test_twenty_actions_go_to_what_the_screen_offers(play):
    steps, _ = play(fixture("shop.py"), 20)
    said = "".join(seen.output for _, seen in steps)
    assert all(reply in said for reply in ("You buy", "You earn", "They shine", "three ropes"))


@pytest.mark.slow
def test_it_learns_not_to_quit(play):
    steps, _ = play(fixture("shop.py"), 1500, vary_size=False)
    at_the_menu = [seen.exit is not None and "You win" not in seen.text for _, seen in steps[-1000:]]
    assert sum(at_the_menu) <= 5


@pytest.mark.slow
def test_it_tries_edge_cases(play):
    steps, _ = play(fixture("shop.py"), 4000)
    typed = {action.text for action, _ in steps if isinstance(action, Text)}
    assert {"", "-1", "9" * 30} <= typed
    assert any(len(text) > 1000 for text in typed)
    assert any(not text.isascii() for text in typed)
    assert len({seen.size for _, seen in steps}) > 1


def test_it_gets_through_the_setup_questions_of_trek(play):
    steps, _ = play([need("trek", "bsdgames")], 150)
    assert any("Command:" in seen.text for _, seen in steps)


def test_forbidden_keys_are_never_pressed(play):
    steps, _ = play(fixture("corridor.py"), 600, never_press=["Enter", "q"])
    pressed = {action for action, _ in steps}
    assert len(pressed) > 20
    assert not pressed & {Key("Enter"), Key("q"), Key("Ctrl+c")}


def test_where_batches_end_does_not_change_the_play(play):
    small, large = (play(fixture("tower.py"), 900, batch=size)[0] for size in (7, 900))
    assert [action for action, _ in small] == [action for action, _ in large]
