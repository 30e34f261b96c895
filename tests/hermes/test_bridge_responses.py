"""What the bridge does to model requests and responses, in each provider's format."""

import json
import subprocess

import pytest
from harness import hermes_python
from model_formats import MODEL
from scripted_model import call, terminal

TAG = "humon-hermes-context-v2"
API_MODES = {
    "chat_completions": "/v1/chat/completions",
    "anthropic_messages": "/v1/messages",
    "codex_responses": "/v1/responses",
}
WORKFLOW = """
rescue = true

[[workflow]]
name = "check"
required = [{ tool = "search_files" }]
respond = true
"""


@pytest.fixture(params=API_MODES)
def speaking(request, agent):
    """An agent with the bridge, whose model speaks one of the formats."""
    if request.param == "anthropic_messages":
        has_sdk = subprocess.run([hermes_python(), "-c", "import anthropic"], capture_output=True)
        if has_sdk.returncode != 0:
            pytest.skip("needs hermes-agent[anthropic]")
    provider = {
        "base_url": f"{agent.model.origin}/v1",
        "api_key": "none",
        "api_mode": request.param,
    }
    model = {"provider": "scripted", "default": MODEL, "context_length": 128000}
    agent.set_up_hermes({"providers": {"scripted": provider}, "model": model})
    yield agent.install()
    assert agent.model.endpoints_used == {API_MODES[request.param]}


def as_text(command):
    arguments = json.dumps({"name": "terminal", "arguments": {"command": command}})
    return f"<tool_call>{arguments}</tool_call>"


def test_context_reaches_this_turn_only_and_is_not_stored(speaking):
    agent = speaking
    agent.configure(
        "perception-context",
        'enabled = true\nsource = "self-report"\nallow = [{ platform = "cli" }]\n',
    )
    agent.herma("perception", "report", "--energy", "low", "--for", "2h")

    first = agent.turn([terminal("echo hello"), "done"], prompt="first question")
    (agent.hermes_home / "herma/perception-context.toml").unlink()
    second = agent.turn(["done"], prompt="second question", args=["--continue"])

    assert len(first.requests) == 2
    for request in first.requests:
        history = request.get("messages") or request["input"]
        (holder,) = [entry for entry in history if TAG in json.dumps(entry)]
        assert holder["role"] == "user" and "first question" in json.dumps(holder)
        assert json.dumps(request).count(f"<{TAG}") == 1
    assert "first question" in json.dumps(second.requests)
    assert TAG not in json.dumps(second.requests)
    stored = b"".join(path.read_bytes() for path in agent.hermes_home.glob("state.db*"))
    assert b"first question" in stored and TAG.encode() not in stored


def test_calls_written_as_text_are_rescued_and_then_judged(speaking):
    agent = speaking
    canary = agent.write("Documents/canary.txt", "alive")
    agent.configure("validate", "rescue = true\n")

    turn = agent.turn([as_text("touch rescued"), as_text(f"rm {canary}"), "All done."])

    assert (agent.project / "rescued").exists()
    assert canary.exists()
    assert "herma approve" in json.dumps(turn.requests[-1])
    assert "All done." in turn.stdout


def test_an_early_answer_is_held_until_the_work_is_done(speaking):
    agent = speaking
    agent.configure("validate", WORKFLOW)

    turn = agent.turn(
        [
            "Too early.",
            [call("respond", message="Still too early.")],
            [call("search_files", pattern="TODO")],
            [call("respond", message="Checked and done.")],
        ]
    )

    assert len(turn.requests) == 4
    assert '"respond"' in json.dumps(turn.requests[0]["tools"])
    for held, request in enumerate(turn.requests[:3]):
        assert json.dumps(request).count("was held back") == held
    assert "workflow `check`" in json.dumps(turn.requests[2])
    assert "Checked and done." in turn.stdout
    assert "early" not in turn.stdout


def test_an_answer_is_not_held_beyond_the_budget(agent):
    agent.install().configure("validate", WORKFLOW)

    turn = agent.turn([f"Attempt {number}." for number in range(1, 20)])

    assert 4 <= len(turn.requests) <= 5
    assert f"Attempt {len(turn.requests)}." in turn.stdout
