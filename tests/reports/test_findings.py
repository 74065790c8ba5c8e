"""A finding reads like a bug report."""

import io
import json
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from playtroupe.cli import progress
from playtroupe.evidence import spots
from playtroupe.evidence.causes import same_cause
from playtroupe.model.actions import Click, Drag, Key, Resize, Text, Use
from playtroupe.model.config import Config
from playtroupe.model.controls import Box, Control
from playtroupe.model.game import Game, Setup
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import Awaited, Phase, PhaseBegan
from playtroupe.model.results.findings import Finding, Status, ranked
from playtroupe.model.results.triage import Mark, Triage
from playtroupe.model.scene import Scene, Thing
from playtroupe.model.size import STANDARD_SIZE, Size
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.perception.captions import caption_of
from playtroupe.project import triage
from playtroupe.project.briefs import brief_path
from playtroupe.project.games import load_game
from playtroupe.reports.alike import told_apart
from playtroupe.reports.excerpts import last_screens
from playtroupe.reports.plain import finding_lines
from playtroupe.reports.steps import steps_line
from playtroupe.store.store import Store
from playtroupe.tui.panes.finding_text import finding_row

ARENA = """\
while True:
    print("1. Attack\\n2. Potion")
    if input("> ") == "2" and input("Drink it? (y/n) ") == "y":
        if input("Say a word: ") == "stats":
            raise KeyError("stats")
"""
WINDOW = Observation(
    "\n  Strike\n\n\n\n\n\n\n\n  Gold: NaN",
    size=Size(30, 10),
    full_screen=True,
    surface=Size(300, 200),
    controls=(
        Control("TextureButton", box=Box(10, 10, 80, 40)),
        Control("TextureButton #2", box=Box(250, 10, 40, 40)),
    ),
    scene=Scene(things=(Thing("body", "Goblin", at=(150, 100)),)),
)
ERROR = Symptom(Kind.EXCEPTION, "error: addwstr() returned ERR", "error in game.py draw", "game.py:7")


def a_finding(name, *actions, symptom=ERROR, size=STANDARD_SIZE, **fields):
    fields = {"status": Status.VERIFIED, "reproduced": 3, "attempts": 3} | fields
    return Finding(name, "game", symptom, Replay(Setup(size=size), actions, symptom), "", **fields)


def test_a_finding_is_told_in_the_games_words_from_its_run_to_its_fix(project):
    project.write("main.py", ARENA)
    inputs = [{"line": line} for line in ("1", "2", "y", "stats")]
    project.configure(command=[sys.executable, "-S", "main.py"], keys=[], inputs=inputs, pace="turns")
    ran = project.run("--black-box", actions=150).json
    (found,) = ran["findings"]
    assert ran["game"] == project.folder.name
    assert {"leak", "layout"}.isdisjoint(each["kind"] for each in ran["experiments"])
    assert 'Potion → Drink it? "y" → "stats"' in project.cli("findings").out
    assert "2. Choose `Potion`. Type `2` and press `Enter`" in project.cli("export", found["id"]).out

    game = load_game(project.folder)
    stored = triage.finding(game, found["id"])
    longer = Replay(stored.replay.setup, (Text("1"), *stored.replay.actions), stored.symptom)
    with closing(Store(project.folder)) as store:
        store.save_finding(replace(stored, replay=longer, minimal=False), game)
    kept = project.cli("keep", found["id"], "--json")
    assert "first, from 4 actions" in kept.err
    assert len(json.loads((project.folder / kept.json["kept"][0]).read_text())["steps"]) == 3

    project.write("main.py", ARENA.replace('raise KeyError("stats")', 'print("Strength 3")'))
    assert project.cli("check").code == 0
    assert f"{found['id']}  fixed exception" in project.cli("findings").out
    assert not any("no longer shows" in note for note in project.run("--black-box").json["notes"])
    assert f"{found['id']}  fixed exception" in project.cli("findings").out
    project.write("main.py", ARENA)
    assert project.cli("verify", found["id"]).code == 0
    assert f"{found['id']}  verified exception" in project.cli("findings").out


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (Use("TextureButton"), "Strike"),
        (Use("TextureButton #2", times=3), "TextureButton at the top right ×3"),
        (Click(155, 95), "click “Goblin”"),
        (Click(40, 190, "right"), "right-click “Gold: NaN”"),
        (Drag(20, 20, 150, 100), "drag “Strike” to “Goblin”"),
        (Click(290, 190), "click the bottom right (290,190)"),
    ],
)
def test_a_click_names_what_is_under_it(action, words):
    assert steps_line(Replay(Setup(), (action,), captions=(caption_of(action, WINDOW),))) == words


def test_a_confirmed_suspicion_has_one_status():
    finding = a_finding("a", status=Status.UNCONFIRMED, triage=Triage(Mark.CONFIRMED))
    row = "".join(text for text, _ in finding_row(finding.entry, 120))
    for text in (row, "\n".join(finding_lines(finding))):
        assert text.count("confirmed") == 1 and "unconfirmed" not in text


def test_rows_with_one_title_differ_however_narrow_the_list():
    sites = {"aaaa": "game.py:7", "bbbb": "game.py:9", "cccc": "", "dddd": ""}
    entries = [a_finding(name, symptom=replace(ERROR, site=site)).entry for name, site in sites.items()]
    tags = told_apart(entries)
    rows = {"".join(text for text, _ in finding_row(each, 46, tag=tags[each.id])) for each in entries}
    assert len(rows) == 4 and set(map(len, rows)) == {46}


def test_one_error_on_small_screens_is_one_cause():
    at_start = replace(ERROR, kind=Kind.STARTUP_FAILURE, title=f"Fails to start: {ERROR.title}")
    first = a_finding("a", symptom=at_start, size=Size(20, 5)).replay
    elsewhere = replace(ERROR, site="game.py:30", identity="error in game.py status")
    assert same_cause(first, a_finding("b", Resize(Size(40, 12)), symptom=elsewhere).replay, STANDARD_SIZE)
    assert same_cause(first, a_finding("c", Key("i")).replay, STANDARD_SIZE)
    assert not same_cause(first, a_finding("d", Key("i"), symptom=elsewhere).replay, STANDARD_SIZE)


def test_what_players_would_meet_comes_first():
    findings = [
        a_finding("fixed", triage=Triage(Mark.FIXED)),
        a_finding("flaky", status=Status.FLAKY),
        a_finding("pasted", Text("x" * 500)),
        a_finding("cramped", size=Size(20, 5)),
        a_finding("deep", *[Key("a")] * 30),
        a_finding("soon", Key("a"), Key("b")),
    ]
    assert [each.id for each in ranked(findings)] == ["soon", "deep", "cramped", "pasted", "flaky", "fixed"]


@pytest.mark.parametrize(
    ("start", "name"),
    [
        ("python3 main.py", "Moon Base"),
        ("python3 -u src/lander.py --easy", "lander"),
        ("python3 -m orbit.main", "orbit"),
        ("./build/game", "Moon Base"),
        ("npm start", "Moon Base"),
        ("love .", "Moon Base"),
        ("/usr/games/mille", "mille"),
    ],
)
def test_a_game_is_called_by_its_name(start, name):
    folder = Path("/games/Moon Base")
    assert Game(Config(command=start.split()), folder, folder).name == name


def test_a_brief_keeps_the_name_that_it_had(tmp_path):
    game = Game(Config(command=["python3", "main.py"]), tmp_path, tmp_path)
    assert brief_path(game).name.startswith("python3-main-py.")


def test_the_screen_opens_at_the_prompt_that_was_answered():
    before = "\n".join([*(f"line {number}" for number in range(20)), "How many?"])
    after = before.partition("\n")[2] + " -5\nYou now have 105 gold."
    finding = a_finding("a", Text("-5"))
    finding = replace(finding, screen=after, replay=replace(finding.replay, screens=(before, after)))
    earlier, last = last_screens(finding)
    assert not earlier and last.startswith("…\nline 13\n") and last.endswith("105 gold.")


def test_a_picture_is_marked_at_what_its_finding_quotes():
    blank = io.BytesIO()
    Image.new("RGB", (300, 200)).save(blank, "PNG")
    boxes = spots.trouble_in(WINDOW, replace(ERROR, title="It shows “NaN”"), [Use("TextureButton")])
    left, top, right, _ = Image.open(io.BytesIO(spots.with_marks(blank.getvalue(), WINDOW, boxes))).getbbox()
    assert left < 20 < 110 < right < 130 and 160 < top < 180
    assert spots.trouble_in(WINDOW, ERROR, [Use("TextureButton")]) == [WINDOW.controls[0].box]


def test_only_a_slow_start_says_in_a_log_what_it_waits_for(monkeypatch, capsys):
    with progress.Progress(10) as shown:
        shown.show(Awaited("something quick"))
        monkeypatch.setattr(progress, "_SECONDS_OF_A_SLOW_START", 0)
        shown.show(Awaited("the first screen"))
        said, deadline = "", time.monotonic() + 20
        while not said and time.monotonic() < deadline:
            said = capsys.readouterr().err
        shown.show(PhaseBegan(Phase.PLAYING, {}))
    assert said == "Waiting for the first screen…\n"
