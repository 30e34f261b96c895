"""Hermes's real gateway, and the people at the other end of `chat_platform.py`."""

import contextlib
import json
import os
import signal
import socket
import subprocess
from pathlib import Path

from harness import TURN_TIMEOUT, hermes_executable

OWNER, GUEST, STRANGER = "11", "22", "33"


class Chats:
    def __init__(self, connection):
        connection.settimeout(TURN_TIMEOUT)
        self.wire = connection.makefile("rw", encoding="utf-8")

    def say(self, text, until, sender=OWNER, group=False, **more):
        """Sends a message, and returns all that arrives up to the reply that holds `until`."""
        chat = {"chat": "family", "kind": "group"} if group else {"chat": sender, "kind": "dm"}
        print(
            json.dumps({"text": text, "sender": sender} | chat | more), file=self.wire, flush=True
        )
        heard = ""
        while until not in heard:
            heard += json.loads(self.wire.readline())["text"] + "\n"
        return heard


@contextlib.contextmanager
def gateway(agent, timeout):
    """It admits the owner and a guest, and runs under --yolo, so that every prompt is Herma's."""
    plugin = Path(__file__).with_name("chat_platform.py").read_text()
    agent.write(".hermes/plugins/standin/__init__.py", plugin)
    agent.write(".hermes/plugins/standin/plugin.yaml", "name: standin\nkind: platform\n")
    agent.set_up_hermes(
        {
            "plugins": {"enabled": ["standin"]},
            "platforms": {"standin": {"enabled": True}},
            "platform_toolsets": {"standin": ["terminal", "file"]},
            "approvals": {"mode": "manual", "timeout": timeout},
            "display": {"tool_progress": "off"},
            "terminal": {"cwd": str(agent.project)},
        }
    )
    agent.install()
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(TURN_TIMEOUT)
        env = {
            "STANDIN_PORT": str(server.getsockname()[1]),
            "STANDIN_ALLOWED_USERS": f"{OWNER},{GUEST}",
            "HERMES_YOLO_MODE": "1",
            # The gateway keeps this once it has run a job.
            "HERMES_CRON_SESSION": "1",
        }
        command = [hermes_executable(), "gateway", "run"]
        with agent.start(*command, env=env, stderr=subprocess.DEVNULL) as process:
            try:
                with server.accept()[0] as connection:
                    yield Chats(connection)
            finally:
                os.killpg(process.pid, signal.SIGKILL)
