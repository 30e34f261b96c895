"""The bridge: a Hermes plugin that pipes events to Herma's executables and relays their answers.

It decides nothing itself, and uses only the standard library. Hermes runs this file again on every
plugin rescan but keeps the other modules, so all state lives in those.

It sends the events that a shell hook would get, with these additions:

- `cwd`, on tool events and answers: where the agent started, even if the process runs elsewhere.
- `extra.terminal_cwd` and `extra.terminal_backend`: where the terminal is, and on which machine.
- `extra.file_cwd`: where a file tool resolves a relative path. In the gateway, tools differ.
- `extra.tool_schema`, on `pre_tool_call`: the tool's parameters, as offered to the model.
- An `llm_response` event for `validate`: a response that is only text, with the offered tools.
- A `reply_attachment` call for `guard`: `{"path": …}` of a file that the reply would send.

A call runs only if `validate` and then `guard` print `{}` and exit with 0 in time. On any other
event a fault is logged and the turn goes on, except that an unmasked result is withheld. The bridge
never answers `approve`: under `--yolo` Hermes would run the call unasked, so it asks for itself.
"""

from typing import Any

from . import attachments, calls, chats, responses, results, turns


def register(ctx: Any) -> None:
    # First, so that calls are guarded even if a later Hermes refuses one of the others.
    ctx.register_hook("pre_tool_call", calls.before)
    ctx.register_hook("post_tool_call", calls.after)
    ctx.register_middleware("tool_execution", calls.around)
    ctx.register_middleware("tool_execution", results.mask)
    ctx.register_hook("transform_llm_output", attachments.screen)
    ctx.register_hook("pre_llm_call", turns.start)
    ctx.register_hook("pre_verify", turns.before_finish)
    ctx.register_hook("subagent_start", turns.start_subagent)
    ctx.register_hook("on_session_end", turns.end)
    ctx.register_middleware("llm_request", responses.prepare)
    ctx.register_middleware("llm_execution", responses.review)
    ctx.register_hook("pre_gateway_dispatch", chats.hear)
    ctx.register_command("herma", chats.explain, "Answer Herma's requests", "[approve|deny CODE]")
