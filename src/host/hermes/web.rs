//! What the results of Hermes's web and browser tools show to have been fetched.

use serde_json::Value;

use super::outcome::has_error;
use crate::event::ToolCall;

/// The browser reports success for any page that loads, so only the title tells of an error page.
const ERROR_TITLES: [&str; 6] = [
    "404 not found",
    "page not found",
    "403 forbidden",
    "bad gateway",
    "service unavailable",
    "error 404",
];

/// The URLs that a finished call fetched, or returned as results. Links inside a page are neither.
pub(crate) fn fetched(call: &ToolCall, result: &Value) -> Vec<String> {
    let read: for<'a> fn(&'a Value, &'a Value) -> Vec<&'a Value> = match call.name.as_str() {
        "web_search" => |_, result| items(result.pointer("/data/web")).collect(),
        "x_search" => |_, result| {
            items(result.get("citations")).chain(items(result.get("inline_citations"))).collect()
        },
        "web_extract" => extracted,
        "browser_navigate" | "browser_click" | "browser_back" => visited,
        _ => return Vec::new(),
    };
    if has_failed(result) {
        return Vec::new();
    }
    read(&call.input, result).into_iter().filter_map(url).map(str::to_owned).collect()
}

fn extracted<'a>(input: &'a Value, result: &'a Value) -> Vec<&'a Value> {
    let is_empty =
        |page: &Value| page.get("content").is_some_and(|text| text.is_null() || text == "");
    let pages = items(result.get("results"));
    let mut fetched: Vec<_> = pages.filter(|page| !has_failed(page) && !is_empty(page)).collect();
    // A redirect reports only where it ended, and providers reorder their results, so what was
    // asked for counts only if every request gave a page.
    let asked: Vec<_> = items(input.get("urls")).collect();
    if asked.len() == fetched.len() {
        fetched.extend(asked);
    }
    fetched
}

fn visited<'a>(input: &'a Value, result: &'a Value) -> Vec<&'a Value> {
    let title = result.get("title").and_then(Value::as_str).unwrap_or_default().to_lowercase();
    let is_page = result.get("success") == Some(&Value::Bool(true))
        && result.get("bot_detection_warning").is_none()
        && !ERROR_TITLES.iter().any(|error| title.starts_with(error));
    if is_page { vec![result, input] } else { Vec::new() }
}

fn has_failed(result: &Value) -> bool {
    result.get("success") == Some(&Value::Bool(false)) || has_error(result)
}

fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.and_then(Value::as_array).into_iter().flatten()
}

fn url(item: &Value) -> Option<&str> {
    item.get("url").or(item.get("href")).unwrap_or(item).as_str()
}
