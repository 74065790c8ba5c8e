"""Personas and skills are files in a pack, which is known by the hash of its listing."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from pydantic import Field

from playtroupe.model.errors import InputError, UsageError
from playtroupe.model.files import digest_of
from playtroupe.model.schema import Table

PERSONA_FORMAT = 1
SHIPPED_PACK = Path(__file__).with_name("pack")
SEAL, ROUTING = "SHA256SUMS", "routing.toml"
PERSONA_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
MOST_ACTIONS_A_TURN = 12
_MOST_FILES = 2000

Withheld = Literal[
    "controls", "how_to_start", "completion", "feature", "in_scope", "out_of_scope", "success_criteria"
]
Reading = Literal["everything", "skims", "screen-reader"]


class Persona(Table):
    format: Literal[1] = 1
    description: str = Field(default="", max_length=200)
    character: str = Field(min_length=1, max_length=8000)
    skills: tuple[str, ...] = Field(default=(), max_length=10)
    model: str | None = Field(default=None, min_length=1)
    reads: Reading = "everything"
    not_told: tuple[Withheld, ...] = ()
    actions_per_turn: int = Field(default=4, ge=1, le=MOST_ACTIONS_A_TURN)
    patience: int | None = Field(default=30, ge=1)
    """How many actions in a row may show nothing new."""
    lives: int = Field(default=3, ge=1, le=1000)
    stops_at_goal: bool = False
    odd_input: bool = False


class Routing(Table):
    format: Literal[1] = 1
    play: str | None = Field(default=None, min_length=1)
    summary: str | None = Field(default=None, min_length=1)
    supervisor: str | None = Field(default=None, min_length=1)


@dataclass(frozen=True, slots=True)
class Pack:
    identity: str
    personas: Mapping[str, Persona]
    skills: Mapping[str, str]
    routing: Mapping[str, str]

    def persona(self, name: str) -> Persona:
        if name not in self.personas:
            nearest = get_close_matches(name.lower(), self.personas, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else f"There are: {', '.join(self.personas)}."
            raise UsageError(f"There is no persona named {name!r}.", hint)
        return self.personas[name]


def hashes_in(folder: Path) -> dict[str, str]:
    """Every file but the seal itself, and the hidden ones that editors and file managers leave."""
    hashes = {}
    try:
        for count, path in enumerate(folder.rglob("*")):
            if count > _MOST_FILES:
                raise InputError(
                    f"{folder} holds over {_MOST_FILES:,} files.", "Give personas a folder of their own."
                )
            name = path.relative_to(folder).as_posix()
            if path.is_file() and name != SEAL and "/." not in f"/{name}":
                hashes[name] = digest_of(path)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.", "Check the path.") from None
    return hashes


def listing(hashes: Mapping[str, str]) -> str:
    """As `sha256sum` prints it, sorted by name."""
    return "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))


def identity_of(hashes: Mapping[str, str]) -> str:
    return hashlib.sha256(listing(hashes).encode(errors="replace")).hexdigest()


def check_seal(folder: Path, hashes: Mapping[str, str], seal: str, repair: str) -> None:
    sealed = {
        name: digest for digest, _, name in (line.partition("  ") for line in seal.splitlines() if line)
    }
    changes = [
        f"{name} {'is missing' if name not in hashes else 'was changed' if name in sealed else 'was added'}"
        for name in sorted({*sealed, *hashes})
        if sealed.get(name) != hashes.get(name)
    ]
    if changes:
        raise InputError(f"The pack in {folder} does not match its {SEAL}: {'; '.join(changes[:5])}.", repair)
