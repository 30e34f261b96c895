//! What the results of Hermes's web and browser tools show to have been fetched.

use serde_json::Value;

use super::outcome::has_error;
use crate::event::{FetchedPage, ToolCall};

/// The browser reports success for any page that loads, so only the title tells of an error page.
const ERROR_TITLES: [&str; 6] = [
    "404 not found",
    "page not found",
    "403 forbidden",
    "bad gateway",
    "service unavailable",
    "error 404",
];

/// The pages that a finished call fetched, or returned as results. Links inside a page are neither.
pub(crate) fn fetched(call: &ToolCall, result: &Value) -> Vec<FetchedPage> {
    match call.name.as_str() {
        _ if has_failed(result) => Vec::new(),
        "web_search" => items(result.pointer("/data/web")).map(|hit| page([hit], hit)).collect(),
        "x_search" => {
            let posts = ["citations", "inline_citations"].map(|key| items(result.get(key)));
            vec![page(posts.into_iter().flatten(), result)]
        }
        "web_extract" => extracted(&call.input, result),
        "browser_navigate" | "browser_click" | "browser_back" | "browser_snapshot" => {
            visited(&call.input, result).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn extracted(input: &Value, result: &Value) -> Vec<FetchedPage> {
    let is_empty =
        |page: &Value| page.get("content").is_some_and(|text| text.is_null() || text == "");
    let pages = items(result.get("results"));
    let fetched: Vec<_> = pages.filter(|page| !has_failed(page) && !is_empty(page)).collect();
    // A redirect reports only where it ended, and providers reorder their results, so what was
    // asked for counts only if every request gave a page.
    let asked: Vec<_> = items(input.get("urls")).collect();
    let is_in = |list: &[&Value], item: &Value| list.iter().any(|other| url(other) == url(item));
    let moved = asked.iter().filter(|item| asked.len() == fetched.len() && !is_in(&fetched, item));
    let with_origins = |item| {
        let origins = moved.clone().copied().filter(|_| !is_in(&asked, item));
        page(origins.chain([item]), item)
    };
    fetched.iter().copied().map(with_origins).collect()
}

fn visited(input: &Value, result: &Value) -> Option<FetchedPage> {
    let title = result.get("title").and_then(Value::as_str).unwrap_or_default().to_lowercase();
    let is_page = result.get("success") == Some(&Value::Bool(true))
        && result.get("bot_detection_warning").is_none()
        && !ERROR_TITLES.iter().any(|error| title.starts_with(error));
    is_page.then(|| FetchedPage { in_browser: true, ..page([result, input], result) })
}

/// The page that each of `addresses` leads to, with the text that `shown` holds.
fn page<'a>(addresses: impl IntoIterator<Item = &'a Value>, shown: &Value) -> FetchedPage {
    let keys = ["title", "description", "content", "snapshot", "answer"];
    let texts: Vec<_> = keys.iter().filter_map(|key| shown.get(key)?.as_str()).collect();
    let urls = addresses.into_iter().filter_map(url).map(str::to_owned).collect();
    FetchedPage { urls, text: texts.join("\n\n"), in_browser: false }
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
