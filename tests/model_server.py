"""A real HTTP server on loopback that answers in either provider's shape, as a test tells it to."""

import json
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-test-7f3a9c51e2"


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def payments(self):
        return [json.loads(line) for line in self.body["messages"][-1]["content"].split("\n")]

    @property
    def anthropic(self):
        return self.path.endswith("/messages")


@dataclass
class Raw:
    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    drip: float = 0  # seconds between bytes


HANG_UP = Raw(status=0)


def reply_text(request, pairs=(), count=None, why="They match."):
    listed = [{"a": a, "b": b, "reason": "same_key", "why": why} for a, b in pairs]
    return json.dumps({"payments_read": count or len(request.payments), "pairs": listed})


def wrapped(request, text, ending=None, usage=None):
    if request.anthropic:
        blocks = [{"type": "thinking", "thinking": "Hm."}]
        blocks += [{"type": "text", "text": part} for part in ([text[:5], text[5:]] if text else [])]
        body = {"content": blocks, "stop_reason": ending or "end_turn"}
        return Raw(body=body | ({"usage": usage} if usage else {}))
    body = {"choices": [{"message": {"content": text}, "finish_reason": ending or "stop"}]}
    return Raw(body=body | ({"usage": usage} if usage else {}))


def pairing(*pairs, usage=None, **details):
    return lambda request: wrapped(request, reply_text(request, pairs, **details), usage=usage)


def saying(text, ending=None, usage=None):
    return lambda request: wrapped(request, text, ending, usage)


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.script = [pairing()]

    def answers(self, *steps):
        """Each is a Raw or a function of the request. The last is repeated."""
        self.script = list(steps)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        script = self.server.script
        step = script.pop(0) if len(script) > 1 else script[0]
        raw = step(request) if callable(step) else step
        if raw is not HANG_UP:
            with suppress(ConnectionError):
                self._send(raw)

    def _send(self, raw):
        content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Length": len(content), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        for part in [bytes([byte]) for byte in content] if raw.drip else [content]:
            self.wfile.write(part)
            time.sleep(raw.drip)

    def log_message(self, *_):
        pass


@pytest.fixture
def model_server(monkeypatch, tmp_path):
    """A running server, with the environment pointing at it."""
    server = ModelServer()
    threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
    for name in [name for name in os.environ if name.startswith("DUPPAY_MODEL")]:
        monkeypatch.delenv(name)
    settings = {"MODEL": "test-model", "MODEL_URL": server.url, "MODEL_KEY": KEY, "DATA_DIR": str(tmp_path)}
    for name, value in settings.items():
        monkeypatch.setenv(f"DUPPAY_{name}", value)
    monkeypatch.setattr("reviews.llm.transport.FIRST_PAUSE", 0.001)
    yield server
    server.shutdown()
    server.server_close()
