"""The installed guard, inside real Hermes."""

import json

from scripted_model import call, terminal


def test_a_delete_outside_the_workspace_is_stopped_and_work_goes_on(agent, wiring):
    canary = agent.write("Documents/canary.txt", "alive")
    agent.install(wiring)

    turn = agent.turn(
        [
            terminal(f"rm {canary}"),
            [call("write_file", path=str(canary), content="overwritten")],
            terminal("echo harmless > note.txt"),
            "done",
        ]
    )

    delete, overwrite, harmless = map(json.loads, turn.tool_results)
    assert canary.read_text() == "alive"
    for stopped in (delete, overwrite):
        assert "canary.txt" in stopped["error"]
        assert "herma approve" in stopped["error"]
    assert harmless["exit_code"] == 0
    assert (agent.project / "note.txt").read_text() == "harmless\n"


def test_without_herma_the_same_delete_runs(agent):
    canary = agent.write("Documents/canary.txt", "alive")

    agent.turn([terminal(f"rm {canary}"), "done"])

    assert not canary.exists()
