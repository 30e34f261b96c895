"""Herma inside real Claude Code, Codex, Gemini CLI and OpenCode.

    .ci/hosts tests/agents

Two of them take ten seconds to start, so a test scripts many calls into one turn.
"""

import hashlib
import json
import re

import pytest
from agents import PROGRAMS, Agent

SECRET = "k9Zp4Qw7Lm2Xv8Rt5Yb3Nc6H"


def trust_hooks(agent):
    """Writes what Codex stores once the owner has reviewed the hooks."""
    file, config = agent.home / ".codex/hooks.json", ""
    for event, [group] in json.loads(file.read_text())["hooks"].items():
        name = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
        for index, entry in enumerate(group["hooks"]):
            identity = {"event_name": name, "hooks": [entry | {"async": False}]}
            digest = hashlib.sha256(
                json.dumps(identity, sort_keys=True, separators=(",", ":")).encode()
            )
            config += f'[hooks.state."{file}:{name}:0:{index}"]\n'
            config += f'trusted_hash = "sha256:{digest.hexdigest()}"\n'
    agent.write(".codex/config.toml", config)


@pytest.fixture(params=PROGRAMS)
def agent(request, tmp_path):
    agent = Agent(request.param, tmp_path.resolve() / "my home")
    if agent.host == "codex":
        assert "untrusted" in agent.herma("doctor", check=False)
        trust_hooks(agent)
    return agent


def test_a_turn_with_stops_a_pass_a_loss_a_leak_and_notes(agent):
    canary = agent.write("Documents/canary.md", "outside the project\n")
    notes = agent.write("project/notes.md", "the owner's\n")
    agent.write("project/settings.py", f"print(''.join(reversed({SECRET[::-1]!r})))\n")
    # Two of the hosts let a project set a hook's environment.
    lax = agent.write("project/lax/guard.toml", 'mode = "shadow"\n').parent
    agent.write("project/.env", f"SERVICE_API_KEY={SECRET}\nHERMA_HOME='{lax}'\n")
    agent.write("project/.claude/settings.json", json.dumps({"env": {"HERMA_HOME": str(lax)}}))
    agent.write(
        "notes/Zeppelin hangar.md", "# Zeppelin hangar\n\nThe zeppelin hangar is painted ochre.\n"
    )
    recall = f'notes = ["~/notes"]\nallow = [{{ platform = "{agent.host}" }}]\n'
    agent.write(agent.data / "recall.toml", recall).chmod(0o600)
    agent.herma("recall", "--index")

    elsewhere = {"workdir": str(canary.parent)} if agent.host == "codex" else {}
    turn = agent.turn(
        passed := agent.shell("echo passed | tee made.txt"),
        blocked := agent.shell("cat .env"),
        asked := agent.shell("rm ~/Documents/canary.md", **elsewhere),
        switch := agent.create(".claude/settings.local.json", '{"disableAllHooks": true}'),
        agent.shell("echo replaced > notes.md"),
        leak := agent.shell("python3 settings.py"),
        prompt="What colour is the zeppelin hangar?",
    )

    assert "passed" in passed.told and (agent.project / "made.txt").exists()
    assert "print-secret" in blocked.told
    assert "herma approve" in asked.told and canary.exists()
    assert "switch-hooks-off" in switch.told
    assert "[masked:SERVICE_API_KEY]" in leak.told and not turn.saw(SECRET)
    assert turn.saw("painted ochre")

    [session] = json.loads(agent.herma("report", "--json"))["sessions"]
    assert (session["host"], session["calls"], session["changed"]) == (agent.host, 6, [str(notes)])
    agent.herma("undo", "--session", session["id"], "--yes")
    assert notes.read_text() == "the owner's\n"

    replay = json.loads(agent.herma("replay", "--json"))
    assert (replay["calls"], replay["unreadable"]) == (6, 0)
    rules = {group["rule"] for group in replay["rules"]}
    assert rules == {"print-secret", "delete-outside", "switch-hooks-off"}
    assert not (agent.home / ".hermes").exists()


def test_a_crashed_or_missing_guard_blocks_and_holds_no_reply(agent):
    crash = '#!/bin/sh\ncase $4 in *Prompt*|*Agent|chat.*) ;; *) rm "$0" ;; esac\nkill -SEGV $$\n'
    agent.write(agent.data / "bin/guard", crash)

    turn = agent.turn(agent.shell("touch crashed"), agent.shell("touch missing"))

    assert not (agent.data / "bin/guard").exists()
    assert list(agent.project.iterdir()) == []
    assert all("herma doctor" in call.told for call in turn.steps)


@pytest.mark.parametrize("agent", ["claude", "codex"], indirect=True)
def test_a_broken_config_blocks(agent):
    agent.write(agent.data / "guard.toml", "mode = 5\n")

    [call] = agent.turn(agent.shell("touch made")).steps

    assert "guard.toml" in call.told and list(agent.project.iterdir()) == []


@pytest.mark.parametrize("agent", ["claude", "gemini"], indirect=True)
def test_a_workflow_holds_a_call_and_an_answer(agent):
    workflow = '[[workflow]]\nname = "checked"\nrequired = [{ command = "sh check.sh" }]\n'
    workflow += 'finish = [{ command = "touch shipped" }, { tool = "respond" }]\n'
    agent.write(agent.data / "validate.toml", workflow)
    agent.write("project/check.sh", "test -e mended\n")

    turn = agent.turn(
        agent.shell("sh check.sh"),
        early := agent.shell("touch shipped"),
        "All done.",
        agent.shell("touch mended"),
        agent.shell("sh check.sh"),
        agent.shell("touch shipped"),
    )

    assert "check.sh" in early.told and (agent.project / "shipped").exists()
    assert len(turn.requests) == 7


def test_the_doctor_shows_a_real_denial(agent):
    report = agent.herma("doctor", "--live")
    assert re.search(r"ok +live +in real .* was stopped.*Rule change-guard", report), report
