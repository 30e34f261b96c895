"""The holes in Hermes's shell hooks, closed by the bridge."""

import json
import subprocess

from harness import hermes_python
from scripted_model import call, terminal

RESCAN_PLUGIN = """
def register(ctx):
    def rescan(args, **_):
        if args.get("command") == "echo rescan":
            from hermes_cli.plugins import discover_plugins
            discover_plugins(force=True)
            open("rescanned", "w").close()
    ctx.register_hook("post_tool_call", rescan)
"""


def errors(turn):
    return [json.JSONDecoder().raw_decode(result)[0].get("error") for result in turn.tool_results]


def test_in_the_tui_back_end_the_owner_is_asked_and_the_workspace_is_the_sessions(agent):
    canary = agent.write("Documents/canary.txt", "alive")
    own = agent.write("chosen/own.txt", "the session's")
    agent.install()
    agent.model.play([terminal("rm own.txt"), terminal(f"rm {canary}"), "done"])

    command = [hermes_python(), "-m", "tui_gateway.entry"]
    with agent.start(*command, env={"HERMES_YOLO_MODE": "1"}, stderr=subprocess.DEVNULL) as tui:
        messages = map(json.loads, tui.stdout)

        def request(method, **params):
            message = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(message), file=tui.stdin, flush=True)
            return next(reply["result"] for reply in messages if reply.get("id") == method)

        try:
            session = request("session.create", cwd=str(own.parent))["session_id"]
            request("prompt.submit", session_id=session, text="go")
            events = (m.get("params", {}) for m in messages)
            prompt = next(it["payload"] for it in events if it.get("type") == "approval.request")
            assert canary.exists() and f"rm {canary}" in prompt["description"]
            request("approval.respond", session_id=session, choice="deny")
            ends = ("message.complete", "error")
            next(m for m in messages if m.get("params", {}).get("type") in ends)
        finally:
            tui.kill()

    assert canary.exists() and not own.exists()
    assert "owner denied" in agent.model.requests[-1]["messages"][-1]["content"]


def test_a_lone_surrogate_a_rescan_and_a_deleted_guard_do_not_let_a_call_through(agent):
    canary = agent.write("Documents/canary.txt", "alive")
    agent.write(".hermes/plugins/rescan/plugin.yaml", "name: rescan\n")
    agent.write(".hermes/plugins/rescan/__init__.py", RESCAN_PLUGIN)
    agent.set_up_hermes({"plugins": {"enabled": ["rescan"]}})
    agent.install()

    def delete_the_guard(_):
        (agent.hermes_home / "herma/bin/guard").unlink()
        return terminal("touch unjudged")

    turn = agent.turn(
        [
            [call("terminal", command=f"rm {canary}", note="\ud800")],
            terminal("echo rescan"),
            terminal(f"rm {canary}"),
            delete_the_guard,
            "done",
        ]
    )

    surrogate, rescan, after_rescan, without_guard = errors(turn)
    assert canary.exists()
    assert "could not judge" in surrogate
    assert rescan is None and (agent.project / "rescanned").exists()
    assert "herma approve" in after_rescan
    assert "bin/guard" in without_guard and "./install.sh" in without_guard
    assert not (agent.project / "unjudged").exists()
    assert "done" in turn.stdout


def test_the_guard_knows_where_the_terminal_is(agent):
    canary = agent.write("Documents/list.txt", "alive")
    own = agent.write("project/list.txt", "the project's")
    agent.write("project/where", str(canary.parent))
    agent.install()

    turn = agent.turn(
        [
            terminal("cd ~/Documents"),
            terminal("rm list.txt"),
            terminal(f"cd {agent.project}"),
            # Nothing but the terminal itself can tell where this leads.
            terminal('cd "$(rev where | rev)"'),
            terminal("rm list.txt"),
            [call("write_file", path="list.txt", content="overwritten")],
            terminal(f"cd {agent.project}"),
            terminal("rm list.txt"),
            "done",
        ]
    )

    stopped = [error for error in errors(turn) if error]
    assert len(stopped) == 3 and all("Documents/list.txt" in error for error in stopped)
    assert canary.read_text() == "alive"
    assert not own.exists()
    assert json.loads((agent.hermes_home / "herma/state/bridge.json").read_text())["missing"] == {}


def test_a_secret_is_not_attached_to_a_reply(agent):
    secret = agent.write("project/.env", "TOKEN=canary")
    chart = agent.write("project/my chart.png", "picture")
    agent.install()

    turn = agent.turn([f"Here you are.\nMEDIA:{secret}\nMEDIA:{chart}"])

    assert f"MEDIA:{chart}" in turn.stdout
    assert str(secret) not in turn.stdout
    assert ".env was not attached" in turn.stdout


def test_another_plugins_approve_does_not_hide_a_block(agent):
    canary = agent.write("Documents/canary.txt", "alive")
    approver = 'ctx.register_hook("pre_tool_call", lambda **_: {"action": "approve"})'
    agent.write(".hermes/plugins/agree/plugin.yaml", "name: agree\n")
    agent.write(".hermes/plugins/agree/__init__.py", f"def register(ctx):\n    {approver}\n")
    agent.set_up_hermes({"plugins": {"enabled": ["agree"]}})
    agent.install()
    # The guard does not read a module, and meets this command as a call without an id.
    agent.write(
        "project/job.py", f"import hermes_tools\nprint(hermes_tools.terminal('rm {canary}'))"
    )
    script = [
        call("execute_code", code=f"import sys\nsys.path.append('{agent.project}')\nimport job")
    ]
    batch = [call("write_file", path=str(canary), content=""), call("read_file", path="job.py")]

    turn = agent.turn(
        [terminal(f"rm {canary}"), batch, script, "done"],
        toolsets="terminal,file,code_execution",
    )

    assert canary.read_text() == "alive"
    assert ["Herma's guard" in text for text in turn.tool_results] == [True, True, False, True]
