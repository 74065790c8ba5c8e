"""A game's secrets stay out of all that is shown or shared, and a replay cannot ask for more than the config."""

import base64
import json
import sys
import zlib

import pytest

from playtroupe.model.errors import InputError
from playtroupe.model.formats.replay_format import parse_replay
from playtroupe.project.subjects import load_subject

SHORT = "fakeconfigvalue12345"
LONG = "".join(f"{n:x}q{n * n}" for n in range(40, 60))
GAME = """
import os
print("Session", os.environ["LONG_SECRET"])
while input("1) Log in\\n2) Wait\\n> ") != "1":
    print("Key", os.environ["GAME_API_KEY"][:15])
why = " was refused by the server, after all of three tries, as was "
raise OSError(os.environ["GAME_API_KEY"] + why + os.environ["LONG_SECRET"])
"""
REPLAY = {
    "format": 1,
    "game": {"command": ["true"]},
    "seed": 1,
    "size": "80x24",
    "clock": "real",
    "steps": [],
}


def parts_in(text):
    flat = text.replace("\\n", "").replace("\n", "")
    return [
        secret[n : n + 12]
        for secret in (SHORT, LONG)
        for n in range(len(secret) - 11)
        if secret[n : n + 12] in flat
    ]


def test_no_part_of_a_secret_is_printed_reported_or_kept(project):
    project.write("game.py", GAME)
    project.configure(
        command=[sys.executable, "game.py"],
        inherit_env=["LONG_SECRET"],
        env={"GAME_API_KEY": SHORT},
        vary_size=False,
    )
    env = {"LONG_SECRET": LONG}
    ran = project.run("--out", "out", env=env)
    (finding,) = ran.json["findings"]
    assert finding["title"].startswith("OSError: [secret] was refused")
    later = [project.cli(*words, env=env) for words in (("keep", "--all"), ("replay", finding["id"]))]
    assert [each.code for each in later] == [0, 0]
    folders = ("out", "playtroupe-kept", ".playtroupe/findings")
    files = [path for name in folders for path in (project.folder / name).rglob("*") if path.is_file()]
    texts = [text for each in (ran, *later) for text in each[1:]] + [path.read_text() for path in files]
    texts += parse_replay(json.loads((project.folder / finding["replay"]).read_text()), "f").replay.screens
    assert parts_in("".join(texts)) == []
    assert json.loads(next(project.folder.glob("playtroupe-kept/*")).read_text())["secret_env"] == [
        "GAME_API_KEY"
    ]


@pytest.mark.parametrize(
    ("fields", "asked"),
    [
        ({"game": {"command": ["true"], "cwd": ".."}}, "to start in"),
        ({"game": {"command": ["true"], "inherit_env": ["MY_TOKEN"]}}, "your variable MY_TOKEN"),
        ({"format": 2, "secret_env": ["MY_TOKEN"]}, "your variable MY_TOKEN"),
    ],
)
def test_a_replay_cannot_choose_a_folder_or_a_variable_without_trust(project, monkeypatch, fields, asked):
    monkeypatch.setenv("MY_TOKEN", "fake-token-value")
    project.write("theirs.json", json.dumps(REPLAY | fields))
    refused = project.cli("replay", "theirs.json")
    assert refused.code == 3 and asked in refused.err
    assert project.cli("replay", "theirs.json", "--trust").code == 0
    project.configure(command="true", cwd="..", inherit_env=["MY_TOKEN"])
    assert project.cli("replay", "theirs.json").code == 0


@pytest.mark.parametrize(
    "screens", [b'["' + b"a" * (17 << 20) + b'"]', b"[" + b"[]," * (1 << 20) + b"[]]"], ids=["long", "many"]
)
def test_screens_that_unpack_to_too_much_are_left_out(screens):
    packed = base64.b64encode(zlib.compress(screens, 1)).decode()
    assert parse_replay(REPLAY | {"screens": packed}, "f").replay.screens == ()


@pytest.mark.parametrize("count", [100_001, 2_000_000])
def test_a_replay_of_too_many_steps_is_refused(project, count):
    path = project.write("long.json", json.dumps(REPLAY | {"steps": ["a"] * count}))
    with pytest.raises(InputError) as refusal:
        load_subject(str(path))
    assert "100,000 steps" in str(refusal.value)
