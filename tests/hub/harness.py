"""A real hub process, its teams, and a relay that can lose what passes through it."""

import hashlib
import json
import secrets
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from playtroupe.hub.accounts import Accounts
from playtroupe.hub.ledger import Ledger
from playtroupe.hub.records import Records
from playtroupe.remote.client import Client
from playtroupe.remote.transport import Patience, Transport
from playtroupe.remote.wire import GAME, BriefDraft
from playtroupe.remote.wire_jobs import File, Order, Plan, Player
from tests.model_server import KEY
from tests.support import Project

HAIKU, SONNET = "claude-haiku-5-5", "claude-sonnet-5-6"
BRIEF = {"goals": ["Buy rope."], "success_criteria": ["Rope."], "how_to_start": "Type.", "controls": "Words."}
QUICK = Patience(first_wait=0.001)
HTTP = httpx.Client(
    trust_env=False, verify=False, timeout=60, limits=httpx.Limits(max_keepalive_connections=0)
)


class HubProcess:
    def __init__(self, folder, upstream, *arguments):
        self.folder, self._arguments = folder, ("--upstream", upstream, *arguments)
        self.records = Records(folder)
        self.start()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = Project(self.folder).start(
                *("hub", "serve", "--data", self.folder, "--port", 0, *self._arguments),
                env={"ANTHROPIC_API_KEY": KEY},
                stderr=log,
            )
        first = self.process.stdout.readline()
        assert first.startswith("The hub is at "), self.log
        self.url = first.split()[-1]

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


class Team:
    """A game of its own on the hub, with alice and bob."""

    def __init__(self, hub, cents=1000, most_active_jobs=50):
        self.hub, self.game = hub, f"game-{secrets.token_hex(4)}"
        self.accounts, self.ledger = Accounts(hub.records), Ledger(hub.records, self.game)
        self.root, self.tokens, self.clients = GAME.format(game=self.game), {}, []
        self.accounts.put_game(self.game, None, most_active_jobs)
        self.ledger.grant(cents)
        self.alice, self.bob = self.client("alice"), self.client("bob")

    def token(self, user, role="member"):
        if user not in self.tokens:
            self.accounts.put_user(user, [self.game], role)
            self.tokens[user] = self.accounts.issue_for(user, [self.game], 1, "test")
        return self.tokens[user]

    def client(self, user, role="member", url=None):
        self.clients.append(Client(Transport(url or self.hub.url, self.token(user, role), QUICK), self.game))
        return self.clients[-1]

    def raw(self, method, path, user="alice", **parts):
        headers = {"authorization": f"Bearer {self.token(user)}"} | parts.pop("headers", {})
        return HTTP.request(method, self.hub.url + self.root + path, headers=headers, **parts)

    def share_brief(self):
        self.alice.put_brief(BriefDraft(fields=BRIEF))
        return self

    def entries(self):
        return [(entry.kind, entry.cents) for entry in reversed(self.alice.ledger())]

    def close(self):
        for client in self.clients:
            client.transport.close()


def order(*cents, budget=None, confirm=None):
    """Bots, and for each amount a persona on Sonnet that may spend it."""
    paid = [
        Player(module="persona_playtest", persona=f"p{n}", model=SONNET, requests=each, reply_tokens=1000)
        for n, each in enumerate(cents)
    ]
    plan = Plan(
        modules=["bot_playtest"], players=[Player(module="bot_playtest"), *paid], budget={"usd_max": budget}
    )
    return Order.of(plan, secrets.token_hex(6), "terminal", sum(cents) if confirm is None else confirm)


def register(client, *cents, **terms):
    return client.register(order(*cents, **terms), secrets.token_hex(8))


def declared(path, data):
    return File(path=path, size=len(data), sha256=hashlib.sha256(data).hexdigest())


def ask_model(url, token, words="Hello.", **fields):
    body = {
        "model": SONNET,
        "max_tokens": 1000,
        "stream": True,
        "messages": [{"role": "user", "content": [{"type": "text", "text": words}]}],
    }
    return HTTP.post(
        f"{url}/api/v1/playtest/model/v1/messages", json=body | fields, headers={"x-api-key": token}
    )


class Relay(ThreadingHTTPServer):
    """`meddle` gets each request and a call that passes it on. It returns the response, or None to hang up."""

    daemon_threads = True

    def __init__(self, hub):
        super().__init__(("127.0.0.1", 0), _Relayed)
        self.hub, self.url, self.seen = hub, f"http://127.0.0.1:{self.server_port}", []
        self.mend()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def mend(self):
        self.meddle = lambda request, send: send()

    def cut(self):
        self.meddle = lambda request, send: None

    def count(self, method, ending=""):
        return sum(
            each.command == method and each.path.partition("?")[0].endswith(ending) for each in self.seen
        )

    def close(self):
        self.shutdown()
        self.server_close()


def refusal(status, code, **headers):
    return httpx.Response(
        status, content=json.dumps({"error": code, "message": "Scripted."}), headers=headers
    )


class _Relayed(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Quiet."""

    def _pass(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append(self)

        def send():
            url = self.server.hub.url + self.path
            return HTTP.request(self.command, url, content=self.body, headers=dict(self.headers))

        with suppress(httpx.TransportError, ConnectionError):
            if (response := self.server.meddle(self, send)) is not None:
                self.send_response(response.status_code)
                for name, value in response.headers.items():
                    if name not in ("content-length", "transfer-encoding", "connection"):
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(response.content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _pass
