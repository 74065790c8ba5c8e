"""Real exports: what is in the pack, and what the exported game does when asked to be driven."""

import struct
import subprocess

import pytest

from playtroupe.drivers.godot import addon
from playtroupe.drivers.godot.settings import Settings
from tests.godot.support import INSTALLED, copy_of_probe, need_file, need_godot, private_home
from tests.godot.test_addon import TOKEN, Client, port_of

TEXT, BINARY, COMPRESSED = 0, 1, 2
PRESET = """
[preset.0]
name="Linux"
platform="Linux"
runnable=true
custom_features="{features}"
export_filter="{chosen}"
export_files=PackedStringArray("res://main.tscn")
include_filter=""
exclude_filter=""
script_export_mode={mode}

[preset.0.options]
custom_template/debug="{template}"
custom_template/release="{template}"
"""
SWITCHER = """@tool
extends EditorPlugin

func _enter_tree():
	switch.call_deferred()

func switch():
	for enabled in [false, true, false]:
		EditorInterface.set_plugin_enabled("playtroupe", enabled)
		print("autoload: ", ProjectSettings.has_setting("autoload/Playtroupe"))
"""


def packed_files(path):
    """Reads version 3 of the pack format."""
    data = path.read_bytes()
    magic, version, _, _, _, _, base, at = struct.unpack_from("<4s5I2Q", data)
    assert (magic, version) == (b"GDPC", 3)
    files, (count,), at = {}, struct.unpack_from("<I", data, at), at + 4
    for _ in range(count):
        (length,) = struct.unpack_from("<I", data, at)
        name, start, size, _, _ = struct.unpack_from(f"<{length}s2Q16sI", data, at + 4)
        files[name.rstrip(b"\0").decode().removeprefix("res://")] = data[base + start :][:size]
        at += 4 + length + 36
    return files


def ours(files):
    return {name: content for name, content in files.items() if "playtroupe" in name}


@pytest.fixture
def project(tmp_path):
    folder = copy_of_probe(tmp_path / "probe")
    addon.install(folder)
    return folder


def run(project, *command, **variables):
    env = private_home(project.parent / "home", **variables)
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=200, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def export(project, mode, features="", chosen="all_resources"):
    template = need_file(INSTALLED / "root/usr/bin/godot-template-release")
    preset = PRESET.format(mode=mode, features=features, chosen=chosen, template=template)
    (project / "export_presets.cfg").write_text(preset)
    game = project.parent / "game.x86_64"
    run(project, need_godot(), "--headless", "--path", project, "--export-release", "Linux", game)
    return game, packed_files(game.with_suffix(".pck"))


def assert_runs_undriven(project, game):
    output = run(project, game, "--headless", "--quit-after", "5", PLAYTROUPE_TOKEN=TOKEN)
    assert "probe is running" in output
    assert "listening" not in output
    assert "ERROR" not in output


@pytest.mark.parametrize(
    "mode", [*(pytest.param(mode, marks=pytest.mark.slow) for mode in (TEXT, BINARY)), COMPRESSED]
)
def test_an_export_holds_only_an_empty_autoload(project, mode):
    game, files = export(project, mode)
    assert ("main.gd" if mode == TEXT else "main.gdc") in files
    assert ours(files) == {"addons/playtroupe/autoload.gd": b"extends Node\n"}
    assert_runs_undriven(project, game)


def test_a_tagged_export_can_be_driven(project):
    game, files = export(project, COMPRESSED, "playtroupe", chosen="scenes")
    assert not any("editor" in name for name in ours(files))
    env = private_home(project.parent / "home", PLAYTROUPE_TOKEN=TOKEN)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([game, "--headless", "--fixed-fps", "60"], env=env, **pipes) as process:
        try:
            client = Client(port_of(process))
            client.call("hello", token=TOKEN)
            assert client.call("step", frames=3)["result"]["state"]["frames"] == 3
            client.close()
        finally:
            process.kill()


def test_the_driver_refuses_an_untagged_export_that_the_plugin_did_not_strip(project):
    settings = Settings.of(project)
    settings.remove("editor_plugins", "enabled")
    settings.save(project)
    game, files = export(project, COMPRESSED)
    assert "addons/playtroupe/driver/driver.gdc" in files
    assert_runs_undriven(project, game)


@pytest.mark.slow
def test_the_editor_plugin_adds_and_removes_the_autoload(project):
    (folder := project / "addons/switcher").mkdir()
    (folder / "plugin.cfg").write_text(
        '[plugin]\nname="s"\ndescription=""\nauthor=""\nversion="1"\nscript="plugin.gd"\n'
    )
    (folder / "plugin.gd").write_text(SWITCHER)
    settings = Settings.of(project)
    plugins = '"res://addons/playtroupe/plugin.cfg", "res://addons/switcher/plugin.cfg"'
    settings.put("editor_plugins", "enabled", f"PackedStringArray({plugins})")
    settings.save(project)
    output = run(project, need_godot(), "--headless", "--path", project, "--import")
    assert [line[10:] for line in output.splitlines() if line.startswith("autoload: ")] == [
        "false",
        "true",
        "false",
    ]
