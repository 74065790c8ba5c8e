import pickle
import random
from collections import Counter

import pytest

from playtroupe.model.actions import Key, Text
from playtroupe.model.errors import StoreError
from playtroupe.search.archive import OLD_ROUTE, Cell, Trace
from playtroupe.search.bandit import Bandit
from playtroupe.search.paths import Paths
from playtroupe.search.world import WORDS, World


def offer(world, keys, rank=0):
    trace = Trace(7, [Key(key) for key in keys], list(range(len(keys) + 1)))
    world.archive.offer("place", "vault", trace, len(keys), rank)


def route(world):
    return "".join(map(str, world.archive.get("place", "vault").route))


def test_workers_that_swap_changes_know_the_same():
    one, other = World(), World()
    one.seen.add("hall", 2)
    other.seen.add("hall", 3)
    one.lists.add(WORDS, "lamp")
    offer(one, "abcd")
    offer(other, "xy")
    from_one, from_other = one.take_changes(), other.take_changes()
    one.merge(from_other)
    other.merge(from_one)
    for world in (one, other):
        assert (world.seen["hall"], world.lists[WORDS], route(world)) == (5, ["lamp"], "xy")
    assert not any(pickle.loads(one.take_changes())[0].values())


def test_a_higher_rank_beats_a_shorter_route():
    world = World()
    for keys, rank in (("a", 1), ("abc", 2), ("z", 1), ("abcd", 2)):
        offer(world, keys, rank)
    assert route(world) == "abc"


def test_loops_are_cut_from_a_route():
    wandering = Trace(7, [*map(Key, "abcde")], [0, 2, 5, 2, 2, 6])
    assert Cell("place", "end", wandering, 5).without_loops(0) == [Key("a"), Key("e")]


def test_a_stored_world_comes_back_and_two_of_them_do_not_double_their_shared_past():
    world, heir = World(), World()
    world.seen.add("hall", 4)
    world.archive.offer("place", "vault", Trace(7, [Text("go é")], [0, 1]), 1)
    heir.inherit(world.packed(), changed=False)
    heir.inherit(world.packed(), changed=False)
    assert (heir.seen["hall"], heir.archive.get("place", "vault").route) == (4, [Text("go é")])


@pytest.mark.parametrize(("changed", "code"), [(True, ""), (False, "another")])
def test_after_a_change_only_routes_and_words_are_kept(changed, code):
    world, heir = World(), World()
    offer(world, "ab")
    world.seen.add("hall")
    world.lists.add(WORDS, "lamp")
    heir.inherit(world.packed(), changed, code)
    assert [(cell.kind, cell.route) for cell in heir.archive.all()] == [(OLD_ROUTE, [Key("a"), Key("b")])]
    assert (heir.seen["hall"], heir.lists[WORDS]) == (0, ["lamp"])


def test_a_damaged_world_is_named_as_such():
    with pytest.raises(StoreError, match="--fresh"):
        World().inherit(World().packed()[:-9], changed=False)


def test_the_bandit_shares_by_what_is_found_for_its_cost():
    bandit, chance, draws = Bandit(), random.Random(1), Counter()
    results = {"rich": (1, 1), "poor": (0.1, 1), "dear": (1, 10)}
    for _ in range(3000):
        draws[arm := bandit.choose(dict.fromkeys(results, 1.0), chance)] += 1
        bandit.reward(arm, *results[arm])
    assert 7 < draws["rich"] / draws["poor"] < 14
    assert 7 < draws["rich"] / draws["dear"] < 14


def test_an_arm_that_is_new_here_goes_by_its_record_elsewhere():
    bandit = Bandit()
    bandit.within("hall").reward("q", 0.01, 100)
    assert bandit.within("vault").rate("q") < 0.001 < bandit.within("vault").rate("x")


def test_the_surest_way_beats_the_shortest():
    paths = Paths()
    for outcome in ["ledge", *[None] * 9]:
        paths.learn("floor", "leap", outcome)
    paths.learn("floor", "left", "stairs")
    paths.learn("stairs", "up", "ledge")
    assert paths.moves_towards(["ledge"]) == {"stairs": "up", "floor": "left"}
