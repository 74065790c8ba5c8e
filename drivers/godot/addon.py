"""Puts the addon into a project, and takes it out again."""

import shutil
from contextlib import suppress
from pathlib import Path

from playtroupe import godot_addon
from playtroupe.drivers.godot.settings import Settings
from playtroupe.model.errors import InputError

FOLDER = "addons/playtroupe"
AUTOLOAD = "Playtroupe"
_PLUGIN = f"res://{FOLDER}/plugin.cfg"
_GODOT_4_CONFIG = "5"


def addon_files() -> dict[str, Path]:
    """By their names in a project."""
    source = Path(godot_addon.__file__).resolve().parent
    files = [source / "plugin.cfg", *sorted(source.rglob("*.gd"))]
    return {f"{FOLDER}/{path.relative_to(source)}": path for path in files}


def godot_4_settings(project: Path) -> Settings:
    settings = Settings.of(project)
    version = settings.get("", "config_version")
    if version in ("3", "4"):
        raise InputError(
            f"{project} is a Godot 3 project, and Playtroupe plays only Godot 4.",
            "Convert a copy of it by opening that in the Godot 4 editor.",
        )
    if version != _GODOT_4_CONFIG:
        raise InputError(
            f"{project / 'project.godot'} is not a Godot 4 project file: config_version is {version or 'missing'}.",
            "Check that the project opens in Godot 4.2 or later.",
        )
    return settings


def has_autoload(settings: Settings) -> bool:
    return settings.get("autoload", AUTOLOAD) is not None


def add_to(project: Path, settings: Settings) -> None:
    """The files, and the autoload ahead of the game's own, so that the seed is set before they run."""
    for name, source in addon_files().items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, project / name)
    settings.put("autoload", AUTOLOAD, f'"*res://{FOLDER}/autoload.gd"', first=True)


def _set_plugin(settings: Settings, enabled: bool) -> None:
    plugins = [plugin for plugin in settings.strings("editor_plugins", "enabled") if plugin != _PLUGIN]
    if listed := ", ".join(f'"{plugin}"' for plugin in plugins + [_PLUGIN] * enabled):
        settings.put("editor_plugins", "enabled", f"PackedStringArray({listed})")
    else:
        settings.remove("editor_plugins", "enabled")


def _unwritable(error: OSError) -> InputError:
    return InputError(f"{error.filename} cannot be written: {error.strerror}.", "Correct that and run again.")


def install(project: Path) -> None:
    """Also brings an installed addon up to date."""
    settings = godot_4_settings(project)
    try:
        add_to(project, settings)
        _set_plugin(settings, True)
        settings.save(project)
    except OSError as error:
        raise _unwritable(error) from None


def uninstall(project: Path) -> bool:
    """Returns whether it was installed. Files that are not the addon's stay."""
    settings = godot_4_settings(project)
    if not has_autoload(settings) and not (project / FOLDER).is_dir():
        return False
    settings.remove("autoload", AUTOLOAD)
    _set_plugin(settings, False)
    try:
        settings.save(project)
        for name in addon_files():
            (project / name).unlink(missing_ok=True)
            (project / f"{name}.uid").unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(error) from None
    for folder in (f"{FOLDER}/driver", f"{FOLDER}/editor", FOLDER, "addons"):
        with suppress(OSError):
            (project / folder).rmdir()
    return True
