"""Tool calls: nothing runs unless `validate` and then `guard` have let it pass."""

from typing import Any

from . import internals, turns
from .executables import Json, consult, objection

REPAIR = (
    "Tell the owner, who can find the fault with `herma doctor`, put the executables back with "
    "`./install.sh`, or take Herma out with `./install.sh --uninstall` and restart Hermes."
)


def before(**fields: Any) -> Json | None:
    try:
        reason = _reason_to_block(fields)
    except Exception as error:  # Hermes would log it and run the call.
        reason = f"Blocked because Herma could not judge this call: {error}. {REPAIR}"
    return {"action": "block", "message": reason} if reason else None


def after(**fields: Any) -> None:
    turn = turns.find(fields)
    if turn.holds.pop(fields.get("tool_call_id", ""), None):
        return
    fields |= internals.whereabouts(fields)
    consult("validate", "post_tool_call", fields)
    consult("guard", "post_tool_call", fields)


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
    return objection("validate", fields) or objection("guard", fields)
