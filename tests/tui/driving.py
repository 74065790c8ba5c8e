"""Drives the real app through Textual's Pilot, and waits on what is drawn, never on the clock."""

import asyncio
import time
from contextlib import asynccontextmanager, closing

from textual._context import visible_screen_stack
from textual.geometry import Region

from playtroupe.model.actions import Text
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.project.options import Options
from playtroupe.store.store import Store, short_id
from playtroupe.tui.app import PlaytroupeApp

DOORS = r"""
printf '\033[31mThe hall\033[0m [bold]of doors[/bold]\n'
while printf 'Which door (left or right)? '; read door; do
    [ "$door" = right ] && printf 'Traceback (most recent call last):\n  File "doors.py", line 3, in hall\n' &&
        echo 'ValueError: [/bold] no such room' && exit 1
    [ "$door" = xyzzy ] && echo 'Gold: -5' || echo 'A wall.'
done
"""
BRIEF = """
question = "Is the way out clear?"
goals = ["Get out."]
success_criteria = ["A way out is shown."]
how_to_start = "Name a door."
controls = "Type left or right."
feedback_questions = ["Was it fair?"]
"""
ENDLESS = Options(seconds=600, seed=1, workers=1)
BRIEFLY = Options(seconds=600, actions=30, seed=1, workers=1)
UNPROVEN = Options(seconds=600, actions=30, seed=1, workers=1, proof_seconds=0)


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def screen(self):
        # Without this, a dialog that is first drawn here has nothing behind it.
        visible_screen_stack.set(self.app._background_screens)
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    @property
    def words(self):
        """The screen as one line, so that wrapping does not matter."""
        return " ".join(self.screen.translate(str.maketrans("┃│", "  ")).split())

    @property
    def game_screen(self):
        return self.app.screen_stack[1]

    @property
    def job_state(self):
        return self.game_screen.context.job_state

    @property
    def pane(self):
        return self.game_screen.panes[self.game_screen.front]

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)

    async def fill(self, text):
        """Replaces the focused field's text."""
        self.app.focused.value = text
        await self.press("enter")

    async def until(self, condition):
        deadline = time.monotonic() + 90
        while not (value := condition()):
            assert time.monotonic() < deadline, f"the condition never came true:\n{self.screen}"
            await asyncio.sleep(0.03)
        return value

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.words for text in texts))

    async def does(self, keys, *texts):
        await self.press(*keys.split())
        await self.sees(*texts)

    async def rests(self):
        """Until no background work is left, and the screen has stopped changing."""
        before = None
        while not self.app.background.idle or before != self.screen:
            before = self.screen if self.app.background.idle else None
            await self.pilot.pause(0.03)


@asynccontextmanager
async def using(game=None, options=BRIEFLY, size=(80, 24)):
    app = PlaytroupeApp(game, options=options)
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield User(app, pilot)


def drawn(widget, y):
    """The segments of one row, below the widget's top border."""
    return widget.render_lines(Region(0, y + 1, widget.region.width, 1))[0]


def plant(game, title, lines=("left", "up", "left", "right"), job=None, **fields):
    """Stores a finding as a job that had no time to shrink it would. Only the doors' own error replays."""
    symptom = Symptom(Kind.EXCEPTION, title, title.partition(":")[0], trace=f"Traceback\n{title}")
    replay = Replay(Setup(1), tuple(map(Text, lines)), symptom)
    fields = {"status": Status.VERIFIED, "reproduced": 3, "attempts": 3} | fields
    finding = Finding(short_id(game, title), game.name, symptom, replay, "Which door? right", **fields)
    with closing(Store(game.project)) as store:
        return store.save_finding(finding, game, job)
