//! Text that is the same for two calls only if they do the same.
//!
//! Digests of it are stored in grants and in `[[allow]]` targets, so this is a stored format:
//!
//! ```text
//! fingerprint = effect* scripts json
//! effect      = "run " string " " site "\n" | verb " " target "\n"
//! scripts     = "{" (string ": " string), … "}"
//! ```
//!
//! Each function below writes one of these. `tests/released/` holds grants that depend on them.

use serde_json::Value as Json;

use super::Call;
use crate::engine::effects::{Effect, Location, Lowered, Site, Verb};
use crate::engine::text::digest;

pub(crate) fn fingerprint(call: &Call, lowered: &Lowered) -> String {
    let effects: String = lowered.effects.iter().map(effect).collect();
    // Effects leave out what is written or piped, and what a value that is not known came from.
    effects + &scripts(lowered) + &json(&substance(call))
}

/// Stands for the call as it was written, and for the scripts that it runs.
pub(super) fn digest_of_text(call: &Call, lowered: &Lowered) -> String {
    digest(substance(call).to_string() + &scripts(lowered))
}

/// The call's arguments without spacing, and without those that only say how to wait and report.
fn substance(call: &Call) -> Json {
    let mut input = call.input.clone();
    if let Some(fields) = input.as_object_mut() {
        fields.retain(|name, value| !value.is_null() && !call.incidentals.contains(&name.as_str()));
        if let Some(Json::String(command)) = fields.get_mut("command") {
            let words = command.split([' ', '\t']).filter(|word| !word.is_empty());
            *command = words.collect::<Vec<_>>().join(" ");
        }
    }
    input
}

fn effect(effect: &Effect) -> String {
    if effect.verb != Verb::Run {
        return format!("{} {}\n", effect.verb.name(), effect.target);
    }
    let words: Vec<_> = effect.command.iter().map(ToString::to_string).collect();
    format!("run {} {}\n", string(&words.join("\0")), site(&effect.site))
}

fn site(site: &Site) -> String {
    match site {
        Site::Local => "Local".into(),
        Site::Remote(name) => format!("Remote({})", string(name.marked())),
        Site::Backend(name) => format!("Backend({})", string(name.marked())),
        Site::Throwaway(mounts) => {
            let mounts = mounts.iter().map(|mount| {
                let (inside, outside) = (string(mount.inside.marked()), location(&mount.outside));
                format!("Mount {{ inside: {inside}, outside: {outside} }}")
            });
            format!("Throwaway([{}])", list(mounts))
        }
    }
}

fn location(at: &Location) -> String {
    let (path, spelt) = (string(at.path.marked()), string(at.spelt.marked()));
    let (tree, site) = (at.tree, site(&at.site));
    format!("Location {{ path: {path}, spelt: {spelt}, tree: {tree}, site: {site} }}")
}

fn scripts(lowered: &Lowered) -> String {
    let entry =
        |(path, digest): (&String, &String)| format!("{}: {}", string(path), string(digest));
    format!("{{{}}}", list(lowered.scripts.iter().map(entry)))
}

fn json(value: &Json) -> String {
    match value {
        Json::Null => "Null".into(),
        Json::Bool(truth) => format!("Bool({truth})"),
        Json::Number(number) => format!("Number({number})"),
        Json::String(text) => format!("String({})", string(text)),
        Json::Array(items) => format!("Array [{}]", list(items.iter().map(json))),
        Json::Object(fields) => {
            let field = |(name, value): (&String, _)| format!("{}: {}", string(name), json(value));
            format!("Object {{{}}}", list(fields.iter().map(field)))
        }
    }
}

/// In double quotes, with `\0`, `\t`, `\n`, `\r`, `\"`, `\\`, and `\u{…}` for what cannot be seen.
fn string(text: &str) -> String {
    let escape = |c: char| if c == '\'' { c.to_string() } else { c.escape_debug().to_string() };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
