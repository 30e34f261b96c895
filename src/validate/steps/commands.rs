//! The programs that a call starts, and the directory in which each one works.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::effects::value::Marked;
use crate::effects::{Action, Effect, Lowered, Observer, Site, Verb, paths};
use crate::shell::{self, ast::CommandKind, ast::RedirectKind};

const SHELLS: [&str; 4] = ["bash", "sh", "dash", "zsh"];
const MAX_NESTED_SHELLS: usize = 3;
/// Wrappers that may not run their command, or do not exit as it does.
const DETACHING: [&str; 7] = ["xargs", "parallel", "watch", "setsid", "tmux", "screen", "script"];
/// Options that send a program to another directory, or to a file in one.
const MOVING: [&str; 6] = ["-C", "--directory", "--dir", "--cwd", "--prefix", "--manifest-path"];

/// A program that the call starts.
pub struct Run {
    pub words: Vec<String>,
    pub directory: PathBuf,
    /// Where the command that leads to it begins in the script.
    pub at: usize,
    /// Its exit status is that command's: it is not run by a script, `find` or the like.
    pub direct: bool,
}

pub fn runs(observer: &Observer, lowered: &Lowered, here: &Path) -> Vec<Run> {
    let start = if lowered.folder.is_exact() { Path::new(&lowered.folder) } else { here };
    let run = |(effect, outer): (&Effect, &Effect)| {
        let known = effect.folder.is_exact() && !matches!(effect.site, Site::Throwaway(_));
        let folder = if known { effect.folder.as_ref().into() } else { start.to_string_lossy() };
        Run {
            words: effect.command.to_vec(),
            directory: moved(observer, &paths::real(observer.machine, &folder), &effect.command)
                .into(),
            at: effect.span.start,
            direct: !lowered.source.is_empty() && is_direct(effect, outer),
        }
    };
    starts(lowered).map(run).collect()
}

/// The call again, with each `bash -c CODE` written as the subshell that it amounts to. Then one
/// script holds all the commands, and their order and exit statuses can be followed through it.
pub fn flatten(observer: &Observer, actions: &[Action], lowered: &Lowered) -> Option<Lowered> {
    let mut flat = None;
    for _ in 0..MAX_NESTED_SHELLS {
        let last = flat.as_ref().unwrap_or(lowered);
        let direct = starts(last).filter(|(effect, outer)| is_direct(effect, outer));
        let subshells = direct.filter_map(|(effect, _)| {
            let text = last.source.get(effect.span.start..effect.span.end)?;
            Some((effect.span.start, (effect.span.end, subshell(&effect.command, text)?)))
        });
        let Some(next) = lower_edited(observer, actions, last, subshells.collect()) else { break };
        flat = Some(next);
    }
    flat
}

/// Each start of a program on the terminal's machine, with the outermost one of its command.
fn starts(lowered: &Lowered) -> impl Iterator<Item = (&Effect, &Effect)> {
    let mut outermost = BTreeMap::new();
    let started = lowered.effects.iter().filter(|effect| effect.verb == Verb::Run);
    let paired = started.map(move |run| (run, *outermost.entry(run.span.start).or_insert(run)));
    paired.filter(|(run, _)| !matches!(run.site, Site::Remote(_)))
}

fn is_direct(run: &Effect, outer: &Effect) -> bool {
    let wrappers = outer.command.strip_suffix(&*run.command);
    wrappers.is_some_and(|words| !words.iter().any(|word| DETACHING.contains(&word.file_name())))
}

/// `words` are a program and its arguments, and `text` is the command that starts it.
fn subshell(words: &[String], text: &str) -> Option<String> {
    let [shell, options @ .., last_option, code] = words else { return None };
    let takes_code = last_option.starts_with('-') && last_option.ends_with('c');
    if !SHELLS.contains(&shell.file_name()) || !takes_code || shell::parse(code).is_err() {
        return None;
    }
    // Inside backticks or a here-document, a span covers more than the command.
    let script = shell::parse(text).ok()?;
    let command = script.chains.first()?.first.commands.first()?;
    let CommandKind::Simple(simple) = &command.kind else { return None };
    let is_plain = simple.words.iter().any(|word| word.literal().as_ref() == Some(shell))
        && command.redirects.iter().all(|redirect| redirect.kind != RedirectKind::HereDocument);
    let options = options.iter().chain([last_option]).filter(|word| !word.starts_with("--"));
    let options = shlex::try_join(options.map(String::as_str)).ok()?;
    is_plain.then(|| format!("( set +e +o pipefail {options}\n{code}\n)"))
}

/// Lowers the call with parts of its source replaced. `edits` map a start to an end and a text.
fn lower_edited(
    observer: &Observer,
    actions: &[Action],
    lowered: &Lowered,
    edits: BTreeMap<usize, (usize, String)>,
) -> Option<Lowered> {
    let ([Action::Shell { folder, .. }], false) = (actions, edits.is_empty()) else { return None };
    let (mut command, mut done) = (String::new(), 0);
    for (start, (end, text)) in edits {
        if let Some(kept) = lowered.source.get(done..start) {
            command.extend([kept, &text]);
            done = end;
        }
    }
    command.push_str(lowered.source.get(done..)?);
    shell::parse(&command).ok()?;
    Some(observer.lower(&[Action::Shell { command, folder: folder.clone() }]))
}

/// Where a program that is started in `directory` with these `words` does its work.
fn moved(observer: &Observer, directory: &str, words: &[String]) -> String {
    let values = words.iter().enumerate().filter_map(|(index, word)| match word.split_once('=') {
        Some((option, value)) => MOVING.contains(&option).then_some(value),
        None => {
            words.get(index + 1).map(String::as_str).filter(|_| MOVING.contains(&word.as_str()))
        }
    });
    values.fold(directory.into(), |directory, value| {
        let named = paths::real(observer.machine, &paths::absolute(&directory, value));
        // `git commit -C HEAD` names no directory.
        if observer.machine.exists(&named) { named } else { directory }
    })
}
