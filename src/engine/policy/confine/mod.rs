//! Default-deny: under a policy with a `[confine]` table, only what that table lists may happen.
//!
//! Whatever it does not list becomes a named effect, and `hooks/rules/confine.toml` gives the verdict.

mod containers;
mod network;
mod options;
mod paths;
mod programs;
mod scripting;
mod settings;
mod syntax;

pub(crate) use settings::Confinement;

use super::facts::Facts;
use crate::engine::effects::{Action, Effect, Target, Verb};
use crate::engine::packs::Hazard;
use crate::engine::value::Value;

/// What is not allowed, and what that is about.
struct Refusal(Hazard, Target);

type Checked = Result<(), Refusal>;

/// `what` is marked text.
fn refuse(hazard: Hazard, what: impl AsRef<str>) -> Checked {
    Err(Refusal(hazard, Target::Text(Value::from_marked(what.as_ref()))))
}

impl Refusal {
    fn of_call(self) -> Effect {
        Effect::of_call(self.0.into(), self.1)
    }

    fn caused_by(self, cause: &Effect) -> Effect {
        Effect { verb: self.0.into(), target: self.1, ..cause.clone() }
    }
}

impl Confinement {
    /// One effect for each part of the call that is not allowed.
    pub(crate) fn refusals(&self, facts: &Facts) -> Vec<Effect> {
        let foreground = match facts.call.background {
            true => refuse(Hazard::RUN_IN_BACKGROUND, "the tool's background mode"),
            false => Ok(()),
        };
        let asked = facts.call.actions.iter().map(|action| match action {
            Action::Shell { command, .. } => syntax::check(self, facts.machine(), command.marked()),
            // A `file:` page would run its scripts in the browser, and leaves no request to judge.
            Action::Fetch { url } => network::check_url(self, url.marked()),
            _ => Ok(()),
        });
        let of_call = [foreground].into_iter().chain(asked).filter_map(Result::err);
        let trees = paths::Trees::new(self, facts);
        let commands = programs::Commands::new(self, facts);
        // Only a trusted script may be started, and what that does is the owner's business.
        let own = facts.effects.iter().filter(|effect| effect.script.is_none());
        let of_effects = own.filter_map(|effect| {
            let checked = match (&effect.verb, &effect.target) {
                // What `gh` is given is a search or a name on its server, and is checked with the command.
                (Verb::Mention, _)
                    if effect.command.first().is_some_and(|it| it.exact() == Some("gh")) =>
                {
                    Ok(())
                }
                (_, Target::Url(url)) => network::check(self, effect, url.marked()),
                _ if self.is_sandbox(&effect.site) => Ok(()),
                (Verb::Run, _) => commands.check(effect),
                (Verb::Execute, _) => commands.check_script(effect),
                (verb, Target::Path(at)) => trees.check(verb, at),
                _ => Ok(()),
            };
            checked.err().map(|refusal| refusal.caused_by(effect))
        });
        of_call.map(Refusal::of_call).chain(of_effects).collect()
    }
}
