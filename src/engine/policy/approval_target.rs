//! What a finding is about, as the owner sees it and as a lasting approval names it.
//!
//! Two calls get the same text only if a yes to one can fairly be taken as a yes to the other.

use super::facts::Facts;
use super::{Call, fingerprint, narrowing};
use crate::engine::effects::{Effect, Lowered, ScriptFile, Site, Target, Verb};
use crate::engine::net::Address;
use crate::engine::packs::Hazard;
use crate::engine::{text, value};

/// A longer command is not spelt out once for each of its operands.
const MAX_NAMED_WORDS: usize = 64;
const MAX_QUOTED_CHARS: usize = 120;

/// [`bare_target`] with what narrows it, and with a command's options in one order.
pub(crate) fn approval_target(effect: &Effect, facts: &Facts) -> String {
    let bare = bare_target(effect, facts);
    if is_vague(&effect.target) {
        return bare;
    }
    if let Some(commands) = narrowing::picked_by(effect, facts) {
        return format!("{bare} as picked by {commands}");
    }
    let is_named = effect.verb.is_special() && effect.command.len() <= MAX_NAMED_WORDS;
    let ordered = is_named.then(|| facts.policy.specs().arguments_in_order(&effect.command));
    match ordered.flatten().zip(effect.command.get(1..)) {
        Some((ordered, given)) => bare.replacen(&value::line(given), &value::line(&ordered), 1),
        None => bare,
    }
}

/// A yes to this covers the effect too, as it is no narrower. Stored grants hold this text.
pub(crate) fn bare_target(effect: &Effect, facts: &Facts) -> String {
    let (target, folder) = (&effect.target, &effect.folder);
    let command = || value::line(&effect.command);
    let is_short = effect.command.len() <= MAX_NAMED_WORDS;
    let named = match (&effect.verb, target) {
        (Verb::Run, _) if is_short => format!("{} (in {folder})", command()),
        (Verb::Hazard(hazard), Target::Text(tool)) if *hazard == Hazard::REFUSED_TOOL => {
            tool.to_string()
        }
        _ if is_vague(target) => {
            let guessed = |script: &ScriptFile| facts.lowered.guessed_scripts.get(&script.path);
            let version = effect.script.as_deref().and_then(guessed);
            let version = version.map(|digest| format!(" #{digest:.12}")).unwrap_or_default();
            format!("{target}{version} in {}", facts.whole_call())
        }
        // The same command destroys something else in another folder.
        (_, Target::Command(_)) => format!("{target} (in {folder})"),
        // Dropping a stash and cleaning the work tree are both done to the repository.
        (verb, Target::Path(_)) if verb.is_special() && is_short && !effect.command.is_empty() => {
            format!("{target} by `{}`", command())
        }
        // A yes to sending a secret to one host is no yes to any other.
        _ if let Some(peer) = effect.peer.as_ref().filter(|_| effect.verb != Verb::Copy) => {
            let host = Some(Address::of(peer).host).filter(|host| !host.is_empty());
            format!("{target} to {}", host.unwrap_or_else(|| peer.to_string()))
        }
        _ => target.to_string(),
    };
    match &effect.site {
        Site::Remote(name) if effect.location().is_none() => format!("{name}: {named}"),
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
pub(super) fn whole_call(call: &Call, lowered: &Lowered) -> String {
    let (source, folder) = (lowered.source.to_string(), &lowered.folder);
    let source = source.trim();
    let shown = text::one_line(source, MAX_QUOTED_CHARS);
    if !source.is_empty() && shown == source && lowered.scripts.is_empty() {
        return format!("`{shown}` (in {folder})");
    }
    let all = fingerprint::digest_of_text(call, lowered);
    let shown = if source.is_empty() { call.tool } else { &shown };
    format!("`{shown}` #{all:.12} (in {folder})")
}
