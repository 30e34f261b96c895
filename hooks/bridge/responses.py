"""Model requests and responses: context, rescued calls, `respond`, and held answers."""

import json
import uuid
from collections.abc import Callable
from typing import Any

from . import context, internals, reasons, turns
from .executables import Fault, Json, consult, is_configured, objection
from .formats import FORMATS, Call, Reply
from .turns import Turn

# Only the model ever sees this tool: a call to it becomes plain text before Hermes looks.
RESPOND = {
    "name": "respond",
    "description": "Send your final answer to the user and end your turn. Call it alone.",
    "parameters": {
        "type": "object",
        "properties": {"message": {"type": "string", "description": "The whole answer."}},
        "required": ["message"],
    },
}
# A held answer becomes a blocked call, so the tool that stands in for it never runs.
STAND_INS = ("todo", "skills_list", "read_file", "search_files", "web_search", "terminal")
# A backstop: the budget is `validate`'s.
MAX_HOLDS_IN_A_ROW = 10


def prepare(request: Json, **fields: Any) -> Json:
    turn = turns.find(fields)
    if turn.context:
        context.attach(request, turn.user_message, turn.context)
    reasons.protect(request)
    if form := FORMATS.get(fields.get("api_mode", "")):
        turn.schemas = {tool["name"]: tool["parameters"] for tool in form.tools(request)}
        # A skill can ask for `respond` where no config does; its first nudge is the sign.
        wanted = is_configured("validate") or turn.offers_respond or turn.holds_in_a_row > 0
        turn.offers_respond = wanted and bool(turn.schemas) and "respond" not in turn.schemas
        if turn.offers_respond:
            form.offer(request, RESPOND)
    if not turn.has_asked_model:
        turn.has_asked_model = True
        turns.announce_skills(request, fields)
    return {"request": request}


def review(request: Json, next_call: Callable[[Json], Any], **fields: Any) -> Any:
    """If this raises after `next_call`, Hermes goes on with the response as it came."""
    response = next_call(request)
    turn, form = turns.find(fields), FORMATS.get(fields.get("api_mode", ""))
    if form and turn.schemas and (reply := form.read(response)):
        ids = {
            key: fields.get(key)
            for key in ("session_id", "task_id", "turn_id", "api_request_id", "platform", "model")
        }
        settled = _settle(reply, form.tools(request), turn, ids | internals.whereabouts(ids))
        if settled != reply:
            form.write(response, settled)
    return response


def _settle(reply: Reply, tools: list[Json], turn: Turn, ids: Json) -> Reply:
    if reply.text.strip() and not reply.calls:
        offered = [{"type": "function", "function": tool} for tool in tools]
        answer = consult("validate", "llm_response", ids | {"text": reply.text, "tools": offered})
        if answer.get("action") == "continue":
            return _hold(reply.text, answer["message"], turn)
        if rescued := answer.get("tool_calls"):
            reply = Reply("", [_new_call(call["name"], call["arguments"]) for call in rescued])
    work = [call for call in reply.calls if not (turn.offers_respond and call.name == "respond")]
    if work:
        # An answer given beside other calls cannot rest on their results, so it is dropped.
        turn.holds_in_a_row = 0
        return Reply(reply.text, work)
    return _respond(reply.calls[-1], turn, ids) if reply.calls else reply


def _respond(call: Call, turn: Turn, ids: Json) -> Reply:
    try:
        message = json.loads(call.arguments, strict=False)["message"]
    except (ValueError, KeyError, TypeError):
        message = None
    if not isinstance(message, str) or not message.strip():
        return _hold(call.arguments, "Call `respond` again, with the answer as `message`.", turn)
    fields = ids | {"tool_name": "respond", "args": {"message": message}, "tool_call_id": call.id}
    try:
        stop = objection("validate", fields)
    except Fault:
        stop = None
    outcome = {"status": "blocked" if stop else "ok", "result": "{}"}
    consult("validate", "post_tool_call", fields | outcome)
    return _hold(message, stop.reason, turn) if stop else Reply(message, [])


def _hold(answer: str, reason: str, turn: Turn) -> Reply:
    """A plugin cannot ask the model again, but a blocked call makes Hermes do so."""
    if turn.holds_in_a_row >= MAX_HOLDS_IN_A_ROW:
        return Reply(answer, [])
    turn.holds_in_a_row += 1
    call = _new_call(next(name for name in (*STAND_INS, *turn.schemas) if name in turn.schemas), {})
    # The answer moves out of the assistant's text, which a gateway would deliver.
    turn.holds[call.id] = (
        f"Your answer was held back, and this call stands in for it. {reason}\n\n"
        f"The answer that was not sent:\n{answer}"
    )
    return Reply("", [call])


def _new_call(name: str, arguments: Json) -> Call:
    return Call(f"call_{uuid.uuid4().hex[:24]}", name, json.dumps(arguments))
