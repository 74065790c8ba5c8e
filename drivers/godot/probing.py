"""The plan for a project's own scripts, and their text with probes in it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from playtroupe.drivers.godot import addon
from playtroupe.drivers.godot.project import Project
from playtroupe.drivers.godot.state import State
from playtroupe.drivers.godot.survey import EMBEDDED
from playtroupe.drivers.instruments.gdscript.rewriting import Rewriter
from playtroupe.drivers.instruments.insertions import CannotRewrite
from playtroupe.drivers.instruments.plan import Plan, shown_path
from playtroupe.drivers.instruments.reader import Reader
from playtroupe.model.code.signals import FailedFrame
from playtroupe.model.code.source import LeftOut, position
from playtroupe.model.secrets import Secrets

_NEVER_PLAYED = re.compile(r"^(?:class_name \w+\s+)?extends +(?:Editor|GutTest|GdUnit)", re.MULTILINE)


class Probing:
    def __init__(
        self,
        project: Project,
        texts: Mapping[str, str],
        start: Path,
        secrets: Secrets,
        expressions: Mapping[str, str] = {},
    ) -> None:
        """`texts` are the scripts as they are played. Paths are shown from `start`."""
        self.plan = plan = Plan("GDScript")
        self.state = State(expressions, project) if expressions else None
        self.scripts: dict[str, str] = {}
        self._getters: set[str] = set()
        self._files: dict[str, int] = {}
        for name, text in texts.items():
            path = shown_path(os.fspath(project.folder / name), os.fspath(start))
            if not project.is_own(name) or _NEVER_PLAYED.search(text):
                continue
            if name.endswith(".gd"):
                self._add(name, path, project.texts[name], text)
            elif name.endswith(".cs"):
                plan.left_out.append(LeftOut(path, "it is C#", len(text)))
            elif built_in := EMBEDDED.findall(text):
                plan.left_out.append(LeftOut(path, "its script is built in", sum(map(len, built_in))))
        if not plan.probes:
            plan.missing = "it has no GDScript file that could be measured"
        self.code = plan.code(secrets)
        self.reader = Reader(plan, secrets)

    def _add(self, name: str, path: str, original: str, text: str) -> None:
        plan = self.plan
        # A script inherits its parent's constants, so each has a name of its own.
        constant = f"_playtroupe_{len(plan.files)}"
        rewriter = Rewriter(text, constant, len(plan.probes), len(plan.sites))
        try:
            probed = rewriter.rewrite()
        except CannotRewrite as error:
            plan.left_out.append(LeftOut(path, str(error), len(text)))
            return
        self._getters |= rewriter.getters
        if rewriter.probes:
            self.scripts[name] = (
                f'{probed}\nconst {constant} = preload("res://{addon.FOLDER}/driver/probes.gd")\n'
            )
            self._files[f"res://{name}"] = len(plan.files)
            plan.add(
                path, original, rewriter.probes, rewriter.sites, rewriter.functions, rewriter.words.items()
            )

    def settings(self, most_variables: int) -> dict[str, object]:
        """For the addon's `hello`."""
        return {
            "probes": len(self.plan.probes),
            "sites": len(self.plan.sites),
            "scripts": list(self._files),
            "getters": sorted(self._getters),
            "most_variables": most_variables,
            "state": self.state and list(self.state.sources.values()),
        }

    def frame_at(self, site: str) -> FailedFrame | None:
        name, _, line = site.rpartition(":")
        known = name in self._files and line.isdecimal()
        return self.reader.frame_at(position(self._files[name], int(line))) if known else None
