from dataclasses import replace

from playtroupe.jobs.job import Job
from playtroupe.model.actions import Text
from playtroupe.model.results.findings import Status
from playtroupe.model.results.triage import Mark, Severity, Triage
from playtroupe.project import triage
from playtroupe.store.store import Store
from tests.tui.driving import BRIEFLY, plant, using


async def test_verify_minimize_keep_and_report(game, project):
    (found,) = Job(game, BRIEFLY).run().findings
    long = replace(found.replay, actions=(*[Text("left")] * 11, Text("right")), hashes=(), screens=())
    (store := Store(game.project)).save_finding(replace(found, replay=long, minimal=False), game)
    store.close()
    async with using(game, size=(200, 60)) as user:
        await user.does("4", "12 steps", '"left" ×11', "Trace")
        said, say = [], user.pane.notice.say
        user.pane.notice.say = lambda text, tone="": (said.append(text), say(text, tone))
        await user.does("m", "Minimized from 12 steps to 1.", "Steps (1)", "(left or right)? right")
        assert f"Minimizing {found.id}: 12 → 1 step… Esc stops." in said
        await user.does("r", "Kept in playtroupe-kept/")
        await user.does("w", str(project.folder / ".playtroupe/reports" / f"{found.id}.md"))
        await user.does("y", "clipboard")
        assert user.app.clipboard == (project.folder / ".playtroupe/reports" / f"{found.id}.md").read_text()
        assert "playtroupe replay --watch playtroupe-kept/" in user.app.clipboard
        project.write("doors.sh", "while read line; do echo Mended; done")
        await user.does("v", "0 of 3 replays show it.", "○ unconfirmed")


async def test_a_merged_crash_lists_its_other_sites_last(game):
    plant(game, "SIGSEGV", other_sites=("trade.c:12", "roll.c:90"))
    async with using(game, size=(200, 60)) as user:
        await user.does("4", "Trace", "Also met at (2)", "• trade.c:12", "• roll.c:90")
        assert user.screen.index("Trace") < user.screen.index("trade.c:12")


async def test_marks_severity_notes_and_undo(game):
    first, second = plant(game, "KeyError: 'a'"), plant(game, "IndexError: b")
    async with using(game) as user:
        await user.does("4", "Findings (2)")
        for key, mark in {"c": "confirmed", "d": "duplicate", "x": "not reproducible", "f": "fixed"}.items():
            await user.does(key, f"{first.id} is {mark}")
        await user.does("f plus plus plus minus", f"{first.id} is open, severity medium")
        await user.does("n", f"Note on {first.id}")
        await user.fill("Seen on [red]Tuesday")
        await user.sees("medium ✎")
        await user.does("down i", f"{second.id} is intended")
        assert triage.current(game, first.id).notes == ("Seen on [red]Tuesday",)
        await user.does("u u", f"Undone: {first.id} is open, severity medium, with 0 notes")
        assert triage.current(game, second.id).mark is Mark.OPEN

        triage.change(game, first.id, triage.current(game, first.id), severity=Severity.CRITICAL)
        await user.does("c", "was changed elsewhere", "critical")
        assert triage.current(game, first.id).mark is Mark.OPEN


async def test_search_filter_and_sort(game):
    plant(game, "KeyError: zebra", ("a", "b", "c"))
    plant(game, "OSError: \x1b]0;title\x07 [/b] apple", ("a", "b"), status=Status.FLAKY)
    triage.change(game, plant(game, "TypeError: mango", ("a",)).id, Triage(), mark=Mark.FIXED)
    async with using(game) as user:

        def listed():
            return [entry.title.split()[-1] for entry in user.pane.rows.items]

        await user.does("4", "Findings (3)", "\ufffd]0;title\ufffd [/b] apple")
        assert listed() == ["zebra", "apple", "mango"]
        await user.does("o o o", "fewest steps")
        assert listed() == ["mango", "apple", "zebra"]
        await user.does("a", "2 of 3", "to do")
        await user.does("slash Z e b enter", "1 of 3")
        assert listed() == ["zebra"]
        await user.does("slash q", "No finding matches")
        await user.does("escape", "Findings (3)")
