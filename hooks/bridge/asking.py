"""Asking the owner about a call while it waits, wherever only they can be the one who answers."""

from collections.abc import Callable
from dataclasses import dataclass

from . import chats, prompts
from .executables import log
from .relay import Request, Speaker
from .turns import Turn


@dataclass
class Seat:
    """Where a person is sitting, and the way to ask them."""

    speaker: Speaker
    ask: Callable[[Request], bool | None]


def seat(turn: Turn) -> Seat | None:
    """Nobody is waited for twice in a turn."""
    try:
        return None if turn.met_silence else _seat(turn)
    except Exception as error:
        log.warning("this Hermes's approval prompt cannot be reached: %r", error)
        return None


def is_answered(turn: Turn, code: str) -> bool:
    """Asks, and records the answer. After any fault the request simply goes on waiting."""
    try:
        if not (there := seat(turn)) or not (request := there.speaker.offer(code)):
            return False
        answer = there.ask(request)
        # They may have answered by another route meanwhile.
        if not there.speaker.offer(code):
            return True
        if answer is not None:
            there.speaker.answer(code, answer)
            return True
    except Exception as error:
        log.warning("the owner could not be asked about %s: %r", code, error)
    turn.met_silence = True
    return False


def _seat(turn: Turn) -> Seat | None:
    if not turn.platform:
        return None
    if turn.platform == "cli":
        prompt = prompts.keyboard()
        return Seat(Speaker("cli"), lambda it: prompts.at_keyboard(prompt, it)) if prompt else None
    session = prompts.session_key()
    if not prompts.is_listening(session):
        return None
    if turn.platform in ("tui", "desktop"):
        # It cuts a long command short, but not the reason.
        return Seat(
            Speaker("tui"),
            lambda it: prompts.in_session(session, it.headline, f"{it.call}\n{it.grounds}"),
        )
    chat = chats.direct(session)
    if chat and chat.speaker == Speaker(turn.platform, turn.sender):
        return Seat(chat.speaker, chat.ask)
    return None
