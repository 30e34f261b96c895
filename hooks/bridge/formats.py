"""The providers' request and response shapes, by Hermes's `api_mode`."""

import json
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, Protocol

from .executables import Json


@dataclass
class Call:
    id: str
    name: str
    arguments: str
    # The provider's own object, which may carry a signature that must be sent back.
    original: Any = field(default=None, compare=False)


@dataclass
class Reply:
    text: str
    calls: list[Call]


class Format(Protocol):
    def tools(self, request: Json) -> list[Json]:
        """The offered tools, each with a `name` and `parameters`."""

    def offer(self, request: Json, tool: Json) -> None: ...

    def read(self, response: Any) -> Reply | None:
        """`None` for a response that was cut short or refused."""

    def write(self, response: Any, reply: Reply) -> None: ...


def _tools(definitions: list[Json], schema_key: str) -> list[Json]:
    return [
        {"name": d["name"], "parameters": d.get(schema_key)} for d in definitions if "name" in d
    ]


class ChatCompletions:
    def tools(self, request: Json) -> list[Json]:
        return _tools([t.get("function", {}) for t in request.get("tools") or []], "parameters")

    def offer(self, request: Json, tool: Json) -> None:
        request["tools"].append({"type": "function", "function": tool})

    def read(self, response: Any) -> Reply | None:
        choice = response.choices[0]
        if choice.finish_reason in ("length", "content_filter"):
            return None
        made = choice.message.tool_calls or []
        calls = [Call(c.id, c.function.name, c.function.arguments, c) for c in made]
        return Reply(choice.message.content or "", calls)

    def write(self, response: Any, reply: Reply) -> None:
        choice = response.choices[0]
        choice.message.content = reply.text or None
        choice.message.tool_calls = [c.original or self._call(c) for c in reply.calls] or None
        choice.finish_reason = "tool_calls" if reply.calls else "stop"

    def _call(self, call: Call) -> Any:
        function = SimpleNamespace(name=call.name, arguments=call.arguments)
        return SimpleNamespace(id=call.id, type="function", function=function)


class AnthropicMessages:
    def tools(self, request: Json) -> list[Json]:
        return _tools(request.get("tools") or [], "input_schema")

    def offer(self, request: Json, tool: Json) -> None:
        named = {"name": tool["name"], "description": tool["description"]}
        request["tools"].append(named | {"input_schema": tool["parameters"]})

    def read(self, response: Any) -> Reply | None:
        if response.stop_reason not in ("end_turn", "stop_sequence", "tool_use"):
            return None
        text = "\n".join(block.text for block in response.content if block.type == "text")
        uses = [block for block in response.content if block.type == "tool_use"]
        return Reply(text, [Call(use.id, use.name, json.dumps(use.input), use) for use in uses])

    def write(self, response: Any, reply: Reply) -> None:
        thinking = [block for block in response.content if block.type not in ("text", "tool_use")]
        text = [SimpleNamespace(type="text", text=reply.text)] if reply.text else []
        response.content = thinking + text + [c.original or self._call(c) for c in reply.calls]
        response.stop_reason = "tool_use" if reply.calls else "end_turn"

    def _call(self, call: Call) -> Any:
        arguments = json.loads(call.arguments)
        return SimpleNamespace(type="tool_use", id=call.id, name=call.name, input=arguments)


class OpenAiResponses:
    def tools(self, request: Json) -> list[Json]:
        return _tools(request.get("tools") or [], "parameters")

    def offer(self, request: Json, tool: Json) -> None:
        request["tools"].append({"type": "function", "strict": False} | tool)

    def read(self, response: Any) -> Reply | None:
        if response.status != "completed":
            return None
        # Commentary is the model's account of its progress, not an answer.
        answers = [item for item in response.output if self._is_answer(item)]
        parts = [part for item in answers for part in item.content if part.type == "output_text"]
        made = [item for item in response.output if item.type == "function_call"]
        calls = [Call(item.call_id, item.name, item.arguments, item) for item in made]
        return Reply("".join(part.text for part in parts), calls)

    def write(self, response: Any, reply: Reply) -> None:
        kept = [i for i in response.output if i.type != "function_call" and not self._is_answer(i)]
        part = SimpleNamespace(type="output_text", text=reply.text)
        text = SimpleNamespace(type="message", role="assistant", status="completed", content=[part])
        calls = [call.original or self._call(call) for call in reply.calls]
        response.output = kept + ([text] if reply.text else []) + calls
        # Hermes falls back on this copy of the text. The SDK's own class derives it instead.
        if "output_text" in vars(response):
            response.output_text = reply.text

    def _is_answer(self, item: Any) -> bool:
        return item.type == "message" and getattr(item, "phase", None) in (None, "final_answer")

    def _call(self, call: Call) -> Any:
        fields = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
        return SimpleNamespace(type="function_call", status="completed", **fields)


FORMATS: dict[str, Format] = {
    "chat_completions": ChatCompletions(),
    "anthropic_messages": AnthropicMessages(),
    "codex_responses": OpenAiResponses(),
}
