//! What the model is told when a call or an answer is rejected.

use serde_json::{Map, Value};

use crate::event::names::RESPOND;

#[derive(Debug)]
pub(crate) struct Nudge {
    /// Names the check in the audit log.
    pub rule: String,
    /// Whole sentences.
    problem: String,
    /// An imperative without a full stop: "call `read_file` with …".
    next: String,
    /// The facts by which the session remembers that it has been told.
    pub told: Vec<String>,
}

impl Nudge {
    pub(crate) fn new(rule: impl Into<String>, problem: String, next: String) -> Self {
        Self { rule: rule.into(), problem, next, told: Vec::new() }
    }

    /// One that is given only until the session has seen these facts.
    pub(crate) fn once(self, told: Vec<String>) -> Self {
        Self { told, ..self }
    }

    /// The message for the rejection that is number `count` in a row.
    pub(crate) fn worded(&self, count: u32, tolerated: Option<u32>) -> String {
        let Self { problem, next, .. } = self;
        let last =
            if tolerated == Some(count) { "\nOne more rejection ends this turn." } else { "" };
        match count {
            0 | 1 => format!("{problem}\nPlease {next}.{last}"),
            2 => format!("Rejected again. {problem}\nYou must now {next}.{last}"),
            _ => format!("STOP repeating this. {problem}\nDo nothing else: you MUST {next}.{last}"),
        }
    }

    /// The message for the rejection that used up the budget.
    pub(crate) fn fatal(&self, cause: &str) -> String {
        format!("{}\n{}", self.problem, stop(cause))
    }
}

/// The exact call to make.
pub(crate) fn call(tool: &str, arguments: Map<String, Value>) -> String {
    match arguments.is_empty() {
        true => format!("call `{tool}`"),
        false => format!("call `{tool}` with {}", Value::Object(arguments)),
    }
}

/// What every call hears for the rest of a turn in which a budget has run out.
pub(crate) fn stop(cause: &str) -> String {
    format!(
        "Fatal: {cause}, so the budget is used up and no further tool call will run in this turn. \
         Stop now and report to the user what was done, what failed and what is left (with \
         `{RESPOND}`, if you have that tool)."
    )
}
