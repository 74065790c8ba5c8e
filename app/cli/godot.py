"""The commands that put the Godot addon into a project and take it out."""

from pathlib import Path

import click

from playtroupe.cli.shared import print_lines

_project_argument = click.argument("project", type=click.Path(path_type=Path), default=".")


@click.group()
def godot() -> None:
    """Keep the addon in a Godot project. A playtest does not need that."""


@godot.command()
@_project_argument
def install(project: Path) -> None:
    """Add or update addons/playtroupe, and enable it. Close the editor first."""
    from playtroupe.drivers.godot import addon

    addon.install(project)
    print_lines(
        [
            f"Installed {project / addon.FOLDER}, and enabled its plugin and autoload in project.godot.",
            "Exports leave it out unless they have the feature tag playtroupe.",
        ]
    )


@godot.command()
@_project_argument
def remove(project: Path) -> None:
    """Take the addon out again. Close the editor first."""
    from playtroupe.drivers.godot import addon

    removed = addon.uninstall(project)
    print_lines([f"Removed {project / addon.FOLDER}." if removed else f"{project} does not have the addon."])
