"""The mirror, the streams, the mouse, the themes and the help."""

import io
from dataclasses import replace

from PIL import Image
from textual.events import Key as Pressed
from textual.geometry import Offset

from playtroupe.model.actions import Click, Key, Use
from playtroupe.model.controls import Control
from playtroupe.model.observation import Observation
from playtroupe.model.results.events import Acted
from playtroupe.model.size import Size
from playtroupe.model.styled import styled_rows
from playtroupe.project.options import Options
from playtroupe.tui.app import PlaytroupeApp
from playtroupe.tui.panes.hand import action_of
from playtroupe.tui.state.job_state import SCROLLBACK, JobState
from playtroupe.tui.theme import LIGHT
from playtroupe.tui.widgets.cells import scrolled
from tests.tui.driving import drawn, plant, using


def cells(mirror, y):
    return [(part.text, part.style.color.name, bool(part.style.reverse)) for part in drawn(mirror, y)]


async def test_the_mirror_is_right_to_the_cell(game):
    async with using(game) as user:
        mirror = user.pane.mirrors[0]
        mirror.show(Observation("", "\x1b[38;2;255;0;0m龍\x1b[0m[b]e\u0301", Size(20, 5), cursor=(3, 0)))
        assert cells(mirror, 0)[:3] == [
            ("龍", "#ff0000", False),
            ("[", "#d0d0d0", False),
            ("b", "#d0d0d0", True),
        ]
        before = Observation("", "a龍c", Size(20, 5))
        mirror.show(Observation("", "a虎c", Size(20, 5), cursor=(1, 0)), since=before)
        marked = [(part.text, part.style.reverse) for part in drawn(mirror, 0) if part.style.underline]
        assert marked == [("虎", True)]

        rows = [f"row {y}".ljust(130) + f"end {y}" for y in range(50)]
        mirror.show(Observation("\n".join(rows), size=Size(140, 50), cursor=(135, 49)))
        await user.sees("end 49", "rows 39–50")
        await user.until(lambda: mirror.focus().has_focus)
        await user.does("home", "end 0", "rows 1–12")


async def test_a_graphical_game_shows_its_screenshot_text_and_controls(game):
    picture, file = Image.new("RGB", (800, 240), (248, 0, 0)), io.BytesIO()
    picture.paste((0, 0, 248), (400, 0, 800, 240))
    picture.save(file, "PNG")
    controls = (Control("Play"), Control("[b]Quit"))
    seen = Observation(
        "\n\n\n Score 7", size=Size(80, 12), controls=controls, surface=Size(800, 240), takes_clicks=True
    )
    async with using(game, size=(200, 60)) as user:
        mirror = user.pane.mirrors[0]
        mirror.show(replace(seen, screenshot=file.getvalue()))

        def grounds():
            return [part.style.bgcolor.name for part in drawn(mirror, 0)]

        await user.until(lambda: {"#f80000", "#0000f8"} <= set(grounds()))
        await user.sees("Score 7", "[Play] [[b]Quit]")
        assert mirror.action_at(Offset(8, mirror.size.height - 1), "left") == Use("[b]Quit")
        assert mirror.action_at(Offset(40, 6), "left") == Click(400, 130)
        mirror.show(replace(seen, screenshot=b"not a picture"))
        await user.until(lambda: "#f80000" not in grounds())
        await user.sees("Score 7")


async def test_scrollback_is_bounded_and_can_be_held(game):
    async with using(game) as user:

        def act(*numbers):
            for number in numbers:
                user.job_state.take(Acted(0, "mapper", "", Key("x"), f"reason {number}.", Observation("")))
            user.pane.hear(None)

        act(*range(3 * SCROLLBACK))
        await user.sees(f"reason {3 * SCROLLBACK - 1}.")
        await user.does("tab home", f"reason {2 * SCROLLBACK}.", "held")
        act(-1)
        assert len(user.pane.streams[0].lines) == len(user.job_state.everyone.said) == SCROLLBACK
        await user.does("end", "reason -1.")


async def test_a_narrow_stream_shows_a_whole_reason(game):
    async with using(game, size=(120, 35)) as user:
        reason = "tries a word that the last screen named"
        user.job_state.take(Acted(0, "mapper", "", Key("x"), reason, Observation("")))
        user.pane.hear(None)
        await user.sees("tries a word that the last screen", "named")


def test_following_live_stays_with_one_game_and_prefers_a_persona():
    job_state = JobState(Options())
    for run, role, persona in ((0, "mapper", False), (1, "attacker", False)):
        job_state.take(Acted(run, role, "", None, "", Observation(""), persona))
    assert job_state.everyone.latest.role == "mapper"
    for run, role, persona in ((0, "fresh-eyes", True), (0, "mapper", False)):
        job_state.take(Acted(run, role, "", None, "", Observation(""), persona))
    assert job_state.everyone.latest.role == "fresh-eyes"


def test_keys_reach_the_game_by_their_own_names():
    pressed = {
        "space": " ",
        "A": "A",
        "plus": "+",
        "ctrl+p": "\x10",
        "shift+tab": None,
        "pageup": None,
        "alt+x": "x",
    }
    names = [str(action_of(Pressed(*key))) for key in pressed.items()]
    assert names == ["Space", "A", "+", "Ctrl+p", "Shift+Tab", "PageUp", "Alt+x"]
    assert action_of(Pressed("f20", None)) is None


async def test_the_mouse_the_help_the_palette_and_the_theme(game):
    plant(game, "KeyError: a")
    second = plant(game, "KeyError: b")
    async with using(game) as user:

        async def click(text):
            await user.sees(text)
            y, row = next((y, row) for y, row in enumerate(user.screen.split("\n")) if text in row)
            await user.pilot.click(offset=(row.index(text), y))

        await click("4 Findings")
        await click("KeyError: b")
        await click("f Fixed")
        await user.sees(f"{second.id} is fixed")
        await click("? Help")
        await user.sees("Mark as not reproducible")
        await user.does("escape ctrl+p", "Search for commands")
        await user.does("l i g h t", "Switch between the dark and light themes")
        await user.press("enter")
        await user.until(lambda: user.app.theme == LIGHT)
        await user.does("ctrl+p d u p l", "Mark as a duplicate")
        await user.does("enter", f"{second.id} is duplicate")
    assert PlaytroupeApp().theme == LIGHT


def test_a_screen_that_has_scrolled_is_compared_with_where_its_rows_were():
    before, after = styled_rows("one\ntwo\nthree\n>"), styled_rows("three\n> go\nfour\n>")
    assert scrolled(before, after)[:1] == after[:1]
    assert scrolled(before, before) == before
