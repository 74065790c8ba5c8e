"""Input, observation and the oracles, in the real engine."""

import struct
import time

import pytest

from playtroupe.model.actions import Click, Drag, Key, Text, Use, Wait
from playtroupe.model.errors import ToolFault
from tests.godot.support import copy_of_probe
from tests.support import GAMES, need

SOURCE = (GAMES / "godot_probe" / "main.gd").read_text().split("\n")


def line_after(function):
    return f"res://main.gd:{SOURCE.index(f'func _{function}() -> void:') + 2}"


def test_every_kind_of_input_arrives(probe):
    with probe.session() as session:
        for action, echo in [
            (Key("a"), "Key A"),
            (Key("Z"), "Key Shift+Z"),
            (Key("?"), "Key Question"),
            (Key("Ctrl+Left"), "Key Ctrl+Left"),
            (Use("pad_only"), "Joypad button 2"),
            (Use("left stick up"), "Joypad axis 1 at -1"),
            (Click(600, 20, "right"), "Button 2 at (600, 20)"),
        ]:
            assert echo in session.act(action).text
        state = session.act(Drag(500, 250, 600, 280)).state
        assert (state["dragged_to.x"], state["dragged_to.y"]) == (600, 280)
        assert session.act(Use("Name")).reads_lines
        assert session.act(Text("Hé 漢 " * 20)).state["submitted"] == "Hé 漢 " * 20


def test_time_passes_only_by_the_frames_granted(probe):
    with probe.session() as session:
        first = session.latest.state
        time.sleep(0.2)
        assert session.act(Wait(1000)).state["frames"] == first["frames"] + 60
        state = session.act(Use("move_right", 500)).state
        assert (state["held"], state["taps"]) == (30, 1)
        assert state["godot.player.x"] == pytest.approx(first["godot.player.x"] + 150, abs=0.1)
        assert session.act(Key("d", 2000)).state["left_screen"] == 1


def test_it_sees_only_what_a_player_could_use(probe):
    with probe.session() as session:
        seen = session.latest
        controls = {control.name: control for control in seen.controls}
        assert controls["save"].box[:2] == (10, 148) and controls["Name"].kind == "field"
        assert controls["move_right"].kind == "action"
        assert controls.keys().isdisjoint({"disabled", "hidden", "unbound", "ui_accept"})
        assert "disabled" in seen.text and "hidden" not in seen.text and "@" in seen.styled
        assert (seen.surface, seen.state["godot.scene"]) == ((640, 360), "res://main.tscn")
        assert seen.state["first_child"] and not seen.state["sees_token"]
        assert session.episode.screenshot() is None
        covered = session.act(Use("cover"))
        assert "Are you sure?" in covered.text
        assert [control.name for control in covered.controls if control.box] == ["OK"]
        assert "Are you sure?" not in session.act(Use("OK")).text


def test_errors_have_their_kind_and_place_and_the_game_goes_on(probe):
    with probe.session() as session:
        for button, kind, words, site in [
            ("script_error", "exception", "'queue_free' on a null value", line_after("script_error")),
            ("failed_assert", "exception", "Assertion failed: too poor", line_after("failed_assert")),
            ("pushed_error", "logged-error", "the shop has no stock", line_after("pushed_error")),
            ("missing_node", "logged-error", "Node not found", line_after("missing_node")),
            ("missing_resource", "missing-asset", line_after("missing_resource"), "res://gone.tres"),
        ]:
            session.act(Use(button))
            (symptom,) = session.symptoms
            assert (symptom.kind, symptom.site, symptom.is_suspicion) == (kind, site, False)
            assert words in symptom.title
        session.act(Use("spend"))
        assert session.symptom is None
        session.act(Use("spend"))
        assert session.symptom.title == "Broken: gold >= 0 (gold = -1)"
        session.act(Use("not_a_number"))
        assert "position of Player is not a finite number" in session.symptom.title


def test_what_is_not_the_games_fault_is_no_finding(probe):
    with probe.session() as session:
        for action in (Use("harmless"), Use("fall_and_respawn"), Wait(1000), Wait(1000)):
            session.act(action)
            assert session.symptom is None
        assert session.latest.state["godot.player.y"] < 360
        assert "none headless" in session.act(Use("read_pixels")).notes[0]
        assert session.symptom.is_suspicion
        assert session.act(Use("quit")).exit.code == 0 and session.symptom is None


def test_a_crash_for_lack_of_pixels_is_only_a_note(probe):
    with probe.session() as session:
        seen = session.act(Key("F5"))
        assert seen.over and session.symptom is None and "crashed for lack of it" in seen.notes[0]


def test_a_fall_without_end_is_found(probe):
    with probe.session() as session:
        session.act(Use("fall"))
        assert session.act(Wait(1000)).over
        assert (session.symptom.kind, session.symptom.is_suspicion) == ("out-of-world", False)


def test_a_crash_has_its_script_line_and_nothing_is_sent_again(probe):
    with probe.session() as session:
        session.act(Use("crash"))
        assert (session.symptom.kind, session.symptom.site) == ("crash", line_after("crash"))
        with pytest.raises(ToolFault):
            session.act(Use("crash"))


def test_a_frozen_loop_names_its_function(probe):
    with probe.session(patience=1) as session:
        session.act(Use("freeze"))
        assert (session.symptom.kind, session.symptom.site) == ("hang", "res://main.gd in _freeze")


def test_a_rendered_game_has_screenshots_and_the_same_luck(probe, rig_for, tmp_path):
    need("Xvfb", "xvfb")
    rendered = rig_for(copy_of_probe(tmp_path), options={"render": True})
    assert rendered.driver.conditions()["display"] == "Xvfb"
    with probe.session() as headless, rendered.session(patience=60) as session:
        before = session.episode.screenshot()
        assert struct.unpack_from(">2I", before, 16) == (960, 540)
        state = session.act(Use("read_pixels")).state
        assert (state["width"], session.symptom) == (960, None)
        assert state["luck"] == headless.act(Use("read_pixels")).state["luck"]
        assert session.episode.screenshot() != before
