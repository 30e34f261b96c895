//! The part of bash that a confined agent may use: that in which every word can be known beforehand.
//!
//! Arithmetic and `${x@P}` run text as code, a function outlives its call, and a variable such as
//! `PATH` or `https_proxy` changes what a listed program is or does.

use super::{Checked, Confinement, refuse};
use crate::engine::machine::Machine;
use crate::engine::packs::Hazard;
use crate::engine::shell::ast::{Assigned, Command, CommandKind, Part, Script, Simple};
use crate::engine::shell::parse;
use crate::engine::text::wildcard;

/// The variables that bash acts on even when they are not exported.
const SHELL_VARIABLES: &str = "BASH* CDPATH COMP* ENV *IGNORE GLOBSORT HIST* HOME IFS LANG LC_* LINENO MAIL* \
    OLDPWD OPTIND PATH POSIXLY_CORRECT PROMPT_* PS0 PS1 PS2 PS3 PS4 PWD *RANDOM SECONDS TMOUT TMPDIR";

pub(crate) fn check(allowed: &Confinement, machine: &dyn Machine, source: &str) -> Checked {
    match parse(source) {
        Ok(script) => Walk { allowed, machine }.script(&script),
        Err(error) => unlisted(&format!("text that cannot be parsed: {error}")),
    }
}

fn unlisted(what: &str) -> Checked {
    refuse(Hazard::UNLISTED_SYNTAX, what)
}

struct Walk<'a> {
    allowed: &'a Confinement,
    machine: &'a dyn Machine,
}

impl Walk<'_> {
    fn script(&self, script: &Script) -> Checked {
        script.chains.iter().try_for_each(|chain| {
            if chain.background {
                return refuse(Hazard::RUN_IN_BACKGROUND, "`&`");
            }
            let pipelines = [&chain.first].into_iter().chain(chain.rest.iter().map(|(_, it)| it));
            pipelines.flat_map(|it| &it.commands).try_for_each(|command| self.command(command))
        })
    }

    fn command(&self, command: &Command) -> Checked {
        for redirect in &command.redirects {
            // `{PATH}>file` sets a variable.
            if redirect.descriptor > Some(2) {
                return unlisted("a file descriptor above 2");
            }
            plain(&redirect.operand().parts)?;
        }
        match &command.kind {
            CommandKind::Simple(simple) => self.simple(simple),
            CommandKind::Group(body) | CommandKind::Subshell(body) => self.script(body),
            CommandKind::If { branches, otherwise } => {
                let tested = branches.iter().flat_map(|(condition, body)| [condition, body]);
                tested.chain(otherwise).try_for_each(|script| self.script(script))
            }
            CommandKind::For { variable, words: Some(words), body } => {
                self.shell_variable(variable)?;
                words.iter().try_for_each(|word| plain(&word.parts))?;
                self.script(body)
            }
            CommandKind::Coprocess(_) => refuse(Hazard::RUN_IN_BACKGROUND, "`coproc`"),
            CommandKind::Function { .. } => unlisted("a function"),
            CommandKind::Case { .. } => unlisted("`case`"),
            CommandKind::Test(_) => unlisted("`[[ … ]]`"),
            CommandKind::Arithmetic(_) => unlisted("arithmetic"),
            CommandKind::While { .. }
            | CommandKind::For { .. }
            | CommandKind::ArithmeticFor { .. } => unlisted("a loop without a list of words"),
        }
    }

    fn simple(&self, simple: &Simple) -> Checked {
        if let Some(declared) = simple.declared.first() {
            return unlisted(&format!("declaring or exporting {}", declared.name));
        }
        for assignment in &simple.assignments {
            let (name, listed) = (&assignment.name, &self.allowed.variables);
            let (Assigned::Scalar(value), None) = (&assignment.value, &assignment.index) else {
                return unlisted("an array");
            };
            plain(&value.parts)?;
            if simple.words.is_empty() {
                self.shell_variable(name)?;
            } else if !listed.iter().any(|pattern| wildcard(pattern, name)) {
                return unlisted(&format!("setting {name} for a command"));
            }
        }
        simple.words.iter().try_for_each(|word| plain(&word.parts))
    }

    /// A variable that is exported already passes its new value on to every program.
    fn shell_variable(&self, name: &str) -> Checked {
        let steers = SHELL_VARIABLES.split(' ').any(|pattern| wildcard(pattern, name))
            || name.to_lowercase().ends_with("_proxy")
            || self.machine.has_variable(name);
        if steers { unlisted(&format!("setting {name}")) } else { Ok(()) }
    }
}

fn plain(parts: &[Part]) -> Checked {
    parts.iter().try_for_each(|part| match part {
        Part::Bare(_) | Part::Quoted(_) => Ok(()),
        Part::DoubleQuoted(parts) => plain(parts),
        Part::Parameter(it)
            if !it.indirect
                && it.index.is_none()
                && it.operator.is_empty()
                && it.operand.parts.is_empty() =>
        {
            Ok(())
        }
        Part::Parameter(it) => unlisted(&format!("an operation on ${}", it.name)),
        Part::Arithmetic(_) => unlisted("arithmetic"),
        Part::Command(_) | Part::Process { .. } | Part::Malformed(_) => {
            unlisted("a command's output as a word")
        }
    })
}
