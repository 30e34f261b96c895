//! The formats that give each argument an element. They only look like XML: nothing is escaped.

use serde_json::{Map, Value};

use super::cursor::Cursor;
use super::{formats, literal};
use crate::event::{OfferedTool, RescuedCall};

const PARAMETERS: [(&str, &str); 4] = [
    ("<parameter=", "</parameter>"),
    ("<parameter name=", "</parameter>"),
    ("<param name=", "</param>"),
    ("<｜DSML｜parameter name=", "</｜DSML｜parameter>"),
];
/// Without one of these, more arguments may have been cut off.
const ENDS: [&str; 4] = ["</function>", "</invoke>", "</｜DSML｜invoke>", "</tool_call>"];

/// What follows `<function=` or `<invoke name=`: a name, then parameters or a JSON object.
pub(crate) fn function(cursor: &mut Cursor, tools: &[OfferedTool]) -> Option<Vec<RescuedCall>> {
    let (name, _) = opening_tag(cursor)?;
    if cursor.sees("{") {
        return formats::arguments_of(name, cursor);
    }
    let mut arguments = Map::new();
    while !ENDS.iter().any(|end| cursor.token(end).is_some()) {
        let (open, close) = PARAMETERS.iter().find(|(open, _)| cursor.token(open).is_some())?;
        let (key, attributes) = opening_tag(cursor)?;
        let mut text = content(cursor, close, open)?;
        if *open == "<parameter=" {
            // Qwen's template puts each value on lines of its own.
            text = text.strip_prefix("\r\n").or(text.strip_prefix('\n')).unwrap_or(text);
            text = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text);
        }
        let is_text = match attributes.trim() {
            "string=\"true\"" => true,
            "string=\"false\"" => false,
            _ => takes_text(tools, name, key),
        };
        arguments.insert(key.into(), typed(text, is_text));
    }
    Some(vec![formats::call(name, arguments.into())?])
}

/// GLM's name, followed by `<arg_key>` and `<arg_value>` pairs.
pub(crate) fn pairs(cursor: &mut Cursor, tools: &[OfferedTool]) -> Option<Vec<RescuedCall>> {
    let name = cursor.name()?;
    let mut arguments = Map::new();
    while cursor.token("</tool_call>").is_none() {
        cursor.token("<arg_key>")?;
        let key = cursor.until("</arg_key>")?.trim();
        cursor.token("<arg_value>")?;
        let text = content(cursor, "</arg_value>", "<arg_key>")?;
        arguments.insert(key.into(), typed(text, takes_text(tools, name, key)));
    }
    Some(vec![formats::call(name, arguments.into())?])
}

/// The name that an opening tag gives, and its further attributes.
fn opening_tag<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, &'a str)> {
    let is_quote = |c| c == '"' || c == '\'';
    cursor.take_while(is_quote);
    let name = cursor.name()?;
    cursor.take_while(is_quote);
    Some((name, cursor.until(">")?))
}

/// A value may itself hold `close`, so it ends only where the `next` argument or the end follows.
fn content<'a>(cursor: &mut Cursor<'a>, close: &str, next: &str) -> Option<&'a str> {
    let start = cursor.rest;
    loop {
        cursor.until(close)?;
        if cursor.sees(next) || ENDS.iter().any(|end| cursor.sees(end)) {
            return start.strip_suffix(cursor.rest)?.strip_suffix(close);
        }
    }
}

/// These formats write `42` and `"42"` alike. Where no schema tells them apart, text stays text.
fn takes_text(tools: &[OfferedTool], name: &str, key: &str) -> bool {
    fn allows_text(schema: &Value) -> bool {
        let branches = schema.get("anyOf").or(schema.get("oneOf")).and_then(Value::as_array);
        match (schema.get("type"), branches) {
            (Some(Value::Array(kinds)), _) => kinds.iter().any(|kind| kind == "string"),
            (Some(kind), _) => kind == "string",
            (None, Some(branches)) => branches.iter().any(allows_text),
            (None, None) => true,
        }
    }
    let tool = tools.iter().find(|tool| tool.name == name);
    tool.and_then(|tool| tool.schema.as_ref()?.get("properties")?.get(key)).is_none_or(allows_text)
}

fn typed(text: &str, is_text: bool) -> Value {
    (!is_text).then(|| literal::whole(text)).flatten().unwrap_or_else(|| text.into())
}
