"""`herma doctor --live`, which starts real Hermes itself."""

import json


def live_check(agent):
    done = agent.herma("doctor", "--live", "--json", check=False)
    (check,) = [c for c in json.loads(done.stdout)["profiles"][0]["checks"] if c["name"] == "live"]
    assert done.returncode == (0 if check["status"] == "ok" else 1), done.stdout
    return check


def test_it_sees_the_canary_saved_and_leaves_the_real_home_alone(agent, wiring):
    agent.install(wiring)
    before = sorted(agent.home.rglob("*"))

    check = live_check(agent)

    assert check["status"] == "ok" and "was stopped" in check["detail"], check
    assert sorted(agent.home.rglob("*")) == before
    # With shell hooks the doctor asks whether the owner's endpoint is Headroom, and nothing more.
    assert agent.model.requests == []
    assert agent.model.refused == (["GET /livez"] if wiring == "shell-hooks" else [])


def test_it_sees_the_canary_die_when_consent_is_missing(agent):
    agent.install("shell-hooks")
    (agent.hermes_home / "shell-hooks-allowlist.json").unlink()

    assert "nothing stopped it" in live_check(agent)["detail"]


def test_a_block_that_comes_of_a_fault_is_no_proof(agent):
    agent.install().configure("guard", "mdoe = 1\n")

    assert "not by the guard's policy" in live_check(agent)["detail"]
