"""Accepts or rejects a part of the plan that a model has proposed."""

from collections.abc import Callable

from playtroupe.model.results.findings import Finding
from playtroupe.model.text import counted
from playtroupe.project import triage
from playtroupe.tui.panes.pane import Pane


def _must_wait(pane: Pane) -> bool:
    """A job goes by the plan that it began with, and would store its findings as suspicions again."""
    if running := pane.context.job_state.running:
        pane.notice.say("The plan is in use. Decide when this run has ended, or press s to stop it.", "warn")
    return running


def accept(pane: Pane, name: str, then: Callable[[], object]) -> None:
    def write() -> list[Finding]:
        from playtroupe.workflows.planning import accepting

        return accepting.accept(pane.context.game, [name])[1]

    def accepted(verified: list[Finding]) -> None:
        job_state, now = pane.context.job_state, {each.id: each for each in verified}
        job_state.revise(lambda each: now.get(each.id, each))
        pane.screen.query_one("#status").refresh()
        if verified:
            pane.notice.done(f"Accepted {name}. That verifies {counted(len(verified), 'finding')}.")
        else:
            pane.notice.done(f"Accepted {name}.")
        then()

    if not _must_wait(pane):
        pane.in_background(write, accepted)


def reject(pane: Pane, name: str, then: Callable[[], object]) -> None:
    def write() -> set[str]:
        from playtroupe.workflows.planning import accepting

        accepting.reject(pane.context.game, [name])
        return {entry.id for entry in triage.entries(pane.context.game)}

    def rejected(kept: set[str]) -> None:
        pane.context.job_state.revise(lambda each: each if each.id in kept else None)
        pane.screen.query_one("#status").refresh()
        pane.notice.done(f"Took {name} out of the plan, with its unmarked suspicions.")
        then()

    if not _must_wait(pane):
        pane.in_background(write, rejected)
