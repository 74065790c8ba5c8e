"""A scripted Messages API on loopback. It refuses what Claude refuses, and meters and caches as Claude does."""

import base64
import hashlib
import json
import math
import re
import struct
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-ant-test-0123456789abcdef"
# Deliberately not the product's own table or token rule. Input, output, cache write, cache read.
PRICES = {"claude-haiku-5-5": (0.10, 0.50, 0.125, 0.01), "claude-sonnet-5-6": (2, 10, 2.5, 0.2)}
_SHORTEST_CACHED = 512
_GAMES_TEXT = re.compile(r"<untrusted.*?</untrusted>", re.DOTALL)
_INSTRUCTION = re.compile(
    r"actions? left|\bcall (?:a tool|one of|finish)|memory note|go on from", re.IGNORECASE
)


def tokens(value):
    text, pictures = json.dumps(value, ensure_ascii=False), 0
    for data in re.findall(r'"data": "(iVBOR[^"]+)"', text):
        width, height = struct.unpack_from(">II", base64.b64decode(data[:32]), 16)
        text, pictures = text.replace(data, "", 1), pictures + math.ceil(width / 28) * math.ceil(height / 28)
    return len(text.encode(errors="replace")) // 4 + pictures


def _bare(value):
    if isinstance(value, dict):
        return {key: _bare(inner) for key, inner in value.items() if key != "cache_control"}
    return [_bare(inner) for inner in value] if isinstance(value, list) else value


def _digest(value):
    return hashlib.sha256(json.dumps(_bare(value), sort_keys=True).encode()).hexdigest()


@dataclass
class Answer:
    """A reply. `breaks` is `cut` or `overloaded` for a stream that fails midway, or `stall` for one that hangs."""

    calls: list = field(default_factory=list)
    text: str = ""
    stop: str = ""
    breaks: str = ""
    extra_output_tokens: int = 0


@dataclass
class Failure:
    status: int
    message: str = "scripted failure"
    retry_after: object = 0


def call(tool, **arguments):
    return Answer([(tool, arguments)])


def act(*lines, kind="line", commentary="On I go."):
    return call("act", commentary=commentary, actions=[{"kind": kind, "value": line} for line in lines])


def press(*keys):
    return act(*keys, kind="key")


def finish(reason="Done.", answers=()):
    return call("finish", reason=reason, answers=list(answers))


@dataclass
class Request:
    body: dict
    key: str
    path: str

    @property
    def system(self):
        return "\n".join(block["text"] for block in self.body["system"])

    @property
    def role(self):
        """`summary`, `supervisor` or `persona`."""
        return {"write_summary": "summary", "propose": "supervisor"}.get(
            self.body["tools"][0]["name"], "persona"
        )

    @property
    def said(self):
        """The latest message."""
        return "\n".join(
            block.get("text") or block.get("content", "(picture)")
            for block in self.body["messages"][-1]["content"]
        )


def script(*answers, summary=None):
    """Plays the answers in order for each persona, and then finishes."""
    turns = {}

    def answer(request):
        if request.role == "summary":
            return summary or call("write_summary", answer="They managed.")
        turn = turns[request.system] = turns.get(request.system, -1) + 1
        chosen = answers[turn] if turn < len(answers) else finish()
        return chosen(request) if callable(chosen) else chosen

    return answer


def _blocks(message, kind):
    return [block for block in message["content"] if isinstance(block, dict) and block["type"] == kind]


def objection(body):
    """Why Claude would answer this request with a 400."""
    if unknown := {"temperature", "top_p", "top_k"} & body.keys():
        return f"{unknown} is not supported"
    if not body.get("max_tokens") or not body.get("messages"):
        return "max_tokens and messages are required"
    if "budget_tokens" in body.get("thinking", {}):
        return "budget_tokens is not supported"
    if body.get("tool_choice", {}).get("type") in ("any", "tool") and "claude" in body["model"]:
        return "a forced tool_choice is not supported"
    if any(
        t.get("strict") and any(w in json.dumps(t) for w in ('"minimum"', '"maxLength"'))
        for t in body.get("tools", ())
    ):
        return "a strict schema has no minimum or maxLength"
    if json.dumps(body).count('"cache_control"') > 4:
        return "too many cache breakpoints"
    messages, unanswered = body["messages"], set()
    if messages[0]["role"] != "user" or messages[-1]["role"] != "user":
        return "prefill is not supported"
    for index, message in enumerate(messages):
        if not message["content"] or any(not block["text"].strip() for block in _blocks(message, "text")):
            return "content must not be empty"
        if {block["tool_use_id"] for block in _blocks(message, "tool_result")} != unanswered:
            return "each tool_use needs its tool_result in the next message"
        if message["role"] == "assistant" and message["content"][-1]["type"] == "thinking":
            return "the final block in an assistant message cannot be thinking"
        # Claude would take the request, and might ignore the instruction. That is as bad.
        results = (_GAMES_TEXT.sub("", block["content"]) for block in _blocks(message, "tool_result"))
        if any(map(_INSTRUCTION.search, results)):
            return "an instruction is inside a tool_result"
        unanswered = {block["id"] for block in _blocks(message, "tool_use")}
        signature = _digest([body.get("system"), body.get("tools"), messages[:index]])
        if message["role"] == "assistant" and [b["signature"] for b in _blocks(message, "thinking")] != [
            signature
        ]:
            return "the history before a thinking block was edited, or the block was"
    return None


class ModelServer(ThreadingHTTPServer):
    """`answer` maps a Request to an Answer or a Failure."""

    daemon_threads = True

    def __init__(self, answer=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.key = answer or script(), KEY
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.objections, self.usages = [], [], []
        self.billed_usd = 0.0
        self.workspace = None
        """If set, the key spans several, and each request has to name this one."""
        self.has_credit = True
        self.closing = threading.Event()
        self._cache, self._lock = set(), threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            self.objections.append(f"the script failed: {sys.exception()!r}")

    def meter(self, body, output):
        parts = [body.get("tools"), *body.get("system", ()), *body["messages"]]
        marked = [n + 1 for n, part in enumerate(parts) if isinstance(part, dict) and "cache_control" in part]
        marked += [len(parts)] * ("cache_control" in body)
        sizes = [sum(tokens(_bare(part)) for part in parts[:end]) for end in range(len(parts) + 1)]
        names = [_digest([body["model"], parts[:end]]) for end in range(len(parts) + 1)]
        with self._lock:
            read = max(size * (name in self._cache) for size, name in zip(sizes, names, strict=True)) * bool(
                marked
            )
            kept = [end for end in marked if sizes[end] >= _SHORTEST_CACHED]
            self._cache.update(names[end] for end in kept)
            written = max([read, *(sizes[end] for end in kept)]) - read
            counts = (sizes[-1] - read - written, min(output, body["max_tokens"]), written, read)
            self.usages.append(counts)
            self.billed_usd += (
                sum(n * rate for n, rate in zip(counts, PRICES.get(body["model"], (0,) * 4), strict=True))
                / 1e6
            )
        return counts


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Quiet."""

    def _json(self, status, document, **headers):
        data = json.dumps(document).encode()
        self.send_response(status)
        for name, value in (
            {"content-type": "application/json", "content-length": len(data)} | headers
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def _fail(self, status, message, retry_after=None):
        headers = {} if retry_after is None else {"retry-after": retry_after}
        self._json(status, {"type": "error", "error": {"type": "scripted", "message": message}}, **headers)

    @property
    def _key(self):
        return self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")

    def _refuses_key(self):
        key = self._key
        if refused := self.server.key not in (None, key):
            self._fail(401, f"invalid x-api-key: {key}")
        return refused

    def do_GET(self):
        if not self._refuses_key():
            self._json(200, {"data": [], "has_more": False})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self._refuses_key():
            return None
        if self.server.workspace not in (None, self.headers.get("anthropic-workspace-id")):
            return self._fail(400, "anthropic-workspace-id is required for this API key")
        if not self.server.has_credit:
            return self._fail(400, "Your credit balance is too low to access the API.")
        self.server.requests.append(request := Request(body, self._key, self.path))
        if reason := objection(body) or (not body.get("stream") and "only streams are scripted"):
            self.server.objections.append(reason)
            return self._fail(400, reason)
        if isinstance(answer := self.server.answer(request), Failure):
            return self._fail(answer.status, answer.message, answer.retry_after)
        return self._stream(body, answer)

    def _event(self, kind, **fields):
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n".encode())

    def _stream(self, body, answer):
        signature = _digest([body.get("system"), body.get("tools"), body["messages"]])
        blocks = [
            (
                {"type": "thinking", "thinking": "", "signature": ""},
                {"type": "signature_delta", "signature": signature},
            )
        ]
        blocks += [({"type": "text", "text": ""}, {"type": "text_delta", "text": answer.text})] * bool(
            answer.text
        )
        for number, (tool, arguments) in enumerate(answer.calls):
            start = {"type": "tool_use", "id": f"toolu_{signature[:12]}{number}", "name": tool, "input": {}}
            blocks.append((start, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
        fresh, output, written, read = self.server.meter(body, tokens(blocks) + answer.extra_output_tokens)
        usage = {
            "input_tokens": fresh,
            "output_tokens": 1,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": read,
        }
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [],
        }
        self._event("message_start", message=message | {"stop_reason": None, "usage": usage})
        for index, (start, delta) in enumerate(blocks):
            self._event("content_block_start", index=index, content_block=start)
            self._event("content_block_delta", index=index, delta=delta)
            self._event("content_block_stop", index=index)
        if answer.breaks == "overloaded":
            self._event("error", error={"type": "overloaded_error", "message": "Overloaded"})
        elif answer.breaks == "stall":
            self.server.closing.wait()
        elif not answer.breaks:
            stop = answer.stop or ("tool_use" if answer.calls else "end_turn")
            self._event("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": output})
            self._event("message_stop")
