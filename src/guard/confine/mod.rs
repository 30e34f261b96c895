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

pub use settings::Confinement;

use super::scene::Scene;
use crate::effects::{Action, Effect, Target, Verb};
use crate::hook::ToolCall;
use crate::host::tools;

/// The name of an effect, and what it is about.
struct Refusal(&'static str, Target);

type Checked = Result<(), Refusal>;

fn refuse(effect: &'static str, what: impl Into<String>) -> Checked {
    Err(Refusal(effect, Target::Text(what.into())))
}

impl Refusal {
    fn of_call(self) -> Effect {
        Effect::of_call(Verb::named(self.0), self.1)
    }

    fn caused_by(self, cause: &Effect) -> Effect {
        Effect { verb: Verb::named(self.0), target: self.1, ..cause.clone() }
    }
}

impl Confinement {
    /// One effect for each part of the call that is not allowed.
    pub fn refusals(&self, scene: &Scene, call: &ToolCall, actions: &[Action]) -> Vec<Effect> {
        let foreground = match tools::runs_in_background(call) {
            true => refuse("run-in-background", "the tool's background mode"),
            false => Ok(()),
        };
        let asked = actions.iter().map(|action| match action {
            Action::Shell { command, .. } => syntax::check(self, scene.machine(), command),
            // A `file:` page would run its scripts in the browser, and leaves no request to judge.
            Action::Fetch { url } => network::check_url(self, url),
            _ => Ok(()),
        });
        let of_call = [foreground].into_iter().chain(asked).filter_map(Result::err);
        let trees = paths::Trees::new(self, scene);
        let commands = programs::Commands::new(self, scene);
        // Only a trusted script may be started, and what that does is the owner's business.
        let own = scene.effects.iter().filter(|effect| effect.script.is_none());
        let of_effects = own.filter_map(|effect| {
            let checked = match (&effect.verb, &effect.target) {
                // What `gh` is given is a search or a name on its server, and is checked with the command.
                (Verb::Mention, _) if effect.command.first().is_some_and(|it| it == "gh") => Ok(()),
                (_, Target::Url(url)) => network::check(self, effect, url),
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
