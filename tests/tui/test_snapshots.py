"""Every screen as text and colours, at three sizes. After a change that is meant: UPDATE_SNAPSHOTS=1 pytest tests/tui.

With PICTURES=FOLDER, each is also saved there as an SVG, to look at.
"""

import os
import time
from contextlib import closing
from itertools import groupby
from pathlib import Path

import pytest

from playtroupe.model.actions import Text
from playtroupe.model.errors import TrustRequired
from playtroupe.model.game import Setup
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.model.results import events
from playtroupe.model.results.findings import Result, Stats, Status, Stop
from playtroupe.model.results.money import Estimate, EstimateLine
from playtroupe.model.results.opinions import (
    Claim,
    ClaimStatus,
    Criterion,
    Ending,
    Feeling,
    Impression,
    PersonaRun,
    Summary,
    Verdict,
)
from playtroupe.project.briefs import Briefs
from playtroupe.project.options import Options
from playtroupe.store.opinions import Opinions
from playtroupe.store.store import Store
from playtroupe.tui.panes import brief
from playtroupe.tui.panes.consent import price_question
from playtroupe.tui.screens import start
from playtroupe.tui.widgets.dialogs import trust_question
from tests.tui.driving import BRIEF, plant, using

SNAPSHOTS = Path(__file__).parent / "snapshots"
SCREEN = "The hall of doors\nWhich door (left or right)? xyzzy\nGold: -5\nWhich door (left or right)?"
PRICE = Estimate((EstimateLine("bots"), EstimateLine("fresh-eyes", "a-model", 0.02, 0.2)))


def a_past_job(game):
    """Returns its findings."""
    confused = Impression("fresh-eyes", Feeling.CONFUSION, "Why do I owe gold?", 1, SCREEN)
    run = PersonaRun("fresh-eyes", "a-model", Ending.GAVE_UP, "Only walls.", 9, impressions=(confused,))
    way = Replay(Setup(1), (Text("xyzzy"),))
    words = ("Gold goes negative", "Gold stays at 0", "It fell to -5", "Gold: -5")
    claim = Claim("c1a1c1a1", ("fresh-eyes",), *words, 1, ClaimStatus.REPRODUCED, screen=SCREEN, replay=way)
    summary = Summary("Is the way out clear?", "No.", (Criterion("A way out is shown.", Verdict.NOT_MET),))
    conditions = {"sandbox": "bubblewrap", "clock": "virtual"}
    with closing(Store(game.project)) as store:
        store.begin_job("job-1", game, 1)
        findings = [
            plant(game, "ValueError: no such room", job="job-1"),
            plant(game, "KeyError: 'lamp'", ("rub lamp",), "job-1", status=Status.FLAKY, reproduced=1),
        ]
        Opinions(store).save_run(run, game, "job-1")
        Opinions(store).save_claim(claim, game, "job-1")
        Opinions(store).save_summary(summary, "job-1")
        stats, untested = Stats(41_200, 310, 95, 60), ("Goal 'out' was never reached.",)
        store.end_job(
            Result("job-1", game.name, 1, Stop.TIME, stats, conditions=conditions, not_tested=untested)
        )
    return findings


def a_job_at_play(user, findings):
    job_state, seen = user.job_state, Observation(SCREEN, cursor=(28, 3))
    job_state.job = object()
    told = [
        events.PhaseBegan(events.Phase.PLAYING, {"sandbox": "bubblewrap", "clock": "virtual"}),
        *(
            events.Progressed(Stats(700 * second, second, 90 - 80 // second, second))
            for second in range(1, 21)
        ),
        events.Acted(0, "mapper", "find out what each control does", Text("left"), "takes an option", seen),
        events.Acted(0, "fresh-eyes", "Has never played", Text("xyzzy"), "A magic word, surely.", seen, True),
        events.Consulted("persona:fresh-eyes", "thinking", 0.004),
        events.PlayerChanged("bot:mapper", events.PlayerState.PAUSED),
        events.PlayerChanged("bot:attacker", events.PlayerState.PLAYING),
        *map(events.FindingChanged, findings),
    ]
    for event in told:
        user.game_screen._take(job_state, event)
    user.pane.hear(None)


def colours(screen):
    """Each look that text has, and under it the rows and columns that have it."""
    places = {}
    for y, strip in enumerate(screen._compositor.render_strips()):
        x = 0
        for look, segments in groupby(
            strip, lambda each: str(each.style.clear_meta_and_links() if each.style else "")
        ):
            run = list(segments)
            if "".join(each.text for each in run).strip():
                places.setdefault(look, []).append(f"{y}:{x}")
            x += sum(each.cell_length for each in run)
    return "\n".join(f"{look}\n  {' '.join(where)}" for look, where in sorted(places.items()))


def clipped(screen):
    """The boxes that reach out of a container that does not scroll."""
    return [
        box
        for box in screen.query(".box")
        if box.region and not box.parent.allow_vertical_scroll
        if not box.parent.region.contains_region(box.region)
    ]


@pytest.mark.parametrize(
    "size", [(80, 24), (120, 40), pytest.param((200, 60), marks=pytest.mark.slow)], ids="{0[0]}x{0[1]}".format
)
async def test_every_screen(game, size, monkeypatch):
    monkeypatch.setattr(time, "localtime", lambda *_: time.gmtime(0))
    monkeypatch.setattr(start, "demo_names", lambda: ["dungeon", "comet", "manor"])
    monkeypatch.setattr(brief, "WATCH_SECONDS", 0.05)
    monkeypatch.setattr(brief, "AUTOSAVE_SECONDS", 600)
    Briefs(game).path.write_text(BRIEF)
    findings, pictures = a_past_job(game), {}

    async def take(user, name, keys="", *awaited):
        await user.does(keys, *awaited)
        await user.rests()
        keep(user, name)

    def keep(user, name):
        pictures[name] = f"{user.screen}\n{colours(user.app.screen)}\n"
        assert not clipped(user.app.screen), pictures[name]
        if folder := os.environ.get("PICTURES"):
            Path(folder, f"{name}-{size[0]}.svg").write_text(user.app.export_screenshot(), encoding="utf-8")

    async with using(size=size) as user:
        await take(user, "start")
        await take(user, "key", "a", "API key")
    async with using(game, Options(), size) as user:
        await take(user, "ready", "", "Brief", "Price", "Live streams", "Mirror", "Findings")
        await take(user, "brief", "1", "personas can play")
        await user.does("enter A d a", "not saved yet")
        Briefs(game).path.write_text(BRIEF.replace("clear", "lit"))
        await take(user, "conflict", "", "changed while you typed")
        await user.does("right enter", "Kept yours")
        await take(user, "versions", "escape h", "What version")
        await take(user, "price", "escape 2", "Free")
        await user.app.push_screen(
            trust_question(TrustRequired("There is no sandbox.", "Install bubblewrap."))
        )
        await take(user, "trust")
        await user.press("escape")
        await user.app.push_screen(price_question(PRICE))
        await take(user, "confirmation")
        await take(user, "findings", "escape 4", "Proof")
        await take(user, "note", "n", "Note on")
        await take(user, "help", "escape question_mark")
        await take(user, "steps", "escape t", "Step 4 of 4")
        await take(user, "go-to", "colon", "Go to a step")
        await take(user, "route", "escape r", "Save as a route")
        await take(user, "report-bug", "escape left f", "Save as a finding")
        await user.does("escape h", "You · step 3")
        await user.does("u p enter", "You · step 4")
        keep(user, "hand")
        await take(user, "played", "f2", "You played")
        await take(user, "feedback", "left enter", "Was it fair?")
        await user.does("escape", "You played")
        await take(user, "timeline", "escape escape", "played by hand")
        await take(user, "claims", "6", "Expected")
        await take(user, "impressions", "7", "not met")
        await take(user, "jobs", "8", "In force")
        await user.press("3")
        a_job_at_play(user, findings)
        await take(user, "live")
        await take(user, "tiles", "t", "fresh-eyes")
        await take(user, "quit", "q", "Quit while")
        user.job_state.job = None
    for name, picture in pictures.items():
        path = SNAPSHOTS / f"{name}-{size[0]}x{size[1]}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(picture, encoding="utf-8")
        assert picture == path.read_text(encoding="utf-8"), path.name
