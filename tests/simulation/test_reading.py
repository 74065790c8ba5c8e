"""What the casual player takes to be on offer, and what ends a play."""

import random

import pytest

from playtroupe.model.controls import Box, Control
from playtroupe.model.observation import Observation
from playtroupe.model.scene import Scene
from playtroupe.model.size import Size
from playtroupe.perception.view import View
from playtroupe.simulation.endings import Endings, phrases_in
from playtroupe.simulation.offers import offer_on, starting_once


def view_of(text):
    rows = text.split("\n")
    cursor = len(rows[-1]), len(rows) - 1
    return View(Observation(text, printed=text.replace("\n", "\r\n"), cursor=cursor, reads_lines=True))


def offered(view):
    return offer_on(view, None, random.Random(1), is_idle=False)


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("1. New game\n2. Load game\n3. Options\n4. Quit\n> ", ["1"]),
        ("What now?\n1) Save the princess\n2) Head for the exit\n3) Save and quit\n> ", ["1", "2"]),
        ("Bag:\n1. rope\n2. lamp\nDrop one? [y/n]\n\n> ", ["y", "n"]),
        ("1. rope\n2. lamp\n3. key\nA troll!\n1. Fight\n2. Run\n> ", ["1", "2"]),
        ("Ready?\n\n1. Continue\n> ", ["1"]),
        ("(h)it or (s)tand? ", ["h", "s"]),
        ("Which door (left or right)? ", ["left", "right"]),
        ("Go on? (yes/no) ", ["yes", "no"]),
        ("Pick a cup (1-3): ", ["1", "2", "3"]),
        ("The end of the road.\nPress Enter to continue", [""]),
    ],
)
def test_the_moves_on_offer(text, typed):
    assert sorted(inputs[0].text for inputs in offered(view_of(text)).moves.values()) == sorted(typed)


def test_a_wide_range_is_drawn_from():
    moves = offered(view_of("Your bet (10 to 500): ")).moves
    assert len(moves) == 3 and all(10 <= int(inputs[0].text) <= 500 for inputs in moves.values())


def test_buttons_that_leave_the_play_are_not_pressed():
    names = ("Attack", "Restart", "Mute", "Français")
    seen = Observation("A rat", controls=tuple(Control(name, box=Box(0, 0, 9, 9)) for name in names))
    assert list(offered(View(seen)).moves) == ["Attack"]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("You win! The rat drops a coin.\n1) Go on\n2) Rest\n> ", None),
        ("You lost 5 gold.\nThat is wrong, try again: ", None),
        ("If you starve, it is game over.\n1) Eat\n2) Walk\n> ", None),
        ("You escaped!\nPlay again? (y/n) ", "won"),
        ("You win!\nGAME OVER\n> ", "won"),
        ("The roof falls in.\nGAME OVER\n> ", "died"),
        ("You have been slain.\n1) Try again\n2) Quit\n> ", "died"),
        ("You defeated the rat, and go home.\nPlay again? (y/n) ", ""),
    ],
)
def test_what_ends_a_play(text, outcome):
    endings, first, view = Endings(), view_of("1) Go on\n2) Rest\n> "), view_of(text)
    endings.is_reached(first.prose, offered(first), 0)
    is_over = endings.is_reached(view.prose, offered(view), 1)
    assert (endings.ending().outcome if is_over else None) == outcome


def window(text, *buttons, keys=()):
    controls = tuple(Control(name, box=Box(0, 0, 9, 9)) for name in buttons)
    return View(
        Observation(text, full_screen=True, controls=controls, surface=Size(640, 480), scene=Scene(keys=keys))
    )


@pytest.mark.parametrize(
    ("text", "keys", "moves"),
    [
        ("Use your arrow keys to slide.", ("r",), ["Down", "Left", "Right", "Up"]),
        ("Press R to reload. Press X to restart.", ("r", "x", "p", "Space"), ["Space", "r"]),
    ],
)
def test_a_window_is_played_with_the_keys_that_it_names_but_not_restarted(text, keys, moves):
    assert sorted(offered(window(text, "Hint", keys=keys)).moves.keys() - {"Hint"}) == moves


def test_a_new_game_is_begun_once():
    offer = offered(window("Score 0", "New Game", "Roll"))
    assert list(starting_once(offer, ()).moves) == ["New Game"]
    assert list(starting_once(offer, ("New Game",)).moves) == ["Roll"]


def test_an_ending_in_a_window_is_not_named_after_what_lies_beside_it():
    endings, first = Endings(), window("A rat", "Attack")
    view = window("Rat      Game Over!\nDeal 6 damage.      Main Menu", "Main Menu")
    endings.is_reached(first.prose, offered(first), 0)
    assert endings.is_reached(phrases_in(view.prose, view.seen.controls), offered(view), 1)
    assert endings.ending(in_a_window=True) == ("Game Over!", "died")
