"""The planner's live stream, and at its end the outcome."""

from typing import TYPE_CHECKING

from playtroupe.model.results.events import PlannerActed
from playtroupe.model.results.money import dollars
from playtroupe.model.text import counted
from playtroupe.tui.state.job_state import JobState
from playtroupe.tui.state.planning import PLANNER
from playtroupe.tui.widgets.page import Page, Para, say, section
from playtroupe.tui.words import plain

if TYPE_CHECKING:
    from playtroupe.workflows.planning.planner import Planned


def _act_paras(act: PlannerActed) -> list[Para]:
    deed = Para([(act.text, "")], (f"{act.verb} ", "bold info"))
    return [say(f"“{act.commentary}”", "italic muted"), deed] if act.commentary else [deed]


def outcome_line(planned: "Planned") -> str:
    wrote = f"wrote {counted(len(planned.written), 'part')}" if planned.written else "added nothing"
    if planned.cut_short:
        wrote = f"was cut short, and {wrote}"
    elif planned.cancelled:
        wrote = f"was stopped, and {wrote}"
    return (
        f"The planner {wrote}. It cost {dollars(planned.cost_usd)}, in {counted(planned.calls, 'request')}."
    )


def _outcome_paras(planned: "Planned") -> list[Para]:
    paras = [say(planned.summary)] if planned.summary else []
    paras += [
        say(f"Dropped {name}: {why.removesuffix('.')}.", "warn") for name, why in planned.dropped.items()
    ]
    if planned.cut_short:
        paras.append(say(f"It was cut short. {planned.cut_short}", "warn"))
    elif planned.cancelled:
        paras.append(say("It was stopped, so the plan may be unfinished.", "warn"))
    return section("Outcome", paras)


class PlannerLog(Page):
    def __init__(self) -> None:
        super().__init__("Planner", id="planner")
        self._shown: object = None
        self._heading = ""

    def follow(self, job_state: JobState) -> None:
        if not (planning := job_state.planning):
            return
        feed = job_state.feed(PLANNER)
        state = (feed.waiting or "working") if planning.at_work else "ended"
        if (heading := f"Planner · {state} · {dollars(feed.cost_usd)}") != self._heading:
            self._heading, self.border_title = heading, plain(heading)
        if (shown := (planning, len(planning.acts), planning.at_work)) != self._shown:
            self._shown, is_held = shown, self.has_focus and self.scroll_y < self.max_scroll_y
            paras = [para for act in planning.acts for para in _act_paras(act)]
            if planning.outcome:
                paras += _outcome_paras(planning.outcome)
            self.show(paras, keep_place=True)
            if not is_held:
                self._to_the_end()

    def on_resize(self) -> None:
        if not self.has_focus:
            self._to_the_end()

    def _to_the_end(self) -> None:
        self.call_after_refresh(self.scroll_end, animate=False, x_axis=False)
