//! What is logged, and the redacted, bounded line that it becomes.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::redact::{MASK, Redactor};
use crate::engine::secrets::is_secret_name;
use crate::engine::text;
use crate::event::Event;

pub(super) const VERSION: u32 = 1;

const MAX_NAME_BYTES: usize = 200;
const MAX_TEXT_BYTES: usize = 1000;
/// Once a call's strings have used this much, the others are cut to the length of a name.
const INPUT_BYTES: usize = 2000;
const MAX_INPUT_VALUES: usize = 24;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The call passed
    Allow,
    /// Stopped until the owner approves
    Ask,
    /// Stopped
    Block,
    /// Stopped because the hook could not judge it
    Fault,
    /// Passed in shadow mode, and would have been stopped
    Shadow,
    /// Passed on the owner's approval
    Granted,
    /// Passed unjudged during a pause
    Paused,
    /// The owner approved a request
    Approve,
    /// The owner denied a request
    Deny,
    /// The owner paused the hooks
    Pause,
    /// The owner ended a pause
    Resume,
    /// The owner saved a config file
    Config,
    /// The owner brought files back
    Undo,
}

impl Kind {
    pub(crate) fn is_owners_act(self) -> bool {
        matches!(
            self,
            Self::Approve | Self::Deny | Self::Pause | Self::Resume | Self::Config | Self::Undo
        )
    }

    pub(crate) fn stopped_a_call(self) -> bool {
        matches!(self, Self::Ask | Self::Block | Self::Fault)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Something to log. Give it raw text: redacting and cutting happen when it is recorded.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    hook: &'a str,
    verdict: Kind,
    event: Option<&'a Event>,
    rule: String,
    reason: String,
    code: String,
    unsaved: String,
}

impl<'a> Entry<'a> {
    /// An entry about no call in particular.
    pub fn new(hook: &'a str, verdict: Kind) -> Self {
        let (rule, reason, code, unsaved) = Default::default();
        Self { hook, verdict, event: None, rule, reason, code, unsaved }
    }

    /// An entry with the session, directory, tool and input of `event`.
    pub fn call(hook: &'a str, verdict: Kind, event: &'a Event) -> Self {
        Self { event: Some(event), ..Self::new(hook, verdict) }
    }

    /// The id of the rule that decided.
    pub fn rule(self, rule: impl Into<String>) -> Self {
        Self { rule: rule.into(), ..self }
    }

    pub fn reason(self, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), ..self }
    }

    /// The approval code that was offered, used or decided.
    pub fn code(self, code: impl Into<String>) -> Self {
        Self { code: code.into(), ..self }
    }

    /// Why undo could not save before a call that ran all the same.
    pub(crate) fn unsaved(self, cause: String) -> Self {
        Self { unsaved: cause, ..self }
    }

    pub(super) fn line(self, redactor: &Redactor) -> Line {
        let name = |name: &str| text::shorten(name, MAX_NAME_BYTES).into_owned();
        let call = self.event.and_then(|event| event.call.as_ref());
        let directory = self.event.and_then(|event| event.cwd.as_deref());
        let mut view = View { redactor, bytes: INPUT_BYTES, values: MAX_INPUT_VALUES };
        Line {
            version: VERSION,
            time: Timestamp::now(),
            hook: self.hook.into(),
            host: self.event.map_or("", |event| event.host).into(),
            verdict: self.verdict,
            rule: name(&self.rule),
            code: self.code,
            unsaved: name(&self.unsaved),
            session: self.event.map(|event| name(&event.ids.session)).unwrap_or_default(),
            call: self.event.map(|event| name(&event.ids.call)).unwrap_or_default(),
            directory: directory.map(|path| name(&path.to_string_lossy())).unwrap_or_default(),
            tool: call.map(|call| view.name(&call.name)).unwrap_or_default(),
            input: call.map(|call| view.of(&call.input)).unwrap_or_default(),
            reason: redactor.start(&self.reason, MAX_TEXT_BYTES),
        }
    }
}

/// One line of the log. Empty fields are left out.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    pub version: u32,
    pub time: Timestamp,
    pub hook: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub host: String,
    pub verdict: Kind,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub rule: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub code: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub session: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub call: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub directory: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tool: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub input: Value,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unsaved: String,
}

/// A call's input in brief, for a list: its only text as it is, and anything more as JSON.
pub(crate) fn gist(input: &Value) -> String {
    let fields = input.as_object().into_iter().flatten();
    let mut texts =
        fields.filter(|(key, _)| *key != "description").filter_map(|(_, it)| it.as_str());
    match (texts.next(), texts.next()) {
        (Some(only), None) => only.into(),
        _ if input.is_null() => String::new(),
        _ => input.to_string(),
    }
}

/// Copies as much of a call's input as there is room for.
struct View<'a> {
    redactor: &'a Redactor<'a>,
    bytes: usize,
    values: usize,
}

impl View<'_> {
    fn of(&mut self, value: &Value) -> Value {
        self.values = self.values.saturating_sub(1);
        match value {
            Value::String(text) => {
                let room = self.bytes.clamp(MAX_NAME_BYTES, MAX_TEXT_BYTES);
                self.bytes = self.bytes.saturating_sub(text.len().min(room));
                self.redactor.start(text, room).into()
            }
            Value::Array(items) => {
                items.iter().map_while(|item| (self.values > 0).then(|| self.of(item))).collect()
            }
            Value::Object(fields) => {
                let field = |(key, value): (&String, &Value)| {
                    (self.values > 0).then(|| {
                        let (key, value) = (self.name(key), self.of(value));
                        let hidden = is_secret_name(&key);
                        (key, if hidden { MASK.into() } else { value })
                    })
                };
                Value::Object(fields.iter().map_while(field).collect())
            }
            other => other.clone(),
        }
    }

    fn name(&self, name: &str) -> String {
        self.redactor.start(name, MAX_NAME_BYTES)
    }
}
