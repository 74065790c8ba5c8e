"""WebGL, workers, a player's gestures, and coming back quickly."""

import io
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from platformdirs import user_cache_path

from playtroupe.drivers.contract import Patience
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.session import Session
from playtroupe.model.actions import Click, Drag, Hold, Key, Point, Text, Use, Wait
from playtroupe.model.game import Pace
from tests.support import need

SAY = "<p id=out>ready</p><script>const say = (text) => (out.textContent = text);</script>"
WEBGL = """<canvas id=c width=640 height=480 style="position:fixed;left:0;top:0"></canvas><script>
    const gl = c.getContext("webgl"), program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, "void main() { gl_Position = vec4(0.); }"], [gl.FRAGMENT_SHADER, "void main() {}"]]) {
        const shader = gl.createShader(kind); gl.shaderSource(shader, source); gl.compileShader(shader); gl.attachShader(program, shader);
    }
    gl.linkProgram(program); gl.useProgram(program);</script>"""


def words(session):
    return " ".join(session.latest.text.split())


def test_inputs_are_held_together_and_released_apart(web):
    session = web.open(f"""{SAY}<script>const down = new Set(), show = () => say([...down].join("+") || "none");
        onkeydown = (e) => show(down.add(e.code)); onkeyup = (e) => show(down.delete(e.code));
        onmousedown = () => show(down.add("Mouse")); onmouseup = () => show(down.delete("Mouse"));</script>""")
    steps = [
        Hold(("d", "shift"), 50),
        Hold(("d", "space", "mouse left"), 50),
        Point(9, 9),
        Wait(50),
        Hold(("space",), 50),
    ]
    shown = [session.act(each).text.strip() for each in (*steps, Key("x"), Hold(("d", "mouse left"), 50))]
    assert shown == ["KeyD+ShiftLeft", *["KeyD+Space+Mouse"] * 3, "Space", "none", "KeyD+Mouse"]
    assert web.again().act(Hold(("mouse left",), 50)).text.strip() == "Mouse"


def test_a_tap_after_a_hold_is_over_when_the_page_is_looked_at(web):
    session = web.open(f'{SAY}<script>onkeydown = () => say("down"); onkeyup = () => say("up");</script>')
    shown = [session.act(each).text.strip() for each in (Hold(("d",), 20), Key("x")) * 25]
    assert shown == ["down", "up"] * 25


def test_a_locked_pointer_turns_without_limit(web):
    session = web.open(f"""{SAY}<script>let yaw = 0; onclick = () => out.requestPointerLock();
        onmousemove = (e) => document.pointerLockElement && say(yaw += e.movementX);</script>""")
    assert not session.latest.scene.pointer_locked and session.act(Click(5, 5)).scene.pointer_locked
    assert [session.act(Point(900, 0, relative=True)).text.strip() for _ in range(2)] == ["900", "1800"]
    assert not session.act(Key("Escape")).scene.pointer_locked


def test_a_drag_is_only_mouse_events(web):
    session = web.open(f"""{SAY}<script>const heard = [];
        for (const type of ["keydown", "keypress", "keyup", "mousedown", "mousemove", "mouseup"])
            addEventListener(type, () => say([...heard, heard.push(type) && type].join(" ")), true);</script>""")
    session.act(Drag(5, 5, 90, 90, hold_ms=150))
    assert words(session) == "mousemove mousedown mousemove mousemove mousemove mouseup"


def test_the_first_move_is_the_same_in_a_new_browser_and_a_used_one(web):
    first = web.open(f"{SAY}<script>onmousemove = (e) => say(`${{e.x}} by ${{e.movementX}}`);</script>")
    assert first.act(Point(0, 0)).text.strip() != "0 by 0"
    assert first.act(Point(5, 5)).text.strip() == web.again().act(Point(5, 5)).text.strip() == "5 by 0"


def test_a_drag_can_stay_over_its_target(web):
    session = web.open(f"""{SAY}<script>let over; onmousemove = () => (over = performance.now());
        onmouseup = () => say(performance.now() - over >= 150 ? "taken" : "refused");</script>""")
    assert [session.act(Drag(5, 5, 90, 90, hold_ms=ms)).text.strip() for ms in (0, 150)] == [
        "refused",
        "taken",
    ]


@pytest.mark.parametrize(
    "start",
    [
        "const url = URL.createObjectURL(new Blob([`setInterval(() => postMessage(Date.now()), 1000)`])), w = new Worker(url); URL.revokeObjectURL(url)",
        "const w = new Worker('outer.js')",
        "const w = new Worker('tick.js', {type: 'module'})",
    ],
    ids=["blob", "imported", "module"],
)
def test_a_workers_timers_follow_the_virtual_clock(web, start):
    files = {
        "tick.js": "setInterval(() => postMessage(Date.now()), 1000)",
        "outer.js": "importScripts('tick.js')",
    }
    script = f"{start}; let ticks = 0; w.onmessage = (e) => say(`${{++ticks}} ${{Date.now() - e.data}}`)"
    session = web.open(f"{SAY}<script>{script}</script>", files, pace=Pace.REALTIME)
    assert session.act(Wait(90_000)).text.split() == ["90", "0"]


def test_text_on_a_texture_is_read_and_can_be_clicked(web):
    session = web.open(f"""{WEBGL}<script>
        const spare = Object.assign(document.createElement("canvas"), {{width: 640, height: 480}}), pen = spare.getContext("2d");
        function draw(word) {{
            pen.clearRect(0, 0, 640, 480); pen.fillText(word, 400, 300);
            gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
            gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, spare); gl.drawArrays(gl.POINTS, 0, 1);
        }}
        c.onclick = (e) => Math.hypot(e.x - 410, e.y - 296) < 12 && draw("Begun"); draw("Play");
        addEventListener("keydown", (e) => e.code == "KeyJ" && draw("Jumped"));</script>""")
    (thing,) = session.latest.scene.things
    assert (words(session), thing.name, session.latest.scene.keys) == ("Play", "Play", ("j",))
    assert session.act(Click(*thing.at)).text.strip() == "Begun"


def test_only_frames_that_are_looked_at_are_drawn_and_the_play_is_the_same(web):
    session = web.open(
        f"""{WEBGL}<script>let red = 0; onkeydown = () => (red = 1);
        (function frame() {{ gl.clearColor(red, 0, 1 - red, 1); gl.clear(gl.COLOR_BUFFER_BIT); gl.drawArrays(gl.POINTS, 0, 1 + red); requestAnimationFrame(frame); }})()</script>""",
        pace=Pace.REALTIME,
    )

    def colour():
        return Image.open(io.BytesIO(session.episode.screenshot())).convert("RGB").getpixel((50, 50))

    first, unseen = session.latest.picture, session.act(Key("a"), draws=False).picture
    assert colour() == (0, 0, 255)
    assert session.act(Key("a")).picture == unseen != first and colour() == (255, 0, 0)


def test_a_game_that_reads_its_pixels_gets_them_though_no_picture_is_wanted(web):
    setup = web.open(
        f"""{SAY}{WEBGL}<script>const pixel = new Uint8Array(4); gl.clearColor(1, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel); say(pixel[0]); c.style.top = "99px"</script>"""
    ).setup
    with Session(web.driver, web.game.config, setup, draws=False, pictures=False) as session:
        assert words(session) == "255"


def test_a_way_is_played_again_in_one_call_and_a_miss_is_noticed(web):
    body = f"""{SAY}<button onclick="total *= 2">Double</button><input><script>let total = 1, running;
        onkeydown = (e) => {{ running = true; if (e.key == "t" && e.isTrusted) total += 1000; if (e.key == "u") total += performance.getEntriesByType("navigation")[0].responseEnd * 1000; }}; onkeyup = () => (running = false);
        setInterval(() => say(Math.round(total += running ? Math.random() * 9 : 0)), 20)</script>"""
    setup, kept = web.open(body).setup, Checkpoints(web.driver, web.game.config)

    def returned(way):
        session = web.again()
        for action in way:
            session.act(action)
        held = kept.keep(session, lambda: "notes")
        expected = session.act(Wait(100)).text
        again, notes = kept.start(setup, way, Patience(60))
        return held, notes, again.actions == way and again.act(Wait(100)).text == expected

    assert returned([Key("a"), Use("Double"), Hold(("d",), 300)]) == (True, "notes", True)
    assert returned([Key("t"), Use("input"), Text("x")]) == (True, "notes", True)
    assert returned([Key("u")]) == (True, None, False)


ENGINES = {
    "phaser@3.80.1": (
        "dist/phaser.js",
        """new Phaser.Game({type: Phaser.WEBGL, width: 640, height: 480, physics: {default: "arcade"}, scene: [{key: "yard", create() {
            const label = this.add.text(400, 300, "Play").setInteractive().on("pointerdown", () => label.setText("Begun"));
            this.player = this.physics.add.sprite(30, 40); this.physics.add.sprite(200, 40).setName("coin");
        }}, {key: "cellar"}]})""",
    ),
    "pixi.js@8.14.1": (
        "dist/pixi.js",
        """const app = new PIXI.Application(); await app.init({width: 640, height: 480}); document.body.append(app.canvas);
        const label = app.stage.addChild(new PIXI.Text({text: "Play", x: 400, y: 300, eventMode: "static"}));
        label.on("pointerdown", () => (label.text = "Begun"));
        app.stage.addChild(new PIXI.Container({label: "player", x: 30, y: 40}))""",
    ),
    "three@0.159.0": (
        "build/three.js",
        """const renderer = new THREE.WebGLRenderer(), scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera();
        document.body.append(renderer.domElement); camera.position.z = 9;
        const pad = document.createElement("canvas"); pad.getContext("2d").fillText("Play", 9, 9);
        scene.add(new THREE.Sprite(new THREE.SpriteMaterial({map: new THREE.CanvasTexture(pad)})));
        scene.add(Object.assign(new THREE.Group(), {name: "Player"})); scene.children[1].position.set(30, 40, 0);
        renderer.setAnimationLoop(() => renderer.render(scene, camera))""",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("package", ENGINES)
def test_an_engines_scene_is_read(web, package):
    (file, game), name = ENGINES[package], package.rpartition("@")[0]
    folder = user_cache_path("playtroupe-tests") / "engines"
    if not (engine := Path(folder, "node_modules", name, file)).exists():
        install = ["install", "--silent", "--ignore-scripts", "--prefix", folder, package]
        subprocess.run([need("npm"), *install], check=True)
    body = f"<script src=engine.js></script><script type=module>{game}</script>"
    session = web.open(body, {"engine.js": engine.read_bytes()}, pace=Pace.REALTIME)
    scene = session.act(Wait(500)).scene
    assert (words(session), scene.player[:2], session.latest.notes) == ("Play", (30, 40), ())
    if name == "phaser":
        assert (scene.name, scene.known, scene.things[0].name) == ("yard", ("yard", "cellar"), "coin")
    if name != "three":
        assert session.act(Use("Play")).text.strip() == "Begun"
