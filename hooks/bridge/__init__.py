"""The bridge: a Hermes plugin that pipes events to Herma's executables and relays their answers.

It decides nothing itself. Hermes runs this file again on every plugin rescan but keeps the other
modules, so all state lives in those.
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
