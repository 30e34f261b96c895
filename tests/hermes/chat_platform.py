"""A Hermes plugin: a chat platform whose network is one loopback connection, in JSON lines."""

import asyncio
import json
import os
import uuid
from types import SimpleNamespace

from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult


class Adapter(BasePlatformAdapter):
    def __init__(self, config):
        super().__init__(config=config, platform=Platform("standin"))

    async def connect(self, *, is_reconnect=False):
        reader, self.writer = await asyncio.open_connection("127.0.0.1", os.environ["STANDIN_PORT"])
        self.listener = asyncio.create_task(self.listen(reader))
        self._mark_connected()
        return True

    async def listen(self, reader):
        async for line in reader:
            message = json.loads(line)
            # Hermes loses a message that arrives just as a turn ends.
            while self._active_sessions and not message.get("mid_turn"):
                await asyncio.sleep(0.05)
            source = self.build_source(
                chat_id=message["chat"], chat_type=message["kind"], user_id=message["sender"]
            )
            event = MessageEvent(
                text=message["text"],
                source=source,
                message_id=uuid.uuid4().hex,
                raw_message=SimpleNamespace(forward_origin=message.get("forwarded")),
                reply_to_text=message.get("quote"),
                reply_to_message_id=message.get("quote") and "earlier",
            )
            await self.handle_message(event)

    async def send(self, chat_id, content, reply_to=None, metadata=None):
        self.writer.write(json.dumps({"chat": chat_id, "text": content}).encode() + b"\n")
        return SendResult(success=True, message_id=uuid.uuid4().hex)

    async def disconnect(self):
        self.listener.cancel()

    async def get_chat_info(self, chat_id):
        return {"name": chat_id}


def register(ctx):
    ctx.register_platform(
        "standin", "Stand-in", Adapter, lambda: True, allowed_users_env="STANDIN_ALLOWED_USERS"
    )
