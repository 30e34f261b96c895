//! One call before the guard: what it would do, and what the policy says to that.

use std::path::Path;

use anyhow::{Context, Result};

use super::judge::{self, Finding};
use super::policy::Policy;
use super::rule::Verdict;
use super::scene::Scene;
use super::{HOOK, reason};
use crate::effects::value::Marked;
use crate::effects::{Action, Effect, Lowered, Observer, Target, Verb};
use crate::hook::{Event, EventKind, Setup, ToolCall};
use crate::host::tools;
use crate::machine::Machine;
use crate::secrets::Credentials;

/// What the guard holds before it looks at a call.
pub struct Guard {
    pub setup: Setup,
    pub policy: Policy,
    pub credentials: Credentials,
}

pub struct Case<'a> {
    guard: &'a Guard,
    pub call: &'a ToolCall,
    pub observer: Observer<'a>,
    pub actions: Vec<Action>,
    pub lowered: Lowered,
}

/// The outcome of judging a call.
pub struct Ruling {
    pub verdict: Verdict,
    /// All have that verdict.
    pub findings: Vec<Finding>,
    /// For the model. Empty if the call is allowed.
    pub reason: String,
}

impl Guard {
    pub fn load(setup: &Setup) -> Result<Self> {
        let policy =
            Policy::load(&setup.config).map_err(|error| setup.config_error(HOOK.name, error))?;
        Ok(Self { setup: setup.clone(), policy, credentials: Credentials::load(&setup.home)? })
    }

    pub fn open<'a>(&'a self, event: &'a Event, machine: &'a dyn Machine) -> Result<Case<'a>> {
        let call = event.call.as_ref().context("the event holds no tool call")?;
        let mut observer = Observer::new(HOOK.name, event, &self.setup.home, machine)?;
        observer.specs = &self.policy.programs;
        let actions =
            [tools::actions(call, &self.setup.home)?, self.policy.actions(call)?].concat();
        let lowered = match event.kind {
            EventKind::AfterTool => observer.lower_finished(&actions),
            _ => observer.lower(&actions),
        };
        let mut case = Case { guard: self, call, observer, actions, lowered };
        if event.kind == EventKind::BeforeTool {
            case.add_own_effects();
        }
        Ok(case)
    }

    /// The ruling on a call that starts in `folder` and belongs to no session.
    pub fn rule_on(&self, call: ToolCall, folder: &Path, machine: &dyn Machine) -> Result<Ruling> {
        self.open(&Event::before(call, folder), machine)?.rule()
    }
}

impl Case<'_> {
    /// The effects that belong to the call as a whole, whichever tool it is for.
    fn add_own_effects(&mut self) {
        let Guard { policy, credentials, .. } = self.guard;
        let mut own = Vec::new();
        if !policy.tools.admits(&self.call.name) {
            own.push(Effect::of_call(
                Verb::named("refused-tool"),
                Target::Text(self.call.name.clone()),
            ));
        }
        // Quotes and variables can split a value that the shell then joins again.
        let started = self
            .lowered
            .effects
            .iter()
            .filter(|effect| effect.verb == Verb::Run && effect.script.is_none());
        let words = started.flat_map(|effect| effect.command.iter().map(String::as_str));
        let written = tools::strings(&self.call.input);
        if let Some(name) = written
            .iter()
            .map(String::as_str)
            .chain(words)
            .find_map(|text| credentials.find_in(text))
        {
            own.push(Effect::of_call(
                Verb::named("credential-in-call"),
                Target::Variable(name.into()),
            ));
        }
        if let Some(confine) = &policy.confine {
            own.extend(confine.refusals(&self.scene(), self.call, &self.actions));
        }
        self.lowered.effects.splice(..0, own);
    }

    pub fn scene(&self) -> Scene<'_> {
        let Guard { setup, policy, credentials } = self.guard;
        Scene::new(setup, policy, credentials, &self.observer, self.call, &self.lowered)
    }

    pub fn rule(&self) -> Result<Ruling> {
        let scene = self.scene();
        let findings = judge::judge(&scene)?;
        let verdict = findings.first().map_or(Verdict::Allow, |finding| finding.verdict);
        Ok(Ruling {
            verdict,
            reason: reason::for_model(&scene, &findings, &self.lowered.source),
            findings,
        })
    }

    /// Text that is the same for two calls only if they do the same.
    pub fn fingerprint(&self) -> String {
        let effects = self.lowered.effects.iter().map(|effect| match effect.verb {
            Verb::Run => format!("run {:?} {:?}\n", effect.command.join("\0").shown(), effect.site),
            _ => format!("{} {}\n", effect.verb.name(), effect.target),
        });
        // Effects leave out what is written or piped, and what a value that is not known came from.
        format!(
            "{}{:?}{:?}",
            effects.collect::<String>(),
            self.lowered.scripts,
            tools::substance(self.call)
        )
    }
}
