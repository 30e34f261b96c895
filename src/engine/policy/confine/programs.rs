//! Which commands may start: listed programs in their listed forms, and the owner's scripts.

use std::collections::HashMap;

use super::{Checked, Confinement, containers, network, options, refuse, scripting};
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::{Effect, Verb};
use crate::engine::packs::Hazard;
use crate::engine::policy::facts::Facts;
use crate::engine::value::Value;
use crate::engine::value::marks::{Marked, MarkedText};

/// A program in one of these is the same as the one that its name alone finds.
const PROGRAM_FOLDERS: [&str; 4] = ["/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];
const INTERPRETERS: [&str; 6] = ["sh", "bash", "python", "python3", "node", "perl"];
const DETACHERS: [&str; 5] = ["nohup", "setsid", "disown", "daemonize", "bg"];

pub(crate) struct Commands<'a, 's> {
    allowed: &'a Confinement,
    facts: &'a Facts<'s>,
    /// For each command that runs a file, whether that is always one of the trusted scripts.
    trusted: HashMap<&'a [Value], bool>,
}

impl<'a, 's> Commands<'a, 's> {
    pub(crate) fn new(allowed: &'a Confinement, facts: &'a Facts<'s>) -> Self {
        let mut commands = Self { allowed, facts, trusted: HashMap::new() };
        for effect in facts.effects.iter().filter(|effect| effect.verb == Verb::Execute) {
            let trusted = commands.is_trusted(effect);
            *commands.trusted.entry(&effect.command).or_insert(true) &= trusted;
        }
        commands
    }

    fn is_trusted(&self, execute: &Effect) -> bool {
        let scripts = &self.facts.policy.trusted_scripts;
        execute
            .local_path()
            .is_some_and(|it| self.facts.is_among(scripts, &self.facts.candidate(it)))
    }

    /// A file that is run, by whichever program.
    pub(crate) fn check_script(&self, execute: &Effect) -> Checked {
        let spelt = execute.location().map_or("", |at| at.spelt.marked());
        match self.is_trusted(execute) || spelt.starts_with('/') && name_of(spelt).is_some() {
            true => Ok(()),
            false => refuse(Hazard::UNLISTED_PROGRAM, execute.target.to_string()),
        }
    }

    pub(crate) fn check(&self, run: &Effect) -> Checked {
        let words: Vec<MarkedText> = run.command.iter().map(|word| word.marked().into()).collect();
        let Some((path, arguments)) = words.split_first() else { return Ok(()) };
        // An exit status or a process id does no harm when it is only printed.
        let is_vague = |word: &&Value| {
            word.has_unknown() || word.is_selection() || word.has_made_up_part() && path != "echo"
        };
        if let Some(word) = run.command.iter().find(is_vague) {
            return refuse(Hazard::UNKNOWN_WORD, word.marked());
        }
        let name = name_of(path);
        let only_starts_script = name.is_none_or(|name| {
            INTERPRETERS.contains(&name)
                && arguments.first().is_some_and(|first| !first.starts_with(['-', '+']))
        });
        if only_starts_script && self.trusted.get(&*run.command) == Some(&true) {
            return Ok(());
        }
        match name {
            Some(name) if DETACHERS.contains(&name) => refuse(Hazard::RUN_IN_BACKGROUND, name),
            Some(name) => self.check_form(name, arguments),
            None => refuse(Hazard::UNLISTED_PROGRAM, path),
        }
    }

    fn check_form(&self, name: &str, arguments: &[MarkedText]) -> Checked {
        let fits = |entry: &'a String| {
            let mut words = entry.split_ascii_whitespace();
            let mut given = arguments.iter();
            (words.next() == Some(name)
                && words.all(|word| given.next().is_some_and(|it| it == word)))
            .then_some((entry, given.as_slice()))
        };
        let entries = self.allowed.programs.iter();
        let Some((entry, rest)) = entries.filter_map(fits).min_by_key(|(_, rest)| rest.len())
        else {
            let has_forms = self.allowed.keys().any(|key| key == name);
            let shown = arguments.iter().take(if has_forms { 2 } else { 0 }).map(String::as_str);
            return refuse(
                Hazard::UNLISTED_PROGRAM,
                Vec::from_iter([name].into_iter().chain(shown)).join(" "),
            );
        };
        let starts_container = containers::starts_one(entry);
        let parsed = match self.allowed.options.get(entry).or(self.allowed.options.get(name)) {
            Some(listed) => options::parse(entry, listed, rest, starts_container)?,
            None if starts_container => options::parse(entry, "", rest, true)?,
            None => Arguments::parse(rest, Syntax::default()),
        };
        match name {
            _ if starts_container => containers::check(self.allowed, &parsed),
            "pct" | "qm" => containers::check_guests(self.allowed, arguments),
            "curl" => network::check_curl(self.allowed, &parsed),
            "wget" => network::check_wget(self.allowed, &parsed),
            "gh" => {
                network::check_gh(self.allowed, entry, &parsed)?;
                parsed.values("-q --jq").into_iter().try_for_each(scripting::check_jq)
            }
            "find" => scripting::check_find(rest),
            "jq" => parsed.texts().into_iter().take(1).try_for_each(scripting::check_jq),
            "sed" => parsed.texts().into_iter().take(1).try_for_each(scripting::check_sed),
            "pdftotext" => parsed.texts().into_iter().try_for_each(scripting::check_pdf),
            "date" => parsed.texts().into_iter().try_for_each(scripting::check_date),
            _ => Ok(()),
        }
    }
}

/// The name under which the program at `path` may be listed. A file elsewhere has none.
fn name_of(path: &str) -> Option<&str> {
    let name = PROGRAM_FOLDERS.iter().find_map(|folder| path.strip_prefix(folder)).unwrap_or(path);
    (!name.contains('/') && name.is_exact()).then_some(name)
}
