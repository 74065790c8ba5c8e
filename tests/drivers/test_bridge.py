import sys
from contextlib import closing

import pytest

import playtroupe
from playtroupe.drivers import open_driver
from playtroupe.evidence.session import Session
from playtroupe.model.actions import Use
from playtroupe.model.game import Setup
from playtroupe.project.games import load_demo

BRIDGE = """\
import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    method = request["method"]
    reply = {"id": request["id"], "result": {"observe": {"text": "Hi"}, "legal_actions": [7]}.get(method)}
    if method == "WHEN":
        FAULT
    print(json.dumps(reply), flush=True)
"""


@pytest.fixture
def bridged(project, monkeypatch):
    def run(when, fault, **fields):
        project.write("bridge.py", BRIDGE.replace("WHEN", when).replace("FAULT", fault))
        project.configure(driver="bridge", command=[sys.executable, "-S", "bridge.py"], **fields)
        return playtroupe.playtest(project.folder, actions=3, workers=1)

    return run


@pytest.mark.parametrize(
    ("when", "fault", "said"),
    [
        ("start", "print('pygame 2.6 says hello')", "not a JSON-RPC reply: 'pygame 2.6"),
        ("observe", "reply['id'] = 99", "with id 99"),
        ("observe", "reply['result'] = {'txt': 1}", "reply to observe: text: is required"),
        ("legal_actions", "reply['result'] = [[1, 2]]", r"legal_actions: result\[0\]"),
        ("observe", "reply['result']['text'] = 'x' * 5_000_000", "over 4 MB"),
        ("act", "reply['error'] = {'code': -32601, 'message': 'no'}", "no method act"),
    ],
)
def test_a_bad_reply_is_a_clear_error_and_no_finding(bridged, when, fault, said):
    with pytest.raises(playtroupe.PlaytroupeError, match=said) as raised:
        bridged(when, fault)
    assert raised.value.exit_code == 3


def test_a_bridge_that_never_flushes_is_told_to(bridged):
    with pytest.raises(playtroupe.PlaytroupeError, match="flush"):
        bridged("start", "continue", timeouts={"startup": 0.5})


@pytest.mark.parametrize(
    ("when", "fault", "kind", "title"),
    [
        ("act", "assert request['params']['action'] == 7; 1 / 0", "exception", "ZeroDivisionError"),
        ("act", "os.kill(os.getpid(), 11)", "crash", "SIGSEGV"),
        ("act", "os._exit(3)", "crash", "Exits with code 3"),
        ("legal_actions", "reply['result'] = [7] * (request['id'] < 4)", "softlock", "no action is legal"),
    ],
)
def test_the_games_own_failures_are_findings(bridged, when, fault, kind, title):
    (finding,) = bridged(when, fault).findings
    assert (finding.status, finding.symptom.kind, len(finding.replay.actions)) == ("verified", kind, 1)
    assert title in finding.symptom.title


def test_the_example_plays_and_has_its_planted_bugs(project):
    game, kinds = load_demo("kalah", project.folder), set()
    with closing(open_driver(game)) as driver:
        for seed, wanted in ((1, ["sow C", "sow F", "undo", "undo"]), (2, [])):
            with Session(driver, game.config, Setup(seed)) as session:
                while not (session.latest.over or session.symptom):
                    sowing = [control.name for control in session.latest.controls if control.name != "undo"]
                    session.act(Use(wanted.pop(0) if wanted else sowing[0]))
                kinds.add(session.symptom and session.symptom.kind)
    assert kinds == {"exception", "invariant"}


def test_another_package_registers_a_driver(project, tmp_path):
    (info := tmp_path / "site" / "plug-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: plug\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[playtroupe.drivers]\nbroken = nowhere\nplug = plug\n")
    (info.parent / "plug.py").write_text(
        "import sys\nfrom playtroupe.drivers.bridge.kind import DEFAULTS, open\n"
        "detect = lambda target: {'command': [sys.executable, target]} if target.endswith('.plug') else None\n"
    )
    project.write("game.plug", BRIDGE)
    env = {"PYTHONPATH": str(info.parent)}
    assert project.run("game.plug", actions=5, env=env).json["stats"]["actions"] == 5
    project.configure(driver="plog", command=["true"])
    assert "Did you mean plug?" in project.run(env=env).json["next_step"]
