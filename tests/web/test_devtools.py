"""Our own line to the browser, beside Playwright's."""

import tempfile
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from playtroupe.drivers.web import keyboard
from playtroupe.model.actions import Key, Wait
from playtroupe.model.errors import ToolFault
from playtroupe.model.observation import Activity
from tests.web.conftest import Web

pytestmark = pytest.mark.xdist_group("web pages")
ECHO = "<p id=out>-</p><script>onkeydown = (event) => out.textContent = event.code</script>"


def main_process(web):
    browser = web.driver._browser
    return browser.wait(browser._processes(), 60)[0]


def test_our_keys_are_the_events_that_playwright_makes(web, monkeypatch):
    session = web.open(
        """<textarea id=field></textarea><script>
        let events = [];
        const shown = "type key code keyCode charCode which location repeat shiftKey isTrusted data inputType".split(" ");
        for (const type of ["keydown", "keypress", "input", "keyup"])
          addEventListener(type, (event) => events.push(shown.map((name) => event[name]).join()));
        window.playtroupeState = () => ({ events: events.splice(0).join(";") });
        field.focus();</script>"""
    )
    keys = [*map(Key, keyboard.COMMON_KEYS), Key("a", 100)]
    ours = [session.act(key).state["events"] for key in keys]
    monkeypatch.setattr(keyboard, "COMMON_KEYS", {})
    session = web.again()
    assert ours == [session.act(key).state["events"] for key in keys]
    assert all(events.startswith("keydown") and ";keyup" in events for events in ours) and len(ours) > 40


def test_long_messages_cross_whole_in_both_directions_for_both_users(web):
    web.open(ECHO)
    browser, tab, text = web.driver._browser, web.driver._tabs[None], "é\0語" * 300_000

    async def echo():
        theirs = await tab.page.evaluate("(text) => window.kept = text", text)
        ours = await tab.session.send("Runtime.evaluate", {"expression": f"kept + '{'x' * 10**6}'"})
        return theirs, ours["result"]["value"]

    assert browser.wait(echo(), 60) == (text, text + "x" * 10**6)


def test_it_is_in_use_and_opens_no_port(web):
    web.open(ECHO)
    assert type(web.driver._tabs[None].session).__name__ == "_OwnSession"
    assert [each for each in main_process(web).net_connections() if each.status == psutil.CONN_LISTEN] == []


@pytest.mark.parametrize("action", [Key("a"), Wait(100)])
def test_a_tab_that_closes_ends_its_episode_with_no_finding(web, action):
    session = web.open(ECHO)
    browser, tab = web.driver._browser, web.driver._tabs[None]
    browser.wait(tab.session.send("Page.close"), 60)
    while not session.latest.over:
        session.act(action)
    assert (session.latest.activity, session.symptom) == (Activity.EXITED, None)
    assert web.open(ECHO).act(Key("b")).text.strip() == "KeyB"


@pytest.mark.parametrize("action", [Key("a"), Wait(100)])
def test_a_browser_that_dies_is_never_blamed_on_the_game(tmp_path, action):
    web = Web(tmp_path)
    with closing(web.driver):
        session = web.open(ECHO)
        main_process(web).kill()
        with pytest.raises(ToolFault, match="the game is not at fault"):
            session.act(action)


def test_a_browser_that_stalls_is_not_a_game_that_hangs(tmp_path, monkeypatch):
    monkeypatch.setattr("playtroupe.drivers.web.browser._ANSWER_SECONDS", 1)
    web = Web(tmp_path)
    with closing(web.driver):
        web.open(ECHO)
        session, process = web.again(patience=2), main_process(web)
        process.suspend()
        try:
            with pytest.raises(ToolFault, match="the game is not at fault"):
                session.act(Key("a"))
        finally:
            process.resume()


@pytest.mark.parametrize("obstacle", ["long path", "no python"])
def test_where_it_cannot_be_set_up_playwright_carries_everything(tmp_path, monkeypatch, obstacle):
    with tempfile.TemporaryDirectory() as short:
        (folder := Path(short, "t" * (120 if obstacle == "long path" else 1))).mkdir()
        monkeypatch.setattr(tempfile, "tempdir", str(folder))
        if obstacle == "no python":
            monkeypatch.setattr("sys.executable", "/no/python")
        web = Web(tmp_path)
        with closing(web.driver):
            assert web.open(ECHO).act(Key("b")).text.strip() == "KeyB"
            assert type(web.driver._tabs[None].session).__name__ == "CDPSession"
        assert list(folder.iterdir()) == []
