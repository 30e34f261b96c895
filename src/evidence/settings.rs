//! The `[evidence]` table of `validate.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde::Deserialize;

use crate::home::Home;

const HEADING: &str = concat!(
    "^(?i-u:rec|recommendation)([ #-]*[0-9]|( [A-Z])?( *[:—–]| -) *[^ ])",
    "|^(建议|建議|推荐|推薦) *([0-9一二三四五六七八九十]|: *[^ ])",
);

/// Plain data: `validate` loads it before every tool call, and compiles nothing until it judges.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The files and folders in which a write is judged.
    pub reports: Vec<PathBuf>,
    pub facts: PathBuf,
    pub runs: PathBuf,
    /// Matches the text of a heading that opens a recommendation.
    pub heading: String,
    pub required_fields: Vec<Name>,
    /// Fields that hold the author's own estimate, whose numbers need no evidence.
    pub estimate_fields: Vec<Name>,
    pub verdict_field: Name,
    /// If there are any, each recommendation must give one of them.
    pub verdicts: Vec<Name>,
    /// The verdicts that only a successful run can justify.
    pub verdicts_needing_run: Vec<Name>,
}

/// A word and its other spellings, written `Verdict|结论`.
#[derive(Clone, Debug, Deserialize)]
pub struct Name(String);

impl Name {
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.0.split('|').map(str::trim)
    }

    pub fn first(&self) -> &str {
        self.spellings().next().unwrap_or_default()
    }
}

impl Default for Settings {
    fn default() -> Self {
        let estimates = ["Effort|工作量", "Priority|优先级", "Confidence|置信度"];
        Self {
            reports: Vec::new(),
            facts: "herma/evidence/facts.md".into(),
            runs: "herma/evidence/runs".into(),
            heading: HEADING.into(),
            required_fields: Vec::new(),
            estimate_fields: estimates.map(|name| Name(name.into())).into(),
            verdict_field: Name("Verdict|Decision|结论|結論|裁定|判定".into()),
            verdicts: Vec::new(),
            verdicts_needing_run: Vec::new(),
        }
    }
}

impl Settings {
    /// Finds the mistakes that parsing cannot. It compiles a pattern, so a hook does not call it.
    pub fn check(&self) -> Result<()> {
        self.heading_pattern()?;
        let mut paths = self.reports.iter().chain([&self.facts, &self.runs]);
        ensure!(paths.all(|path| !path.as_os_str().is_empty()), "`evidence` has an empty path");
        let lists = [
            &self.required_fields,
            &self.estimate_fields,
            &self.verdicts,
            &self.verdicts_needing_run,
        ];
        for name in lists.into_iter().flatten().chain([&self.verdict_field]) {
            let complete = name.spellings().all(|spelling| !spelling.is_empty());
            ensure!(complete, "`evidence` has an empty name in \"{}\"", name.0);
        }
        for verdict in self.verdicts_needing_run.iter().map(Name::first) {
            let mut known = self.verdicts.iter().flat_map(Name::spellings);
            ensure!(
                self.verdicts.is_empty() || known.any(|name| name.eq_ignore_ascii_case(verdict)),
                "`evidence.verdicts_needing_run` names `{verdict}`, which is not in `verdicts`"
            );
        }
        Ok(())
    }

    /// The verdicts that need a run, in all the spellings that `verdicts` gives them.
    pub(super) fn verdicts_to_justify(&self) -> Vec<Name> {
        let needs_run = |verdict: &&Name| {
            let mut named = self.verdicts_needing_run.iter().flat_map(Name::spellings);
            named
                .any(|name| verdict.spellings().any(|spelling| spelling.eq_ignore_ascii_case(name)))
        };
        self.verdicts.iter().filter(needs_run).chain(&self.verdicts_needing_run).cloned().collect()
    }

    pub(super) fn heading_pattern(&self) -> Result<Regex> {
        Regex::new(&self.heading).context("`evidence.heading` is not a regular expression")
    }

    pub(crate) fn facts_path(&self, home: &Home) -> PathBuf {
        locate(&self.facts, home)
    }

    pub(crate) fn runs_path(&self, home: &Home) -> PathBuf {
        locate(&self.runs, home)
    }

    /// Run records are optional, so their folder need not exist.
    pub(crate) fn existing_runs(&self, home: &Home) -> Option<PathBuf> {
        Some(self.runs_path(home)).filter(|folder| folder.exists())
    }

    pub(crate) fn report_paths(&self, home: &Home) -> Vec<PathBuf> {
        self.reports.iter().map(|path| locate(path, home)).collect()
    }

    /// What the agent must not be able to write: the fact pack (a file), then the folders of the
    /// run records and of the fetched URLs.
    pub fn sources(&self, home: &Home) -> [PathBuf; 3] {
        [self.facts_path(home), self.runs_path(home), super::fetched::folder(home)]
    }
}

/// A relative path starts at the profile, so that one config serves several profiles.
fn locate(path: &Path, home: &Home) -> PathBuf {
    home.profile.join(home.expand(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(toml: &str) -> String {
        toml::from_str::<Settings>(toml).unwrap().check().unwrap_err().to_string()
    }

    #[test]
    fn mistakes_are_named() {
        Settings::default().check().unwrap();
        assert!(complaint("heading = '('").contains("`evidence.heading`"));
        assert!(complaint("required_fields = ['Risk|']").contains("empty name"));
        assert!(complaint("reports = ['']").contains("empty path"));
        assert!(complaint("verdicts = ['a']\nverdicts_needing_run = ['b']").contains("`b`"));
    }
}
