//! A request as the owner reads it, in a terminal or a chat.

use serde_json::Value;

use super::{Subject, Ticket};
use crate::audit;
use crate::engine::text;

const HEADLINE_CHARS: usize = 100;

impl Ticket {
    /// The whole request, with hidden characters spelt out. The rules or the evidence come last,
    /// where no length of text can push them off the screen.
    pub(crate) fn whole(&self) -> String {
        let (subject, grounds) = self.halves();
        let gap = if matches!(self.subject, Subject::Call(_)) { "\n" } else { "\n\n" };
        if grounds.is_empty() { subject } else { subject + gap + &grounds }
    }

    /// What is asked for, and then the rules or the evidence.
    pub(crate) fn halves(&self) -> (String, String) {
        let call = match &self.subject {
            Subject::Call(call) => call,
            Subject::Recommendation { title, text, evidence } => {
                let is_titled = text.lines().next().is_some_and(|line| line.contains(title));
                let whole = if is_titled { text.clone() } else { format!("{title}\n\n{text}") };
                let evidence =
                    (!evidence.is_empty()).then(|| row("Evidence", &evidence.join("\n")));
                return (text::printable(whole.trim_end()).into(), evidence.unwrap_or_default());
            }
        };
        let mut rows = vec![row("Tool", &call.tool), row("Directory", &call.directory)];
        match &call.input {
            Value::Object(fields) => {
                let given = fields.iter().filter(|(_, value)| !value.is_null());
                rows.extend(
                    given.map(|(name, value)| row(&format!("  {name}"), &text::of_json(value))),
                );
            }
            other => rows.push(row("Input", &text::of_json(other))),
        }
        let tip = |command| row("Tip", &format!("`{command}` lets such calls pass"));
        let mut grounds = Vec::from_iter(call.spared_by.as_ref().map(tip));
        for finding in &call.findings {
            grounds.push(row("Rule", &format!("{}: {}", finding.rule, finding.reason)));
            grounds.extend((!finding.target.is_empty()).then(|| row("Target", &finding.target)));
        }
        (rows.join("\n"), grounds.join("\n"))
    }

    /// One short line for a list.
    pub(crate) fn headline(&self) -> String {
        let headline = match &self.subject {
            Subject::Call(call) => format!("{} {}", call.tool, audit::gist(&call.input)),
            Subject::Recommendation { title, .. } => title.clone(),
        };
        text::one_line(&headline, HEADLINE_CHARS)
    }

    /// The first rule that stopped the call. A recommendation has none.
    pub(crate) fn rule(&self) -> &str {
        match &self.subject {
            Subject::Call(call) => call.findings.first().map_or("", |finding| &finding.rule),
            Subject::Recommendation { .. } => "",
        }
    }
}

/// Further lines of a value carry a bar, so that none can pass for a row of its own.
fn row(label: &str, value: &str) -> String {
    let label = text::printable(label).replace('\n', "\\n");
    format!("{label:<10} {}", text::printable(value).replace('\n', "\n         | "))
}
