"""A gateway's direct chats: who is at the other end, and their `/herma` commands."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from . import prompts
from .executables import DEADLINE_SECONDS, Json, log
from .relay import Request, Speaker

COMMAND = re.compile(r"[/!]herma(@\w+)?(\s|$)", re.IGNORECASE)
HELP = (
    "/herma works in your direct chat with the agent, typed as a message of its own. "
    "Anywhere else, run `herma approvals` in a terminal."
)
# Every platform shows this much of a prompt's command and of its reason, and takes such a message.
CALL_CHARS, GROUNDS_CHARS, MESSAGE_CHARS = 200, 300, 1500
MAX_MESSAGES = 10
# What Telegram's and Discord's libraries call the origin of a forwarded message.
FORWARD_FIELDS = ("forward_origin", "forward_date", "message_snapshots")


@dataclass
class Chat:
    gateway: Any
    source: Any
    session: str
    loop: asyncio.AbstractEventLoop
    # Two people have written here, whatever the platform calls it.
    is_shared: bool = False
    # The code of the request whose prompt is up.
    asking: str | None = None

    @property
    def speaker(self) -> Speaker:
        return Speaker(self.source.platform.value, str(self.source.user_id))

    def ask(self, request: Request) -> bool | None:
        call, grounds = _unfenced(request.call), request.grounds
        if len(call) > CALL_CHARS or len(grounds) > GROUNDS_CHARS:
            whole = self.send(f"Request {request.code}\n{call}\n{grounds}")
            asyncio.run_coroutine_threadsafe(whole, self.loop).result(DEADLINE_SECONDS)
            call, grounds = _unfenced(request.headline), f"request {request.code}, shown above"
        self.asking = request.code
        try:
            return prompts.in_session(self.session, call, grounds)
        finally:
            self.asking = None

    async def send(self, text: str) -> None:
        """As code, so that no part of it is taken for markup."""
        adapter, text = self.gateway._adapter_for_source(self.source), _unfenced(text)
        thread = self.gateway._thread_metadata_for_source(self.source)
        parts = [text[at : at + MESSAGE_CHARS] for at in range(0, len(text), MESSAGE_CHARS)]
        if len(parts) > MAX_MESSAGES:
            parts[MAX_MESSAGES:] = ["The rest is too long for a chat. A terminal shows it all."]
        for part in parts:
            sent = await adapter.send(self.source.chat_id, f"```\n{part}\n```", metadata=thread)
            if not sent.success:
                raise OSError(f"a message was not delivered: {sent.error}")

    async def obey(self, words: list[str] | None) -> None:
        try:
            reply = HELP if words is None else await asyncio.to_thread(self.speaker.say, words)
            if (code := self.asking) and not await asyncio.to_thread(self.speaker.offer, code):
                prompts.withdraw(self.session)
                reply += "\nThe agent was waiting for this, and needs no telling."
        except Exception as error:
            reply = f"Herma could not do that: {error}. Run `herma doctor` in a terminal."
        await self.send(reply)


_chats: dict[str, Chat] = {}
# The event loop does not keep its tasks alive.
_replies: set[asyncio.Task[None]] = set()


def direct(session: str) -> Chat | None:
    chat = _chats.get(session)
    return chat if chat and not chat.is_shared else None


def hear(event: Any, gateway: Any, **_: Any) -> Json | None:
    """Sees each message before the model does, and before Hermes has checked its sender."""
    source = event.source
    if event.internal or not source.user_id or not gateway._is_user_authorized(source):
        return None
    session = gateway._session_key_for_source(source)
    chat = Chat(gateway, source, session, asyncio.get_running_loop(), is_shared=True)
    if _is_direct(event):
        chat.is_shared = False
        chat = _chats.setdefault(session, chat)
        chat.is_shared |= chat.source.user_id != source.user_id
        chat.source = source
    _hear_interruptions(gateway, gateway._adapter_for_source(source))
    is_forwarded, text = _is_forwarded(event.raw_message), (event.text or "").strip()
    if is_forwarded and chat.asking:
        # Hermes would take a forwarded "yes" for an answer.
        prompts.withdraw(session)
    if not COMMAND.match(text):
        return None
    # Messages that Hermes has merged, and Slack's quotes, come as further lines.
    is_own = not (chat.is_shared or is_forwarded or event.media_urls) and text.isprintable()
    reply = chat.loop.create_task(chat.obey(text.split()[1:] if is_own else None))
    _replies.add(reply)
    reply.add_done_callback(_replies.discard)
    # Even one that is refused stays out of the history, where `/retry` would send it again.
    return {"action": "skip", "reason": "a command for Herma"}


def explain(_: str) -> str:
    """Puts `/herma` in the menus. Hermes does not tell this handler who spoke."""
    return HELP


def _hear_interruptions(gateway: Any, adapter: Any) -> None:
    """No hook sees a message that arrives during a turn, as one about an open prompt does."""
    handle: Callable[[Any, str], Awaitable[bool]] | None = adapter._busy_session_handler
    if handle is None or getattr(handle, "__module__", None) == __name__:
        return

    async def hear_first(event: Any, session: str) -> bool:
        try:
            if hear(event, gateway):
                return True
        except Exception as error:
            log.warning("a message could not be checked for /herma: %r", error)
        return await handle(event, session)

    adapter.set_busy_session_handler(hear_first)


def _is_direct(event: Any) -> bool:
    raw, source = event.raw_message, event.source
    # Hermes calls Slack's group messages direct too.
    is_group = isinstance(raw, dict) and raw.get("channel_type") == "mpim"
    return source.chat_type == "dm" and not is_group and not getattr(source, "is_bot", False)


def _is_forwarded(raw: object) -> bool:
    if not isinstance(raw, dict):
        return any(getattr(raw, name, None) for name in FORWARD_FIELDS)
    return any(
        value and ("forward" in str(key).lower() or key in FORWARD_FIELDS or _is_forwarded(value))
        for key, value in raw.items()
    )


def _unfenced(text: str) -> str:
    """The agent's text cannot end the code block in which it is shown."""
    return text.replace("``", "`\u200b`\u200b")
