//! Whether a value matters to what a text would do.
//!
//! The text is lowered as it is, and again with the value crossed out. A password makes no
//! difference. A value that is run, or that names a file or a host, does.

use std::collections::HashSet;

use super::{Sorted, Suspect, is_generated};
use crate::engine::budget;
use crate::engine::context::{Context, Start};
use crate::engine::effects::{Action, Effect, Language, Specs, Target, Verb, lower};
use crate::engine::machine::FakeMachine;
use crate::engine::net::Address;
use crate::engine::secrets::Credentials;
use crate::engine::value::Value;

/// How much text is lowered to try suspects one by one. Past it they are shown, or decoys could hide one.
const MAX_TRIED_BYTES: usize = 256 << 10;

pub(super) fn sort(text: &str, suspects: Vec<Suspect>, specs: Specs) -> Sorted {
    let (mut hidden, doubtful): (Vec<_>, Vec<_>) =
        suspects.into_iter().partition(|suspect| is_generated(&suspect.value));
    let whole = if doubtful.is_empty() { HashSet::new() } else { outline(text, specs) };
    let matter = |suspects: &[Suspect]| {
        let differs = || !whole.is_subset(&outline(&crossed_out(text, suspects), specs));
        // What was not followed to its end may run any of them.
        !budget::affords(0) || !whole.is_empty() && (differs() || !budget::affords(0))
    };
    let (any_matters, mut shown) = (matter(&doubtful), Vec::new());
    for (index, suspect) in (1..).zip(doubtful) {
        let is_untried = index * text.len().max(4096) > MAX_TRIED_BYTES;
        match any_matters && (is_untried || matter(std::slice::from_ref(&suspect))) {
            true => shown.push(suspect),
            false => hidden.push(suspect),
        }
    }
    Sorted { hidden, shown }
}

/// `text` with the suspects' characters replaced, but for the quotes that give it its structure.
fn crossed_out(text: &str, suspects: &[Suspect]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for span in suspects.iter().flat_map(|suspect| suspect.spans.clone()) {
        let plain = bytes.get_mut(span).into_iter().flatten().filter(|it| !b"'\"\\".contains(it));
        plain.for_each(|byte| *byte = if *byte == b'x' { b'y' } else { b'x' });
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The programs, harms, changed files and hosts of `text`, in each language that it may be in.
fn outline(text: &str, specs: Specs) -> HashSet<String> {
    let (machine, start) = (FakeMachine::default(), Start::at("/home/me", "/home/me/project"));
    let context = Context {
        machine: &machine,
        history: &(),
        credentials: Credentials::none(),
        start: &start,
    };
    let source = Value::literal(text);
    let languages =
        [Language::Python, Language::JavaScript].into_iter().filter(|_| text.contains('('));
    let code = languages.map(|language| Action::Code { language, source: source.clone() });
    let readings = code.chain([Action::Shell { command: source.clone(), folder: None }]);
    let effects = readings.flat_map(|action| lower(&[action], specs, &context).effects);
    effects.filter_map(|effect| gist(&effect)).collect()
}

fn gist(effect: &Effect) -> Option<String> {
    // A line of JSON or an address is a command only because the text is not shell code.
    let is_plain = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    match (&effect.verb, &effect.target) {
        (Verb::Run, _) => effect.command.first()?.exact().filter(is_plain).map(Into::into),
        (Verb::Mention | Verb::Execute | Verb::Gap(_), _) => None,
        (_, Target::Url(url)) => Some(Address::of(url).host),
        (_, Target::Path(at)) if effect.changes().is_some() => Some(at.to_string()),
        (verb, _) => verb.is_special().then(|| verb.name().into()),
    }
}
