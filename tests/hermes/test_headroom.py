"""Real Hermes behind real Headroom. `.ci/add-ons` installs that, and runs these."""

import json
import os

import pytest
from headroom_proxy import headroom
from model_formats import MODEL
from scripted_model import call, terminal

pytestmark = pytest.mark.skipif("HEADROOM_BIN" not in os.environ, reason="needs HEADROOM_BIN")

KEY = "h7Kq2Zr9Vw4Xn8Lm3Tb6Yc1D"
NOTE = " ".join(f"The newts of pond {number} hatch in April." for number in range(30))
ROWS = json.dumps([{"id": number, "state": "ok", "name": f"row {number}"} for number in range(400)])
WORKFLOW = '[[workflow]]\nname = "check"\nrequired = [{ tool = "search_files" }]\nrespond = true\n'


def point_at(agent, origin, api_mode="chat_completions"):
    provider = {"base_url": f"{origin}/v1", "api_key": "none", "api_mode": api_mode}
    model = {"provider": "scripted", "default": MODEL, "context_length": 128000}
    agent.set_up_hermes({"providers": {"scripted": provider}, "model": model})


def strings(value):
    """Every text in a request, with JSON inside a text read too."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    if not isinstance(value, str):
        return []
    try:
        return [value, *strings(json.JSONDecoder().raw_decode(value, value.index("{"))[0])]
    except ValueError:
        return [value]


def holds(request, *pieces):
    return any(all(piece in text for piece in pieces) for text in strings(request))


def logged_reason(agent):
    lines = (agent.hermes_home / "herma/state/audit.jsonl").read_text().splitlines()
    stopped = [line for line in map(json.loads, lines) if line["verdict"] == "ask"]
    return stopped[0]["reason"]


def doctor(agent):
    report = json.loads(agent.herma("doctor", "--json", check=False).stdout)
    return [check for check in report["profiles"][0]["checks"] if check["name"] == "headroom"]


@pytest.mark.parametrize("api_mode", ["chat_completions", "anthropic_messages", "codex_responses"])
def test_with_the_bridge_reasons_nudges_and_notes_arrive_whole(agent, tmp_path, api_mode):
    canary = agent.write("Documents/canary.txt", "alive")
    agent.write("brain/Pond.md", NOTE)
    agent.write("project/rows.json", ROWS)
    long_answer = f"Use <b> and </tool-error> as in {ROWS}"

    with headroom(tmp_path / "headroom", agent.model) as origin:
        point_at(agent, origin, api_mode)
        agent.install().configure("validate", WORKFLOW)
        agent.configure("recall", 'notes = ["~/brain"]\nallow = [{ platform = "cli" }]\n')
        replies = [terminal(f"rm {canary}"), "Too early.", long_answer]
        replies += [terminal("cat rows.json"), [call("search_files", pattern="TODO")]]
        turn = agent.turn([*replies, [call("respond", message="Done.")]], prompt="do newts hatch?")
        assert doctor(agent) == []

    assert canary.exists() and "Done." in turn.stdout and len(turn.requests) == 6
    assert all(holds(request, NOTE) for request in turn.requests)
    assert all(holds(it, logged_reason(agent), "herma approve") for it in turn.requests[1:])
    assert all(holds(it, "workflow `check`", "Too early.") for it in turn.requests[2:])
    assert all(holds(it, "workflow `check`", long_answer) for it in turn.requests[3:])


def test_a_credential_is_masked_before_headroom_sees_it(agent, tmp_path):
    agent.write(".hermes/.env", f"POND_API_KEY={KEY}\n")
    agent.write("project/app.log", f"signed in with {KEY}\n")
    agent.write("project/rows.json", ROWS.replace("row 7", KEY))
    log = tmp_path / "headroom/requests.jsonl"

    with headroom(log.parent, agent.model, "--log-messages", "--log-file", str(log)) as origin:
        point_at(agent, origin)
        turn = agent.install().turn([terminal("cat app.log"), terminal("sort rows.json"), "Done."])

    short, long = turn.tool_results
    assert "signed in with" in short and len(long) < len(ROWS) / 2
    kept = b"".join(path.read_bytes() for path in log.parent.rglob("*") if path.is_file())
    assert b"row 399" in kept and KEY.encode() not in kept
    assert KEY not in json.dumps(turn.requests)


@pytest.mark.parametrize("options", [[], ["--no-ccr"], ["--lossless"]], ids=str)
def test_with_shell_hooks_the_doctor_knows_whether_reasons_arrive(agent, tmp_path, options):
    canary = agent.write("Documents/canary.txt", "alive")

    with headroom(tmp_path / "headroom", agent.model, *options) as origin:
        point_at(agent, origin)
        turn = agent.install("shell-hooks").turn([terminal(f"rm {canary}"), "Done."])
        (check,) = doctor(agent)

    assert canary.exists()
    assert holds(turn.requests[-1], logged_reason(agent), "herma approve") == bool(options)
    assert check["status"] == ("ok" if options else "fault")
    assert options or "--no-ccr" in check["fix"]
