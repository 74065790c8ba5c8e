"""The names that programs rely on. Run as a module, it prints a release's `surface.txt`."""

import dataclasses
import enum
import inspect
from importlib import import_module
from pathlib import Path

import click

import playtroupe
from playtroupe.api import Settings
from playtroupe.cli import commands
from playtroupe.hub.server import ROUTERS
from playtroupe.workflows.playing.tools import TOOLS

# What a driver from another package is written against, by the module that it imports it from.
DRIVER_API = {
    "drivers": "open_driver",
    "drivers.contract": "Checkup Diagnosis Driver DriverKind Episode FULL_PATIENCE Patience",
    "drivers.layout": "CELL Placed lay_out new_rows pixels_of",
    "drivers.piped": "Ended Late Oversized Pipe PipedProgram",
    "model.actions": "Action Click Drag ENTER Key Reload Resize Text Use Wait",
    "model.config": "Config Launch Limits Seed Timeouts",
    "model.controls": "Box Control find_control with_unique_names",
    "model.errors": "InputError Interrupted LaunchError PlaytroupeError ToolFault TrustRequired",
    "model.game": "Clock Game Pace Setup",
    "model.observation": "Activity Complaint Exit Fault Observation STALLED flat_state",
    "model.obstacle": "Obstacle",
    "model.size": "STANDARD_SIZE Size WINDOW_SIZE",
    "model.symptoms": "Kind",
}
# An outside driver implements these, so a new member would break it.
CLOSED_PROTOCOLS = ("Checkup", "Driver", "DriverKind", "Episode")


def _flags(command, name):
    yield name
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from _flags(command.get_command(context, word), f"{name} {word}")


def _own(names):
    return [name for name in names if not name.startswith("_")]


def _members(kind):
    fields = getattr(kind, "model_fields", None) or getattr(kind, "__annotations__", {})
    return sorted(_own({*fields, *vars(kind)} - {"model_config", "model_post_init"}))


def _documented(record):
    """Fields and properties alike."""
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "api.md").read_text(encoding="utf-8")
    return [name for name in _members(record) if f"`{name}`" in manual]


def _parameters(function, name):
    """With the place of each that can be passed by place, and whether it can be left out."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}({each.name})"
            if each.kind is not each.KEYWORD_ONLY:
                yield f"{name}({each.name}) is number {place}"
            if each.default is not each.empty:
                yield f"{name}({each.name}) is optional"


def _class(kind, name):
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{each.name} = {each.value}" for each in kind)
        return
    if dataclasses.is_dataclass(kind) or issubclass(kind, tuple) or kind.__name__ == "PipedProgram":
        yield from _parameters(kind, name)
    for member in _members(kind):
        yield f"{name}.{member}"
        if inspect.isfunction(method := vars(kind).get(member)):
            yield from _parameters(method, f"{name}.{member}")
    if kind.__name__ in CLOSED_PROTOCOLS:
        yield f"{name} asks only for {', '.join(_members(kind))}"


def _driver_api():
    for module, names in DRIVER_API.items():
        for name in names.split():
            thing, path = getattr(import_module(f"playtroupe.{module}"), name), f"playtroupe.{module}.{name}"
            yield path
            if inspect.isfunction(thing):
                yield from _parameters(thing, path)
            elif inspect.isclass(thing):
                yield from _class(thing, path)


def _nested_records():
    """What the API's classes hold, which has no name of its own in the package."""
    records = {
        "Result.stats": (playtroupe.Result, "stats"),
        "Result.claims": (playtroupe.Result, "claims"),
        "Result.summary": (playtroupe.Result, "summary"),
        "Finding.symptom": (playtroupe.Finding, "symptom"),
        "Result.coverage": (playtroupe.Result, "coverage"),
        "Finding.frame": (playtroupe.Finding, "frame"),
        "Estimate.lines": (playtroupe.Estimate, "lines"),
    }
    for name, (owner, field) in records.items():
        hint = owner.__annotations__[field]
        kind = getattr(hint, "__args__", [hint])[0]
        yield from (f"playtroupe.{name}.{member}" for member in _members(kind))
    (impression, _) = playtroupe.Result.impressions.fget.__annotations__["return"].__args__
    yield from (f"playtroupe.Result.impressions.{member}" for member in _members(impression))
    error = playtroupe.PlaytroupeError("")
    yield from (f"playtroupe.PlaytroupeError.{name}" for name in _own({*vars(error), *vars(type(error))}))


def _python():
    for name in playtroupe.__all__:
        yield f"playtroupe.{name}"
        if inspect.isfunction(thing := getattr(playtroupe, name)):
            parameters = inspect.signature(thing).parameters.values()
            yield from (
                f"playtroupe.{name}({each.name})" for each in parameters if each.kind != each.VAR_KEYWORD
            )
        elif inspect.isclass(thing):
            yield from (f"playtroupe.{name}.{field}" for field in _documented(thing))
    yield from (f"playtroupe.playtest({name})" for name in Settings.__annotations__)


def _agents():
    """The tools, and the methods of `play()` that stand for them."""
    for name, tool in TOOLS.items():
        yield from (f"mcp {name}({argument})" for argument in tool.model_fields)
    for name in "start act rewind variables picture search report_bug findings keep check close".split():
        yield from _parameters(getattr(playtroupe.Session, name), f"playtroupe.Session.{name}")


def surface():
    routes = (
        f"{method} {route.path}" for router in ROUTERS for route in router.routes for method in route.methods
    )
    python = (*_python(), *_nested_records(), *_driver_api())
    return {*_flags(commands, "playtroupe"), *python, *_agents(), *routes}


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
