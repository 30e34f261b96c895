"""Tool results: `guard` masks the credentials in each before the model or the history gets it.

This is middleware because `transform_tool_result` gives way to any plugin that answers first.
"""

import json
from collections.abc import Callable
from typing import Any

from . import internals
from .executables import REPAIR, Fault, Json, ask

# The tasks whose `execute_code` is running.
_scripts: list[str] = []


def mask(args: Json, next_call: Callable[[Json], Any], **fields: Any) -> Any:
    task, is_script = fields.get("task_id", ""), fields.get("tool_name") == "execute_code"
    # A script may save what it reads, and the model sees only what the script prints.
    if task in _scripts and not fields.get("tool_call_id"):
        return next_call(args)
    _scripts.extend([task] if is_script else [])
    try:
        result = next_call(args)
    finally:
        if is_script:
            _scripts.remove(task)
    try:
        return _masked(result, fields | {"args": args})
    except Exception as error:  # Hermes would go on with the result as it came.
        return (
            "The call ran, but its result is withheld because Herma could not check it for "
            f"credentials: {error}. Do not run the call again just to see it. {REPAIR}"
        )


def _masked(result: Any, fields: Json) -> Any:
    is_text = isinstance(result, str)
    text = result if is_text else json.dumps(result, default=str)
    ids = ("tool_name", "args", "session_id", "task_id", "turn_id", "tool_call_id")
    event = {key: fields[key] for key in ids if key in fields}
    event |= internals.whereabouts(event) | {"result": text}
    answer = ask("guard", "transform_tool_result", event)
    if not answer:
        return result
    if not isinstance(masked := answer.get("result"), str):
        raise Fault("guard gave an answer that is neither {} nor a result")
    return masked if is_text or not masked.startswith(("{", "[")) else json.loads(masked)
