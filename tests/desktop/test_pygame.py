"""pygame games, frame by frame."""

import io
import sys

import pytest
from PIL import Image

from playtroupe.evidence.session import Inside
from playtroupe.model.actions import Cheat, Click, Hold, Key, Text, Use, Wait
from tests.desktop.support import write_pygame


def test_held_keys_typed_text_and_the_mouse_reach_the_game(project, rig_for):
    source = """
    held, typed = 0, ""
    for keys in frames():
        held += pygame.key.get_pressed()[pygame.K_RIGHT]
        typed += "".join(key.unicode for key in keys)
        write(f"{held} <{typed}> {pygame.mouse.get_pos()}")
    """
    rig = rig_for(*write_pygame(project, source))
    assert rig.texts(Hold(("Right",), 1000), Hold((), 200), Text("Hi!", enter=False), Click(30, 40)) == [
        *["50 <> (0, 0)"] * 2,
        "50 <Hi!> (0, 0)",
        "50 <Hi!> (30, 40)",
    ]


def test_text_keeps_its_place_through_copies_and_goes_when_it_is_covered(project, rig_for):
    source = """
    small = pygame.Surface((200, 150))
    panel = small.subsurface((50, 50, 100, 60))
    write("Old", 4, 4, panel)
    for x in range(0, 100, 10):
        panel.fill("navy", (x, 0, 10, 60))
    write("Start", 5, 31, panel), write("Start", 4, 30, panel)
    write("uit", write("Q", 0, 0, small).right, 0, small)
    while True:
        screen.blit(pygame.transform.scale(small.copy(), (400, 300)), (0, 0))
        pygame.display.flip()
        screen.fill("black")
        if pygame.event.wait().type == pygame.MOUSEBUTTONDOWN:
            sys.exit(f"clicked at {pygame.mouse.get_pos()[1]}")
    """
    with rig_for(*write_pygame(project, source)).session() as session:
        assert [each.name for each in session.latest.controls] == ["Quit", "Start"]
        assert Image.open(io.BytesIO(session.screenshot())).getpixel((290, 110)) == (0, 0, 128)
        assert 160 < int(session.act(Use("Start")).output.split()[-1]) < 200


def test_sound_timers_and_threads_follow_the_games_clock_in_a_copy_too(project, rig_for):
    source = """
    sound = pygame.mixer.Sound(buffer=bytes(4 * pygame.mixer.get_init()[0] // 2))
    pygame.time.set_timer(pygame.KEYDOWN, 100)
    naps = ticks = 0
    def nap():
        global naps
        while True:
            time.sleep(0.25)
            naps += 1
    threading.Thread(target=nap, daemon=True).start()
    sound.play(2)
    for keys in frames():
        ticks += len(keys)
        write(f"{ticks} {naps} {pygame.mixer.get_busy()}")
    """
    first, copy = rig_for(*write_pygame(project, source)).twice_from_a_snapshot([], [Wait(600), Wait(500)])
    assert first == copy == ["10 4 True", "15 6 False"]


def test_a_snapshot_puts_back_files_and_chance_behind_a_script(project, rig_for):
    source = """
    roll = 0
    for keys in frames():
        for key in keys:
            roll = random.randrange(10**9)
            with open("log", "a") as log:
                log.write("x")
        write(f"{os.path.exists('log') and open('log').read()} {roll}")
    """
    project.write("start.sh", " ".join(write_pygame(project, source)) + "\necho over\n")
    first, copy = rig_for("sh", "start.sh", show=[sys.prefix, sys.base_prefix]).twice_from_a_snapshot(
        [Key("a")], [Key("a")] * 2
    )
    assert first == copy and [text.split()[0] for text in first] == ["xx", "xxx"]


@pytest.mark.parametrize(
    "wait",
    [
        "pygame.time.wait(300)",
        "start = time.time()\n            while time.time() < start + 0.3: pass",
        "sound.play()\n            while pygame.mixer.get_busy(): pass",
        "__import__('asyncio').run(__import__('asyncio').sleep(0.3))",
        "__import__('subprocess').run(['sleep', '0.3'], timeout=5)",
        "for _ in range(200): pygame.display.flip()",
        "pygame.display.toggle_fullscreen(); pygame.mouse.set_cursor(pygame.SYSTEM_CURSOR_HAND)",
    ],
)
def test_no_way_of_waiting_and_no_lack_of_a_monitor_is_a_bug(project, rig_for, wait):
    source = f"""
    sound, done = pygame.mixer.Sound(buffer=bytes(40000)), False
    for keys in frames():
        if keys:
            {wait}
            done = True
        write(done)
    """
    with rig_for(*write_pygame(project, source)).session() as session:
        session.act(Key("a"))
        assert (session.symptom, session.act(Wait(4000)).text.strip(), session.symptom) == (
            None,
            "True",
            None,
        )


def test_an_error_is_placed_in_the_game_even_if_it_plays_on(project, rig_for):
    source = """
    for keys in frames():
        try:
            for key in keys:
                screen.blit(screen, "nowhere")
        except Exception:
            __import__("traceback").print_exc()
    """
    with rig_for(*write_pygame(project, source)).session() as session:
        assert not session.act(Key("a")).over
        assert session.symptom.site == "game.py:17" and "playtroupe" not in session.symptom.trace


@pytest.mark.parametrize("failure", ['raise pygame.error("That operation is not supported")', "input()"])
def test_what_only_our_display_or_terminal_lacks_is_a_suspicion(project, rig_for, failure):
    source = f"""
    for keys in frames():
        if keys:
            {failure}
    """
    with rig_for(*write_pygame(project, source)).session() as session:
        session.act(Key("a"))
        assert session.symptom.is_suspicion


def test_the_bots_see_lines_keys_and_the_player_and_can_cheat(project, rig_for):
    source = """
    player, lives = pygame.Rect(10, 20, 5, 5), 3
    for keys in frames():
        player.x += pygame.key.get_pressed()[pygame.K_d]
        write(f"{lives} lives at {player.y}")
    """
    with rig_for(*write_pygame(project, source)).session(Inside.SIGNALS) as session:
        seen = session.act(Hold(("d",), 200))
        assert (seen.scene.player, seen.scene.keys, seen.signals.variables["lives"]) == ((20, 20), ("d",), 3)
        assert seen.signals.hits and not seen.signals.left_out
        session.act(Cheat("lives", 9))
        assert session.act(Cheat("player.y", 70)).text.strip() == "9 lives at 70"


def test_the_game_gets_neither_the_users_display_nor_their_speakers(project, rig_for, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":77")
    source = """
    for keys in frames():
        write(f"{os.environ.get('DISPLAY')} {pygame.display.get_driver()} {pygame.mixer.get_driver()}")
    """
    assert rig_for(*write_pygame(project, source)).texts(Wait(0)) == ["None offscreen dummy"]
