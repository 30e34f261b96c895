//! What a finding is about, as the owner sees it and as a lasting approval names it.
//!
//! Two calls get the same text only if a yes to one can fairly be taken as a yes to the other.

use super::address::Address;
use super::scene::Scene;
use crate::effects::value::Marked;
use crate::effects::{Effect, Lowered, Site, Target, Verb};
use crate::hook::ToolCall;
use crate::host::tools;
use crate::store::digest;
use crate::text;

/// A longer command is not spelt out once for each of its operands.
const MAX_NAMED_WORDS: usize = 64;
const MAX_QUOTED_CHARS: usize = 120;

pub fn target_of(effect: &Effect, scene: &Scene) -> String {
    let (target, folder) = (&effect.target, effect.folder.shown());
    let command = || effect.command.join(" ").shown();
    let is_short = effect.command.len() <= MAX_NAMED_WORDS;
    let named = match (&effect.verb, target) {
        (Verb::Run, _) if is_short => format!("{} (in {folder})", command()),
        (verb, Target::Text(tool)) if verb.name() == "refused-tool" => tool.clone(),
        _ if is_vague(target) => format!("{target} in {}", scene.whole_call()),
        // The same command destroys something else in another folder.
        (_, Target::Command(_)) => format!("{target} (in {folder})"),
        // Dropping a stash and cleaning the work tree are both done to the repository.
        (Verb::Named(_), Target::Path(_)) if is_short && !effect.command.is_empty() => {
            format!("{target} by `{}`", command())
        }
        // A yes to sending a secret to one host is no yes to any other.
        _ if let Some(peer) = effect.peer.as_ref().filter(|_| effect.verb != Verb::Copy) => {
            let host = Some(Address::of(peer).host).filter(|host| !host.is_empty());
            format!("{target} to {}", host.unwrap_or_else(|| peer.shown()))
        }
        _ => target.to_string(),
    };
    match &effect.site {
        Site::Remote(name) if effect.location().is_none() => format!("{}: {named}", name.shown()),
        _ => named,
    }
}

/// "Somewhere unknown" and "decoded text" are no targets, so only this very call can be approved.
fn is_vague(target: &Target) -> bool {
    match target {
        Target::Text(_) => true,
        Target::Path(at) => at.path.has_unknown(),
        Target::Command(text) | Target::Url(text) => text.has_unknown(),
        Target::Variable(_) | Target::Environment(_) | Target::Token(_) => false,
    }
}

/// The call as it was written, and where. A digest stands for whatever of it is not shown.
pub(super) fn whole_call(call: &ToolCall, lowered: &Lowered) -> String {
    let (source, folder) = (lowered.source.trim(), lowered.folder.shown());
    let shown = text::one_line(source, MAX_QUOTED_CHARS);
    if !source.is_empty() && shown == source && lowered.scripts.is_empty() {
        return format!("`{shown}` (in {folder})");
    }
    let all = digest(format!("{}{:?}", tools::substance(call), lowered.scripts));
    let shown = if source.is_empty() { &call.name } else { &shown };
    format!("`{shown}` #{all:.12} (in {folder})")
}
