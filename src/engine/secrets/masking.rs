//! Taking credentials out of a tool's result, and leaving all else in it as it was.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::{Credentials, spans, tokens};

/// What stands in a secret's place in text that is stored or sent to the owner.
pub(crate) const MASK: &str = "[redacted]";
const OPENING: &str = "[masked:";
const MAX_NAME_BYTES: usize = 64;

/// The tokens in `text` that stand for a masked value.
pub(crate) fn masked_tokens(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(OPENING).filter_map(|(start, _)| {
        let rest = &text[start + OPENING.len()..];
        let name = rest.chars().take(MAX_NAME_BYTES).take_while(|&c| is_in_name(c)).count();
        let is_closed = name > 0 && rest[name..].starts_with(']');
        is_closed.then(|| &text[start..=start + OPENING.len() + name])
    })
}

/// Whether `text` starts with what already stands in a secret's place.
pub(in crate::engine) fn is_hidden(text: &str) -> bool {
    text.starts_with(OPENING) || text.starts_with(MASK)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}

fn token_for(name: &str) -> String {
    let name = name.chars().take(MAX_NAME_BYTES).map(|c| if is_in_name(c) { c } else { '_' });
    format!("{OPENING}{}]", String::from_iter(name))
}

/// A text of its own within a result: all of it, or one string of its JSON.
struct Piece<'a> {
    place: Range<usize>,
    text: Cow<'a, str>,
    is_json: bool,
}

impl Credentials {
    /// `result` with a token in the place of each credential, or `None` if it holds none. JSON stays
    /// JSON. What is known only by its shape stays if it is among those that `committed` returns.
    pub(crate) fn mask(
        &self,
        result: &str,
        committed: impl FnOnce(&[&str]) -> Vec<String>,
    ) -> Option<String> {
        let pieces = pieces(result);
        let shaped: Vec<_> = pieces.iter().map(|piece| tokens::find(&piece.text)).collect();
        let lines = pieces.iter().zip(&shaped).flat_map(|(piece, found)| {
            found.iter().flat_map(|(span, _)| lines_of(&piece.text[span.clone()]))
        });
        let lines: Vec<_> = lines.collect();
        let public = if lines.is_empty() { Vec::new() } else { committed(&lines) };
        let is_public = |text| lines_of(text).all(|line| public.iter().any(|it| it == line));
        let mut changes = Vec::new();
        for (piece, shaped) in pieces.iter().zip(shaped) {
            let known = self.search(&piece.text).into_iter().map(|(span, it)| (span, &*it.name));
            let shaped =
                shaped.into_iter().filter(|(span, _)| !is_public(&piece.text[span.clone()]));
            let found: Vec<_> =
                known.chain(shaped).map(|(span, name)| (span, token_for(name))).collect();
            if !found.is_empty() {
                let masked = spans::replace(&piece.text, found);
                let masked =
                    if piece.is_json { serde_json::json!(masked).to_string() } else { masked };
                changes.push((piece.place.clone(), masked));
            }
        }
        (!changes.is_empty()).then(|| spans::replace(result, changes))
    }
}

fn lines_of(secret: &str) -> impl Iterator<Item = &str> {
    let lines = secret.split_whitespace().flat_map(|line| line.split("\\n"));
    lines.map(|line| line.trim_end_matches("\\r")).filter(|line| !line.is_empty())
}

fn pieces(result: &str) -> Vec<Piece<'_>> {
    let as_it_is =
        |place: Range<usize>| Piece { text: result[place.clone()].into(), place, is_json: false };
    if serde_json::from_str::<IgnoredAny>(result).is_err() {
        return vec![as_it_is(0..result.len())];
    }
    let mut escaped = false;
    let mut quotes = result.bytes().enumerate().filter_map(|(at, byte)| {
        let is_quote = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        is_quote.then_some(at)
    });
    let literals = std::iter::from_fn(|| Some(quotes.next()?..quotes.next()? + 1));
    let piece = |place: Range<usize>| match serde_json::from_str::<String>(&result[place.clone()]) {
        Ok(text) => Piece { place, text: text.into(), is_json: true },
        // Python can write half a surrogate pair, which no string here can hold.
        Err(_) => as_it_is(place.start + 1..place.end - 1),
    };
    literals.map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";

    fn masked(result: &str) -> String {
        let result = result.replace('§', "a1B2c3D4e5F6g7H8i9J0").replace('¶', LINE);
        let credentials = Credentials::parse(["DB_PASSWORD='Tr0ub\"4dor&3'"]);
        credentials.mask(&result, |_| Vec::new()).unwrap_or_else(|| "unchanged".into())
    }

    #[test]
    fn json_keeps_its_form_however_often_a_value_is_escaped() {
        assert_eq!(
            masked(r#"{"b": "\u00e9",  "a": "x Tr0ub\"4dor&3\n\"Tr0ub\\\"4dor\\u00263\""}"#),
            r#"{"b": "\u00e9",  "a": "x [masked:DB_PASSWORD]\n\"[masked:DB_PASSWORD]\""}"#
        );
        assert_eq!(masked(r#"["\ud800 ghp_§"]"#), r#"["\ud800 [masked:ghp]"]"#);
    }

    #[test]
    fn a_key_is_masked_however_its_lines_are_shown() {
        let [begin, end] = ["BEGIN", "END"].map(|side| format!("-----{side} RSA PRIVATE KEY-----"));
        for shown in [
            "<\n«¶\n¶\nAb==»\n>\nnext",
            "1|<\n2|«¶»\n3|«¶»\n4|«Ab==»\n5|>",
            "key = '<\\n«¶\\n¶»\\n>\\n'",
            "a/b.pem:1:<\r\na/b.pem-2-«¶»\r\n",
            "$ tail\n«¶\nAb==»\n>",
        ] {
            let shown = shown.replace('<', &begin).replace('>', &end);
            let pieces = shown.split(['«', '»']).enumerate();
            let expected =
                pieces.map(|(n, it)| if n % 2 == 1 { "[masked:private-key]" } else { it });
            assert_eq!(masked(&shown.replace(['«', '»'], "")), String::from_iter(expected));
        }
    }

    #[test]
    fn what_only_looks_random_stays() {
        for result in [
            "commit 3f786850e387550fdab836ed7e6dc881de23001b 123e4567-e89b-12d3-a456-426614174000",
            "-----BEGIN CERTIFICATE-----\n¶\n-----END CERTIFICATE-----",
            "if text.startswith('-----BEGIN PRIVATE KEY-----'):\n    load(text)",
            "sourceMappingURL=data:application/json;base64,eyJ§§ main.§.chunk.§.js",
            "AKIAIOSFODNN7EXAMPLE ghp_xxxxxxxxxxxxxxxxxxxxxxxx sk-your-key-goes-here-§",
            "sk-learn-tutorial-notebooks npm_package_devDependencies_typescript",
        ] {
            assert_eq!(masked(result), "unchanged", "{result}");
        }
    }

    #[test]
    fn tokens_are_recognised_again() {
        let text = format!("{} [masked:] [masked:a b] [masked:é", token_for("a/b c"));
        assert!(masked_tokens(&text).eq(["[masked:a_b_c]"]));
    }
}
