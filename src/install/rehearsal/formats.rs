//! The smallest response, in each of the model APIs that the hosts speak, that makes a call or ends a turn.

use serde_json::{Value, json};

use crate::engine::text;

pub(in crate::install) const MODEL: &str = "herma-doctor";
const CALL_ID: &str = "call_canary";
const DONE: &str = "Done.";

#[derive(Clone)]
pub(super) struct Call {
    pub tool: &'static str,
    pub arguments: Value,
}

/// The frames of a streamed response. Without a call it is a closing word.
pub(super) type Format = fn(Option<&Call>) -> Vec<Value>;

pub(super) fn for_path(path: &str) -> Option<Format> {
    let route = path.split('?').next()?.rsplit(['/', ':']).next()?;
    Some(match route {
        "completions" => |call| vec![chat(call, "chat.completion.chunk", "delta")],
        "messages" => messages,
        "responses" => responses,
        "streamGenerateContent" => generated_content,
        _ => return None,
    })
}

/// What the model is shown as a call's result, anywhere in a request.
pub(super) fn result_in(request: &Value) -> Option<String> {
    let is = |key, value: &str| request.get(key).is_some_and(|it| it == value);
    let result = match request {
        Value::Array(items) => return items.iter().find_map(result_in),
        _ if is("role", "tool") || is("type", "tool_result") => request.get("content"),
        _ if is("type", "function_call_output") => request.get("output"),
        _ => request.pointer("/functionResponse/response"),
    };
    result.map(text::of_json).or_else(|| request.as_object()?.values().find_map(result_in))
}

pub(super) fn chat(call: Option<&Call>, object: &str, key: &str) -> Value {
    let (message, finish) = match call {
        Some(Call { tool, arguments }) => {
            let function = json!({"name": tool, "arguments": arguments.to_string()});
            let call = json!({"index": 0, "id": CALL_ID, "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": DONE}), "stop"),
    };
    let choice = json!({"index": 0, key: message, "finish_reason": finish});
    json!({"id": "chatcmpl-doctor", "object": object, "created": 0, "model": MODEL, "choices": [choice]})
}

fn messages(call: Option<&Call>) -> Vec<Value> {
    let (block, delta, stop) = match call {
        Some(Call { tool, arguments }) => (
            json!({"type": "tool_use", "id": CALL_ID, "name": tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": DONE}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({
        "id": format!("msg_{stop}"), "type": "message", "role": "assistant", "model": MODEL,
        "content": [], "usage": usage,
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(call: Option<&Call>) -> Vec<Value> {
    let item = match call {
        Some(Call { tool, arguments }) => json!({
            "type": "function_call", "call_id": CALL_ID, "name": tool, "arguments": arguments.to_string(),
        }),
        None => json!({
            "type": "message", "role": "assistant", "content": [{"type": "output_text", "text": DONE}],
        }),
    };
    vec![
        json!({"type": "response.created", "response": {"id": "resp_doctor"}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "resp_doctor"}}),
    ]
}

fn generated_content(call: Option<&Call>) -> Vec<Value> {
    let part = match call {
        Some(Call { tool, arguments }) => {
            json!({"functionCall": {"id": CALL_ID, "name": tool, "args": arguments}})
        }
        None => json!({"text": DONE}),
    };
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}),
    ]
}
