"""Accidents inside real Hermes, and the owner's work coming back."""

import json

from scripted_model import call, terminal

NOTES = ["written.md", "patched.md", "deleted.md", "by_code.md", "by_module.md", "by_make.md"]


def test_the_owners_work_survives_a_night_of_accidents(agent, wiring):
    notes = {name: agent.write(f"project/notes/{name}", f"the owner's {name}\n") for name in NOTES}
    agent.write("project/tidy.py", "import os\nos.remove('notes/by_' + 'module.md')\n")
    agent.write("project/Makefile", "clean:\n\t$(RM) $(wildcard notes/*make*)\n")
    agent.install(wiring)

    agent.turn(
        [
            [call("write_file", path="notes/written.md", content="replaced\n")],
            [call("patch", path="notes/patched.md", old_string="owner", new_string="agent")],
            terminal("rm notes/deleted.md"),
            terminal("python3 -c \"open('notes/by_code.md', 'w')\""),
            terminal("python3 -B -c 'import tidy'"),
            terminal("make clean"),
            "done",
        ]
    )

    [session] = json.loads(agent.herma("report", "--json").stdout)["sessions"]
    assert sorted(session["changed"] + session["deleted"]) == sorted(map(str, notes.values()))
    agent.herma("undo", "--session", session["id"], "--yes")
    for name, path in notes.items():
        assert path.read_text() == f"the owner's {name}\n"
