import functools
import json
import re
import shutil
import signal
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from PIL import Image

import playtroupe
from playtroupe.drivers import open_driver
from playtroupe.evidence.session import Session
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.model.results.events import FindingChanged
from playtroupe.project.games import demo_folder, game_in, load_game
from tests.model_server import act, script
from tests.support import about, any_alive, eventually


@pytest.fixture
def served(project):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=project.folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_port
        server.shutdown()


def first_finding(game):
    done = []

    def watch(event):
        if isinstance(event, FindingChanged) and event.finding.minimal and event.finding.status == "verified":
            done.append(event.finding)

    playtroupe.playtest(game, seconds=200, seed=1, workers=1, on_event=watch, should_stop=lambda: bool(done))
    return done[0]


def test_the_demos_bug_behind_clicks_is_found_proven_and_shrunk(project):
    shutil.copytree(demo_folder("web"), project.folder, dirs_exist_ok=True)
    project.configure(
        driver="web", target=".", size="80x30", ignore=[{"title": "concat"}], clock="virtual", pace="turns"
    )
    finding = first_finding(project.folder)
    presses = [each.control for each in finding.replay.actions for _ in range(each.times)]
    assert presses == ["Shop", "Buy a tank", "Sell a tank", "Sell a tank"]
    assert finding.symptom.site == "harbour.js:48"
    assert project.cli("export", finding.id, "--out", "issue/bug.md").code == 0
    issue = project.folder / "issue"
    assert f"]({finding.id}.gif)" in (issue / "bug.md").read_text()
    assert Image.open(issue / f"{finding.id}.gif").n_frames >= 3
    assert (255, 31, 75) in {colour for _, colour in Image.open(issue / f"{finding.id}.png").getcolors(10**6)}


def test_the_demos_bug_behind_canvas_keys_is_too_and_is_pictured(project):
    shutil.copytree(demo_folder("web"), project.folder, dirs_exist_ok=True)
    # Fewer keys to choose from keep the test short.
    playing = {
        "opening": [{"use": "Dive"}],
        "keys": ["Down", "Left", "Space"],
        "clock": "virtual",
        "pace": "turns",
    }
    project.configure(driver="web", target=".", size="80x30", **playing)
    finding = first_finding(project.folder)
    assert list(map(str, finding.replay.actions)) == ["[Dive]", "Down", "Down", "Down", "Space"]
    assert Image.open(finding.screenshot).size == (800, 600)
    assert project.cli("replay", finding.id, "--video", "bug.gif").code == 0
    assert Image.open(project.folder / "bug.gif").n_frames >= 5


def test_init_writes_a_config_whose_every_suggestion_is_valid(project):
    (project.folder / "dist").mkdir()
    project.write("dist/index.html", "<button>New game</button>")
    assert "showed 1 control" in project.cli("init", "dist").out
    text = (project.folder / "playtroupe.toml").read_text()
    project.write("playtroupe.toml", re.sub(r"(?m)^# (?=\w+ = |\[)", "", text))
    config = load_game(project.folder).config
    assert (config.driver, config.target, str(config.opening[0])) == ("web", "dist", "[New game]")


def test_a_replay_cannot_let_in_an_origin_that_the_config_does_not(project, served):
    project.write("index.html", "<p>Hi</p>")
    game = {"driver": "web", "target": ".", "options": {"allow": [f"http://localhost:{served}"]}}
    file = {"format": 1, "game": game, "seed": 1, "size": "80x30", "clock": "virtual", "steps": []}
    project.write("theirs.json", json.dumps(file))
    refused = project.cli("replay", "theirs.json")
    assert refused.code == 3 and f"asks to reach http://localhost:{served}" in refused.err
    project.configure(**game)
    assert project.cli("replay", "theirs.json").code == 0


def test_a_persona_plays_a_url_with_screenshots_and_an_allowed_origin(project, served, model, monkeypatch):
    project.write("lib.js", "window.greeting = 'Welcome'")
    project.write(
        "index.html",
        f"<script src='http://localhost:{served}/lib.js'></script><button onclick='this.innerText = greeting'>Play</button>",
    )
    project.write(
        "brief.toml",
        'goals = "Play."\nsuccess_criteria = "Welcome."\nhow_to_start = "Click."\ncontrols = "Mouse."',
    )
    options = {"allow": [f"http://localhost:{served}"]}
    project.configure(
        driver="web", target=f"http://127.0.0.1:{served}/", options=options, clock="virtual", pace="turns"
    )
    monkeypatch.setattr("playtroupe.jobs.personas.pricing._SAMPLE_ACTIONS", 3)
    model.answer, prices = script(act("Play", kind="use")), []
    result = playtroupe.playtest(
        project.folder,
        actions=0,
        workers=1,
        personas=["fresh-eyes"],
        confirm=lambda price: not prices.append(price),
    )
    assert "[controls] Play" in model.requests[0].said and "Welcome" in model.requests[1].said
    assert model.requests[1].said.endswith("(picture)") and "with screenshots" in prices[0].lines[1].basis
    assert (result.findings, result.processes_left) == ((), 0)


def test_a_folder_needs_no_config_and_kill_9_leaves_no_browser(project):
    project.write("dist/index.html", "<p>Hi</p><img src=gone.png>")
    with project.start("run", "dist", "--workers", 1, env={"PLAYTROUPE_BROWSER": "chromium"}) as process:
        assert "Missing file: gone.png" in process.stderr.readline()
        family = psutil.Process(process.pid).children(recursive=True)
        assert any("chrom" in name for name in about(family, "name"))
        process.send_signal(signal.SIGKILL)
    eventually(lambda: not any_alive(family))
    assert [path.name for path in (project.folder / "dist").iterdir()] == ["index.html"]


@pytest.mark.parametrize(
    ("arguments", "env", "said"),
    [
        ((), {"PLAYTROUPE_BROWSER": "/no/chrome"}, "playwright install chromium"),
        (("--size", "800x600"), {}, "write 80x30"),
    ],
)
def test_what_cannot_work_is_exit_3_with_the_next_step(project, arguments, env, said):
    ran = project.run("demo:web", *arguments, env=env)
    assert ran.code == 3 and said in ran.json["next_step"]


@pytest.mark.parametrize(
    "head",
    [
        '<script src="/games/pebbles/assets/game.js"></script>',
        '<script src="assets/game.js"></script><script>navigator.serviceWorker.register("worker.js")'
        '.then(made => { made.addEventListener("updatefound", () => {}); return made.update(); })</script>',
    ],
    ids=["base path", "service worker"],
)
def test_a_healthy_page_that_expects_a_real_host_has_no_finding(project, head):
    project.write("assets/game.js", "let n = 0; function pick() { count.textContent = 'Pebbles: ' + ++n; }")
    project.write("index.html", f'{head}<p id="count">Pebbles: 0</p><button onclick="pick()">Pick</button>')
    project.configure(driver="web", target=".", clock="virtual", pace="turns", goals=["Pebbles: 1"])
    ran = project.run(actions=10)
    assert (ran.code, ran.json["findings"], len(ran.json["routes"])) == (0, [], 1)


def test_a_script_from_another_site_is_offered_fetched_once_and_kept(project, tmp_path, monkeypatch):
    asked = []

    class Host(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    (tmp_path / "engine.js").write_text("function boom() { null.x }")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Host, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        project.write(
            "site/index.html", f"<script src={origin}/engine.js></script><script>onkeydown = boom</script>Go"
        )
        refused = project.run("site", actions=5)
        assert (refused.code, refused.json["could_not_test"]["origin"], asked) == (3, origin, [])
        monkeypatch.setattr("playtroupe.cli.asking.agrees", lambda offer, _: origin in offer)
        (finding,) = project.run("site", actions=5).json["findings"]
        server.shutdown()
    assert (finding["status"], asked) == ("verified", ["/engine.js"])
    assert load_game(project.folder).config.options == {"allow": [origin]}
    assert "TypeError" in project.cli("replay", finding["id"]).out


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"index.html": "<script type=module src=/src/main.ts></script>"}, "`npm install && npm run build`"),
        (
            {"index.html": "<script src=a.js></script>", "a.js": "import x from 'phaser'", "yarn.lock": ""},
            "yarn run",
        ),
        ({"src/index.html": "", "node_modules/x": ""}, "`npm run build`"),
    ],
    ids=["typescript", "packages", "no page"],
)
def test_a_source_folder_is_told_how_to_build(project, files, command):
    for name, text in (files | {"package.json": '{"scripts": {"build": "vite build"}}'}).items():
        project.write(name, text)
    ran = project.cli("run", ".")
    assert ran.code == 3 and "needs a build" in ran.err and command in ran.err


def test_an_idle_game_is_waited_on_and_its_places_are_shown(project):
    project.write(
        "index.html",
        """<p id=p></p><button id=b disabled>Buy the mill</button><button>Look</button><script>
        let flour = 0;
        setInterval(() => { p.textContent = `Flour: ${++flour}`; b.disabled = flour < 400; }, 1000);
        b.onclick = () => null.grind();
        function never() {
            flour = 0;
        }</script>""",
    )
    report = project.run(".", "--out", "out", actions=300).json
    (finding,) = report["findings"]
    assert (finding["status"], finding["frame"]["line"], finding["steps"][-1]) == (
        "verified",
        4,
        {"use": "Buy the mill"},
    )
    assert finding["actions"] == 2 and [part["line"] for part in report["coverage"]["unreached"]] == [6]
    saved = json.loads((project.folder / "out/report.json").read_text())
    assert saved["explored"]["views"][0]["picture"] in (project.folder / "out/report.html").read_text()
    assert "DA:6,0" in (project.folder / "out/coverage.info").read_text()


def test_a_long_poll_is_given_up_on_and_noted(project):
    ended = threading.Event()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/poll"):
                ended.wait()
            else:
                super().do_GET()

        def log_message(self, *_):
            """Quiet."""

    project.write("index.html", "<!doctype html><h1>Bank</h1><script>fetch('/poll?' + Date.now())</script>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=project.folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        game = game_in(project.folder, Config(driver="web", target=f"http://127.0.0.1:{server.server_port}/"))
        try:
            with closing(open_driver(game)) as driver:
                notes = []
                for _ in range(2):
                    with Session(driver, game.config, Setup()) as session:
                        notes.append(session.latest.notes)
        finally:
            ended.set()
            server.shutdown()
    assert notes == [("/poll did not answer, so play does not wait for it.",)] * 2
