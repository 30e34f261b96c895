//! What a tool call asks for, in words that belong to no particular host.

use super::bash::{State, States};
use super::code::Language;
use super::files::Links;
use super::lowering::{Lowering, Step};
use super::scripts::RunBy;
use super::verb::Verb;
use crate::engine::packs::Hazard;
use crate::engine::path::join;
use crate::engine::value::Value;
use crate::engine::value::marks::Marked;

/// A path may start with `~`. Nothing else in it is expanded.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Shell {
        command: Value,
        folder: Option<Value>,
    },
    Code {
        language: Language,
        source: Value,
    },
    /// A script that the host's scheduler will run.
    Schedule {
        path: Value,
        language: Option<Language>,
        folder: Option<Value>,
    },
    /// Text for the stdin of a command that an earlier call left running.
    Type {
        process: String,
        text: Value,
    },
    File {
        verb: Verb,
        path: Value,
    },
    Write {
        path: Value,
        content: Value,
    },
    /// Deletes a file or a whole folder.
    Remove {
        path: Value,
    },
    Move {
        from: Value,
        to: Value,
    },
    /// Shows what matches in the files below `path`, hidden ones aside.
    Search {
        path: Value,
        glob: Option<Value>,
    },
    /// Shows the answer from a URL.
    Fetch {
        url: Value,
    },
    /// Calls a service of Home Assistant, such as `lock.unlock`. `details` name the entity.
    HomeService {
        service: Value,
        details: Value,
    },
    /// Hands work to the host's profile in this folder, which may have no guard.
    Delegate {
        profile: Value,
    },
    /// An argument of a tool that is not known, which may be a path or an address.
    Mention {
        text: Value,
    },
}

impl Action {
    /// What can be told from the arguments of a tool that is not known.
    pub(crate) fn mentions(input: &serde_json::Value) -> Vec<Self> {
        let mention = |text| Self::Mention { text: Value::literal(text) };
        super::strings(input).into_iter().map(mention).collect()
    }
}

impl Lowering<'_> {
    /// Lowers `action` from each of `states`. Only a shell command can change them.
    pub(super) fn act_all(&mut self, action: &Action, states: States) -> Step<States> {
        let Action::Shell { command, folder } = action else {
            states.iter().try_for_each(|state| self.perform(action, state))?;
            return Ok(states);
        };
        let states = states.into_iter().map(|state| self.entered(state, folder.as_ref())).collect();
        let ended = self.parse_and_walk(command.marked(), states)?;
        self.run_traps(&ended)?;
        Ok(ended)
    }

    fn entered(&self, state: State, folder: Option<&Value>) -> State {
        match folder {
            Some(folder) => state.in_folder(
                self.locate(&state.cwd, &self.expand_tilde(folder.marked()), Links::Follow)
                    .spelt
                    .marked()
                    .into(),
            ),
            None => state,
        }
    }

    /// Lowers `action` where its effect on the terminal's state does not matter.
    pub(super) fn perform(&mut self, action: &Action, state: &State) -> Step {
        let cwd = state.cwd.as_str();
        match action {
            Action::Shell { command, folder } => {
                self.shell(command.marked(), &[], &self.entered(state.clone(), folder.as_ref()))
            }
            Action::Code { language, source } => {
                self.interpret(Some(*language), source.marked(), &[], state)
            }
            Action::Schedule { path, language, folder } => {
                let run_by = language.map_or(RunBy::Shell, RunBy::Interpreter);
                self.run_file(
                    &self.expand_tilde(path.marked()),
                    run_by,
                    &[],
                    self.entered(state.clone(), folder.as_ref()),
                )
                .map(drop)
            }
            // It takes the session's memory of that command; see `lower`.
            Action::Type { .. } => Ok(()),
            Action::File { verb, path } => {
                self.touch(verb.clone(), cwd, &self.expand_tilde(path.marked()), false)
            }
            Action::Write { path, content } => {
                self.store(Verb::Write, cwd, &self.expand_tilde(path.marked()), content.marked())
            }
            Action::Remove { path } => {
                self.touch(Verb::Delete, cwd, &self.expand_tilde(path.marked()), true)
            }
            Action::Move { from, to } => {
                let from = self.expand_tilde(from.marked());
                self.touch(Verb::Move, cwd, &from, true)?;
                let content = self.content(cwd, &from, false)?;
                self.store(Verb::Write, cwd, &self.expand_tilde(to.marked()), &content)
            }
            Action::Search { path, glob } => {
                let filters: Vec<&str> = glob.iter().map(Value::marked).collect();
                let found =
                    self.searched(cwd, &self.expand_tilde(path.marked()), false, &filters)?;
                self.print(&found.scrambled())
            }
            Action::Fetch { url } => {
                let answer = self.fetch(Verb::Request, cwd, url.marked())?;
                self.print(&answer)
            }
            Action::HomeService { service, details } => {
                self.home_service(service.marked(), details.marked());
                Ok(())
            }
            Action::Delegate { profile } => {
                let is_guarded = profile.exact().is_some_and(|folder| {
                    folder == self.context.start.host.profile
                        || self.context.machine.exists(&join(folder, "herma"))
                });
                if !is_guarded {
                    self.report(Hazard::OTHER_PROFILE, format!("work for {}", profile.marked()));
                }
                Ok(())
            }
            Action::Mention { text } if text.marked().starts_with("file:") => {
                self.perform(&Action::Fetch { url: text.clone() }, state)
            }
            Action::Mention { text } => self.mention(&[text.marked().into()], cwd),
        }
    }
}
