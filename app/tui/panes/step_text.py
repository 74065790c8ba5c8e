"""One step of a run in words: what was thought, what was new, and what it touched inside the game."""

from playtroupe.project.annotations import Annotations
from playtroupe.tui.widgets.page import Para, bullet, say, section
from playtroupe.tui.widgets.scrubber import MARK_TONES
from playtroupe.workers.remote_session import Step

_MOST_LINES = 60


def step_details(number: int, step: Step | None, notes: Annotations) -> list[Para]:
    paras = [say(f"“{notes.commentary[number]}”", "italic")] if notes.commentary.get(number) else []
    paras += [
        bullet(each.text, f"◆ {each.kind}:", MARK_TONES.get(each.kind, "warn"))
        for each in notes.marks.get(number, ())
    ]
    if step is None:
        return paras
    if step.symptom and all(each.text != step.symptom.title for each in notes.marks.get(number, ())):
        paras.append(bullet(step.symptom.title, f"✘ {step.symptom.kind}:", "bad"))
    changes = (
        Para([(f"{name} ", ""), ("" if old is None else f"{old!r} → ", "muted"), (repr(new), "bold")])
        for name, old, new in step.touched.variables
    )
    paras += section("New", map(say, step.news.splitlines()[:_MOST_LINES]))
    paras += section("Variables", changes) + section("Code that ran", map(say, step.touched.code))
    return paras[not paras[0].line :] if paras else [say("Nothing new.", "muted")]
