import random

import pytest

from playtroupe.model.results.balance import DIED, ENDING, LENGTH, WON
from playtroupe.simulation.estimates import Mean, critical_value
from playtroupe.simulation.records import Played
from playtroupe.simulation.sample import Sample


@pytest.mark.parametrize(
    ("risk", "count", "in_the_tables"),
    [(0.05, 2, 12.706), (0.05, 3, 4.303), (0.05, 5, 2.776), (0.05, 31, 2.042), (0.001, 11, 4.587)],
)
def test_critical_values_are_those_of_students_t(risk, count, in_the_tables):
    assert critical_value(risk, count) == pytest.approx(in_the_tables, rel=0.002)


@pytest.mark.parametrize(
    ("draw", "truth", "count"),
    [
        (lambda chance: chance.random() < 0.3, 0.3, 40),
        (lambda chance: chance.random() < 0.02, 0.02, 200),
        (lambda chance: chance.randint(1, 6), 3.5, 8),
        (lambda chance: chance.expovariate(0.1), 10, 200),
    ],
)
def test_intervals_hold_the_true_value_19_times_in_20(draw, truth, count):
    chance, held = random.Random(1), 0
    for _ in range(1000):
        mean = Mean()
        for _ in range(count):
            mean.add(draw(chance))
        held += mean.figure().low <= truth <= mean.figure().high
    assert 915 <= held <= 975


def a_play(chance, odds):
    values = {f"value {n}": chance.gauss(0, 1) for n in range(8)}
    won, group = chance.random() < odds, chance.choice("ab")
    return Played(
        values={WON: won, "died": not won, "actions": 1, "ending": "x", **values}, groups={"class": group}
    )


def moved(chance, plays, before, after):
    sample = Sample(None, "class", compares=True)
    for _ in range(plays):
        sample.add(a_play(chance, after), a_play(chance, before))
    return {(each.group, each.name) for each in sample.balance("casual", 0, "", "old").changes if each.moved}


def test_builds_that_differ_only_in_their_luck_seldom_seem_to_have_moved():
    chance = random.Random(1)
    assert sum(bool(moved(chance, 50, 0.5, 0.5)) for _ in range(300)) <= 15
    assert ("all", WON) in moved(chance, 400, 0.5, 0.3)


@pytest.mark.parametrize("order", [1, -1])
def test_a_play_that_is_stuck_at_words_that_others_go_on_from_is_no_win(order):
    def play(ending, **fields):
        return Played(values={WON: True, DIED: False, LENGTH: 5, ENDING: ending}, **fields)

    fight, finale = frozenset({"Victory!"}), frozenset({"You win!"})
    sample = Sample(None, "", compares=False)
    plays = [play("Victory!", stalled_at=fight), play("You win!", passed=fight, stalled_at=finale)]
    for played in plays[::order]:
        sample.add(played)
    balance = sample.balance("casual", 0, "", "")
    assert (balance.overall.plays, balance.overall.cut_short) == (1, 1)
    assert [each.name for each in balance.endings] == ["You win!"]
    assert [each.name for each in balance.cut_short] == ["no move led on from “Victory!”"]
