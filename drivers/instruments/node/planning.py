"""Sets up the Node agent, and makes a plan from its survey."""

import json
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from playtroupe.drivers.instruments.cache import Cache
from playtroupe.drivers.instruments.javascript.scripts import (
    facts_of,
    is_library,
    is_named_as_a_library,
    is_own_source,
    key_of,
    wanted_in,
)
from playtroupe.drivers.instruments.plan import Plan, left_out, shown_path
from playtroupe.model.code.source import LeftOut


def lend_agent(folder: Path) -> None:
    shutil.copytree(Path(__file__).with_name("agent"), folder / "node")


def variables(env: dict[str, str], folder: str) -> dict[str, str]:
    return {"NODE_OPTIONS": f'--require "{folder}/node/attach.cjs" {env.get("NODE_OPTIONS", "")}'.strip()}


def _facts(file: dict[str, Any], key: str, root: str, wanted: frozenset[str] | None) -> dict[str, Any]:
    if file["text"] is None:
        return {"error": "it is over 8 MB"}

    def is_own(source: str) -> bool:
        return is_own_source(source.removeprefix(root))

    return facts_of(file["text"], key, file["map"], is_own, suffix=Path(file["path"]).suffix, wanted=wanted)


def plan(report: dict[str, Any], folder: Path, cache: Cache, expressions: Mapping[str, str]) -> Plan:
    planned, start, root = Plan("Node"), report["start"], report["root"]
    listing: dict[str, dict[str, object] | None] = {}
    for file in sorted(report["files"], key=lambda file: file["path"]):
        path, text = file["path"], file["text"]
        name, listing[path] = shown_path(path, start), None
        content = f"{name} {text} {file.get('map')}"
        wanted = wanted_in(content, expressions)
        key = key_of(content, wanted)
        facts = {} if file.get("compiled") else cache.facts(key, partial(_facts, file, key, root, wanted))
        if "error" in facts and is_named_as_a_library(path):
            planned.libraries.append(name)
        elif not is_library(path.removeprefix(root)):
            if file.get("compiled"):
                planned.left_out.append(left_out("compiled", name, file["size"]))
            elif "error" in facts:
                planned.left_out.append(LeftOut(name, facts["error"], file["size"]))
        if "probes" not in facts:
            continue
        sources = dict(facts.get("sources") or [(0, (path, text))])
        numbers = {source: len(planned.files) + index for index, (source, _) in enumerate(sources.values())}
        (probe, site), _ = planned.add_bundle(
            {
                number: (shown_path(source, start), content or "")
                for number, (source, content) in sources.items()
            },
            *(facts[each] for each in ("probes", "sites", "functions", "words")),
            counts="error" not in facts,
        )
        listing[path] = {
            **{"name": name, "key": key, "probe": probe, "site": site},
            **{"sources": numbers, "classes": facts["classes"]},
        }
        (folder / "cache" / key).write_text(json.dumps([text, facts["probed"]]))
    cache.keep_only_used()
    state = {"expressions": expressions, "probes": len(planned.probes)} if expressions else None
    (folder / "node-files").write_text(
        json.dumps({"files": listing, "root": root, "start": start, "state": state})
    )
    return planned
