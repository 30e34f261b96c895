//! The formats whose arguments are JSON or Python, as the models' chat templates write them.

use serde_json::{Map, Value};

use super::cursor::Cursor;
use super::{literal, xml};
use crate::event::{OfferedTool, RescuedCall};

pub(crate) type Reader = fn(&mut Cursor, &[OfferedTool]) -> Option<Vec<RescuedCall>>;

/// The tokens that announce a call, and what reads the text after each.
pub(crate) const ANNOUNCED: &[(&str, Reader)] = &[
    ("<tool_call>", wrapped),
    ("<tool_calls>", wrapped),
    ("<function_call>", wrapped),
    ("<TOOLCALL>", wrapped),
    ("<|tool_call|>", wrapped),
    ("<|tool_call_start|>", wrapped),
    ("<|python_tag|>", wrapped),
    ("<|python_start|>", wrapped),
    ("<|START_ACTION|>", wrapped),
    ("[TOOL_CALLS]", wrapped),
    ("<function=", xml::function),
    ("<function name=", xml::function),
    ("<invoke name=", xml::function),
    ("<｜DSML｜invoke name=", xml::function),
    ("<｜tool▁call▁begin｜>", deepseek),
    ("<|tool_call_begin|>", kimi),
    ("<|tool_call>call:", named),
    ("<start_function_call>call:", named),
    ("commentary to=", harmony),
    ("assistant to=", harmony),
    ("analysis to=", harmony),
];

const NAME_KEYS: [&str; 5] = ["name", "tool", "tool_name", "function", "action"];
const ARGUMENT_KEYS: [&str; 7] =
    ["arguments", "args", "parameters", "params", "input", "tool_input", "action_input"];
/// An object with any key beyond these is data, or the definition of a tool.
const INCIDENTAL_KEYS: [&str; 6] = ["type", "id", "call_id", "tool_call_id", "index", "thought"];

/// The calls that a JSON value stands for. `announced` ones may leave out their arguments.
pub(crate) fn from_json(value: Value, announced: bool) -> Vec<RescuedCall> {
    match value {
        Value::Array(items) => {
            items.into_iter().flat_map(|item| from_json(item, announced)).collect()
        }
        Value::Object(mut object) => {
            let envelope = ["tool_calls", "tool_call", "function_call", "function"]
                .into_iter()
                .find(|key| object.get(*key).is_some_and(|inner| !inner.is_string()));
            match envelope.and_then(|key| object.remove(key)) {
                Some(inner) => from_json(inner, announced),
                None => from_object(object, announced).into_iter().collect(),
            }
        }
        _ => Vec::new(),
    }
}

fn from_object(mut object: Map<String, Value>, announced: bool) -> Option<RescuedCall> {
    // Anything has a name, but `{"tool": …}` announces itself.
    let announced = announced || ["tool", "tool_name"].iter().any(|key| object.contains_key(*key));
    let name = NAME_KEYS.iter().find_map(|key| object.remove(*key))?;
    let arguments = match ARGUMENT_KEYS.iter().find_map(|key| object.remove(*key)) {
        Some(Value::String(text)) => literal::whole(&text)?,
        None | Some(Value::Null) if announced => Map::new().into(),
        arguments => arguments?,
    };
    let is_definition = arguments.get("type").is_some_and(|kind| kind == "object")
        && arguments.get("properties").is_some();
    let is_data = object.keys().any(|key| !INCIDENTAL_KEYS.contains(&key.as_str()));
    call(name.as_str()?, arguments).filter(|_| !is_definition && !is_data)
}

pub(crate) fn call(name: &str, arguments: Value) -> Option<RescuedCall> {
    let Value::Object(arguments) = arguments else { return None };
    let bare = ["functions.", "default_api."].iter().find_map(|space| name.strip_prefix(space));
    Some(RescuedCall { name: bare.unwrap_or(name).into(), arguments })
}

/// `[name(key=value), …]`, or one such call alone.
pub(crate) fn pythonic(cursor: &mut Cursor) -> Option<Vec<RescuedCall>> {
    fn one(cursor: &mut Cursor) -> Option<RescuedCall> {
        let printed = cursor.token("print(").is_some();
        let name = cursor.name()?;
        cursor.eat("(").then_some(())?;
        let arguments = literal::keywords(cursor)?;
        if printed {
            cursor.token(")")?;
        }
        call(name, arguments.into())
    }
    match cursor.token("[") {
        Some(()) => literal::separated(cursor, "]", one),
        None => Some(vec![one(cursor)?]),
    }
}

/// Whether the text goes on like `name(` or `[name(`.
pub(crate) fn looks_pythonic(mut cursor: Cursor) -> bool {
    cursor.token("[");
    cursor.name().is_some() && cursor.eat("(")
}

/// What follows a token that many models share.
fn wrapped(cursor: &mut Cursor, tools: &[OfferedTool]) -> Option<Vec<RescuedCall>> {
    if looks_pythonic(*cursor) {
        return pythonic(cursor);
    }
    if cursor.sees("{") || cursor.sees("[") {
        return Some(from_json(literal::value(cursor)?, true));
    }
    let mut ahead = *cursor;
    match ahead.name() {
        Some(_) if ["[ARGS]", "[CALL_ID]", "{"].iter().any(|next| ahead.sees(next)) => {
            named(cursor, tools)
        }
        Some(_) if ahead.sees("<") => xml::pairs(cursor, tools),
        // Another format follows, or the token was only mentioned.
        _ => Some(Vec::new()),
    }
}

/// Mistral's `name[CALL_ID]id[ARGS]{…}` and Gemma's `name{…}`.
fn named(cursor: &mut Cursor, _: &[OfferedTool]) -> Option<Vec<RescuedCall>> {
    after_name(cursor.name()?, cursor)
}

pub(crate) fn after_name(name: &str, cursor: &mut Cursor) -> Option<Vec<RescuedCall>> {
    if cursor.token("[CALL_ID]").is_some() {
        cursor.name();
    }
    cursor.token("[ARGS]");
    arguments_of(name, cursor)
}

/// V3 writes `function<sep>name` and a fenced object; V3.1 writes `name<sep>` and the object.
fn deepseek(cursor: &mut Cursor, _: &[OfferedTool]) -> Option<Vec<RescuedCall>> {
    let first = cursor.name()?;
    cursor.token("<｜tool▁sep｜>")?;
    let name = cursor.name().unwrap_or(first);
    let fenced = cursor.token("```").is_some();
    cursor.eat("json");
    let calls = arguments_of(name, cursor);
    if fenced {
        cursor.token("```");
    }
    calls
}

fn kimi(cursor: &mut Cursor, _: &[OfferedTool]) -> Option<Vec<RescuedCall>> {
    let name = cursor.name()?;
    cursor.take_while(|c| c == ':' || c.is_ascii_digit());
    cursor.token("<|tool_call_argument_begin|>")?;
    arguments_of(name, cursor)
}

/// The channel may come before or after the recipient, and a server may have dropped the tokens.
fn harmony(cursor: &mut Cursor, tools: &[OfferedTool]) -> Option<Vec<RescuedCall>> {
    const HEADER: [&str; 7] =
        ["<|channel|>", "commentary", "analysis", "<|constrain|>", "json", "code", "<|message|>"];
    let name = cursor.name()?;
    while HEADER.iter().any(|word| cursor.token(word).is_some()) {}
    // With the tokens gone, the header's next word sticks to the name.
    let is_offered = |name: &&str| tools.iter().any(|tool| name.ends_with(&tool.name));
    let unstuck = ["commentary", "json"].iter().filter_map(|word| name.strip_suffix(word));
    arguments_of([name].into_iter().chain(unstuck).find(is_offered).unwrap_or(name), cursor)
}

pub(crate) fn arguments_of(name: &str, cursor: &mut Cursor) -> Option<Vec<RescuedCall>> {
    Some(vec![call(name, literal::value(cursor)?)?])
}
