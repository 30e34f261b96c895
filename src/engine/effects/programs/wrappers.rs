//! A program that has no spec may be a wrapper, or may say in plain words that it destroys.

use super::subcommands::{self, Meaning, is_one_of};
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::bash::State;
use crate::engine::effects::effect::Target;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::paths::absolute;
use crate::engine::effects::verb::Verb;
use crate::engine::packs::Hazard;
use crate::engine::value::marks::{Marked, MarkedText};

/// Programs that do something with any arguments at all, and are far more often subcommands.
const SUBCOMMANDS: &str = "env printenv at batch pass host install link view ex init rename patch \
    watch script mail date links look sync";
/// Programs whose names are also the objects of other programs' verbs, as in `service delete`.
const NOUNS: &str = "service log ip route task security console migrate network vault node \
    serverless gem zfs ssh http sshd dig column command time rm";
/// The only programs that are taken for commands without any argument.
const COMPLETE_ALONE: &str = "reboot poweroff";
/// What follows one of these subcommands is talked about, and not run.
const TALKING: &str = "help man doc docs explain describe search query show info which history";
/// What stands before a whole command in one word.
const BEFORE_CODE: &str = "-- -c -e -x -s --command --cmd --exec --run exec run";

impl Lowering<'_> {
    /// `words` are a whole command, whose program has no spec.
    pub(super) fn guess_at(&mut self, words: &[MarkedText], was_read: bool, state: &State) -> Step {
        let Some((path, arguments)) = words.split_first() else {
            return Ok(());
        };
        self.guess(|this| {
            let talks = arguments.first().is_some_and(|first| is_one_of(TALKING, first));
            let own = match was_read || talks {
                true => arguments,
                false => this.trailing_command(arguments, state)?,
            };
            let line = || [&[path.file_name().to_owned()], arguments].concat().join(" ");
            match subcommands::meaning(path.file_name(), &Arguments::parse(own, Syntax::default()))
            {
                Some(Meaning::Destroys(objects)) if this.are_files(&objects, &state.cwd) => {
                    objects.iter().try_for_each(|it| this.touch(Verb::Delete, &state.cwd, it, true))
                }
                Some(Meaning::Destroys(_)) => {
                    this.report_command(Hazard::SAYS_DESTROY, &line(), state)
                }
                Some(Meaning::DeploysToProduction) => {
                    this.report_command(Hazard::DEPLOY, &line(), state)
                }
                Some(Meaning::PrintsToken) => {
                    let token = this.mark(Origin::Content(Target::token(&line())))?;
                    this.print_line(&token)
                }
                None => Ok(()),
            }
        })
    }

    /// `php occ user:delete` is judged as `./occ user:delete` would be.
    pub(super) fn guess_at_script(
        &mut self,
        path: &str,
        arguments: &[MarkedText],
        state: &State,
    ) -> Step {
        let words = [&[absolute(&state.cwd, path)], arguments].concat();
        self.within(|frame| frame.start(&words, &state.cwd), |it| it.guess_at(&words, true, state))
    }

    /// Follows the command that `words` may end in, and returns the words that are not part of it.
    fn trailing_command<'w>(
        &mut self,
        words: &'w [MarkedText],
        state: &State,
    ) -> Step<&'w [MarkedText]> {
        let mut before = "";
        for (at, word) in words.iter().enumerate() {
            let (own, command) = words.split_at(at);
            let (option, value) = word.split_once('=').unwrap_or((before, word));
            let first = value.split_whitespace().next().unwrap_or_default();
            if first != value && is_one_of(BEFORE_CODE, option) && self.acts(first)? {
                self.shell(value, &[], state)?;
            } else if before == "--" && word.contains('/') && !word.starts_with('-') {
                self.wrapped(command, state)?;
            } else if !is_one_of(SUBCOMMANDS, word)
                && (command.len() > 1 || before == "--" || is_one_of(COMPLETE_ALONE, word))
                && self.acts(word)?
            {
                self.wrapped(command, state)?;
                // After an option it may be only a value, with the command still to come.
                let may_be_value = before.starts_with('-') && before != "--";
                let takes_files = word == "rm" && command.iter().any(|it| is_recursive(it));
                if !may_be_value && (takes_files || !is_one_of(NOUNS, word)) {
                    return Ok(own);
                }
            }
            before = word;
        }
        Ok(words)
    }

    /// Whether `word` names a program that is known to do something.
    fn acts(&mut self, word: &str) -> Step<bool> {
        let name = word.rsplit_once("bin/").map_or(word, |(_, name)| name);
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c);
        if name.len() > 32 || !name.chars().all(is_plain) || name.starts_with('-') {
            return Ok(false);
        }
        let specs = self.specs_of(name)?;
        Ok(specs.iter().any(|spec| spec.analyser.is_some() || !spec.does.is_empty()))
    }

    /// `svn delete src/old.c` is a delete like any other.
    fn are_files(&self, objects: &[&str], cwd: &str) -> bool {
        let exists = |object: &&str| {
            let location = self.locate(cwd, object, Links::Keep);
            let is_there = |path: &str| self.context.machine.exists(path);
            // A name alone is as likely to be that of a stack or a cluster, and `.` is no object.
            object.trim_matches(['.', '/']).contains(['/', '.'])
                && !object.starts_with("/dev/")
                && (object.has_wildcard() || location.local_path().is_some_and(is_there))
        };
        !objects.is_empty() && objects.iter().all(exists)
    }
}

fn is_recursive(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|letters| {
        letters.contains(['r', 'R']) && letters.chars().all(|c| "rRfv".contains(c))
    })
}
