//! How Hermes reports the end of a tool call.

use serde_json::Value;

use super::web;
use crate::event::{Outcome, Status, ToolCall, ViewedSkill};
use crate::host::Payload;

pub(crate) fn of(call: &ToolCall, extra: &Payload) -> Outcome {
    let result = match extra.hint("result").unwrap_or_default() {
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        other => other,
    };
    let status = match extra.label("status").as_str() {
        "" if has_error(&result) => Status::Error,
        "" | "ok" => Status::Ok,
        "error" => Status::Error,
        "blocked" => Status::Blocked,
        _ => Status::Interrupted,
    };
    let exit_code = result.get("exit_code").and_then(Value::as_i64);
    let text = |key| result.get(key).and_then(Value::as_str);
    let refused =
        matches!(text("status"), Some("blocked" | "pending_approval" | "approval_required"));
    // A script that ran has an output, whatever it says of itself.
    let script_refused = call.name == "execute_code"
        && result.get("output").is_none()
        && text("error").is_some_and(|error| error.starts_with("BLOCKED"));
    Outcome {
        status,
        exit_code,
        never_ran: status == Status::Blocked
            || (refused && exit_code == Some(-1))
            || script_refused,
        admits_failure: admits_failure(&result),
        process: text("session_id").map(Into::into),
        fetched: if status == Status::Ok { web::fetched(call, &result) } else { Vec::new() },
        skill: viewed_skill(call, &result),
        result,
    }
}

/// Whether a tool's result, or one item of it, names an error.
pub(crate) fn has_error(result: &Value) -> bool {
    result.get("error").is_some_and(|error| !error.is_null() && error != "")
}

/// Some tools report a failure in their result alone, under the status `ok`.
fn admits_failure(result: &Value) -> bool {
    let items = result.get("results").and_then(Value::as_array);
    result.get("success").is_some_and(|success| success == false)
        || items.is_some_and(|items| !items.is_empty() && items.iter().all(has_error))
}

fn viewed_skill(call: &ToolCall, result: &Value) -> Option<ViewedSkill> {
    let field = |key| result.get(key).and_then(Value::as_str);
    let is_main_page = field("file").is_none_or(|file| file.ends_with("SKILL.md"));
    let name = field("name").or_else(|| call.input.get("name")?.as_str())?;
    let text = field("content").filter(|_| call.name == "skill_view" && is_main_page)?;
    Some(ViewedSkill { name: name.into(), text: text.into() })
}
