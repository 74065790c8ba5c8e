"""What the hub hands out: the shipped personas with the team's over them, and the prices that it meters by."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

from playtroupe.personas.packs import Pack
from playtroupe.personas.prices import PriceList
from playtroupe.project.packs import load_prices, pack_with
from playtroupe.remote.wire import Bundle
from playtroupe.reports.model import Report


def pack_of(folder: Path, game: str | None) -> Pack:
    return pack_with(folder / "packs" / game if game else None)


def prices_of(folder: Path) -> PriceList:
    return load_prices(folder / "prices.toml")


@cache
def _schemas() -> dict[str, Any]:
    return {"report": Report.model_json_schema()}


def _encoded(document: object) -> tuple[str, bytes]:
    body = json.dumps(document, sort_keys=True).encode()
    return hashlib.sha256(body).hexdigest(), body


def part_of(folder: Path, game: str | None, part: str) -> tuple[str, bytes]:
    """With its SHA-256. The same pack always gives the same bytes."""
    pack = pack_of(folder, game)
    bundle = Bundle(
        pack_version=pack.identity,
        personas=dict(pack.personas),
        skills=dict(pack.skills),
        routing=dict(pack.routing),
        schemas=_schemas(),
        prices=prices_of(folder),
    ).model_dump(mode="json")
    if part == "bundle":
        return _encoded(bundle)
    parts = {name: {name: value} for name, value in bundle.items() if name != "pack_version"}
    manifest = {
        "pack_version": pack.identity,
        "parts": {name: _encoded(each)[0] for name, each in parts.items()},
    }
    return _encoded(parts.get(part, manifest))
