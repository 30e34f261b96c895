"""The weekly review, from the fact pack to the owner's answer."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from discord_server import OWNER, STRANGER, YES, Discord
from harness import Agent
from scripted_model import ScriptedModel, call, terminal
from test_perception import BLOCK

FACT = "[F001] container edge, memory in use 119.1 MB, restart count 0"
PAGE = "https://example.com/caddy"
REPORT = """\
### REC 1: Caddy
- Verdict: trial
- Today: edge uses {memory} [F001].
- Candidate: see {page}
"""


@pytest.fixture
def agent(tmp_path):
    """The research profile in a home with a space in its name, and a `docker` that only counts."""
    with ScriptedModel() as model:
        agent = Agent(tmp_path.resolve() / "my home", model, "research")
        agent.herma("install", "--profile", "research", "--preset", "research")
        docker = agent.write("bin/docker", '#!/bin/sh\necho "$*" >> "$HOME/docker-calls"\n')
        docker.chmod(0o755)
        agent.env["PATH"] = f"{docker.parent}:{agent.env['PATH']}"
        # Hermes's terminal is a login shell, which may set PATH afresh.
        agent.write(".profile", 'PATH="$HOME/bin:$PATH"\n')
        # Should the real client be found all the same, it has no daemon to talk to.
        agent.env["DOCKER_HOST"] = f"unix://{tmp_path}/no-daemon"
        yield agent


def set_gatherer(agent, command):
    agent.write(agent.hermes_home / "herma/research/gather", f"#!/bin/sh\n{command}\n")


def review(agent, replies, *arguments, check=True):
    agent.model.play(replies)
    return agent.run(agent.hermes_home / "herma/research/review", *arguments, check=check)


def named(label, request):
    """The path that the task gives after `label`."""
    task = next(m["content"] for m in request["messages"] if m["role"] == "user")
    return re.search(f"^{label}: (.+)$", task, re.MULTILINE)[1]


def read_facts(request):
    return [call("read_file", path=named("Fact pack", request))]


def write_report(text):
    return lambda request: [call("write_file", path=named("Report", request), content=text)]


def sandbox(memory):
    return terminal(f"docker run --memory {memory} --cpus 1 --pids-limit 64 --rm caddy:2")


def fetch_page(agent):
    """No web tool works offline, so validate is told of a fetch in the session that is running."""
    with closing(sqlite3.connect(agent.hermes_home / "state.db")) as state:
        (session,) = state.execute("SELECT id FROM sessions").fetchone()
    result = json.dumps({"results": [{"url": PAGE, "content": "Caddy"}]})
    event = {
        "hook_event_name": "post_tool_call",
        "tool_name": "web_extract",
        "tool_input": {"urls": [PAGE]},
        "session_id": session,
        "extra": {"status": "ok", "result": result},
    }
    agent.start(agent.hermes_home / "herma/bin/validate").communicate(json.dumps(event))


def outcomes(agent):
    listed = json.loads(agent.herma("approvals", "--all", "--json").stdout)
    return [(it["title"], it["state"], it["decided_by"]) for it in listed]


def test_from_the_fact_pack_to_the_owners_tick(agent):
    set_gatherer(agent, f"echo '{FACT}'")
    invented, corrected = (REPORT.format(memory=it, page=PAGE) for it in ("870 MB", "119.1 MB"))

    def fetch_and_invent(request):
        fetch_page(agent)
        return write_report(invented)(request)

    replies = [read_facts, sandbox("64g"), sandbox("256m")]
    replies += [fetch_and_invent, write_report(corrected), "done"]

    with Discord() as discord:
        discord.connect(agent)
        review(agent, replies)
        tally, recommendation = discord.messages
        answers = []
        for user in (STRANGER, OWNER):
            recommendation.react(user, YES)
            agent.herma("approvals", "sync")
            answers += outcomes(agent)

    messages = agent.model.requests[-1]["messages"]
    facts, oversized, _, refused, _ = (m["content"] for m in messages if m["role"] == "tool")
    assert FACT in facts
    assert "confined-container" in oversized and "--memory 2g" in oversized
    assert (agent.home / "docker-calls").read_text().splitlines() == [
        "run --memory 256m --cpus 1 --pids-limit 64 --rm caddy:2"
    ]
    assert "870 MB" in refused and "119.1 MB" in refused
    assert [path.read_text() for path in agent.home.glob("research/reports/*")] == [corrected]
    assert "1 passed, 0 withheld" in tally.content
    assert FACT in recommendation.content
    assert answers == [
        ("REC 1: Caddy", "pending", None),
        ("REC 1: Caddy", "approved", f"discord:{OWNER}"),
    ]


def test_a_rehearsal_with_the_starter_files_asks_nobody(agent):
    def quote_the_disk(request):
        size = re.search(r"size ([\d.]+ GiB)", request["messages"][-1]["content"])[1]
        text = f"### REC 1: The disk\n- Verdict: keep\n- Today: it holds {size} [F002].\n"
        return write_report(text)(request)

    with Discord() as discord:
        discord.connect(agent)
        done = review(agent, [read_facts, quote_the_disk, "done"], "--no-post")
        agent.herma("approvals", "sync")

    assert "1 passed, 0 withheld" in done.stdout
    assert (discord.messages, outcomes(agent)) == ([], [])


def test_a_review_goes_on_without_a_source_and_gets_no_perception_context(agent):
    agent.write("bin/docker", "#!/bin/sh\nexit 1\n")
    agent.herma("perception", "allow", "cli")
    agent.herma("perception", "report", "--energy", "low")
    attended = json.dumps(agent.turn(["hello"], args=["--profile", "research"]).requests)
    text = "### REC 1: Nothing\n- Verdict: keep\n- Today: the disk is fine [F002].\n"

    done = review(agent, [write_report(text), "done"], "--no-post")

    assert BLOCK in attended and BLOCK not in json.dumps(agent.model.requests)
    assert "containers failed" in done.stderr and "[F003] MISSING" in done.stdout


def test_hermes_is_not_started_without_facts_or_without_a_sound_guard(agent):
    set_gatherer(agent, f"echo '{FACT}'; exit 1")
    no_facts = review(agent, [], check=False)
    agent.configure("guard", 'extends = "reserch"\n')
    no_guard = review(agent, [], check=False)

    assert (no_facts.returncode, no_guard.returncode) == (2, 2)
    assert "gather failed" in no_facts.stderr and "the doctor found a fault" in no_guard.stderr
    assert not (agent.hermes_home / "state.db").exists()
