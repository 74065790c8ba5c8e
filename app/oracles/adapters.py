"""An adapter: a Python file of the designer's that adds state, milestones, goals and invariants for one game."""

import runpy
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from playtroupe.model.config import Invariant, Launch
from playtroupe.model.errors import InputError, TrustRequired
from playtroupe.model.expressions import Value
from playtroupe.model.schema import Pattern, Table, validated


class _Declarations(Table):
    GOALS: dict[str, Pattern] = {}  # noqa: RUF012
    INVARIANTS: tuple[Invariant, ...] = ()


class Adapter:
    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._names: dict[str, Any] = self._guarded(runpy.run_path, str(path)) if path else {}
        declared = {name: self._names[name] for name in _Declarations.model_fields if name in self._names}
        declarations = validated(_Declarations, declared, str(path))
        self.goals, self.invariants = declarations.GOALS, declarations.INVARIANTS

    def _guarded(self, call: Callable[[str], Any], argument: str) -> Any:
        try:
            return call(argument)
        except Exception as error:
            raise InputError(
                f"The adapter {self._path} failed: {error!r}", "Correct it. The game is not at fault."
            ) from error

    def state(self, screen: str) -> Mapping[str, Value]:
        if "state" not in self._names:
            return {}
        state: dict[str, Value] = self._guarded(
            lambda text: {k.lower(): v for k, v in self._names["state"](text).items()}, screen
        )
        return state

    def milestones(self, screen: str) -> Iterable[str]:
        if "milestones" not in self._names:
            return ()
        reached: list[str] = self._guarded(
            lambda text: sorted(map(str, self._names["milestones"](text))), screen
        )
        return reached


_loaded = lru_cache(maxsize=8)(lambda path, _changed_at: Adapter(path))


def adapter_of(launch: Launch) -> Adapter:
    if launch.adapter is None:
        return _loaded(None, 0)
    path = (launch.project / launch.adapter).resolve()
    if not launch.trusted:
        raise TrustRequired(
            f"The adapter {launch.adapter} is Python code that runs outside the sandbox.",
            "If you trust it, pass --trust.",
        )
    if not path.is_file():
        raise InputError(f"The adapter {path} does not exist.", "Correct `adapter` in the config.")
    return _loaded(path, path.stat().st_mtime_ns)
