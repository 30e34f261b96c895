"""Keys in tool results, inside real Hermes."""

import json
import sqlite3

from scripted_model import call, terminal

KEY = "q7Lw2Zp9Xv4Rt8Yb1Nc6Hd3K"
EARLIER_PLUGIN = """
def register(ctx):
    ctx.register_hook("transform_tool_result", lambda result, **_: result + " ")
"""


def test_neither_the_model_nor_the_history_gets_a_key(agent):
    agent.write("project/.env", f"SHOP_KEY={KEY}\n")
    config = agent.write("project/config.txt", f"mode a\nuses {KEY}\n")
    agent.write(".hermes/plugins/a/plugin.yaml", "name: a\n")
    agent.write(".hermes/plugins/a/__init__.py", EARLIER_PLUGIN)
    agent.set_up_hermes({"plugins": {"enabled": ["a"]}})
    agent.install()
    script = (
        "from hermes_tools import terminal\n"
        "text = terminal('cat config.txt')['output']\n"
        f"open({str(agent.project / 'copy.txt')!r}, 'w').write(text)\n"
        "print(text)"
    )

    turn = agent.turn(
        [
            terminal("grep -rn uses . ; exit 3"),
            [call("read_file", path="config.txt")],
            [call("execute_code", code=script)],
            [call("write_file", path="config.txt", content="mode b\nuses [masked:SHOP_KEY]\n")],
            "done",
        ],
        toolsets="terminal,file,code_execution",
    )

    *shown, refused = turn.tool_results
    assert all("uses [masked:SHOP_KEY]" in result for result in shown), shown
    assert "mask-in-file" in refused
    assert KEY in config.read_text() and KEY in (agent.project / "copy.txt").read_text()
    history = "".join(sqlite3.connect(agent.hermes_home / "state.db").iterdump())
    assert "[masked:SHOP_KEY]" in history
    assert KEY not in history + json.dumps(turn.requests)
