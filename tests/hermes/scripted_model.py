"""A model endpoint on loopback that plays a script instead of thinking.

A reply is a string (the assistant's text), a list of `call(...)` values (one batch of tool
calls), or a function from the request body to either of those.
"""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler

from loopback import LoopbackServer
from model_formats import ENDPOINTS

EXHAUSTED = "(the script has no more replies)"


def call(name, arguments=None, /, **fields):
    """One tool call. A string `arguments` is sent as it is, so it may be bad JSON."""
    if not isinstance(arguments, str):
        arguments = json.dumps({**(arguments or {}), **fields})
    return {"name": name, "arguments": arguments}


def terminal(command):
    """A reply that runs one command."""
    return [call("terminal", command=command)]


class ScriptedModel(LoopbackServer):
    def __init__(self):
        self._lock = threading.Lock()
        self._call_numbers = itertools.count(1)
        super().__init__(_Handler)
        self._server.model = self
        self.endpoints_used = set()
        self.play([])

    def play(self, replies):
        """Starts a new script, and new records of what arrives."""
        self._replies = iter(replies)
        self.requests = []
        self.refused = []

    def answer(self, body):
        """The next reply, as its text and its calls."""
        with self._lock:
            self.requests.append(body)
            reply = next(self._replies, EXHAUSTED)
        if callable(reply):
            reply = reply(body)
        if isinstance(reply, str):
            return reply, []
        return None, [{"id": f"call_{next(self._call_numbers)}", **c} for c in reply]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _send(self, status, text, kind="application/json"):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _refuse(self):
        self.server.model.refused.append(f"{self.command} {self.path}")
        self._send(404, '{"error": {"message": "not served by the scripted model"}}')

    do_GET = do_CONNECT = _refuse

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path not in ENDPOINTS:
            return self._refuse()
        self.server.model.endpoints_used.add(self.path)
        body = json.loads(raw)
        whole, frames = ENDPOINTS[self.path](*self.server.model.answer(body))
        if body.get("stream"):
            return self._send(200, "".join(frames), "text/event-stream")
        return self._send(200, json.dumps(whole))
