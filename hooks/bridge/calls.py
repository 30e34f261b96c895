"""Tool calls: nothing runs unless `validate` and then `guard` have let it pass."""

import copy
import json
from collections.abc import Callable
from typing import Any

from . import asking, internals, turns
from .executables import REPAIR, Json, consult, objection

NOT_JUDGED = object()

# Why a call is blocked, until Hermes reports its end. Those of `execute_code` have no turn.
_blocks: dict[tuple[str, ...], str] = {}


def before(**fields: Any) -> Json | None:
    turn, key = turns.find(fields), _key(fields)
    turn.seen.add(key)
    args, reason = turn.judged_ahead.pop(key, (NOT_JUDGED, None))
    if args != fields.get("args"):
        reason = _verdict(fields)
    if not reason:
        _blocks.pop(key, None)
        return None
    _blocks[key] = reason
    return {"action": "block", "message": reason}


def around(next_call: Callable[[Any], Any], **fields: Any) -> Any:
    turn, key = turns.find(fields), _key(fields)
    # Hermes heeds only the first plugin that answers, and that may have said `approve`.
    if reason := _blocks.get(key):
        return json.dumps({"error": reason}, ensure_ascii=False)
    # Newer Hermes runs `before` inside `next_call`, and cuts it off too soon to wait for a person.
    if key not in turn.seen and asking.seat(turn):
        turn.judged_ahead[key] = copy.deepcopy(fields["args"]), _verdict(dict(fields))
    try:
        return next_call(fields["args"])
    finally:
        turn.judged_ahead.pop(key, None)


def after(**fields: Any) -> None:
    turn = turns.find(fields)
    if _blocks.pop(_key(fields), None):
        fields["status"] = "blocked"
    if turn.holds.pop(fields.get("tool_call_id", ""), None):
        return
    fields |= internals.whereabouts(fields)
    consult("validate", "post_tool_call", fields)
    consult("guard", "post_tool_call", fields)


def _key(fields: Json) -> tuple[str, ...]:
    """Hermes may change the types of a call's arguments on the way, but only if it has an id."""
    call = fields.get("tool_call_id") or repr(fields.get("args"))
    return fields.get("turn_id") or "", fields.get("tool_name") or "", call


def _verdict(fields: Json) -> str | None:
    try:
        return _reason_to_block(fields)
    except Exception as error:  # Hermes would log it and run the call.
        return f"Blocked because Herma could not judge this call: {error}. {REPAIR}"


def _reason_to_block(fields: Json) -> str | None:
    turn = turns.find(fields)
    if hold := turn.holds.get(fields.get("tool_call_id", "")):
        return hold
    fields |= internals.whereabouts(fields)
    name = fields["tool_name"]
    # Tool search hides some tools from the request. Calls from `execute_code` have no turn, and
    # follow the signatures of its Python stubs, not the schemas.
    if turn.schemas and (schema := turn.schemas.get(name) or internals.registered_schema(name)):
        fields["tool_schema"] = schema
    # In this order, no approval is spent on a call that cannot run.
    stop = objection("validate", fields) or objection("guard", fields)
    if stop and stop.code and asking.is_answered(turn, stop.code):
        # The answer is on record, and covers the call only if that still does the same.
        stop = objection("guard", fields)
    return stop.reason if stop else None
