"""Takes secrets out of a store whose job records hold their values, as those of version 0.1 do."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from playtroupe.model.actions import action_from_data, action_to_data
from playtroupe.model.formats.replay_format import REPLAY_FORMAT, STEP_NOTES
from playtroupe.model.secret_names import each_text, recorded, settings_with_names
from playtroupe.model.secrets import Secrets, given_secrets, redacted, redacted_throughout, remember
from playtroupe.store.artifacts import without_screens, write_atomically
from playtroupe.store.damage import UNDECODABLE
from playtroupe.store.database import Database

_OLD_RECORDS = (
    "SELECT job, options FROM job_orders WHERE CASE WHEN json_valid(options)"
    " THEN json_type(options, '$.config') = 'text' AND json_type(options, '$.secret_env') IS NULL END"
)
_REPLAYS = (
    *(("findings", "replay"), ("routes", "replay"), ("timeline", "replay")),
    *(("claims", "replay"), ("ways", "replay")),
)
_DOCUMENTS = (("jobs", "summary"), ("campaigns", "world"), ("sources", "file"))


def _steps(steps: list[Any], secrets: Secrets) -> list[Any]:
    """Steps with references in place of the secrets that they type. Their notes stay."""
    notes = [{name: step[name] for name in STEP_NOTES if name in step} for step in steps]
    actions = [
        action_from_data({name: step[name] for name in step.keys() - note.keys()})
        for step, note in zip(steps, notes, strict=True)
    ]
    named = map(action_to_data, recorded(actions, secrets))
    return [step | note for step, note in zip(named, notes, strict=True)]


def _replay(text: str, secrets: Secrets) -> str:
    """The same text if it holds none. Its finding keeps its words, by which a replay knows it."""
    before = json.loads(text)
    after = before | {"steps": _steps(before["steps"], secrets)}
    if "game" in before:
        after["game"], left_out = settings_with_names(before["game"], secrets)
        if left_out:
            after["secret_env"] = sorted({*left_out, *before.get("secret_env", ())})
    if after == before:
        return text
    # Screens only explain a divergence, and these show what was typed.
    after = {name: value for name, value in after.items() if name != "screens"}
    return json.dumps(after | {"format": REPLAY_FORMAT}, indent=2) + "\n"


def _document(text: str, secrets: Secrets) -> str:
    before = json.loads(text)
    after = redacted_throughout(before, secrets.values, keep_lines=True)
    return text if after == before else json.dumps(after)


def _details(text: str, secrets: Secrets) -> str:
    """A finding's screen, trace and locals are the game's text, in which short secrets are hidden too."""
    before = json.loads(text)
    shown = {name: before[name] for name in ("screen", "trace", "frame") if name in before}
    after = before | each_text(shown, secrets.hidden)
    return _document(text if after == before else json.dumps(after), secrets)


def _clean_tables(store: Database, secrets: Secrets) -> None:
    cleaners = dict.fromkeys(_REPLAYS, _replay) | dict.fromkeys(_DOCUMENTS, _document)
    for (table, column), clean in (cleaners | {("findings", "details"): _details}).items():
        for (row,) in store.read(f"SELECT rowid FROM {table}"):
            ((stored,),) = store.read(f"SELECT {column} FROM {table} WHERE rowid = ?", row)
            with suppress(*UNDECODABLE):
                is_packed = isinstance(stored, bytes)
                text = zlib.decompress(stored).decode() if is_packed else stored
                if (cleaned := clean(text, secrets)) != text:
                    value = zlib.compress(cleaned.encode()) if is_packed else cleaned
                    store.write((f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (value, row)))
    for row, label in store.read("SELECT rowid, label FROM timeline"):
        store.write(("UPDATE timeline SET label = ? WHERE rowid = ?", (secrets.hidden(label), row)))


def _clean_files(folder: Path, secrets: Secrets) -> None:
    for name in ("findings", "routes", "claims", "agent", "reports"):
        for path in () if (folder / name).is_symlink() else (folder / name).glob("*"):
            with suppress(OSError, *UNDECODABLE):
                if path.is_symlink() or path.suffix not in (".json", ".html", ".md"):
                    continue
                text = path.read_text(encoding="utf-8")
                if name == "reports":
                    cleaned = redacted(text, *secrets.values)
                else:
                    cleaned = (_document if path.name.endswith(".live.json") else _replay)(text, secrets)
                if cleaned != text:
                    write_atomically(path, cleaned)


def _record(orders: dict[str, Any]) -> tuple[dict[str, Any], Secrets]:
    settings = json.loads(orders["config"])
    secrets = given_secrets(settings.get("env", {}), settings.get("inherit_env", ()), ())
    settings, left_out = settings_with_names(settings, secrets)
    for name in settings.keys() & {"opening", "inputs"}:
        settings[name] = _steps(settings[name], secrets)
    if "start" in orders:
        orders = orders | {"start": without_screens(_replay(orders["start"], secrets))}
    return orders | {"config": json.dumps(settings), "secret_env": left_out}, secrets


def remove_old_secrets(store: Database) -> None:
    """The job records go last, so that work which is cut short is done again at the next opening."""
    updates, found = [], set()
    for job, options in store.read(_OLD_RECORDS):
        with suppress(*UNDECODABLE):
            orders, secrets = _record(json.loads(options))
            updates.append(("UPDATE job_orders SET options = ? WHERE job = ?", (json.dumps(orders), job)))
            found |= {secrets} if secrets else set()
    if not updates:
        return
    store.read("PRAGMA secure_delete = ON")
    with store.transaction():
        for secrets in found:
            remember(secrets)
            _clean_tables(store, secrets)
            _clean_files(store.folder, secrets)
        store.write(*updates)
    if found:
        # Free pages and the log still hold what was there before.
        store.read("VACUUM")
        store.read("PRAGMA wal_checkpoint(TRUNCATE)")
