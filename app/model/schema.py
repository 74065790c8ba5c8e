"""The base of every file format, and errors that name the file, the field and the nearest valid name."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
)

from playtroupe.model.actions import Action, action_from_data, action_to_data
from playtroupe.model.errors import InputError
from playtroupe.model.keys import digit_as_key, key_name
from playtroupe.model.patterns import checked_pattern
from playtroupe.model.size import Size

SizeField = Annotated[Size, PlainValidator(Size.parse), PlainSerializer(str)]
ActionField = Annotated[Action, PlainValidator(action_from_data), PlainSerializer(action_to_data)]
KeyName = Annotated[str, BeforeValidator(digit_as_key), AfterValidator(key_name)]
Pattern = Annotated[str, AfterValidator(checked_pattern)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


T = TypeVar("T", bound=BaseModel)


def _tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _tables_in(argument)


def _fields(table: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in table.model_fields.items()}


def _unknown_field(table: type[BaseModel], place: tuple[int | str, ...]) -> str:
    top = table
    for part in place[:-1]:
        if isinstance(part, str):
            table = next(_tables_in(_fields(table).get(part)), table)
    name, valid = str(place[-1]), list(_fields(table))
    if table is not top and name in _fields(top):
        return f"belongs at the top level; move it above the [{place[0]}] table"
    for outer, annotation in _fields(table).items():
        if any(name in _fields(inner) for inner in _tables_in(annotation)):
            return f"unknown here; did you mean {outer}.{name}?"
    if nearest := get_close_matches(name.lower(), valid, n=1):
        return f"unknown field; did you mean {nearest[0]!r}?"
    return f"unknown field; the valid ones are {', '.join(valid)}"


def validated(table: type[T], data: object, source: str) -> T:
    try:
        return table.model_validate(data)
    except ValidationError as failure:
        problems = []
        for error in failure.errors()[:8]:
            field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
            if error["type"] == "extra_forbidden":
                reason = _unknown_field(table, error["loc"])
            elif error["type"] == "missing":
                reason = "is required"
            else:
                reason = error["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
            problems.append(f"{source}: {field.lstrip('.') or 'top level'}: {reason}")
        raise InputError("\n".join(problems), "Correct that and try again.") from None


def refuse_newer_format(data: object, newest: int, source: str) -> None:
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"{source} has format {version}, and this Playtroupe reads formats up to {newest}.",
            "Upgrade Playtroupe.",
        )
