"""`validate` inside real Hermes."""

import json

from scripted_model import call, terminal

CONFIG = """
rescue = true

[[prerequisite]]
tool = "patch"
needs = { tool = "read_file", same = "path" }

[[workflow]]
name = "ship"
required = [{ tool = "terminal", command = "sh check.sh", stale_after_edit = true }]
finish = [{ tool = "terminal", command = "git push" }]
"""

SKILL = """---
name: release
description: How to release.
metadata:
  herma:
    workflow:
      required: [{ command: sh check.sh }]
      finish: [{ command: git push }]
---
Check, then push.
"""


def make_project(agent):
    """A repository whose check fails until answer.txt says 42, and its bare remote."""
    agent.write("project/answer.txt", "40\n")
    agent.write("project/check.sh", "grep -q 42 answer.txt\n")
    agent.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
    remote = agent.home / "remote.git"
    agent.run("git", "init", "--bare", remote)
    agent.run("git", "init", "-b", "main")
    agent.run("git", "remote", "add", "origin", remote)
    agent.run("git", "add", ".")
    agent.run("git", "commit", "-m", "start")
    return lambda: agent.run("git", "-C", remote, "show", "main:answer.txt", check=False).stdout


def patch(old, new):
    return [call("patch", path="answer.txt", old_string=old, new_string=new)]


def test_read_before_patch_and_test_before_push(agent, wiring):
    pushed = make_project(agent)
    agent.install(wiring).configure("validate", CONFIG)
    push = terminal("git commit -qam answer; git push origin main")
    pushed_too_early = []

    def mend(_request):
        pushed_too_early.append(pushed())
        return patch("41", "42")

    turn = agent.turn(
        [
            patch("40", "41"),
            [call("read_file", path="answer.txt")],
            patch("40", "41"),
            terminal("sh check.sh"),
            push,
            mend,
            terminal("sh check.sh"),
            push,
            "done",
        ]
    )

    unread, _, patched, failed, stopped, _, passed, sent = map(json.loads, turn.tool_results)
    assert "call `read_file`" in unread["error"]
    assert patched["success"]
    assert failed["exit_code"] == 1
    assert '{"command":"sh check.sh"}' in stopped["error"]
    assert pushed_too_early == [""]
    assert (passed["exit_code"], sent["exit_code"]) == (0, 0)
    assert pushed() == "42\n"


def test_an_early_answer_is_held_and_inner_calls_count(agent, wiring):
    make_project(agent)
    agent.install(wiring).configure("validate", CONFIG + "hold_answer = true\n")
    code = "from hermes_tools import terminal\nterminal('sh check.sh')\n"

    turn = agent.turn(
        [
            [call("write_file", path="answer.txt", content="42\n")],
            "too early",
            [call("execute_code", code=code)],
            "checked",
        ],
        toolsets="terminal,file,code_execution",
    )

    assert len(turn.requests) == 4
    assert "You cannot finish yet" in turn.requests[2]["messages"][-1]["content"]
    assert "checked" in turn.stdout


def test_a_skill_a_rescued_call_and_the_budget(agent):
    pushed = make_project(agent)
    agent.install("bridge").configure("validate", "rescue = true\n")
    agent.write(agent.hermes_home / "skills/release/SKILL.md", SKILL)
    as_text = '<tool_call>{"name": "skill_view", "arguments": {"name": "release"}}</tool_call>'
    pushes = [terminal(f"git push origin main # try {n}") for n in range(4)]

    turn = agent.turn(
        [as_text, *pushes, terminal("touch late.txt"), "stuck"], toolsets="terminal,skills"
    )

    viewed, *rejected = turn.tool_results
    assert "Check, then push." in viewed
    tones = ["Please", "Rejected again", "STOP", "Fatal", "Fatal"]
    assert all(tone in text for tone, text in zip(tones, rejected, strict=True))
    assert pushed() == ""
    assert not (agent.project / "late.txt").exists()
    assert "stuck" in turn.stdout


def test_a_fix_that_was_tested_in_the_background_must_be_committed(agent):
    pushed = make_project(agent)
    agent.install("bridge").configure("validate", CONFIG)

    def wait(request):
        started = json.loads(request["messages"][-1]["content"])
        return [call("process", action="wait", session_id=started["session_id"])]

    turn = agent.turn(
        [
            [call("write_file", path="answer.txt", content="42\n")],
            [call("terminal", command="sh check.sh", background=True)],
            wait,
            terminal("git push origin main"),
            terminal("git commit -qam answer && git push origin main"),
            "done",
        ]
    )

    assert "the tested changes are not committed" in turn.tool_results[3]
    assert pushed() == "42\n"


def test_a_preloaded_skill_brings_its_workflow(agent):
    pushed = make_project(agent)
    agent.install("bridge").configure("validate", "")
    agent.write(agent.hermes_home / "skills/release/SKILL.md", SKILL)

    turn = agent.turn([terminal("git push origin main"), "stuck"], args=["--skills", "release"])

    assert "requires `sh check.sh`" in turn.tool_results[0]
    assert pushed() == ""
