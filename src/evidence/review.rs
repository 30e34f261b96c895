//! The outcome of the check, and the forms it is handed on in.

use std::fmt::{self, Display};
use std::ops::Range;

use serde::Serialize;

/// Where in the report something is wrong, and what.
pub(crate) type Objection = (Range<usize>, String);

#[derive(Debug)]
pub struct Finding {
    pub line: usize,
    pub span: Range<usize>,
    /// The text at `span`, fit to show on one line.
    pub claim: String,
    /// What the evidence says, worded to follow the claim.
    pub message: String,
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: \"{}\" {}", self.line, self.claim, self.message)
    }
}

#[derive(Debug)]
pub struct Judged<'a> {
    pub title: String,
    /// The section's Markdown.
    pub text: &'a str,
    pub findings: Vec<Finding>,
    /// The facts and runs that it cites, one on each line.
    pub evidence: Vec<String>,
    /// It cites and claims nothing, as a title does: it goes out with whatever passes.
    pub is_framing: bool,
}

#[derive(Debug)]
pub struct Review<'a> {
    pub sections: Vec<Judged<'a>>,
}

/// What `herma evidence --json` prints.
#[derive(Debug, Serialize)]
pub struct Outcome {
    pub passed: Vec<Passed>,
    pub withheld: Vec<Withheld>,
}

#[derive(Debug, Serialize)]
pub struct Passed {
    pub title: String,
    pub text: String,
    pub evidence: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Withheld {
    pub title: String,
    pub reasons: Vec<String>,
}

impl Judged<'_> {
    fn with_evidence(&self) -> String {
        if self.evidence.is_empty() {
            return self.text.into();
        }
        // As a code block, the facts stay text whatever marks they hold.
        let lines: String = self.evidence.iter().map(|line| format!("    {line}\n")).collect();
        format!("{}\n\nEvidence:\n\n{lines}\n", self.text.trim_end())
    }
}

impl Review<'_> {
    pub fn passed(&self) -> impl Iterator<Item = &Judged<'_>> {
        self.sections.iter().filter(|section| section.findings.is_empty() && !section.is_framing)
    }

    pub fn withheld(&self) -> impl Iterator<Item = &Judged<'_>> {
        self.sections.iter().filter(|section| !section.findings.is_empty())
    }

    pub(crate) fn tally(&self) -> String {
        format!("{} passed, {} withheld", self.passed().count(), self.withheld().count())
    }

    pub fn outcome(&self) -> Outcome {
        let passed = |section: &Judged| Passed {
            title: section.title.clone(),
            text: section.text.trim().into(),
            evidence: section.evidence.clone(),
        };
        let withheld = |section: &Judged| Withheld {
            title: section.title.clone(),
            reasons: section.findings.iter().map(Finding::to_string).collect(),
        };
        Outcome {
            passed: self.passed().map(passed).collect(),
            withheld: self.withheld().map(withheld).collect(),
        }
    }

    /// The report without its withheld sections, and with the evidence of the others. It is empty if none passed.
    pub(crate) fn publishable(&self) -> String {
        let any_passed = self.passed().next().is_some();
        let clean =
            self.sections.iter().filter(|section| any_passed && section.findings.is_empty());
        clean.map(Judged::with_evidence).collect()
    }

    /// Each withheld section, quoted below its reasons.
    pub fn quarantine(&self) -> String {
        let mut lines = vec![format!("# Quarantine: {}", self.tally())];
        for section in self.withheld() {
            lines.push(format!("\n## {}\n", section.title));
            lines.extend(section.findings.iter().map(|finding| format!("- {finding}")));
            lines.push(String::new());
            lines.extend(section.text.trim_end().lines().map(|line| format!("> {line}")));
        }
        lines.join("\n") + "\n"
    }
}
