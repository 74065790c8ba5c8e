"""Writes the generated parts of docs/reference. `make reference` runs it."""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from playtroupe.cli import commands
from playtroupe.model.config import Config

REFERENCE = Path(__file__).parents[2] / "docs" / "reference"
START, END = "<!-- `make reference` writes from here. -->", "<!-- It writes up to here. -->"
# The page explains these once, above the commands.
COMMON_FLAGS = ("--json", "--trust")
BOUNDS = {"ge": "from", "gt": "over", "le": "up to"}


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _commands(group: click.Group, name: str) -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for word in group.list_commands(context):
        command = group.get_command(context, word)
        if not command.hidden:
            yield f"{name} {word}".strip(), command
            if isinstance(command, click.Group):
                yield from _commands(command, f"{name} {word}")


def _options(command: click.Command) -> list[tuple[str, str]]:
    records = (each.get_help_record(click.Context(command)) for each in command.params)
    return [record for record in records if record and record[0].startswith("-")]


def _option_row(flag: str, help_text: str) -> str:
    """Leaves out click's ranges, such as [x>=0], which an error names anyway."""
    help_text = re.sub(r"\s*\[[^\[\]]*x[<>][^\[\];]*\]", lambda found: _default_in(found[0]), help_text)
    help_text = re.sub(r"\s*\[default: (.*?)\]", r" Default: \1.", help_text)
    return _row(f"`{flag}`", " ".join(help_text.split()))


def _default_in(brackets: str) -> str:
    return brackets.partition(";")[0] + "]" if "default:" in brackets else ""


def command_sections(_written: str) -> str:
    every = dict(_commands(commands, ""))
    of_run = _options(every["run"])
    parts = []
    for name, command in every.items():
        options = _options(command)
        pieces = command.collect_usage_pieces(click.Context(command))
        usage = [piece for piece in pieces if piece != "[OPTIONS]"]
        usage += [f"[{flag}]" for flag, _ in options if flag in COMMON_FLAGS]
        parts += [
            f"{'###' if ' ' in name else '##'} {name}",
            f"`{' '.join(['playtroupe', name, *usage])}`",
            " ".join(inspect.cleandoc(command.help or "").split()),
        ]
        rows = [_option_row(*each) for each in options if each[0] not in COMMON_FLAGS]
        if rows and (name == "run" or options != of_run):
            parts.append("\n".join(["| Option | Meaning |", "|---|---|", *rows]))
    return "\n\n".join(parts)


def _fields(table: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, field in table.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        inner = [kind for kind in kinds if inspect.isclass(kind) and issubclass(kind, BaseModel)]
        if inner:
            yield from _fields(inner[0], f"{prefix}{name}.")
        else:
            yield prefix + name, field


def _default(field: FieldInfo) -> str:
    if field.is_required() or field.default in (None, "", (), {}):
        return ""
    plain = isinstance(field.default, bool | int | float)
    return f"`{json.dumps(field.default if plain else str(field.default))}`"


def _allowed(field: FieldInfo) -> str:
    if get_origin(field.annotation) is Literal:
        return ", ".join(f"`{choice}`" for choice in get_args(field.annotation))
    return " ".join(
        f"{word} {getattr(limit, bound):,}"
        for bound, word in BOUNDS.items()
        for limit in field.metadata
        if hasattr(limit, bound)
    )


def config_table(written: str) -> str:
    """The fields, defaults and ranges are the model's. The meanings are kept from the page."""
    meanings = dict(re.findall(r"^\| `([\w.]+)` \|[^|]*\|[^|]*\| (.*) \|$", written, re.MULTILINE))
    rows = [
        _row(f"`{name}`", _default(field), _allowed(field), meanings.get(name, ""))
        for name, field in _fields(Config)
    ]
    return "\n".join(["| Field | Default | Allowed | Meaning |", "|---|---|---|---|", *rows])


GENERATED = {"commands.md": command_sections, "config.md": config_table}


def up_to_date(page: str) -> str:
    before, _, rest = (REFERENCE / page).read_text(encoding="utf-8").partition(START)
    written, _, after = rest.partition(END)
    return f"{before}{START}\n\n{GENERATED[page](written)}\n\n{END}{after}"


if __name__ == "__main__":
    for page in GENERATED:
        (REFERENCE / page).write_text(up_to_date(page), encoding="utf-8")
