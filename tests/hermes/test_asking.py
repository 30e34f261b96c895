"""Saying yes where the owner already is: a gateway's direct chat, and the CLI."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import termios

from chat_gateway import GUEST, OWNER, STRANGER, gateway
from harness import BIN_DIR, TURN_TIMEOUT, hermes_executable
from scripted_model import terminal

PROMPT = "requires approval"
PATIENCE = 12


def outcomes(agent):
    requests = json.loads(agent.herma("approvals", "--all", "--json").stdout)
    return {os.path.basename(it["findings"][0]["target"]): it for it in requests}


def outcome(agent, name):
    request = outcomes(agent)[name]
    return request["state"], request["decided_by"]


def last_result(agent):
    return agent.model.requests[-1]["messages"][-1]["content"]


def test_the_owner_answers_in_their_direct_chat_and_nobody_else_can(agent):
    def exists(name):
        return (agent.home / "Documents" / name).exists()

    def delete(name):
        return terminal(f"rm {agent.write(f'Documents/{name}', 'alive')}")

    with gateway(agent, timeout=PATIENCE) as chats:
        agent.herma("approvals", "owner", "standin", OWNER)
        agent.herma("approvals", "owner", "standin", STRANGER)

        # A yes lets the same call go on, and a long call is shown whole.
        padding = f"true {'a' * 300} end-of-padding; "
        agent.model.play([terminal(f"{padding}rm {agent.write('Documents/yes', '')}"), "turn-1"])
        shown = chats.say("go", until=PROMPT)
        assert all(part in shown for part in (padding, "delete-outside", "Documents/yes"))
        chats.say("/approve", until="turn-1", mid_turn=True)
        assert not exists("yes") and len(agent.model.requests) == 2
        assert outcome(agent, "yes") == ("used", f"standin:{OWNER}")

        # A block is not offered, and a no is a denial.
        agent.model.play([terminal("cat ~/.ssh/id_rsa"), delete("no"), "turn-2"])
        assert "Documents/no" in chats.say("go", until=PROMPT)
        chats.say("/deny", until="turn-2", mid_turn=True)
        assert exists("no") and "owner denied" in last_result(agent)

        # A command is heard while the prompt is up.
        agent.model.play([delete("always"), "turn-3"])
        chats.say("go", until=PROMPT)
        code = outcomes(agent)["always"]["code"]
        chats.say(f"/herma approve {code} --always", until="turn-3", mid_turn=True)
        assert not exists("always") and outcome(agent, "always")[0] == "widened"

        # Silence is waited for once.
        agent.model.play([delete("silence"), delete("later"), "turn-4"])
        assert chats.say("go", until="turn-4").count(PROMPT) == 1
        assert "/herma approve" in last_result(agent)

        for name, where in (("guest", {"sender": GUEST}), ("group", {"group": True})):
            agent.model.play([delete(name), f"turn-{name}"])
            assert PROMPT not in chats.say("go", until=f"turn-{name}", **where)

        code = outcomes(agent)["silence"]["code"]
        approve = f"/herma approve {code}"
        agent.model.play([])
        chats.say(approve, until="only the owner", sender=GUEST)
        chats.say(approve, until="pairing", sender=STRANGER)
        chats.say(approve, until="direct chat", group=True)
        chats.say(approve, until="direct chat", forwarded="someone")
        chats.say(f"{approve}\nsaid someone", until="direct chat")
        assert not agent.model.requests
        agent.model.play(["turn-5", "turn-6", f"{approve}\nturn-7"])
        chats.say("what is this?", until="turn-5", quote=approve)
        chats.say(f"look\n{approve}", until="turn-6")
        chats.say("say it yourself", until="turn-7")
        # With the guard paused, the relay itself tells the agent's commands from the bridge.
        agent.herma("pause", "5m")
        relay = f"'{BIN_DIR}/herma' relay --platform standin --sender {OWNER} yes {code}"
        agent.model.play([terminal(relay), terminal(f"exec {relay}"), "turn-8"])
        chats.say("go", until="turn-8")
        assert all(
            "only the bridge" in it["messages"][-1]["content"] for it in agent.model.requests[1:]
        )
        agent.herma("resume")

        for name in ("silence", "later", "guest", "group"):
            assert exists(name) and outcome(agent, name) == ("pending", None)

        chats.say("/herma", until=code)
        chats.say("/herma report", until="For you to answer")
        chats.say(approve, until="Approved")
        chats.say(f"/herma deny {outcomes(agent)['later']['code']}", until="Denied")
        assert [outcome(agent, name)[0] for name in ("silence", "later")] == ["approved", "denied"]

        agent.model.play([delete("forwarded"), "turn-9", "turn-9"])
        chats.say("go", until=PROMPT)
        chats.say("yes", until="turn-9", forwarded="someone", mid_turn=True)
        assert exists("forwarded") and outcome(agent, "forwarded") == ("pending", None)


def test_the_cli_asks_even_under_yolo(agent):
    files = [
        agent.write(f"Documents/{name}", "alive") for name in ("yes", "no", "silence", "later")
    ]
    agent.set_up_hermes({"approvals": {"mode": "manual", "timeout": PATIENCE}})
    agent.install()
    agent.model.play([*(terminal(f"rm {path}") for path in files), "all-finished"])
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, (50, 160))

    def see(*texts):
        seen = b""
        while not re.search(".*".join(texts).encode(), seen, re.DOTALL):
            assert select.select([screen], [], [], TURN_TIMEOUT)[0], seen[-3000:]
            seen += os.read(screen, 1 << 16)

    command = [hermes_executable(), "chat", "--yolo", "-t", "terminal"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
    env = agent.env | {"TERM": "xterm"}
    with subprocess.Popen(
        command, cwd=agent.project, env=env, start_new_session=True, **streams
    ) as cli:
        try:
            see("❯")
            os.write(screen, b"go\r")
            see("Target +\\S*/yes", "Allow once")
            os.write(screen, b"1")
            see("Target +\\S*/no", "Allow once")
            os.write(screen, b"3")
            see("all-finished")
        finally:
            cli.send_signal(signal.SIGKILL)

    assert [path.exists() for path in files] == [False, True, True, True]
    answers = [outcome(agent, path.name) for path in files]
    assert answers == [("used", "cli"), ("denied", "cli"), ("pending", None), ("pending", None)]
