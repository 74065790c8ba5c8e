"""The mutator and the counting of `make bench-bugs`."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.bench.bugs import counting, seeding
from tests.bench.bugs.counting import KNOWN, OTHER, REPORTED, SEEDED, Row
from tests.bench.bugs.games import Bug, Game, NotReady, Prepared, listed_games

# Each has a guard that a price over 10 meets, and a boundary at 10. The call may not be worked out twice.
SHOPS = {
    "shop.py": """import sys
def buy(price):
    if price > 10:  # é
        return "too dear"
    if print("asked") or next(iter([price])) < 0:
        print("a gift")
    return "sold"
print(buy(int(sys.argv[1])))
""",
    "shop.js": """function buy(price) {
  if (price > 10) { /* é */ return "too dear"; }
  if (console.log("asked") < 0) console.log("a gift");
  return "sold";
}
console.log(buy(Number(process.argv[2])));
""",
    "shop.c": """#include <stdio.h>
#include <stdlib.h>
const char *buy(int price) {
  if (price > 10) /* é */ return "too dear";
  if (puts("asked") < 0) puts("a gift");
  return "sold";
}
int main(int count, char **words) { puts(buy(atoi(words[1]))); }
""",
}


def seeded_shop(folder, name, kinds):
    """Returns the shop's edits by kind, and a function that plays it with those kinds live."""
    tool = {"shop.py": sys.executable, "shop.js": "node", "shop.c": "cc"}[name]
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")
    (folder / name).write_text(SHOPS[name], encoding="utf-8")
    edits = seeding.edits_of(folder, [name])
    live, command = [edit for edit in edits if edit.site.kind in kinds], [tool, name]
    if name == "shop.c":
        seeding.apply(folder, edits)
        subprocess.run([tool, name, "-o", "shop"], cwd=folder, check=True)
        command = ["./shop"]
    else:
        seeding.apply(folder, live)

    def play(price):
        env = os.environ | seeding.switches(live)
        done = subprocess.run(
            [*command, str(price)], cwd=folder, env=env, capture_output=True, text=True, check=False
        )
        return seeding.edits_named(done.stderr) if done.returncode else done.stdout

    assert sorted(edit.site.kind for edit in edits) == [seeding.GUARD, seeding.BOUNDARY]
    return {edit.site.kind: edit.number for edit in edits}, play


@pytest.mark.parametrize("name", SHOPS)
def test_each_edit_on_a_line_crashes_under_its_own_number_and_only_where_it_matters(tmp_path, name):
    numbers, play = seeded_shop(tmp_path, name, [seeding.GUARD, seeding.BOUNDARY])
    assert play(9) == "asked\nsold\n"
    assert play(10) == {numbers[seeding.BOUNDARY]}
    assert play(11) == {numbers[seeding.GUARD]}


@pytest.mark.parametrize("name", SHOPS)
def test_an_edit_that_is_not_live_changes_nothing(tmp_path, name):
    _, play = seeded_shop(tmp_path, name, [seeding.BOUNDARY])
    assert play(11) == "too dear\n"


def test_an_edit_is_named_in_a_narrow_terminal():
    assert seeding.edits_named("seeded_edit_1\n7 is li\nve") == {17}


def game(name="a", group="Python", set_aside=False, **fields):
    return Game(name=name, group=group, set_aside=set_aside, command="game", **fields)


def finding(title, status="verified", attempts=3, kind="exception", site="game.py:1"):
    return {
        "kind": kind,
        "title": title,
        "site": site,
        "steps": [],
        "status": status,
        "quorum": {"attempts": attempts},
    }


def proven(game, findings, live=(), verifies=lambda _: False):
    return counting.proven_bugs(
        findings, lambda each: counting.bugs_shown(game, live, each, counting.text_of(each)), verifies
    )


def test_a_bug_counts_once_under_its_origin():
    listed = game(
        bugs=[Bug(name="shop", report="by a player", pattern="KeyError"), Bug(name="wall", pattern="^hang")]
    )
    findings = [
        finding("KeyError: 1"),
        finding("KeyError: 2", site="game.py:2"),
        finding("Hangs", kind="hang"),
    ]
    findings += [finding("TypeError: 1"), finding("TypeError: 2"), finding("No way on", kind="softlock")]
    assert proven(listed, findings) == {REPORTED: ["shop"], KNOWN: ["wall"], OTHER: ["exception game.py:1"]}


def test_only_proven_findings_of_live_edits_count_in_a_seeded_game():
    def edit(number, *standing):
        return finding(f"NameError: name 'seeded_edit_{number}' is not defined", *standing)

    findings = [
        edit(1),
        edit(2, "flaky"),
        edit(3, "unconfirmed"),
        edit(4, "unconfirmed", 0),
        edit(5, "unconfirmed", 0),
    ]
    findings += [edit(9), finding("KeyError")]
    found = proven(game(edit=["*.py"]), findings, range(6), lambda each: "_5" not in each["title"])
    assert found == {SEEDED: ["edit 1", "edit 4"]}


def pairs(*counts):
    def row(count):
        return Row("", "", "", 1, 1, 1, {SEEDED: 10}, {SEEDED: list("abcdefghij"[:count])})

    return [(row(before), row(after)) for before, after in counts]


def test_totals_keep_classes_and_parts_apart_and_details_hide_what_is_set_aside():
    games = [game("a", edit=["*"]), game("b", "C", edit=["*"]), game("c", set_aside=True, edit=["*"])]
    played = {"a": pairs((1, 2), (3, 6)), "b": pairs((2, 4), (2, 4)), "c": pairs((0, 1), (0, 0))}
    assert list(counting.totals(games, played)) == [
        [SEEDED, "Tuned on", "C", 1, 10, "2.0 (2 to 2)", "4.0 (4 to 4)", "2.00 (2.00 to 2.00)"],
        [SEEDED, "Tuned on", "Python", 1, 10, "2.0 (1 to 3)", "4.0 (2 to 6)", "2.00 (2.00 to 2.00)"],
        [SEEDED, "Tuned on", "All", 2, 20, "4.0 (3 to 5)", "8.0 (6 to 10)", "2.00 (2.00 to 2.00)"],
        [SEEDED, "Set aside", "Python", 1, 10, "0.0 (0 to 0)", "0.5 (0 to 1)", "–"],
    ]
    assert [line[0] for line in counting.details(games, played)] == ["a", "b"]


def test_a_gain_in_one_game_alone_is_within_chance():
    low, high = counting.ratio_interval([[(2, 20)], [(2, 2)], [(2, 2)]])
    assert low == 1 and high > 4


def test_a_game_says_what_it_lacks_and_leaves_no_half_made_folder(tmp_path):
    with pytest.raises(NotReady, match="clone someone/game from GitHub"):
        Prepared(game(repository="someone/game", commit="0" * 40), tmp_path, tmp_path)
    assert not (tmp_path / "a").exists()
    with pytest.raises(NotReady, match="build bin/game in"):
        Prepared(game(built=["bin/game"]), tmp_path, None)


def cloned(folder, files, lost=()):
    """Makes a clone of someone/game without the contents of the lost files. Returns the fields that name it."""
    clone = folder / "game"
    for name, text in files.items():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text(text, encoding="utf-8")

    def git(*arguments):
        return subprocess.check_output(["git", "-C", clone, *arguments], text=True).strip()

    git("init", "--quiet")
    git("add", ".")
    tree = git("write-tree")
    for name in lost:
        blob = git("rev-parse", f"{tree}:{name}")
        (clone / ".git/objects" / blob[:2] / blob[2:]).unlink()
    return {"name": "a", "set_aside": False, "repository": "someone/game", "commit": tree}


@pytest.mark.parametrize("group", ["Web", "Godot"])
def test_a_web_or_godot_game_gets_its_driver_and_target_and_the_usual_hang_timeout(
    tmp_path, monkeypatch, group
):
    monkeypatch.setenv("GODOT", "godot")
    fields = cloned(tmp_path, {"site/index.html": "a"})
    prepared = Prepared(Game(**fields, group=group, target="site"), tmp_path, tmp_path)
    with prepared.project() as project:
        config = tomllib.loads((project / "playtroupe.toml").read_text(encoding="utf-8"))
    assert config == {"driver": group.lower(), "target": str(prepared.source / "site")}
    assert prepared.with_function_names("text") == "text"
    with pytest.raises(ValueError, match="has no command"):
        game(group=group)


def test_files_that_a_clone_lacks_are_named_and_music_gets_a_stand_in(tmp_path):
    files = {
        "index.html": "a",
        "hit.ogg": "b",
        "art/film [1].mp4": "c",
        "song.ogg": "d",
        "music/song.mp3": "e",
    }
    lost = ["art/film [1].mp4", "music/song.mp3", "song.ogg"]
    listed = Game(**cloned(tmp_path, files, lost), group="Web")
    source = Prepared(listed, tmp_path, tmp_path).source
    assert Prepared(listed, tmp_path, None).absent == lost
    assert (source / "index.html").exists() and not (source / lost[0]).exists()
    assert (source / "song.ogg").read_bytes() == b"b"
    assert (source / "music/song.mp3").read_bytes().startswith(b"\xff\xfb")


def test_a_cdn_url_is_pointed_at_a_copy_of_the_npm_file(tmp_path, monkeypatch):
    def install(_, packages):
        (packages.parent / "node_modules/lib").mkdir(parents=True)
        (packages.parent / "node_modules/lib/lib.js").write_text("library")

    monkeypatch.setattr("tests.bench.bugs.games._install", install)
    fields = cloned(tmp_path, {"index.html": '<script src="https://cdn.example/lib.js">'}) | {"group": "Web"}
    with pytest.raises(NotReady, match="none of its pages"):
        Prepared(Game(**fields, urls={"https://cdn.example/other.js": "lib/lib.js"}), tmp_path, tmp_path)
    source = Prepared(
        Game(**fields, urls={"https://cdn.example/lib.js": "lib/lib.js"}), tmp_path, tmp_path
    ).source
    assert (source / "index.html").read_text() == '<script src="node_modules/lib/lib.js">'
    assert (source / "node_modules/lib/lib.js").read_text() == "library"


@pytest.mark.parametrize("kind", ["logged-error", "missing-asset", "softlock"])
def test_a_lesser_finding_counts_only_as_a_listed_bug(kind):
    listed = game(bugs=[Bug(name="door", report="by a player", pattern=f"^{kind}: door")])
    for standing in (("verified", 3), ("unconfirmed", 0)):
        findings = [finding(title, *standing, kind=kind) for title in ("door", "wall")]
        assert proven(listed, findings, verifies=lambda _: True) == {REPORTED: ["door"]}


def test_the_list_is_well_formed():
    games = listed_games()
    assert len({each.name for each in games}) == len(games)
    for each in games:
        assert bool(each.bugs) != bool(each.edit), each.name
        assert all(re.compile(bug.pattern) and not bug.matches("") for bug in each.bugs), each.name
