"""Hermes's own approval prompts. Each gives True for a yes, False for a no and None for silence.

`request_elicitation_consent` will not do: it reports a timeout, an interrupt and a fault as a no,
and waits on stdin in a gateway that has once run a cron job. So these use what lies below it.
"""

import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from .relay import Request

YES = ("once", "session", "always")
KEY = "herma"
# Where Hermes has kept, or now keeps, the parts of its approvals.
MODULES = ("tools.approval", "tools.approval_gateway_wait", "tools.approval_context")


def session_key() -> str:
    return str(_part("get_current_session_key")(default=""))


def is_listening(session: str) -> bool:
    """Whether a gateway or the TUI would show this session's prompts."""
    return session in _part("_gateway_notify_cbs")


def in_session(session: str, call: str, grounds: str) -> bool | None:
    shown = {"command": call, "description": grounds, "allow_permanent": False}
    outcome = _part("_await_gateway_decision")(
        session, _part("_gateway_notify_cbs")[session], shown | {"pattern_key": KEY}
    )
    return _meaning(outcome.get("choice") if outcome.get("resolved") else None)


def withdraw(session: str) -> None:
    """Ends the wait for an answer to our prompt, as silence would."""
    with _part("_lock"):
        queue = _part("_gateway_queues").get(session, [])
        for entry in [it for it in queue if it.data.get("pattern_key") == KEY]:
            queue.remove(entry)
            entry.event.set()


def keyboard() -> Callable[..., str] | None:
    """The classic CLI's prompt. `chat -q` has one that nobody sees, and a subagent a robot."""
    prompt = import_module("tools.terminal_tool")._get_approval_callback()
    screen = getattr(getattr(prompt, "__self__", None), "_app", None)
    return prompt if getattr(screen, "is_running", False) else None


def at_keyboard(prompt: Callable[..., str], request: Request) -> bool | None:
    # The prompt's own box has room for three lines.
    print(f"\n{request.call}\n{request.grounds}", flush=True)
    deadline = time.monotonic() + _part("_get_approval_timeout")()
    choice = prompt(request.headline, request.grounds, allow_permanent=False)
    return _meaning(None if choice == "deny" and time.monotonic() >= deadline else choice)


def _meaning(choice: object) -> bool | None:
    if import_module("tools.interrupt").is_interrupted():
        return None
    return choice in YES if choice in (*YES, "deny") else None


def _part(name: str) -> Any:
    return getattr(next(it for it in map(import_module, MODULES) if hasattr(it, name)), name)
