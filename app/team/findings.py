"""Brings the team's findings into the project's store, and keeps their marks the same on both sides."""

import json
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from playtroupe.model.errors import InputError, Interrupted, StaleRevision
from playtroupe.model.formats.replay_format import parse_replay
from playtroupe.model.game import Game
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding
from playtroupe.model.results.triage import Triage
from playtroupe.model.secrets import redacted, secrets_of
from playtroupe.model.symptoms import Symptom
from playtroupe.remote.client import Client
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import Marks, SharedFinding
from playtroupe.store.store import Store
from playtroupe.store.triage import Triages
from playtroupe.team.linking import merged, remembered

_AS_THEY_ARE = (
    "screen status reproduced attempts minimal original_actions needs sightings other_sites remark".split()
)
_UNMARKED = Marks.of(Triage(), 0)
_TRIES = 3


class Synced(NamedTuple):
    findings: list[SharedFinding]
    fetched: int
    problems: list[str]
    """Changes of the user's that the hub did not take, and findings that could not be fetched."""


def steps_only(text: str | bytes, source: str) -> Replay:
    """The game that someone else's replay names is dropped here, so only the local config's can ever be run."""
    try:
        return parse_replay(json.loads(text), source).replay
    except (ValueError, RecursionError):
        raise InputError(f"{source} is not JSON.") from None


def _fetch(store: Store, game: Game, client: Client, finding_id: str) -> str:
    answer = client.finding(finding_id)
    shared, replay = answer.finding, steps_only(answer.replay or "", f"The hub's replay of {finding_id}")
    if not isinstance(replay.expects, Symptom):
        raise InputError(f"The hub's replay of {finding_id} names no failure.")
    facts = {name: getattr(shared, name) for name in _AS_THEY_ARE}
    store.save_finding(
        Finding(finding_id, game.name, replace(replay.expects, trace=shared.trace), replay, **facts), game
    )
    return shared.replay_sha256


def _fields(marks: Marks | Triage) -> dict[str, Any]:
    return {"mark": marks.mark, "severity": marks.severity, "notes": marks.notes}


def _combined(base: Marks, mine: Marks, theirs: Marks) -> tuple[Marks, list[str]]:
    fields, clashes = merged(_fields(base), _fields(mine), _fields(theirs))
    if "notes" in clashes:
        clashes.remove("notes")
        kept = [note for note in theirs.notes if note in mine.notes or note not in base.notes]
        fields["notes"] = (*kept, *(note for note in mine.notes if note not in (*base.notes, *kept)))
    return theirs.model_copy(update=fields), clashes


class _Marker:
    def __init__(self, store: Store, game: Game, client: Client, memory: dict[str, Any]) -> None:
        self._triages, self._client, self._memory = Triages(store), client, memory
        self._secrets = secrets_of(game.config.env)
        self.problems: list[str] = []

    def _base(self, shared: SharedFinding) -> Marks:
        with suppress(ValueError):
            base = Marks.model_validate(self._memory.get(shared.id))
            if base.revision <= shared.triage.revision:  # Else the hub has been put back to an older state.
                return base
        return _UNMARKED

    def reconcile(self, shared: SharedFinding) -> SharedFinding:
        base, local = self._base(shared), self._triages.latest(shared.id)
        # A store that has lost its marks has not taken them back.
        mine = Marks.of(local, base.revision) if local.revision else base
        for tries_left in reversed(range(_TRIES)):
            wanted, clashes = _combined(base, mine, shared.triage)
            refused = [
                f"{shared.triaged_by} has set the {name} of {shared.id} to {getattr(shared.triage, name)} in the "
                f"meantime, so yours, {getattr(mine, name)}, was not taken."
                for name in clashes
            ]
            if wanted == shared.triage:
                break
            notes = tuple(redacted(note, *self._secrets) for note in wanted.notes)
            try:
                shared = self._client.triage(shared.id, wanted.model_copy(update={"notes": notes}))
                break
            except ApiError as error:
                if error.is_retryable or error.status == 401:
                    raise
                if error.code != "stale_revision" or not tries_left:
                    self.problems.append(f"Your marks on {shared.id} are only here. {error.cause}")
                    return shared
                shared = self._client.finding(shared.id).finding
        self.problems += refused
        agreed = shared.triage
        if _fields(agreed) != _fields(local):
            try:
                self._triages.save(shared.id, agreed.as_triage(local.revision))
            except (
                StaleRevision
            ):  # It has just been changed here, from `mine`. The next exchange merges that.
                agreed = mine
        if agreed != _UNMARKED:
            self._memory[shared.id] = agreed.model_dump(mode="json")
        return shared


def sync_marks(game: Game, client: Client, only: Collection[str] | None = None) -> Synced:
    """Marks go both ways. A change that a teammate's later one contradicts is refused."""
    with remembered(game, "marks") as memory, closing(Store(game.project)) as store:
        listed = client.findings() if only is None else []
        for name in only or ():
            try:
                listed.append(client.finding(name).finding)
            except ApiError as error:
                if error.code != "not_found":
                    raise
        marker = _Marker(store, game, client, memory)
        return Synced(list(map(marker.reconcile, listed)), 0, marker.problems)


def sync(game: Game, client: Client) -> Synced:
    """Also fetches the findings that are not here. One that a job here has met stays as that job left it."""
    findings, _, problems = sync_marks(game, client)
    fetched = 0
    with remembered(game, "fetched") as memory, closing(Store(game.project)) as store:
        here = {name for (name,) in store.read("SELECT id FROM aliases")}
        own = {name for (name,) in store.read("SELECT id FROM aliases NATURAL JOIN job_findings")}
        for shared in reversed(findings):
            outdated = shared.id not in own and memory.get(shared.id) not in (None, shared.replay_sha256)
            if client.transport.patience.should_stop():
                raise Interrupted
            if outdated or shared.id not in here:
                try:
                    memory[shared.id] = _fetch(store, game, client, shared.id)
                    fetched += 1
                except InputError as error:
                    problems.append(error.cause)
    return Synced(findings, fetched, problems)
