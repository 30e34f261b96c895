//! `validate.toml`.

mod step;
mod workflow;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
pub(crate) use step::{Pattern, Step};
use toml::{Spanned, Table};
pub(crate) use workflow::{Marker, Prerequisite, Scope, Workflow};

use crate::{config, evidence};

/// What `extends` can name, and its TOML.
pub const PRESETS: &[(&str, &str)] = &[
    ("coding", include_str!("../../../hooks/presets/validate/coding.toml")),
    (
        "research",
        concat!(
            include_str!("../../../hooks/presets/validate/research.toml"),
            include_str!("../../../hooks/presets/evidence/research.toml"),
        ),
    ),
];

const REJECTIONS: u32 = 3;
const TOOL_ERRORS: u32 = 2;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    extends: Option<Spanned<String>>,
    rescue: Option<bool>,
    /// The only tools that may be called. `*` stands for any run of characters.
    pub tools: Option<Vec<String>>,
    pub schemas: BTreeMap<String, Spanned<Value>>,
    budgets: Budgets,
    #[serde(rename = "prerequisite")]
    pub prerequisites: Vec<Prerequisite>,
    #[serde(rename = "workflow")]
    pub workflows: Vec<Workflow>,
    pub evidence: Option<evidence::Settings>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Budgets {
    rejections: Option<Budget>,
    tool_errors: Option<Budget>,
}

/// How many failures in a row are tolerated.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a count, `true` for the usual one, or `false` for no limit"
)]
enum Budget {
    Count(u32),
    Usual(bool),
}

impl Budget {
    fn limit(self, usual: u32) -> Option<u32> {
        match self {
            Self::Count(count) => Some(count),
            Self::Usual(on) => on.then_some(usual),
        }
    }
}

impl Config {
    /// Parses `text`, which was or will be saved at `path`, on top of the preset it extends.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let own: Self = config::parse(text, path)?;
        let Some(name) = &own.extends else { return Ok(own) };
        let (_, preset) =
            PRESETS.iter().find(|(known, _)| known == name.get_ref()).with_context(|| {
                let known: Vec<_> = PRESETS.iter().map(|(name, _)| format!("`{name}`")).collect();
                let message = format!("unknown preset `{name}`; use {}", known.join(" or "));
                config::error_at(text, path, name.span().start, &message)
            })?;
        let mut base: Self = config::parse(preset, Path::new(name.get_ref()))?;
        base.workflows.retain(|preset| own.workflows.iter().all(|own| own.name != preset.name));
        let evidence = match (base.evidence, own.evidence) {
            (Some(_), Some(_)) => Some(overlaid_evidence([preset, text])?),
            (base, own) => own.or(base),
        };
        Ok(Self {
            extends: None,
            rescue: own.rescue.or(base.rescue),
            tools: own.tools.or(base.tools),
            schemas: base.schemas.into_iter().chain(own.schemas).collect(),
            budgets: Budgets {
                rejections: own.budgets.rejections.or(base.budgets.rejections),
                tool_errors: own.budgets.tool_errors.or(base.budgets.tool_errors),
            },
            prerequisites: base.prerequisites.into_iter().chain(own.prerequisites).collect(),
            workflows: base.workflows.into_iter().chain(own.workflows).collect(),
            evidence,
        })
    }

    /// Finds the mistakes that are too slow to look for before every call.
    pub fn check(&self, text: &str, path: &Path) -> Result<()> {
        for (tool, schema) in &self.schemas {
            jsonschema::validator_for(schema.get_ref()).map_err(|error| {
                let message = format!("the schema of `{tool}` is not valid: {error}");
                config::error_at(text, path, schema.span().start, &message)
            })?;
        }
        let evidence = self.evidence.as_ref().map_or(Ok(()), evidence::Settings::check);
        evidence.with_context(|| path.display().to_string())
    }

    pub(crate) fn rescues(&self) -> bool {
        self.rescue.unwrap_or(false)
    }

    pub(crate) fn tolerated_rejections(&self) -> Option<u32> {
        self.budgets.rejections.unwrap_or(Budget::Usual(true)).limit(REJECTIONS)
    }

    /// `asked` says whether a workflow in force turns this budget on.
    pub(crate) fn tolerated_tool_errors(&self, asked: bool) -> Option<u32> {
        let own = self.budgets.tool_errors.and_then(|budget| budget.limit(TOOL_ERRORS));
        own.or(asked.then_some(TOOL_ERRORS))
    }
}

/// The `[evidence]` tables of several files, with later keys replacing earlier ones.
fn overlaid_evidence(files: [&str; 2]) -> Result<evidence::Settings> {
    let mut merged = Table::new();
    for text in files {
        if let Some(toml::Value::Table(table)) = text.parse::<Table>()?.remove("evidence") {
            merged.extend(table);
        }
    }
    Ok(merged.try_into()?)
}
