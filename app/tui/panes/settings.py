"""The rows of the price pane. Each reads one thing from a job's options, and knows how to change it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from playtroupe.model.errors import InputError, UsageError
from playtroupe.model.results.money import dollars
from playtroupe.personas.keys import server_url
from playtroupe.personas.packs import Pack
from playtroupe.project.options import Options
from playtroupe.search.roles import ROLES

_ROLE_NAMES = tuple(role.name for role in ROLES)
_USUAL_SECONDS = Options().seconds
_LARGEST = 10**7


@dataclass(frozen=True)
class Switch:
    label: str
    about: str
    is_on: Callable[[Options], bool]
    flipped: Callable[[Options], Options]
    priced_as: str = ""
    """The estimate's line for it. Empty for what is free."""
    plays: bool = True


@dataclass(frozen=True)
class Dial:
    label: str
    about: str
    field: str
    stops: Sequence[Any]
    """What the arrow keys go through. Enter takes any value."""
    shown: Callable[[Any], str]
    parsed: Callable[[str], Any]

    def turned(self, options: Options, by: int) -> Options:
        value, stops = getattr(options, self.field), list(self.stops)
        if value not in stops:
            below = [
                stop
                for stop in stops
                if isinstance(stop, int | float) and isinstance(value, int | float) and stop < value
            ]
            stops.insert(stops.index(below[-1]) + 1 if below else 0, value)
        return self.set(options, stops[max(0, min(stops.index(value) + by, len(stops) - 1))])

    def set(self, options: Options, value: Any) -> Options:
        return replace(options, **{self.field: value})


class _Changed(Dial):
    def set(self, options: Options, value: Any) -> Options:
        return replace(options, changed=value, black_box=options.black_box and value is None)


@dataclass(frozen=True)
class Heading:
    label: str
    about: str = ""


Setting = Switch | Dial | Heading
KEY = Heading("API key", "Enter takes a key. ANTHROPIC_API_KEY serves too.")


def _number(text: str, least: float = 0) -> float:
    try:
        number = float(text.strip().removeprefix("$").removesuffix("s"))
    except ValueError:
        number = math.nan
    if not least <= number <= _LARGEST:
        raise InputError(f"{text!r} is not a number from {least:g} to {_LARGEST:,}.", "Type one, such as 10.")
    return number


def _rates(text: str) -> tuple[float, float] | None:
    parts = text.replace(",", " ").split()
    if len(parts) not in (0, 2):
        raise InputError(f"{text!r} is not two numbers.", "Type the rates in and out, such as 0 0.")
    return (_number(parts[0]), _number(parts[1])) if parts else None


def _server_in_use(url: str | None) -> str:
    try:
        return server_url(url).partition("://")[2]
    except UsageError:
        return "not a URL"


def playing_roles(options: Options) -> tuple[str, ...]:
    return (options.roles or _ROLE_NAMES) if options.seconds else ()


def _flip_role(name: str, options: Options) -> Options:
    now = playing_roles(options)
    roles = tuple(role for role in _ROLE_NAMES if (role in now) != (role == name))
    seconds = (options.seconds or _USUAL_SECONDS) if roles else 0
    return replace(options, roles=() if roles == _ROLE_NAMES else roles, seconds=seconds)


def _flip_persona(name: str, options: Options) -> Options:
    others = tuple(each for each in options.personas if each != name)
    personas = others if name in options.personas else (*others, name)
    return replace(options, personas=personas, from_frontier=options.from_frontier and bool(personas))


def _has_role(name: str, options: Options) -> bool:
    return name in playing_roles(options)


def _has_persona(name: str, options: Options) -> bool:
    return name in options.personas


def settings(pack: Pack, models: Sequence[str]) -> list[Setting]:
    personas = [
        Switch(
            name, f"{persona.description}.", partial(_has_persona, name), partial(_flip_persona, name), name
        )
        for name, persona in pack.personas.items()
    ]
    bots = [
        Switch(
            role.name,
            f"A bot that sets out to {role.objective}.",
            partial(_has_role, role.name),
            partial(_flip_role, role.name),
        )
        for role in ROLES
    ]
    return [
        Dial("Bots' time", "How long the bots play.", "seconds", (0, 10, 30, 60, 120, 300, 600, 1800, 3600),
             lambda seconds: f"{seconds:g} s" if seconds else "no bots", _number),
        Dial("Persona length", "The most actions that each persona takes.", "persona_actions",
             (10, 25, 50, 100, 200, 400, 1000),
             "{:,} actions".format, lambda text: int(_number(text, 1))),
        Dial("Model", "The model of the personas, and of the planner.", "model",
             (None, *(m for m in models if m != pack.routing["play"])),
             lambda model: model or pack.routing["play"], lambda text: text.strip() or None),
        Dial("Budget", "A hard cap on the whole job. Leave it empty for the players' own limits.", "budget",
             (None, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 25), lambda usd: "none" if usd is None else dollars(usd),
             lambda text: _number(text) if text.strip() else None),
        *personas,
        *bots,
        Switch("supervisor", "A model that suggests moves when the bots are stuck.", lambda options: options.supervisor,
               lambda options: replace(options, supervisor=not options.supervisor), "supervisor"),
        Dial("Workers", "How many games the bots play side by side.", "workers", (None, 1, 2, 4, 8, 16),
             lambda count: str(count or "one a core"), lambda text: int(_number(text, 1)) if text.strip() else None),
        _Changed("Changed since", "As --changed: aim at the lines that differ from this git revision.",
                 "changed", (None, "HEAD"), lambda revision: revision or "not aimed",
                 lambda text: text.strip() or None),
        Switch("black box", "As --black-box: bots see only the screen, and measure no coverage.",
               lambda options: options.black_box,
               lambda options: replace(options, black_box=not options.black_box, changed=None),
               plays=False),
        Switch("cheats", "Off is as --no-cheats: stuck bots do not set the game's variables.",
               lambda options: options.cheats, lambda options: replace(options, cheats=not options.cheats),
               plays=False),
        KEY,
        Dial("Server", "A server of your own, such as llama.cpp. Name its model above.", "base_url", (None,),
             _server_in_use, lambda text: server_url(text) if text.strip() else None),
        Dial("Server's price", "Dollars a million tokens, in and out, on your own server.", "price", (None, (0, 0)),
             lambda rates: "list price" if rates is None else f"{rates[0]:g} in, {rates[1]:g} out", _rates),
    ]  # fmt: skip
