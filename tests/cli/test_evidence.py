"""replay, verify, minimize and findings."""

import json
import os
import pty
from contextlib import suppress

import pytest

from playtroupe.model.text import printed_text

STEPS = [{"line": "take"}, {"line": "open"}, {"line": "enter"}]


def edited(project, finding, **changes):
    data = json.loads((project.folder / finding["replay"]).read_text())
    return project.write("edited.json", json.dumps(data | changes))


def test_a_finding_is_shrunk_and_replays_by_file_and_id_after_the_project_moves(found):
    project, finding = found
    assert (finding["steps"], finding["minimal"]) == (STEPS, True)
    assert project.cli("findings", "--json").json["findings"] == [finding]
    below = project.write("docs/notes.txt", "").parent
    for name, folder in (
        (finding["id"][:4], below),
        (project.folder / finding["replay"], below.parent.parent),
    ):
        ran = project.cli("replay", "--json", name, cwd=folder)
        assert (ran.code, ran.json["reproduced"], ran.json["diverged_at"]) == (0, True, None)
        assert ran.json["screen"] == finding["screen"]


def test_the_wrong_kind_of_name_is_explained(found):
    project, finding = found
    project.write("pyproject.toml", "[project]")
    for arguments, message in (
        (("run", finding["replay"]), "is a replay, not a game"),
        (("run", "pyproject.toml"), "is not a Playtroupe config"),
        (("replay", "playtroupe.toml"), "is a config, not a replay"),
        (("replay", "abc\udcff"), "neither a file nor a finding"),
        (("findings", "--job", "\udcff"), "There is no job"),
    ):
        ran = project.cli(*arguments)
        assert (ran.code, message in ran.err) == (3, True), ran.err


def test_a_changed_game_gives_the_step_and_a_diff(found):
    project, finding = found
    game = project.folder / "trouble"
    game.write_bytes(game.read_bytes().replace(b"door is open", b"gate is open"))
    ran = project.cli("replay", "--json", finding["id"])
    assert (ran.json["reproduced"], ran.json["diverged_at"]) == (True, 2)
    assert "-The door is open.\n+The gate is open." in ran.json["diff"]
    assert ran.json["notes"] == ["The game has changed since this was recorded."]


def test_once_fixed_it_no_longer_reproduces(found):
    project, finding = found
    game = project.folder / "trouble"
    game.write_bytes(game.read_bytes().replace(b"enter\0", b"fixed\0"))
    assert [project.cli(command, finding["id"]).code for command in ("replay", "minimize", "verify")] == [
        1
    ] * 3
    (now,) = project.cli("findings", "--json").json["findings"]
    assert (now["status"], now["steps"]) == ("unconfirmed", STEPS)


def test_trying_it_on_another_game_leaves_the_finding_alone(found):
    project, finding = found
    project.write("other.toml", 'command = ["sh", "-c", "echo Hi; cat"]')
    assert project.cli("verify", finding["id"], "--game", "other.toml").code == 1
    assert project.cli("findings", "--json").json["findings"] == [finding]


@pytest.mark.slow
def test_minimizing_a_file_writes_another_beside_it(found):
    project, finding = found
    path = edited(project, finding, steps=[each for step in STEPS for each in ({"line": "look"}, step)])
    before = path.read_bytes()
    done = project.cli("minimize", "--json", path).json
    assert (done["original_actions"], done["actions"], done["replay"]) == (6, 3, "edited.min.json")
    assert path.read_bytes() == before
    assert project.cli("verify", "--json", done["replay"]).json["quorum"] == {"reproduced": 3, "attempts": 3}


@pytest.mark.slow
def test_a_playtestr_replay_of_a_crash_is_minimized(found):
    project, _ = found
    actions = [{"key": f"{word}\r"} for word in ("look", "take", "poke")]
    replay = {"version": 1, "targetId": "t", "command": "./trouble", "terminal": {}, "actions": actions}
    done = project.cli("minimize", "--json", project.write("old.json", json.dumps(replay))).json
    assert (done["status"], done["actions"]) == ("verified", 1)


def test_a_suspicion_replays_and_is_never_called_verified(project):
    project.configure(command=["sh", "-c", "echo Your gold is undefined now.; cat"], keys=["Enter"])
    (finding,) = project.run(actions=2).json["findings"]
    verdict = project.cli("verify", "--json", finding["id"]).json
    assert (finding["status"], verdict["status"], verdict["reproduced"]) == (
        "unconfirmed",
        "unconfirmed",
        True,
    )


def test_a_crash_of_pure_chance_is_flaky(project):
    script = 'echo Hi; read l; [ "$(od -An -N1 -tu1 /dev/urandom)" -lt 128 ] && kill -SEGV $$'
    replay = {"format": 1, "game": {"command": ["sh", "-c", script]}, "seed": 1, "size": "80x24"}
    replay |= {"clock": "real", "finding": {"kind": "crash", "identity": "SIGSEGV"}, "steps": ["Enter"]}
    path = project.write("chance.json", json.dumps(replay))
    # Three tosses agree one time in four.
    tries = (project.cli("verify", "--json", path) for _ in range(20))
    flaky = next(ran for ran in tries if ran.json["quorum"]["reproduced"] in (1, 2))
    assert (flaky.code, flaky.json["status"]) == (1, "flaky")


def test_text_that_differs_between_replays_is_learned_as_volatile(project):
    script = "echo Ticket $(od -An -N8 -tx8 /dev/urandom); read l; kill -SEGV $$"
    project.configure(command=["sh", "-c", script], clock="real", pace="turns", keys=["Enter"])
    (finding,) = project.run(actions=1).json["findings"]
    assert json.loads((project.folder / finding["replay"]).read_text())["volatile"] == [[0, 7, 23]]
    assert project.cli("replay", "--json", finding["id"]).json["diverged_at"] is None


def test_watching_draws_each_step_in_colour_and_passes_on_no_other_codes(found):
    project, finding = found
    path = edited(project, finding, steps=[{"line": "paint"}, *STEPS])
    ours, theirs = pty.openpty()
    drawn = b""
    with project.start("replay", "--watch", "--speed", 100, path, stdout=theirs) as process:
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(65536):
                drawn += chunk
    during, after = drawn.decode().split("\x1b[?1049l")
    assert process.returncode == 0
    assert 'Step 4 of 4: "enter"' in during
    assert "38;5;1mred" in during
    assert not any(code in during + after for code in ("\x1b]", "\x9b", "\u202e", "\a"))
    assert "Reproduced: Segmentation fault" in printed_text(after)
