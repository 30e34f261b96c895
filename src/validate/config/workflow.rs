//! Workflows and prerequisites, as `validate.toml` and skills declare them.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::step::{Names, Step, Written};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workflow {
    pub name: String,
    pub when: Option<Scope>,
    #[serde(default, deserialize_with = "steps")]
    pub required: Vec<Step>,
    #[serde(default, deserialize_with = "steps")]
    pub finish: Vec<Step>,
    hold_answer: Option<bool>,
    /// The model must end its turn by calling `respond`.
    #[serde(default)]
    pub respond: bool,
    /// Turns the budget for tool errors on.
    #[serde(default)]
    pub tool_errors: bool,
    /// The final answer is held to the `[evidence]` check.
    #[serde(default)]
    pub evidence: bool,
}

/// The projects to which a workflow applies.
#[derive(Clone, Debug)]
pub struct Scope {
    /// A project has any one of these.
    pub markers: Vec<Marker>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub file: Names,
    /// Text that the file must hold.
    pub contains: Option<String>,
    /// Text that it must not hold.
    pub lacks: Option<String>,
    /// One of these must lie beside it.
    #[serde(default)]
    pub beside: Names,
    /// How many folders below the top of a repository it may lie, and still count for all of that.
    #[serde(default)]
    pub depth: u8,
}

/// An untagged enum would do, but would not name a misspelt key.
impl<'de> Deserialize<'de> for Scope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Markers;

        impl<'de> Visitor<'de> for Markers {
            type Value = Vec<Marker>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table such as { file = \"Cargo.toml\" }, or a list of them")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                Ok(vec![Marker::deserialize(MapAccessDeserializer::new(map))?])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list))
            }
        }

        Ok(Self { markers: deserializer.deserialize_any(Markers)? })
    }
}

impl Workflow {
    /// Whether the required steps must come before the final answer, too.
    pub(crate) fn holds_answer(&self) -> bool {
        let mut finishes = self.finish.iter().flat_map(|step| &step.alternatives);
        let ends_by_responding = finishes.any(|call| call.tool == crate::event::names::RESPOND);
        self.hold_answer.unwrap_or(self.finish.is_empty() || self.respond || ends_by_responding)
    }
}

fn steps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Step>, D::Error> {
    let steps = Vec::<Step>::deserialize(deserializer)?;
    match steps.iter().any(|step| step.same.is_some()) {
        true => Err(serde::de::Error::custom("`same` belongs in the `needs` of a prerequisite")),
        false => Ok(steps),
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "WrittenPrerequisite")]
pub struct Prerequisite {
    /// The calls that have to wait.
    pub calls: Step,
    pub needs: Step,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPrerequisite {
    #[serde(default)]
    tool: Names,
    #[serde(default)]
    command: Names,
    #[serde(default)]
    unless: Names,
    #[serde(default)]
    args: Map<String, Value>,
    needs: Step,
}

impl TryFrom<WrittenPrerequisite> for Prerequisite {
    type Error = String;

    fn try_from(written: WrittenPrerequisite) -> Result<Self, String> {
        let WrittenPrerequisite { tool, command, unless, args, needs } = written;
        if needs.same.is_some() && needs.stale_after_edit {
            return Err("`same` cannot be combined with `stale_after_edit`".into());
        }
        let calls = Written { tool, command, unless, args, ..Written::default() }.try_into();
        Ok(Self { calls: calls?, needs })
    }
}
