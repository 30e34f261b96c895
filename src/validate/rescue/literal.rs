//! Values as models write them: JSON, Python literals, and Gemma's notation.
//!
//! Every bracket and quote must be closed by the text itself. Repairing would turn a cut-off
//! `rm -r /tmp/build/cache` into a different command.

use serde_json::{Map, Value};

use super::cursor::Cursor;

const MAX_DEPTH: usize = 64;
/// Gemma's quotation marks, between which nothing is escaped.
const RAW_QUOTES: [&str; 2] = ["<|\"|>", "<escape>"];

/// The next value. On failure the cursor is left where the text stopped making sense.
pub(crate) fn value(cursor: &mut Cursor) -> Option<Value> {
    let mut json = serde_json::Deserializer::from_str(cursor.rest).into_iter();
    if let Some(Ok(value)) = json.next() {
        cursor.rest = cursor.rest.get(json.byte_offset()..)?;
        return Some(value);
    }
    nested(cursor, MAX_DEPTH)
}

/// The value that is all of `text`.
pub(crate) fn whole(text: &str) -> Option<Value> {
    let mut cursor = Cursor { rest: text };
    value(&mut cursor).filter(|_| cursor.rest.trim().is_empty())
}

/// `name=value` pairs up to the closing parenthesis.
pub(crate) fn keywords(cursor: &mut Cursor) -> Option<Map<String, Value>> {
    separated(cursor, ")", |cursor| {
        let key = cursor.name()?.to_owned();
        cursor.token("=")?;
        Some((key, nested(cursor, MAX_DEPTH)?))
    })
}

/// Items with commas between them, up to `close`.
pub(crate) fn separated<'a, T, All: Default + Extend<T>>(
    cursor: &mut Cursor<'a>,
    close: &str,
    mut item: impl FnMut(&mut Cursor<'a>) -> Option<T>,
) -> Option<All> {
    let mut items = All::default();
    while cursor.token(close).is_none() {
        items.extend([item(cursor)?]);
        if !cursor.sees(close) {
            cursor.token(",")?;
        }
    }
    Some(items)
}

fn nested(cursor: &mut Cursor, depth: usize) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    if cursor.token("{").is_some() {
        return separated(cursor, "}", |cursor| member(cursor, depth)).map(Value::Object);
    }
    for (open, close) in [("[", "]"), ("(", ")")] {
        if cursor.token(open).is_some() {
            return separated(cursor, close, |cursor| nested(cursor, depth)).map(Value::Array);
        }
    }
    if starts_string(cursor) {
        return string(cursor).map(Value::String);
    }
    match cursor.take_while(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)) {
        "true" | "True" => Some(true.into()),
        "false" | "False" => Some(false.into()),
        "null" | "None" => Some(Value::Null),
        number => number.parse().ok().map(Value::Number),
    }
}

fn member(cursor: &mut Cursor, depth: usize) -> Option<(String, Value)> {
    let key = if starts_string(cursor) { string(cursor)? } else { cursor.name()?.to_owned() };
    cursor.token(":")?;
    Some((key, nested(cursor, depth)?))
}

fn starts_string(cursor: &mut Cursor) -> bool {
    cursor.take_while(char::is_whitespace);
    ["\"", "'", "r\"", "r'"].iter().chain(&RAW_QUOTES).any(|quote| cursor.rest.starts_with(quote))
}

fn string(cursor: &mut Cursor) -> Option<String> {
    if let Some(quote) = RAW_QUOTES.into_iter().find(|quote| cursor.eat(quote)) {
        let closed = cursor.rest.contains(quote);
        return Some(cursor.until_or_all(quote).to_owned()).filter(|_| closed);
    }
    let raw = cursor.eat("r");
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| cursor.eat(quote))?;
    let mut text = String::new();
    while !cursor.eat(quote) {
        match cursor.next_char()? {
            '\\' if raw => text.extend(['\\', cursor.next_char()?]),
            '\\' => unescape(cursor, &mut text)?,
            c => text.push(c),
        }
    }
    Some(text)
}

fn unescape(cursor: &mut Cursor, text: &mut String) -> Option<()> {
    match cursor.next_char()? {
        '\n' => {}
        'n' => text.push('\n'),
        'r' => text.push('\r'),
        't' => text.push('\t'),
        'b' => text.push('\x08'),
        'f' => text.push('\x0c'),
        c @ ('\\' | '"' | '\'') => text.push(c),
        'x' => text.push(char::from_u32(hex(cursor, 2)?)?),
        'U' => text.push(char::from_u32(hex(cursor, 8)?)?),
        'u' => {
            let mut units = vec![u16::try_from(hex(cursor, 4)?).ok()?];
            while cursor.eat("\\u") {
                units.push(u16::try_from(hex(cursor, 4)?).ok()?);
            }
            text.push_str(&String::from_utf16(&units).ok()?);
        }
        // As in Python, so that the `\d` of a pattern survives.
        other => text.extend(['\\', other]),
    }
    Some(())
}

fn hex(cursor: &mut Cursor, digits: usize) -> Option<u32> {
    let (number, rest) = cursor.rest.split_at_checked(digits)?;
    cursor.rest = rest;
    u32::from_str_radix(number, 16).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_notation_gives_its_value() {
        for (text, expected) in [
            (r#"{"a": "\/\ud83d\ude00"}"#, json!({"a": "/😀"})),
            ("{'a': (True, None, -1.5e3,),}", json!({"a": [true, null, -1500.0]})),
            (r"['\d\'\x41', r'\n', '''a'b''']", json!(["\\d'A", "\\n", "a'b"])),
            ("{\"a\": \"two\nlines\"}", json!({"a": "two\nlines"})),
            (r#"{a:{b:<|"|>\n"}<|"|>},c:[1]}"#, json!({"a": {"b": "\\n\"}"}, "c": [1]})),
        ] {
            assert_eq!(whole(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn nothing_is_closed_or_guessed() {
        for text in ["{'a': 'b", "[1, 2", "{a:<escape>b}", "[name]", "[1 2]", &"[".repeat(9999)] {
            assert_eq!(whole(text), None, "{text}");
        }
    }
}
