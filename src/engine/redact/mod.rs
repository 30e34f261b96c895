//! The one redactor, for all that Herma stores or sends to the owner.
//!
//! Known credentials and well-known token shapes always go. A value that only its place marks as a
//! secret goes unless the call would run it, since the owner must not approve what they cannot see.
//!
//! | Part | Job |
//! |---|---|
//! | `words` | Splits any text into commands and words as a shell would, keeping their places |
//! | `passwords` | Finds the secrets among a command's words, by their names and the program's spec |
//! | `outline` | What a text would run or change, to tell whether a value matters to that |
//!
//! ```
//! use herma::engine::{redact::Redactor, secrets::Credentials};
//!
//! let credentials = Credentials::default();
//! let redactor = Redactor::new(&credentials);
//! assert_eq!(redactor.text("sudo mysql -p'a&b' app"), "sudo mysql -p'[redacted]' app");
//! assert_eq!(redactor.text("TOKEN=reboot; $TOKEN"), "TOKEN=reboot; $TOKEN");
//! ```

mod outline;
mod passwords;
mod words;

use std::ops::Range;

use serde_json::Value as Json;

use crate::engine::budget;
use crate::engine::effects::{Specs, strings};
pub(crate) use crate::engine::secrets::MASK;
use crate::engine::secrets::{
    Credentials, is_path, is_random, is_secret_name, shapes, spans, tokens,
};
use crate::engine::text;
use crate::engine::value::Value;

/// How far past a cut the search goes on, so that the cut leaves no first half of a secret.
const LOOKAHEAD_BYTES: usize = 8 << 10;
/// How many levels of quotes are opened, as in `ssh host "sh -c '…'"`.
const MAX_DEPTH: usize = 4;
const MAX_LEARNED: usize = 32;
const MAX_LEARNED_FROM_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Redactor<'a> {
    credentials: &'a Credentials,
    specs: Specs<'a>,
    learned: Vec<String>,
    /// Its texts are derived from a call, which the owner sees for itself.
    is_derived: bool,
}

/// A value that its place marks as a secret.
#[derive(Clone)]
struct Suspect {
    value: String,
    /// Where it is written. Quotes may part it into several pieces.
    spans: Vec<Range<usize>>,
}

#[derive(Default)]
struct Sorted {
    hidden: Vec<Suspect>,
    shown: Vec<Suspect>,
}

impl<'a> Redactor<'a> {
    pub fn new(credentials: &'a Credentials) -> Self {
        Self { credentials, specs: Specs::default(), learned: Vec::new(), is_derived: false }
    }

    /// One that also knows the password options of the owner's own programs.
    pub(crate) fn with_specs(self, specs: Specs<'a>) -> Self {
        Self { specs, ..self }
    }

    /// One for texts that are derived from a call's `input`, in which its passwords have lost the
    /// quotes that held them together.
    pub(crate) fn after(&self, input: &Json) -> Self {
        let heads = strings(input).into_iter().take(MAX_LEARNED);
        let heads = heads.map(|text| &text[..text.floor_char_boundary(MAX_LEARNED_FROM_BYTES)]);
        let found = heads.flat_map(|text| self.hidden(text));
        let needs_quotes = |value: &String| value.len() > 2 && text::quoted(value) != **value;
        let learned = found.map(|it| it.value).filter(needs_quotes).take(MAX_LEARNED).collect();
        Self { learned, is_derived: true, ..self.clone() }
    }

    pub fn text(&self, text: &str) -> String {
        self.start(text, text.len())
    }

    /// The first `most` bytes of `text`, redacted, and an ellipsis if there was more. The cost
    /// does not depend on how much more.
    pub(crate) fn start(&self, text: &str, most: usize) -> String {
        let window = &text[..text.floor_char_boundary(most.saturating_add(LOOKAHEAD_BYTES))];
        let kept = &text[..text.floor_char_boundary(most)];
        let masks = self.secrets(window).map(|span| (span, MASK)).collect();
        spans::replace(kept, masks) + if kept.len() < text.len() { "…" } else { "" }
    }

    pub(crate) fn words(&self, words: &[Value]) -> Vec<String> {
        let quoted = words.iter().map(|word| text::quoted(&word.to_string()).into_owned());
        let line = self.text(&quoted.collect::<Vec<_>>().join(" "));
        shlex::split(&line).unwrap_or_else(|| vec![line])
    }

    /// A call's input, whole.
    pub(crate) fn json(&self, input: &Json) -> Json {
        match input {
            Json::String(text) => self.text(text).into(),
            Json::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Json::Object(fields) => {
                let field = |(key, value): (&String, &Json)| {
                    let is_data = value.as_str().map_or(value.is_number(), |text| !is_path(text));
                    let is_secret = is_data && is_secret_name(key);
                    (self.text(key), if is_secret { MASK.into() } else { self.json(value) })
                };
                fields.iter().map(field).collect()
            }
            other => other.clone(),
        }
    }

    /// A command, or what was typed into one, with each secret made unknown. It can still be judged.
    pub(crate) fn value(&self, value: &Value) -> Value {
        let (text, unknown) = (value.marked(), Value::unknown());
        // A line of its own may be the answer to a prompt for a token.
        let answers = spans::runs(text, |byte| byte != b'\n');
        let answers = answers.filter(|line| is_generated(&text[line.clone()]));
        let marks = self.secrets(text).chain(answers).map(|span| (span, unknown.marked()));
        Value::from_marked(&spans::replace(text, marks.collect()))
    }

    fn secrets(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let known = self.credentials.search(text).into_iter().map(|(span, _)| span);
        let shaped = tokens::find(text).into_iter().map(|(span, _)| span);
        let placed = self.hidden(text).into_iter().flat_map(|suspect| suspect.spans);
        let learned = self.learned.iter().flat_map(move |value| text.match_indices(value));
        known.chain(shaped).chain(placed).chain(learned.map(|(at, it)| at..at + it.len()))
    }

    fn hidden(&self, text: &str) -> Vec<Suspect> {
        budget::aside(text.len(), || {
            let Sorted { mut hidden, shown } = self.sort(text, 0);
            // In the call, what could not be followed must show. Here it would only leak.
            if self.is_derived && !budget::affords(0) {
                hidden.extend(shown);
            }
            hidden
        })
    }

    /// The suspects in `text`, and in the texts that its quotes hold.
    fn sort(&self, text: &str, depth: usize) -> Sorted {
        let commands = words::split(text);
        let (mut suspects, mut inner) = (Vec::new(), Sorted::default());
        for (index, command) in commands.iter().enumerate() {
            let piped = index.checked_sub(1).and_then(|index| commands.get(index));
            suspects.extend(passwords::find(command, piped, self.specs));
            let texts = command.words.iter().filter(|it| depth < MAX_DEPTH && it.may_hold_code());
            for word in texts.filter(|word| !passwords::is_assigned_whole(word)) {
                let Sorted { hidden, shown } = self.sort(&word.text, depth + 1);
                inner.hidden.extend(hidden.into_iter().map(|it| word.place(it)));
                inner.shown.extend(shown.into_iter().map(|it| word.place(it)));
            }
        }
        let labelled = shapes::labelled(text).into_iter();
        suspects.extend(
            labelled
                .map(|(span, _)| Suspect { value: text[span.clone()].into(), spans: vec![span] }),
        );
        if !inner.shown.is_empty() {
            let mut is_shown = vec![false; text.len()];
            let spans = inner.shown.iter().flat_map(|it| it.spans.clone());
            spans.for_each(|span| is_shown.get_mut(span).unwrap_or_default().fill(true));
            let overlaps = |span: &Range<usize>| is_shown.get(span.start) == Some(&true);
            suspects.retain(|suspect| !suspect.spans.iter().any(overlaps));
        }
        suspects.append(&mut inner.hidden);
        let mut sorted = outline::sort(text, suspects, self.specs);
        sorted.shown.append(&mut inner.shown);
        sorted
    }
}

/// Whether `value` is a generator's output, and so names no program and no place.
fn is_generated(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_+=".contains(&byte))
        && is_random(value)
}

/// Short forms, for text that belongs to no call.
impl Credentials {
    pub fn redact(&self, text: &str) -> String {
        Redactor::new(self).text(text)
    }

    pub(crate) fn redact_start(&self, text: &str, most: usize) -> String {
        Redactor::new(self).start(text, most)
    }
}

#[cfg(test)]
mod tests;
