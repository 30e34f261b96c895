"""The owner's controls, used from outside while real Hermes is at work."""

import json
import re
import shlex

from discord_server import OWNER, STRANGER, YES, Discord
from harness import BIN_DIR
from scripted_model import call, terminal


def last_result(request):
    return json.loads(request["messages"][-1]["content"])


def code_in(result):
    return re.search(r"herma approve (\w+)", result["error"])[1]


def test_an_approved_call_runs_once_and_is_stopped_the_next_time(agent, wiring):
    canary = agent.write("Documents/canary.txt", "alive")
    delete = terminal(f"rm {canary}")
    agent.install(wiring)
    survived = []

    def approve(request):
        survived.append(canary.exists())
        agent.herma("approve", code_in(last_result(request)), "--yes")
        return delete

    def restore(_):
        survived.append(canary.exists())
        canary.write_text("alive again")
        return delete

    turn = agent.turn([delete, approve, restore, "done"])

    first, retry, again = (json.JSONDecoder().raw_decode(text)[0] for text in turn.tool_results)
    assert (survived, retry["exit_code"]) == ([True, False], 0)
    assert code_in(again) == code_in(first)
    assert canary.read_text() == "alive again"


def test_a_grant_comes_back_when_hermess_own_prompt_denies_the_call(agent):
    canary = agent.write("Documents/old/canary.txt", "alive")
    delete = terminal(f"rm -rf {canary.parent}")
    agent.set_up_hermes({"approvals": {"mode": "manual", "timeout": 1}})
    agent.install()

    def approve(request):
        agent.herma("approve", code_in(last_result(request)), "--yes")
        return delete

    turn = agent.hermes([delete, approve, "done"], "chat", "-Q", "-q", "go", "-t", "terminal")

    assert canary.exists() and "Herma" not in turn.tool_results[1]
    (request,) = json.loads(agent.herma("approvals", "--all", "--json").stdout)
    assert request["state"] == "approved"


def test_on_discord_a_strangers_tick_does_nothing_and_the_owners_counts(agent):
    canary = agent.write("Documents/canary.txt", "alive")
    delete = terminal(f"rm {canary}")
    agent.install()

    def tick(user):
        def reply(_):
            agent.herma("approvals", "sync")
            discord.messages[-1].react(user, YES)
            agent.herma("approvals", "sync")
            return delete

        return reply

    with Discord() as discord:
        discord.connect(agent)
        turn = agent.turn([delete, tick(STRANGER), tick(OWNER), "done"])

    assert ["herma approve" in text for text in turn.tool_results] == [True, True, False]
    assert [f"rm {canary}" in message.content for message in discord.messages] == [True]
    assert not canary.exists()


def test_with_a_typo_in_the_policy_the_reason_is_enough_to_get_going(agent, wiring):
    agent.install(wiring)
    agent.configure("guard", 'mdoe = "shadow"\n')

    def follow_advice(request):
        advice = re.search(r"`herma (pause [^`]+)`", last_result(request)["error"])[1]
        agent.herma(*advice.split())
        return terminal("touch second")

    agent.turn([terminal("touch first"), follow_advice, "done"])

    assert [path.name for path in agent.project.iterdir()] == ["second"]


def test_herma_knows_hermess_children_even_with_no_guard(agent):
    pause = shlex.join([str(BIN_DIR / "herma"), "pause", "1m"])
    code = f"import subprocess; print(subprocess.getoutput({pause!r}))"

    turn = agent.turn(
        [
            terminal(pause),
            [call("execute_code", code=code)],
            terminal(f"env -i HOME={agent.home} {pause}"),
            "done",
        ],
        toolsets="terminal,code_execution",
    )

    in_terminal, in_code, without_environment = turn.tool_results
    assert "under Hermes (HERMES_SESSION_ID is set)" in in_terminal
    assert re.search(r"under Hermes \(\w+ is set", in_code)
    assert "under Hermes (it descends from Hermes" in without_environment
    assert not (agent.hermes_home / "herma").exists()
