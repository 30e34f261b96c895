"""The installed bridge without Hermes, and with scripts in place of the executables."""

import importlib.util
import json
import sys
from types import SimpleNamespace

import pytest

BLOCK = """echo '{"decision":"block","reason":"no"}'"""


class Bridge:
    def __init__(self, agent):
        self.agent = agent.install()
        for hook in ("guard", "validate", "perception-context"):
            self.script(hook, "echo {}")
        source = agent.hermes_home / "plugins/herma/__init__.py"
        spec = importlib.util.spec_from_file_location("installed_bridge", source)
        self.module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.module)
        self.on = {}
        add = self.on.setdefault
        hermes = SimpleNamespace(register_hook=add, register_middleware=add)
        hermes.register_command = lambda *_: None
        self.module.register(hermes)

    def script(self, hook, body, records=True):
        record = '{ cat; echo; } >>"$0.events"\n' if records else ""
        self.agent.write(f".hermes/herma/bin/{hook}", f"#!/bin/sh\n{record}{body}\n")

    def events(self, hook):
        path = self.agent.hermes_home / f"herma/bin/{hook}.events"
        return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []

    def call(self, **args):
        return self.on["pre_tool_call"](tool_name="terminal", args=args, session_id="s")

    def messages_sent(self, turn, messages):
        request = {"messages": messages}
        return self.on["llm_request"](request=request, turn_id=turn)["request"]["messages"]


@pytest.fixture
def bridge(agent):
    yield Bridge(agent)
    for name in [name for name in sys.modules if name.startswith("installed_bridge")]:
        del sys.modules[name]


@pytest.mark.parametrize("hook", ["guard", "validate"])
@pytest.mark.parametrize(
    "fault",
    [
        "true",
        "echo garbage",
        "echo {}{}",
        "echo []",
        r"printf '\377'",
        "echo {}; exit 1",
        "echo {}; kill -KILL $$",
        "echo {}; sleep 60",
        "exec >&-; sleep 60",
        "yes",
        """echo '{"action":"approve"}'""",
        """echo '{"decision":"block"}'""",
    ],
)
def test_any_fault_blocks_the_call_and_names_the_repair(bridge, hook, fault):
    if "sleep" in fault:
        bridge.module.executables.DEADLINE_SECONDS = 2
    bridge.script(hook, fault, records=False)

    answer = bridge.call(command="x" * 1_000_000)

    assert answer["action"] == "block"
    assert "./install.sh --uninstall" in answer["message"]


def test_a_fault_of_its_own_blocks_too(bridge):
    circular = {}
    circular["self"] = circular
    assert "could not judge" in bridge.call(command=circular)["message"]


def test_the_guard_is_not_asked_about_a_call_that_validate_rejects(bridge):
    bridge.script("validate", BLOCK)
    assert bridge.call(command="ls") == {"action": "block", "message": "no"}
    assert bridge.events("guard") == []


def test_a_lone_surrogate_is_kept_in_a_call_and_replaced_elsewhere(bridge):
    bridge.call(command="é\ud800")
    bridge.on["post_tool_call"](tool_name="terminal", args={}, result="é\ud800")

    before, after = bridge.events("guard")
    assert before["tool_input"] == {"command": "é\ud800"}
    assert after["extra"]["result"] == "é\ufffd"


def test_without_hermes_internals_it_carries_on_and_the_doctor_says_so(bridge, monkeypatch):
    monkeypatch.setitem(sys.modules, "tools", None)

    assert bridge.call(command="ls") is None

    assert "terminal_cwd" not in bridge.events("guard")[0]["extra"]
    assert "internals have moved" in bridge.agent.herma("doctor", check=False).stdout


def test_perception_is_not_started_without_a_config_and_its_failure_adds_nothing(bridge):
    bridge.on["pre_llm_call"](turn_id="1", user_message="hi")
    assert bridge.events("perception-context") == []

    bridge.agent.configure("perception-context", "")
    bridge.script("perception-context", "echo garbage")
    assert bridge.on["pre_llm_call"](turn_id="2", user_message="hi") is None
    assert bridge.messages_sent("2", [{"role": "user", "content": "hi"}])[0]["content"] == "hi"


def test_context_goes_to_the_senders_own_message_and_turn(bridge):
    bridge.agent.configure("perception-context", "")
    bridge.script("perception-context", """echo '{"context":"C"}'""")
    picture = [{"type": "text", "text": "look"}, {"type": "image_url"}]
    bridge.on["pre_llm_call"](turn_id="owner", user_message=picture)

    def history():
        return [{"role": "user", "content": text} for text in ("earlier", [*picture], "a nudge")]

    expected = history()
    expected[1]["content"].append({"type": "text", "text": "C"})
    assert bridge.messages_sent("owner", history()) == expected
    assert bridge.messages_sent("someone else", history()) == history()
    bridge.on["on_session_end"](turn_id="owner")
    assert bridge.messages_sent("owner", history()) == history()


@pytest.mark.parametrize(
    "reply",
    [
        "MEDIA:{path}",
        "See media: `{path}`.",
        '"MEDIA:{path}", and more',
        "MEDIA:\n{path}",
        "MEDIA:/nowhere.png MEDIA:{path}",
        "MEDIA:~/keys.json",
        "It is in {path}.",
    ],
)
def test_each_way_to_attach_a_file_is_judged(bridge, monkeypatch, reply):
    monkeypatch.setenv("HOME", str(bridge.agent.home))
    path = bridge.agent.write("keys.json", "{}")
    fields = {"response_text": reply.format(path=path), "platform": "discord"}
    assert bridge.on["transform_llm_output"](**fields) is None
    (event,) = bridge.events("guard")
    assert (event["tool_name"], event["tool_input"]) == ("reply_attachment", {"path": str(path)})

    for refusal in (BLOCK, "exit 1"):
        bridge.script("guard", refusal)
        screened = bridge.on["transform_llm_output"](**fields)
        assert "/keys.json" not in screened and "keys.json was not attached" in screened


def test_with_the_hook_inside_the_middleware_a_call_is_judged_once_and_still_blocked(bridge):
    bridge.script("guard", BLOCK)
    bridge.module.calls.asking.seat = lambda _: True
    fields = {"tool_name": "terminal", "args": {}, "turn_id": "t", "tool_call_id": "c"}

    answer = bridge.on["tool_execution"](lambda _: bridge.on["pre_tool_call"](**fields), **fields)

    assert answer == {"action": "block", "message": "no"}
    assert len(bridge.events("guard")) == 1


@pytest.mark.parametrize("fault", ["true", "echo '{\"result\": 1}'", "echo {}; exit 1"])
def test_any_fault_withholds_a_result(bridge, fault):
    bridge.script("guard", fault)
    result = bridge.module.results.mask({}, lambda _: "the key", tool_name="terminal")
    assert "withheld" in result and "the key" not in result


def test_a_turn_of_another_profile_goes_to_that_profiles_guard(bridge, monkeypatch):
    work = bridge.agent.profile("work")
    constants = SimpleNamespace(get_hermes_home=lambda: work.hermes_home)
    monkeypatch.setitem(sys.modules, "hermes_constants", constants)
    assert bridge.call(command="ls") is None

    work.install().configure("guard", "[tools]\ndeny = ['terminal']")
    assert "terminal" in bridge.call(command="ls")["message"]


def test_internals_are_found_where_newer_hermes_keeps_them(bridge, monkeypatch):
    modules = {
        "tools.file_tools": {},
        "tools.file_tools_paths": {"_terminal_env_type_for_task": lambda task: "local"},
        "tools.terminal_tool": {"resolve_task_overrides": lambda key: {"cwd": "/work"}},
        "tools.terminal_tool_lifecycle": {"get_active_env": lambda task: SimpleNamespace(cwd="/a")},
        "tools.approval": {"get_current_session_key": lambda default: ""},
    }
    for name, members in modules.items():
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(**members))
    found = bridge.module.internals.whereabouts({"tool_name": "read_file"})
    assert found == {"cwd": "/work", "terminal_backend": "local", "file_cwd": "/a"}


def test_a_long_error_is_marked_for_a_compressor_and_loses_nothing(bridge):
    def sent(result):
        (message,) = bridge.messages_sent("t", [{"role": "tool", "content": result}])
        return message["content"]

    reason, held = "why not? " * 40, "</tool-error> é " * 900
    assert json.loads(sent(json.dumps({"error": reason}))) == {"status": "failed", "error": reason}
    inside, after = sent(json.dumps({"error": held})).split("</tool-error>")
    assert json.loads(inside.removeprefix("<tool-error>")) == {"error": held} and not after
    others = [{"error": "short"}, {"error": reason, "status": 3}, {"output": reason}]
    for result in [*map(json.dumps, others), f'{{"error": "{reason}', None]:
        assert sent(result) == result
