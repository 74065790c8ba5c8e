"""A job's findings and routes: stored first, then announced."""

import threading
import time
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import replace

from playtroupe.evidence.causes import overflowed_question, same_cause
from playtroupe.model.errors import StoreError
from playtroupe.model.game import Game
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import FindingChanged, Listener, Noted, RouteFound
from playtroupe.model.results.findings import Finding, Route, Stats, Status
from playtroupe.model.results.triage import Mark
from playtroupe.project.timeline import adopt_lives, adopt_routes
from playtroupe.store.history import History
from playtroupe.store.opinions import Opinions
from playtroupe.store.runs import Runs
from playtroupe.store.store import Store
from playtroupe.store.triage import Triages

_MOST_OTHER_SITES = 40
_FEW_ACTIONS = 4
_SECONDS_BETWEEN_PROGRESS = 2


def _bulk(finding: Finding) -> tuple[int, bool, int]:
    """Among replays of a few actions, one that names its site says more than a shorter one that does not."""
    count = len(finding.replay.actions)
    return max(count, _FEW_ACTIONS), not finding.symptom.site, count


class FindingsLog:
    def __init__(self, store: Store, game: Game, job: str, listener: Listener) -> None:
        self._store, self._game, self._job, self._listener = store, game, job, listener
        self.lock = threading.RLock()
        self.findings: dict[str, Finding] = {}
        self.routes: dict[str, Route] = {}
        self.notes: list[str] = []
        self._merged: dict[str, str] = {}
        self.callers: set[tuple[str, str]] = set()
        """Each id, with each call or question through which its failure has been seen."""
        self.is_new: Callable[[Replay], bool] = lambda _: False
        """A baseline keeps a new bug from being merged into a kept one."""
        self._began = self._progress_at = time.time()

    def put_progress(self, stats: Stats) -> None:
        if time.time() - self._progress_at >= _SECONDS_BETWEEN_PROGRESS:
            self._progress_at = time.time()
            with suppress(StoreError):
                History(self._store).note_progress(self._job, stats)

    def put_run(self, player: str, label: str, replay: Replay) -> None:
        """Adds to the timeline, which a full disk can do without."""
        with suppress(StoreError):
            Runs(self._store, self._game).add(replay, player, label, self._job)

    def wind_up(self) -> None:
        """Findings may have been marked while the job ran, and routes and personas' runs are now final."""
        with self.lock, suppress(StoreError):
            for finding in list(self.findings.values()):
                self.findings[finding.id] = replace(finding, triage=self._store.triage(finding.id))
            for run in Opinions(self._store).runs(self._job):
                adopt_lives(self._store, self._game, self._job, run)
            adopt_routes(self._store, self._game, [route.replay for route in self.routes.values()])

    def _reopened(self, finding: Finding) -> Finding:
        """What was called fixed before this job, and has now been proven again, is open."""
        triage, triages = finding.triage, Triages(self._store)
        closed = triage.mark in (Mark.FIXED, Mark.NOT_REPRODUCIBLE)
        if (
            not closed
            or finding.status is not Status.VERIFIED
            or triages.changed_at(finding.id) > self._began
        ):
            return finding
        note = f"Marked {triage.mark}, and verified again by job {self._job}."
        opened = replace(triage, mark=Mark.OPEN, notes=(*triage.notes, note))
        return replace(finding, triage=triages.save(finding.id, opened))

    def note(self, text: str) -> None:
        with self.lock:
            if text not in self.notes:
                self.notes.append(text)
                self._listener(Noted(text))

    def _unsaved(self, error: StoreError) -> None:
        self.note(f"{error.cause} Some results are only in this report.")

    def stored(self) -> list[Finding]:
        return self._store.findings_of(self._game)

    def earlier(self, finding_id: str, among: Container[str] | None = None) -> Finding | None:
        """The finding as the store has it, under this id or a later one."""
        return next(
            (found for found, _ in self._store.find(finding_id) if among is None or found.id in among), None
        )

    def alias(self, other_id: str, finding_id: str) -> None:
        """Each end is followed to the id that it has now, so no circle can form."""
        with self.lock:
            if (other := self.current_id(other_id)) != (current := self.current_id(finding_id)):
                self._merged[other] = current

    def adopt(self, finding: Finding, sighted_as: str) -> None:
        """An earlier job's finding, which takes in whatever this job has seen of it under another id."""
        with self.lock:
            other = self.current_id(sighted_as)
            if other == finding.id:
                self.put(finding)
            elif other != sighted_as and other in self.findings:
                self.put(self.findings[other], replaces=finding.id)  # Two earlier findings were one bug.
            else:
                self.put(finding, replaces=other)

    def current_id(self, finding_id: str) -> str:
        while finding_id in self._merged:
            finding_id = self._merged[finding_id]
        return finding_id

    def put(self, finding: Finding, replaces: str | None = None) -> Finding:
        with self.lock:
            if (
                current := self.current_id(finding.id)
            ) != finding.id:  # It was merged while it was being proven.
                return self.findings.get(current, finding)
            if known := self.findings.get(finding.id):
                sites = tuple(dict.fromkeys((*known.other_sites, *finding.other_sites)))[:_MOST_OTHER_SITES]
                finding = replace(finding, other_sites=sites)
            try:
                finding = self._store.save_finding(finding, self._game, self._job)
                if replaces:
                    self._store.merge_finding(replaces, finding.id)
                    finding = replace(finding, triage=self._store.triage(finding.id))
                finding = self._reopened(finding)
            except StoreError as error:
                self._unsaved(error)
            if replaces:
                self.alias(replaces, finding.id)
                self.findings.pop(replaces, None)
            self.findings[finding.id] = finding
            self._listener(FindingChanged(finding, replaces))
            return finding

    def carry_over(self, finding: Finding) -> None:
        """Into this job's result, with the store left as it is."""
        with self.lock:
            self.findings[finding.id] = finding
            self._listener(FindingChanged(finding, None))

    def retire(self, finding: Finding, remark: str) -> None:
        """An earlier job's finding that no longer replays. It stays in the store, and out of this job."""
        with self.lock:
            if self.current_id(finding.id) in self.findings:
                return
            try:
                self._store.save_finding(replace(finding, remark=remark), self._game)
            except StoreError as error:
                self._unsaved(error)
            self.notes = [note for note in self.notes if not note.startswith(f"{finding.id} (")]
            self.note(f"{finding.id} ({finding.symptom.title}): {remark}".strip())

    def twin_of(self, finding: Finding) -> Finding | None:
        with self.lock:
            size = self._game.config.size
            others = (other for other in self.findings.values() if other.id != finding.id)
            proven = (other for other in others if other.minimal and other.is_proven)
            alike = (other for other in proven if same_cause(other.replay, finding.replay, size))
            return next(
                (each for each in alike if self.is_new(each.replay) == self.is_new(finding.replay)), None
            )

    def merge(self, finding: Finding, twin: Finding) -> None:
        """The twin keeps its id, and gets the shorter of the two replays."""
        questions = filter(None, map(overflowed_question, (finding.replay, twin.replay)))
        self.callers.update((twin.id, question) for question in questions)
        shorter = finding.is_proven and finding.minimal and _bulk(finding) < _bulk(twin)
        kept, dropped = (replace(finding, id=twin.id), twin) if shorter else (twin, finding)
        sites = {*twin.other_sites, dropped.symptom.site} - {kept.symptom.site, ""}
        self.put(replace(kept, other_sites=tuple(sorted(sites))), replaces=finding.id)

    def put_route(self, route: Route) -> None:
        with self.lock:
            try:
                route = self._store.save_route(route, self._game, self._job)
            except StoreError as error:
                self._unsaved(error)
            self.routes[route.name] = route
            self._listener(RouteFound(route))
