"""A user's turn: its events, and what the bridge remembers until it ends. Nothing goes to disk."""

import threading
from dataclasses import dataclass, field
from typing import Any

from . import internals
from .executables import Json, consult, is_configured

# Hermes does not report the end of a turn that it abandons.
MAX_TURNS = 512


@dataclass
class Turn:
    user_message: object = None
    context: str = ""
    # The parameters of each offered tool, by name.
    schemas: dict[str, Json] = field(default_factory=dict)
    offers_respond: bool = False
    # Why an answer was held, by the id of the call that stands in for it.
    holds: dict[str, str] = field(default_factory=dict)
    holds_in_a_row: int = 0
    has_asked_model: bool = False
    platform: str = ""
    sender: str = ""
    # A prompt went unanswered.
    met_silence: bool = False
    # The calls that `pre_tool_call` has seen.
    seen: set[tuple[str, ...]] = field(default_factory=set)
    # Those that were judged before it saw them: their arguments, and any reason to block.
    judged_ahead: dict[tuple[str, ...], tuple[object, str | None]] = field(default_factory=dict)


_turns: dict[str, Turn] = {}
_lock = threading.Lock()


def find(fields: Json) -> Turn:
    """The turn that an event belongs to. Without an id, it shares nothing with any other."""
    turn_id = fields.get("turn_id")
    if not turn_id:
        return Turn()
    with _lock:
        turn = _turns[turn_id] = _turns.pop(turn_id, Turn())
        if len(_turns) > MAX_TURNS:
            del _turns[next(iter(_turns))]
    return turn


def announce_skills(request: Json, fields: Json) -> None:
    """A preloaded skill is in the system prompt, which only a request to the model shows."""
    history = request.get("messages") or []
    prompts = [it.get("content") for it in history if it.get("role") in ("system", "developer")]
    texts = []
    for prompt in filter(None, [*prompts, request.get("system"), request.get("instructions")]):
        texts += [prompt] if isinstance(prompt, str) else [part.get("text", "") for part in prompt]
    if any("skill preloaded" in text for text in texts) and is_configured("validate"):
        ids = {key: fields.get(key) for key in ("session_id", "task_id", "turn_id")}
        consult("validate", "pre_llm_call", ids | {"system_prompt": "\n".join(texts)})


def start(**fields: Any) -> None:
    """Returns no context, because Hermes would store it; `responses.prepare` adds it instead."""
    turn = find(fields)
    turn.platform, turn.sender = fields.get("platform") or "", str(fields.get("sender_id") or "")
    consult("validate", "pre_llm_call", fields)
    hooks = filter(is_configured, ("recall", "perception-context"))
    answers = [consult(hook, "pre_llm_call", fields).get("context") for hook in hooks]
    if blocks := [answer for answer in answers if isinstance(answer, str)]:
        turn.user_message, turn.context = fields.get("user_message"), "\n\n".join(blocks)


def before_finish(**fields: Any) -> Json | None:
    answer = consult("validate", "pre_verify", fields | internals.whereabouts(fields))
    return answer if answer.get("action") == "continue" else None


def start_subagent(**fields: Any) -> None:
    consult("validate", "subagent_start", fields)


def end(**fields: Any) -> None:
    with _lock:
        _turns.pop(fields.get("turn_id", ""), None)
