import pytest

from playtroupe.drivers.bridge import checkup
from playtroupe.workflows import doctor
from tests.godot.support import need_godot


@pytest.mark.parametrize(
    "driver",
    ["terminal", "bridge", *(pytest.param(name, marks=pytest.mark.slow) for name in ("web", "godot"))],
)
def test_each_driver_passes_the_healthy_game_and_catches_the_broken_one(driver):
    if driver == "godot":
        need_godot()
    proof = doctor.prove(driver)
    assert proof.status == "ok", proof


@pytest.mark.parametrize(("always", "said"), [(True, "healthy game was not clean"), (False, "not caught")])
def test_the_check_can_fail_either_way(monkeypatch, always, said):
    write = checkup.write_game
    monkeypatch.setattr(checkup, "write_game", lambda folder, _: write(folder, always))
    proof = doctor.prove("bridge")
    assert proof.status == "failed" and said in proof.detail


def test_what_is_missing_has_a_repair_and_reads_not_run(project, monkeypatch):
    for name in ("PLAYTROUPE_BROWSER", "GODOT", "PLAYTROUPE_BWRAP"):
        monkeypatch.setenv(name, "/nowhere")
    report = project.cli("doctor", "--json").json
    lines = {line["name"]: line for line in report["machine"]}
    assert set(lines) == {
        "sandbox",
        "emulator",
        "clock control",
        "browser",
        "Godot engine",
        "ink runtime",
        "Ren'Py",
        *("SDL 2 library", "OpenGL", "LÖVE", "private display"),
        "keyring",
        "key",
        "disk",
        "workers",
    }
    assert [lines[name]["status"] for name in ("sandbox", "browser", "Godot engine", "key")] == [
        "limited",
        *["missing"] * 3,
    ]
    assert all(line["repair"] for line in lines.values() if line["status"] != "ok")
    assert (report["passed"], doctor.prove("godot").status) == (None, "not run")
