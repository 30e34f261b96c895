"""One Discord channel on loopback: enough of the API for a test to play the people in it.

Rate limits, outages and edits are exercised by the server in tests/owner.
"""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote, urlsplit

from loopback import LoopbackServer

CHANNEL, BOT, STRANGER, OWNER = 7, 50, 100, 9000
TOKEN = "test-token"
YES, NO = "✅", "❌"


@dataclass
class Message:
    content: str
    reactions: set = field(default_factory=set)

    def react(self, user, emoji):
        self.reactions.add((user, emoji))


class Discord(LoopbackServer):
    def __init__(self):
        self.messages = []
        super().__init__(_Handler)
        self._server.discord = self

    def connect(self, agent):
        """Points the agent's `herma approvals sync` at this server."""
        env_file = agent.write("discord.env", f"DISCORD_BOT_TOKEN={TOKEN}\n")
        env_file.chmod(0o600)
        api = f"{self.origin}/api/v10"
        settings = {"channel": CHANNEL, "owner": OWNER, "env_file": str(env_file), "api_base": api}
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in settings.items()]
        agent.configure("approvals", "[discord]\n" + "".join(lines))

    def answer(self, method, path, query, body):
        match method, path:
            case "POST", [] if len(body["content"]) <= 2000:
                self.messages.append(Message(body["content"]))
                return 200, {"id": str(len(self.messages))}
            case "GET", [number]:
                return 200, {"id": number, "edited_timestamp": None}
            case "PUT", [number, "reactions", emoji, "@me"]:
                self.messages[int(number) - 1].react(BOT, emoji)
                return 204, None
            case "GET", [number, "reactions", emoji]:
                reactions = [] if query.get("type") else self.messages[int(number) - 1].reactions
                users = sorted(u for u, e in reactions if e == emoji and u > query.get("after", 0))
                return 200, [
                    {"id": str(u), "bot": u == BOT} for u in users[: query.get("limit", 25)]
                ]
        return 400, {"message": "Invalid Form Body", "code": 50035}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _serve(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        _, found, path = unquote(url.path).partition(f"/api/v10/channels/{CHANNEL}/messages")
        query = {key: int(value) for key, value in parse_qsl(url.query)}
        if self.headers["Authorization"] != f"Bot {TOKEN}":
            status, reply = 401, {"message": "401: Unauthorized"}
        elif not found:
            status, reply = 404, {"message": "Unknown Channel", "code": 10003}
        else:
            status, reply = self.server.discord.answer(
                self.command, path.split("/")[1:], query, body
            )
        data = b"" if reply is None else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = _serve
