"""perception-context as a shell hook of real Hermes, beside a stand-in for Humon."""

import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from scripted_model import call

BLOCK = "<humon-hermes-context-v2>"
MARKER = "zqx-private"


class Humon(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def setup(self):
        self.server.connections += 1
        super().setup()

    def do_GET(self):
        energy = {"known": True, "value": 0.25, "value_kind": "ordinal", "evidence": "direct"}
        sample = {"generated_at": time.time(), "inner": {"energy": energy}, "location": MARKER}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(sample).encode())


@pytest.fixture
def humon():
    """The port is fixed, so on Linux each test process takes a loopback address of its own."""
    high, low = divmod(os.getpid() % 65536, 256)
    address = f"127.{high}.{low}.254" if sys.platform == "linux" else "127.0.0.1"
    with HTTPServer((address, 8657), Humon) as server:
        server.connections = 0
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def install(agent, humon, *allowed):
    agent.install("shell-hooks")
    endpoint = f"http://{humon.server_address[0]}:8657/api/perception"
    agent.configure("perception-context", f'endpoint = "{endpoint}"\ntimeout_ms = 1000\n')
    agent.herma("perception", "allow", *allowed, "--source", "humon")


def blocks(turn):
    """How many blocks each model request of the turn held."""
    return [json.dumps(request).count(BLOCK) for request in turn.requests]


def test_an_authorised_turn_holds_one_block_which_hermes_replays(agent, humon):
    install(agent, humon, "cli")
    notes = agent.write("project/notes.txt", "hello")

    turn = agent.turn([[call("read_file", path=str(notes))], "done"])

    assert blocks(turn) == [1, 1]
    assert "energy: low (ordinal)" in turn.requests[0]["messages"][-1]["content"]
    assert MARKER not in json.dumps(turn.requests)
    assert humon.connections == 1

    # The manual warns of this: withdrawing consent does not take back what Hermes has stored.
    agent.herma("perception", "allow", "cli", "--remove")
    later = agent.turn(["done"], args=["--continue"])

    assert blocks(later) == [1]
    assert BLOCK not in later.requests[0]["messages"][-1]["content"]
    assert humon.connections == 1


def test_an_unauthorised_turn_holds_none_and_causes_no_connection(agent, humon):
    install(agent, humon, "discord", "4242424242")

    turn = agent.turn(["done"])

    assert blocks(turn) == [0]
    assert humon.connections == 0
