"""The addon's side of the link, spoken to directly."""

import json
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from playtroupe.drivers.godot import addon
from tests.godot.support import copy_of_probe, need_godot, private_home

TOKEN = "a-token-for-this-test"


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self._lines = self.socket.makefile("rb")

    def exchange(self, line):
        self.socket.sendall(line + b"\n")
        while "method" in (message := json.loads(self._lines.readline())):
            pass
        return message

    def call(self, method, **params):
        return self.exchange(
            json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).encode()
        )

    def close(self):
        self._lines.close()
        self.socket.close()


@pytest.fixture
def launch(tmp_path):
    project = copy_of_probe(tmp_path / "probe")
    addon.install(project)

    @contextmanager
    def running(*arguments, **variables):
        with subprocess.Popen(
            [need_godot(), "--headless", "--fixed-fps", "60", "--path", project, *arguments],
            env=private_home(tmp_path / "home", **variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    with ExitStack() as stack:
        yield lambda *arguments, **variables: stack.enter_context(running(*arguments, **variables))


def port_of(process):
    return int(next(line for line in process.stdout if "listening on port" in line).split()[-1])


def test_it_is_inert_without_its_flag_or_variable(launch):
    game = launch("--quit-after", "5")
    output = game.stdout.read()
    assert game.wait() == 0
    assert "probe is running" in output
    assert "playtroupe" not in output.lower()


def test_one_client_with_the_token_is_served_on_the_loopback(launch):
    game = launch(PLAYTROUPE_TOKEN=TOKEN)
    port = port_of(game)
    assert [tuple(link.laddr) for link in psutil.Process(game.pid).net_connections()] == [("127.0.0.1", port)]
    for method, token in (("hello", "wrong"), ("step", TOKEN)):
        stranger = Client(port)
        refusal = stranger.call(method, token=token, frames=1)
        stranger.close()
        assert refusal["error"]["code"] == -32001
        assert TOKEN not in str(refusal)
    client = Client(port)
    assert client.call("hello", token=TOKEN)["result"]["protocol"] == 1
    assert client.call("step", frames=1)["result"]["state"]["sees_token"] is False
    with pytest.raises(ConnectionRefusedError):
        Client(port)
    client.close()
    assert TOKEN not in game.stdout.read()
    assert game.wait() == 0


def test_bad_requests_get_errors_and_the_game_stands_still(launch, tmp_path):
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    game = launch("--", f"--playtroupe-token-file={tmp_path / 'token'}")
    client = Client(port_of(game))
    client.call("hello", token=TOKEN)
    assert client.call("step", frames=10)["result"]["state"]["frames"] == 10
    for line, code in [
        (b"{not json", -32700),
        (b"", -32700),
        (b"\xff\xfe", -32700),
        (b"[" * 5000, -32700),
        (b"[1]", -32600),
        (b'{"id": 1, "method": 2}', -32600),
        (b'{"id": 1, "method": "step", "params": []}', -32600),
        (b'{"id": 1, "method": "%s"}' % (b"x" * (2 << 20)), -32600),
        (b'{"id": 1, "method": "eval"}', -32601),
    ]:
        assert client.exchange(line)["error"]["code"] == code
    press = {"type": "action", "name": "move_right", "pressed": True}
    for params in [
        {},
        {"frames": 0},
        {"frames": "1"},
        {"frames": 1e30},
        {"frames": 1, "events": {}},
        {"frames": 1, "events": [press, 3]},
        {"frames": 1, "events": [press, {"type": "key"}]},
        {"frames": 1, "events": [press | {"at": 1}]},
        {"frames": 1, "events": [{"type": "mouse_button", "button": -4, "pressed": True}]},
    ]:
        assert client.call("step", **params)["error"]["code"] == -32602
    assert client.call("observe")["result"]["state"]["frames"] == 10
    state = client.call("step", frames=5)["result"]["state"]
    assert (state["frames"], state["held"]) == (15, 0)
    client.close()
    assert "SCRIPT ERROR" not in game.stdout.read()


def test_it_quits_when_the_client_leaves_in_the_middle_of_a_step(launch):
    game = launch(PLAYTROUPE_TOKEN=TOKEN)
    client = Client(port_of(game))
    client.call("hello", token=TOKEN)
    client.socket.sendall(b'{"id": 1, "method": "step", "params": {"frames": 1000000}}\n')
    client.close()
    assert game.wait(timeout=60) == 0
