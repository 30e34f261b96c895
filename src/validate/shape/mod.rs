//! Whether a call is well formed: a known tool, and arguments that fit it.

mod plain;

use anyhow::{Result, anyhow};
use serde_json::{Map, Value};

use super::config::Config;
use super::nudge::Nudge;
use crate::engine::text;
use crate::event::ToolCall;
use crate::event::names::RESPOND;
use crate::host::Host;

const MAX_COMPLAINTS: usize = 5;
const MAX_NAMES_LISTED: usize = 40;

/// `sent` is the schema that came with the event.
pub(crate) fn check(
    host: &dyn Host,
    call: &ToolCall,
    sent: Option<Value>,
    config: &Config,
) -> Result<Option<Nudge>> {
    let name = text::one_line(&call.name, 100);
    let lacks_it = |tools: &&Vec<String>| unlisted(call.common_name(), tools).is_some();
    if let Some(nudge) = config.tools.as_ref().filter(lacks_it).and_then(|it| unlisted(&name, it)) {
        return Ok(Some(nudge));
    }
    let Some(arguments) = call.input.as_object() else {
        let problem = format!("The arguments of `{name}` are not a JSON object.");
        let next = format!("call `{name}` with an object of named arguments");
        return Ok(Some(Nudge::new("shape.arguments", problem, next)));
    };
    let (schema, complaints) = match (config.schemas.get(&call.name), &sent) {
        (Some(own), _) => {
            let broken = |error| anyhow!("`schemas.{name}` in validate.toml is not valid: {error}");
            (own.get_ref(), complaints(host, arguments, own.get_ref()).map_err(broken)?)
        }
        // The tool's author may have got its schema wrong, which the model cannot mend.
        (None, Some(sent)) => match complaints(host, arguments, sent) {
            Ok(complaints) => (sent, complaints),
            Err(error) => {
                eprintln!("validate: `{name}` was not checked, as its schema is invalid: {error}");
                return Ok(None);
            }
        },
        (None, None) => return Ok(None),
    };
    Ok((!complaints.is_empty()).then(|| {
        let problem = format!("The arguments of `{name}` are wrong: {}.", complaints.join("; "));
        let next = format!("call `{name}` with corrected arguments{}", parameters(schema));
        Nudge::new("shape.schema", problem, next)
    }))
}

fn unlisted(name: &str, tools: &[String]) -> Option<Nudge> {
    if name == RESPOND || tools.iter().any(|listed| text::wildcard(listed, name)) {
        return None;
    }
    let names = || tools.iter().map(String::as_str);
    let (hint, next) = match text::nearest(name, names().filter(|name| !name.contains('*'))) {
        Some(nearest) => (format!(" Did you mean `{nearest}`?"), format!("call `{nearest}`")),
        None if tools.is_empty() => (String::new(), "answer without tools".into()),
        None => (String::new(), format!("call one of {}", listing(names().map(quoted)))),
    };
    Some(Nudge::new("shape.tool", format!("The tool `{name}` is not available.{hint}"), next))
}

/// What is wrong with `arguments`. An error says what is wrong with `schema`.
fn complaints(
    host: &dyn Host,
    arguments: &Map<String, Value>,
    schema: &Value,
) -> Result<Vec<String>, String> {
    let arguments = host.coerce(arguments, schema);
    if plain::surely_fits(&arguments, schema) {
        return Ok(Vec::new());
    }
    let validator = jsonschema::validator_for(schema).map_err(|error| error.to_string())?;
    let worded = validator.iter_errors(&arguments).take(MAX_COMPLAINTS).map(|error| {
        // The value itself may be a whole file, or a secret.
        let subject = match error.instance_path().as_str().strip_prefix('/') {
            Some(path) => quoted(path),
            None => "the call".into(),
        };
        let complaint = error.masked_with(subject.as_str()).to_string();
        let is_placed = complaint.contains(&subject) || error.instance_path().is_empty();
        text::one_line(&if is_placed { complaint } else { format!("{subject}: {complaint}") }, 300)
    });
    Ok(worded.collect())
}

/// The names and types of the parameters, for a model that has lost track of them.
fn parameters(schema: &Value) -> String {
    let Some(properties) = schema.get("properties").and_then(Value::as_object) else {
        return String::new();
    };
    let described = properties.iter().map(|(name, property)| {
        let kind = property.get("type").and_then(Value::as_str);
        quoted(name) + &kind.map(|kind| format!(": {kind}")).unwrap_or_default()
    });
    format!(
        " (it takes {})",
        if properties.is_empty() { "none".into() } else { listing(described) }
    )
}

fn quoted(name: &str) -> String {
    format!("`{name}`")
}

fn listing(names: impl Iterator<Item = String>) -> String {
    names.take(MAX_NAMES_LISTED).collect::<Vec<_>>().join(", ")
}
