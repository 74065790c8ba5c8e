"""The names that programs rely on. Run as a module, it prints a release's `surface.txt`."""

import dataclasses
import inspect
from pathlib import Path

import click

import playtroupe
from playtroupe.api import Settings
from playtroupe.cli import commands
from playtroupe.hub.server import ROUTERS


def _flags(command, name):
    yield name
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from _flags(command.get_command(context, word), f"{name} {word}")


def _documented(record):
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    return [field.name for field in dataclasses.fields(record) if f"`{field.name}`" in manual]


def _python():
    for name in playtroupe.__all__:
        yield f"playtroupe.{name}"
        if inspect.isfunction(thing := getattr(playtroupe, name)):
            parameters = inspect.signature(thing).parameters.values()
            yield from (
                f"playtroupe.{name}({each.name})" for each in parameters if each.kind != each.VAR_KEYWORD
            )
        elif dataclasses.is_dataclass(thing):
            yield from (f"playtroupe.{name}.{field}" for field in _documented(thing))
    yield from (f"playtroupe.playtest({name})" for name in Settings.__annotations__)


def surface():
    routes = (
        f"{method} {route.path}" for router in ROUTERS for route in router.routes for method in route.methods
    )
    return {*_flags(commands, "playtroupe"), *_python(), *routes}


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
