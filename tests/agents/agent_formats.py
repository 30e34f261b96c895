"""The model APIs that the coding agents speak. A step is text, or a call."""

import json
import time


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item)


def results_in(request):
    """The id and the text of each tool result."""
    for part in objects_in([request.get(key) for key in ("messages", "input", "contents")]):
        if part.get("type") == "tool_result":
            yield part["tool_use_id"], json.dumps(part.get("content"))
        elif part.get("type") in ("function_call_output", "custom_tool_call_output"):
            yield part["call_id"], json.dumps(part["output"])
        elif reply := part.get("functionResponse"):
            yield reply.get("id", ""), json.dumps(reply["response"])


def messages(step):
    if isinstance(step, str):
        block, delta, stop = (
            {"type": "text", "text": ""},
            {"type": "text_delta", "text": step},
            "end_turn",
        )
    else:
        block = {"type": "tool_use", "id": step.id, "name": step.tool, "input": {}}
        delta, stop = (
            {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)},
            "tool_use",
        )
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {
        "id": f"msg_{time.monotonic_ns()}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
    }
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(step):
    if isinstance(step, str):
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step}],
        }
    elif isinstance(step.arguments, str):
        item = {
            "type": "custom_tool_call",
            "call_id": step.id,
            "name": step.tool,
            "input": step.arguments,
        }
    else:
        item = {
            "type": "function_call",
            "call_id": step.id,
            "name": step.tool,
            "arguments": json.dumps(step.arguments),
        }
    response = {"id": f"resp_{time.monotonic_ns()}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def generated_content(step):
    if isinstance(step, str):
        part = {"text": step}
    else:
        part = {"functionCall": {"id": step.id, "name": step.tool, "args": step.arguments}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


FORMATS = {"messages": messages, "responses": responses, "streamGenerateContent": generated_content}
