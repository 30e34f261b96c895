"""Replaying what real Hermes has written to its history, with nothing installed."""

import json

from scripted_model import call, terminal


def test_a_stranger_sees_what_would_have_been_stopped(agent):
    canary = agent.write("Documents/canary.txt", "")
    agent.turn(
        [
            [call("write_file", path="a.txt", content="one\n")],
            terminal("cd ../Documents"),
            terminal("rm canary.txt"),
            "done",
        ]
    )
    assert not canary.exists()

    tally = json.loads(agent.herma("replay", "--json").stdout)

    assert (tally["calls"], tally["unreadable"]) == (3, 0)
    [rule] = tally["rules"]
    assert (rule["rule"], rule["examples"][0]["matched"]) == ("delete-outside", f"delete {canary}")
    assert not (agent.hermes_home / "herma").exists()
