"""A reply in each provider's format: as one JSON body, and as the frames of a stream."""

import json

MODEL = "scripted-model"


def _named(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def chat_completions(text, calls):
    message = {"role": "assistant", "content": text}
    for index, c in enumerate(calls):
        function = {"name": c["name"], "arguments": c["arguments"]}
        call = {"index": index, "id": c["id"], "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    head = {"id": "chatcmpl-scripted", "created": 0, "model": MODEL, "usage": usage}
    choice = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    whole = head | {"object": "chat.completion", "choices": [choice | {"message": message}]}
    chunk = head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return whole, [f"data: {json.dumps(chunk)}\n\n", "data: [DONE]\n\n"]


def anthropic_messages(text, calls):
    blocks = [{"type": "text", "text": text}] if text else []
    for c in calls:
        arguments = json.loads(c["arguments"])
        blocks.append({"type": "tool_use", "id": c["id"], "name": c["name"], "input": arguments})
    usage = {"input_tokens": 10, "output_tokens": 5}
    head = {"id": "msg", "type": "message", "role": "assistant", "model": MODEL, "usage": usage}
    end = {"stop_reason": "tool_use" if calls else "end_turn"}
    frames = [_named("message_start", message=head | {"content": []})]
    for index, block in enumerate(blocks):
        frames.append(_named("content_block_start", index=index, content_block=block))
        frames.append(_named("content_block_stop", index=index))
    frames += [_named("message_delta", delta=end, usage=usage), _named("message_stop")]
    return head | end | {"content": blocks}, frames


def openai_responses(text, calls):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    items = [{"type": "message", "role": "assistant", "content": content}] if text else []
    items += [c | {"type": "function_call", "call_id": c["id"]} for c in calls]
    items = [item | {"id": f"item_{i}", "status": "completed"} for i, item in enumerate(items)]
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    whole = {"id": "resp", "model": MODEL, "status": "completed", "output": items, "usage": usage}
    frames = [_named("response.output_text.delta", delta=text)] if text else []
    frames += [_named("response.output_item.done", item=item) for item in items]
    return whole, [*frames, _named("response.completed", response=whole)]


ENDPOINTS = {
    "/v1/chat/completions": chat_completions,
    "/v1/messages": anthropic_messages,
    "/v1/responses": openai_responses,
}
