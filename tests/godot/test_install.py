"""The command that keeps the addon in a project."""

from playtroupe.drivers.godot.settings import Settings
from tests.godot.support import contents, copy_of_probe

CROWDED = """config_version=5

[application]

config/description="Two lines, and
[autoload]
Playtroupe=\\"a decoy\\""

[autoload]

Music="*res://music.gd"

[editor_plugins]

enabled=PackedStringArray("res://addons/other/plugin.cfg")
""".replace("\n", "\r\n")


def test_install_twice_then_remove_leaves_the_project_as_it_was(project):
    copy_of_probe(project.folder)
    before = contents(project.folder)
    assert project.cli("godot", "install").code == 0
    once = contents(project.folder)
    assert "addons/playtroupe/driver/driver.gd" in once
    assert project.cli("godot", "install").code == 0
    assert contents(project.folder) == once
    assert "Removed" in project.cli("godot", "remove").out
    assert contents(project.folder) == before
    assert not (project.folder / "addons").exists()


def test_other_plugins_autoloads_and_line_endings_are_kept(project):
    file = project.write("project.godot", CROWDED)
    assert project.cli("godot", "install").code == 0
    settings = Settings.of(project.folder)
    assert 'autoload.gd"\r\nMusic=' in settings.text
    assert len(settings.strings("editor_plugins", "enabled")) == 2
    assert project.cli("godot", "remove").code == 0
    assert file.read_bytes() == CROWDED.encode()


def test_a_folder_that_is_not_a_godot_4_project_is_refused(project):
    ran = project.cli("godot", "install")
    assert (ran.code, "holds project.godot" in ran.err) == (3, True)
    project.write("project.godot", "config_version=4\n")
    ran = project.cli("godot", "install")
    assert (ran.code, "Godot 3 project" in ran.err) == (3, True)
    assert list(contents(project.folder)) == ["project.godot"]
