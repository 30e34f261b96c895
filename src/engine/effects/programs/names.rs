//! Programs that print paths or variables, which other commands then act on.

use super::{Call, owned};
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::bash::is_name;
use crate::engine::effects::files::Links;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::paths::absolute;
use crate::engine::effects::verb::Verb;
use crate::engine::value::marks::{ALL, DEEP, Marked, MarkedText, SOME, STAR, UNKNOWN, is_unknown};

impl Lowering<'_> {
    pub(super) fn names(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let operands = parsed.texts();
        let printed: Vec<MarkedText> = match (call.name, operands.as_slice()) {
            ("pwd", _) => vec![call.cwd().into()],
            ("mktemp", _) => vec![self.mktemp(call, &parsed)?],
            ("basename", [path, suffix]) => vec![path.file_name().trim_end_matches(suffix).into()],
            ("basename", paths) => paths.iter().map(|path| path.file_name().into()).collect(),
            ("dirname", paths) => paths.iter().map(|path| dirname(path)).collect(),
            ("which", names) => {
                names.iter().map(|name| format!("{UNKNOWN}/{}", name.file_name())).collect()
            }
            ("printenv", names) => return self.print_variables(names, call.state),
            ("readlink", _) if !parsed.has("-f -e -m") => vec![UNKNOWN.into()],
            (_, paths) => paths
                .iter()
                .map(|path| self.locate(call.cwd(), path, Links::Follow).path.marked().to_owned())
                .collect(),
        };
        printed.iter().try_for_each(|line| self.print_line(line))
    }

    fn mktemp(&mut self, call: Call, parsed: &Arguments) -> Step<MarkedText> {
        let template = parsed.texts().first().copied().filter(|_| !parsed.has("-t --tmpdir"));
        let folder = parsed.value("-p --tmpdir").map(Into::into).or(template.map(dirname));
        // Wherever an unknown folder is, the name made in it is new.
        let folder = folder
            .filter(|folder: &MarkedText| !folder.has_unknown())
            .unwrap_or_else(|| "/tmp".into());
        let path = self.made_up_path(&absolute(call.cwd(), &folder));
        self.touch(Verb::Create, call.cwd(), &path, false)?;
        Ok(path)
    }

    pub(super) fn list(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        parsed
            .texts()
            .iter()
            .try_for_each(|path| self.touch(Verb::List, call.cwd(), path, false))?;
        if parsed.has("-l -o -g -n -s -i") {
            return self.print_line(&UNKNOWN.to_string());
        }
        let names: MarkedText = if parsed.has("-a -A") { ALL.into() } else { STAR.into() };
        let names = if parsed.has("-R") { format!("{DEEP}/{names}") } else { names };
        if parsed.operands.is_empty() {
            return self.print_line(&names);
        }
        for path in parsed.texts() {
            let location = self.locate(call.cwd(), path, Links::Follow);
            // The names in a folder come without the folder's own.
            let inside = self.is_folder(&location) && !parsed.has("-d");
            let here = location.spelt.marked() == call.cwd();
            self.print_line(&match inside {
                true if here => names.clone(),
                true => SOME.into(),
                false => path.into(),
            })?;
        }
        Ok(())
    }

    pub(super) fn env(&mut self, call: Call) -> Step {
        let parsed = Arguments::parse(call.words, call.syntax().options_first());
        let mut state = call.moved(&parsed);
        for name in parsed.values("-u --unset") {
            state.variable_mut(name).items.clear();
        }
        let words: Vec<&str> = parsed.texts().into_iter().skip_while(|word| *word == "-").collect();
        if let Some(line) = parsed.value("-S --split-string") {
            return self.shell(
                &format!("{line} \"$@\""),
                &owned(&[&["env"], words.as_slice()].concat()),
                &state,
            );
        }
        let assigns = |word: &&str| word.split_once('=').is_some_and(|(name, _)| is_name(name));
        if words.iter().all(assigns) && !parsed.has("-i --ignore-environment --help --version") {
            return self.print_variables(&[], &state);
        }
        // `env $(cat .env) command`: an unknown word in front is more assignments.
        let named = words.iter().position(|word| !assigns(word) && !word.chars().all(is_unknown));
        let words: Vec<&str> = words
            .iter()
            .enumerate()
            .filter(|(at, word)| named.is_none_or(|named| *at >= named) || assigns(word))
            .map(|(_, word)| *word)
            .collect();
        self.wrapped(&owned(&words), &state)
    }
}

fn dirname(path: &str) -> MarkedText {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/".into(),
        Some((folder, _)) => folder.into(),
        None if path.has_unknown() => path.scrambled(),
        None if path.starts_with('/') => "/".into(),
        None => ".".into(),
    }
}
