import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

import playtroupe
from playtroupe.drivers.terminal.screens import emulator
from playtroupe.model.secrets import redacted
from playtroupe.model.size import Size
from playtroupe.reports.model import Report
from tests.model_server import KEY, ModelServer, act, call, script
from tests.personas.conftest import BRIEF
from tests.support import Project, need

SCHEMA = Path(__file__).parents[2] / "docs" / "report.schema.json"
HOSTILE = "</pre><img src=x onerror=alert(1)> ``` [a](http://b.c) @all ]]>"
SECRET = "hunter2-very-secret"
GAME = f"""\
import os
print("\\033[31mThe cellar\\033[0m", {HOSTILE!r})
print("token", os.environ["GAME_TOKEN"])
lit = False
while command := input("> "):
    if command == "dig" and lit:
        raise KeyError({HOSTILE!r} + os.environ["GAME_TOKEN"])
    lit |= command == "light"
    print("A lamp burns. Now what?" if lit else "It is dark.")
"""
pytestmark = pytest.mark.xdist_group("reports")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reported"))
    project.write("game.py", GAME)
    project.write("brief.toml", BRIEF)
    inputs = {"keys": [], "inputs": [{"line": "light"}, {"line": "dig"}], "pace": "turns", "clock": "virtual"}
    project.configure(
        command=[sys.executable, "-S", "game.py"], inherit_env=["GAME_TOKEN"], goals=["lamp burns"], **inputs
    )
    claim = call("report_bug", title=HOSTILE, expected=HOSTILE, observed="\x1b[2J", quote="It is dark")
    answer = script(
        act("dig", commentary=HOSTILE),
        claim,
        call("note", kind="lost", text=HOSTILE),
        summary=call("write_summary", answer=HOSTILE),
    )
    with ModelServer(answer) as server, pytest.MonkeyPatch.context() as patch:
        for name, value in {"GAME_TOKEN": SECRET, "ANTHROPIC_API_KEY": KEY}.items():
            patch.setenv(name, value)
        patch.chdir(project.folder)
        settings = {"personas": ["completionist"], "base_url": server.url, "confirm": lambda _: True}
        playtroupe.playtest(actions=40, seed=1, workers=1, out="out", **settings)
        yield project


def text_of(project, name):
    return (project.folder / "out" / name).read_text()


def test_the_json_follows_the_published_schema(played):
    schema = json.loads(SCHEMA.read_text())
    assert schema == Report.model_json_schema(), "run: make schema"
    document = json.loads(text_of(played, "report.json"))
    jsonschema.validate(document, schema)
    report = Report.model_validate(document)
    assert not any(
        part.model_extra for part in (report, report.findings[0], report.claims[0], report.personas[0])
    )
    assert [frame.action for frame in report.findings[0].frames] == [
        "the game starts",
        '"light"',
        '"dig"',
    ]
    assert (
        report.curve[-1][1] == 40
        and report.places
        and {"version", "game_hash", "pack"} <= report.provenance.keys()
    )
    later = played.cli("report", "--json").json
    assert {name: later[name] for name in ("summary", "curve", "places", "provenance", "personas")} == {
        name: document[name] for name in ("summary", "curve", "places", "provenance", "personas")
    }


def test_a_report_can_cover_one_run(played):
    persona, bots = (played.cli("report", "--json", "--run", run).json for run in ("completionist", "bots"))
    assert [(len(each["findings"]), len(each["claims"])) for each in (persona, bots)] == [(0, 1), (1, 0)]
    assert played.cli("report", "--run", "nobody").code == 64


def test_no_format_holds_a_secret_or_an_escape_code(played):
    finding = json.loads(text_of(played, "report.json"))["findings"][0]["id"]
    texts = [text_of(played, name) for name in ("report.json", "report.md", "report.html", "junit.xml")]
    for text in (*texts, played.cli("export", finding).out, played.cli("export", finding, "--cast").out):
        assert "[secret]" in text and SECRET not in text and "\x1b" not in text


def test_markdown_and_junit_keep_text_as_text(played):
    rendered = MarkdownIt("commonmark", {"html": True}).render(text_of(played, "report.md"))
    assert not any(tag in rendered for tag in ("<img", "<a ")) and rendered.count("&lt;/pre&gt;&lt;img") >= 5
    assert (
        rendered.index("Is the stall fair?")
        < rendered.index("Verified findings")
        < rendered.index("Claims (")
    )
    suite = ElementTree.fromstring(text_of(played, "junit.xml")).find("testsuite")
    assert suite.get("failures") == "1" and HOSTILE in suite.find("testcase/failure").text


def test_an_asciicast_plays_to_the_failing_screen(played):
    finding = json.loads(text_of(played, "report.json"))["findings"][0]["id"]
    header, *events = map(json.loads, played.cli("export", finding, "--cast").out.splitlines())
    screen = emulator()[1](Size(header["width"], header["height"]))
    for _, _, output in events[:-1]:
        screen.feed(output.encode())
    assert (header["version"], len(events)) == (2, 4)
    assert "KeyError" in screen.text() and screen.text().endswith('Step 2: "dig"')


def test_the_html_stands_alone_and_its_player_steps_in_chromium(played):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=need("chromium-headless-shell"), args=["--disable-background-networking"]
        ).new_page()
        events = []
        for name in ("request", "dialog", "pageerror", "console"):
            page.on(name, lambda _, name=name: events.append(name))
        page.goto((played.folder / "out" / "report.html").as_uri())
        assert page.locator("h2").first.inner_text() == "Is the stall fair?"
        assert page.locator(".lead .answer").inner_text() == HOSTILE and page.locator("img").count() == 0
        shown = page.locator("figure:visible")
        assert "KeyError" in shown.inner_text()
        page.get_by_role("button", name="Back").click()
        assert "Step 1 of 2" in shown.inner_text() and "KeyError" not in shown.inner_text()
        assert (
            shown.get_by_text("The cellar").evaluate("e => getComputedStyle(e).color") == "rgb(224, 108, 117)"
        )
        page.set_viewport_size({"width": 380, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        assert events == ["request"]


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (f"a {KEY} b", "a [secret] b"),
        ("ghp_" + "a" * 36, "[secret]"),
        ("postgres://ada:pw@db/x", "postgres://[secret]@db/x"),
        ("hunter2-very\n-secret", "[secret]"),
        ("Take the key. The password is swordfish. task-list-of-the-day", None),
    ],
)
def test_secrets_are_redacted_and_a_games_words_are_not(text, clean):
    assert redacted(text, SECRET, "key") == (clean or text)
