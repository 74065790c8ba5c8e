import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import playtroupe
from tests.support import Project

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
FIX = ('{}["gold"]', "100")
pytestmark = pytest.mark.xdist_group("gate")


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("kept"))
    project.add("vault.py")
    inputs = [{"line": word} for word in ("take", "open", "enter", "leave")]
    fixed = {"keys": [], "inputs": inputs, "vary_size": False, "pace": "turns", "clock": "virtual"}
    project.configure(command=[sys.executable, "-S", "vault.py"], goals={"rich": "Rich at last"}, **fixed)
    assert project.run(actions=150).code == 1
    assert len(project.cli("keep", "--all", "--json").json["kept"]) == 2
    return project


@pytest.fixture
def clone(kept, tmp_path):
    """As a colleague has it: in another folder, with no store."""
    return Project(
        shutil.copytree(kept.folder, tmp_path / "clone", ignore=shutil.ignore_patterns(".playtroupe"))
    )


def edit(project, *changes, name="vault.py"):
    text = (project.folder / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    project.write(name, text)


def standings(project):
    return [check.standing for check in playtroupe.check(project.folder)]


def test_a_demos_bug_is_kept_moved_fixed_and_seen_to_regress(project, tmp_path):
    shutil.copytree(Path(playtroupe.__file__).parent / "demos" / "manor", project.folder / "manor")
    inputs = [{"line": "look"}, {"line": "drop letter"}]
    project.configure(command=[sys.executable, "-m", "manor"], keys=[], inputs=inputs, pace="turns")
    (finding,) = project.run(actions=20).json["findings"]
    (name,) = project.cli("keep", finding["id"], "--json").json["kept"]
    text = (project.folder / name).read_text()
    assert str(tmp_path) not in text and sys.prefix not in text and len(text) < 1250
    moved = Project(project.folder.rename(tmp_path / "elsewhere"))
    shutil.rmtree(moved.folder / ".playtroupe")
    patch = ("self.carried.remove(thing)", "self.carried = [each for each in self.carried if each != thing]")
    for change, code, status in (
        (None, 1, "still-failing"),
        (patch, 0, "fixed"),
        (patch[::-1], 1, "regressed"),
    ):
        edit(moved, *[change] * bool(change), name="manor/game.py")
        ran = moved.cli("check", "--json")
        assert (ran.code, [each["status"] for each in ran.json["checks"]]) == (code, [status])
    assert moved.cli("check", "--allow-known").code == 1
    assert not (moved.folder / ".playtroupe").exists()


def test_cosmetic_changes_do_not_break_it(clone):
    looks = [("The Vault.", "\\033[1;33m=== THE GREAT VAULT ===\\033[0m\\n\\n"), ('"> "', '"What now? "')]
    looks += [
        ("You pocket the brass key.", "Got it."),
        ("Hinges groan", "  \\033[32mHINGES\\033[0m groan loudly"),
    ]
    edit(clone, ("held = opened", "\n\n# Moved down.\nheld = opened"), *looks)
    assert standings(clone) == ["still-failing", "route-holds"]
    edit(clone, FIX)
    assert standings(clone) == ["fixed", "route-holds"]


def test_a_bug_and_a_route_are_found_again_behind_a_new_question_and_their_files_updated(clone):
    edit(clone, ("held = opened = False", "held = opened = False\ninput('Your name? ')"))
    finding, route = playtroupe.check(clone.folder, record=True)
    assert (finding.standing, route.standing) == ("still-failing", "route-holds")
    assert all(each.healed and "added at the start" in each.detail for each in (finding, route))
    assert "--update" in finding.detail and len(json.loads(finding.path.read_text())["steps"]) == 3
    assert "commit that" in clone.cli("check", "--update").out
    assert [(each.standing, each.healed) for each in playtroupe.check(clone.folder)] == [
        ("still-failing", False),
        ("route-holds", False),
    ]


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        (('== "open"', '== "qwx" + "zv"'), "another way from step 2"),
        (("held = True", "raise SystemExit"), "ends at step 1"),
        (("held = opened = False", "def ("), "no longer starts: SyntaxError"),
    ],
)
def test_a_bug_that_is_no_longer_reached_is_not_called_fixed(clone, change, detail):
    edit(clone, change)
    finding, route = playtroupe.check(clone.folder, record=True)
    assert (finding.standing, route.standing, finding.passed) == ("not-judged", "route-broken", False)
    assert detail in finding.detail and '"status": "open"' in finding.path.read_text()


def test_a_kept_file_plays_the_config_as_it_is_now(clone):
    shutil.copy(clone.folder / "vault.py", clone.folder / "old.py")
    edit(clone, FIX)
    assert playtroupe.check(clone.folder, record=True)[0].standing == "fixed"
    edit(clone, ("vault.py", "old.py"), name="playtroupe.toml")
    finding, _ = playtroupe.check(clone.folder)
    assert finding.standing == "regressed" and "the command in playtroupe.toml" in finding.detail


def test_an_interpreter_in_a_system_folder_can_be_kept(project):
    project.write(
        "game.sh", "while printf '1) Go  2) Stay > '; read a; do [ \"$a\" = 1 ] && kill -SEGV $$; done"
    )
    project.configure(command="/bin/sh game.sh", env={"PATH": "elsewhere"})
    assert project.run(actions=100).code == 1
    assert project.cli("keep", "--all").code == 0


@pytest.mark.parametrize(
    ("instead", "said"), [("1 / 0", "ZeroDivisionError"), ("any(iter(int, 1))", "Hangs")]
)
def test_a_bug_that_fails_in_another_way_is_not_fixed(clone, instead, said):
    edit(clone, ('{}["gold"]', instead))
    edit(clone, ("command =", "timeouts.hang = 0.3\ncommand ="), name="playtroupe.toml")
    (finding,) = playtroupe.check(next(clone.folder.glob("playtroupe-kept/key*")))
    assert finding.standing == "still-failing" and said in finding.detail


def test_nothing_kept_is_not_a_pass(project):
    ran = project.cli("check", "--json")
    assert ran.code == 3 and "playtroupe keep" in ran.json["next_step"]


def test_in_ci_only_new_findings_fail_and_jobs_compare(clone):
    edit(clone, ("held = opened", "\n\nheld = opened"))
    first = clone.run(actions=150, env={"CI": "true"})
    assert (first.code, [each["known"] for each in first.json["findings"]]) == (0, [True])
    edit(clone, FIX, ('print("Nothing happens.")', "assert command != 'enter'"))
    second = clone.run(actions=150, env={"CI": "true"})
    assert (second.code, [each["known"] for each in second.json["findings"]]) == (1, [False])
    changes = clone.cli("compare", first.json["job"], "--json").json
    titles = {name: [each["title"] for each in changes[name]] for name in ("new", "fixed", "persisting")}
    assert titles == {"new": ["AssertionError"], "fixed": ["KeyError: 'gold'"], "persisting": []}, (
        second.json["notes"]
    )


@pytest.mark.slow
def test_the_pytest_example_fails_until_the_fix(clone):
    clone.write("tests/test_playtests.py", (EXAMPLES / "test_playtests.py").read_text())

    def outcome():
        env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(
            [sys.executable, "-m", "pytest", "-q"], cwd=clone.folder, env=env, capture_output=True, text=True
        ).stdout

    assert "1 failed, 1 passed" in outcome()
    edit(clone, FIX)
    assert "2 passed" in outcome()


def test_pruning_keeps_what_is_kept(kept, tmp_path):
    project = Project(shutil.copytree(kept.folder, tmp_path / "copy"))
    assert project.cli("prune", "--json").json["jobs"] == []
    pruned = project.cli("prune", "--keep", 0, "--json").json
    assert (len(pruned["jobs"]), pruned["findings"], project.cli("jobs", "--json").json["jobs"]) == (
        1,
        [],
        [],
    )
    assert len(project.cli("findings", "--json").json["findings"]) == 1
    other = Project(
        shutil.copytree(kept.folder, tmp_path / "other", ignore=shutil.ignore_patterns("playtroupe-kept"))
    )
    assert len(other.cli("prune", "--keep", 0, "--json").json["findings"]) == 1
    assert list((other.folder / ".playtroupe" / "findings").iterdir()) == []


def test_the_operation_log_holds_no_content(kept):
    lines = [
        json.loads(line) for line in (kept.folder / ".playtroupe" / "operations.log").read_text().splitlines()
    ]
    assert [(line["stage"], line.get("code")) for line in lines if "player" not in line] == [
        ("checking", None),
        ("playing", None),
        ("proving", "exit 1"),
    ]
    assert all(line.keys() <= {"at", "job", "player", "stage", "ms", "code"} for line in lines)
    assert "vault" not in json.dumps(lines).lower()
