//! Gathering the policy, the call and the context that the engine judges by.

use std::path::{self, Path};

use anyhow::{Context as _, Result};

use super::NAME;
use super::memory::Memory;
use crate::engine::context::Start;
use crate::engine::policy::{Call, Facts, Judgement, Policy, judge};
use crate::engine::redact::Redactor;
use crate::engine::secrets::Credentials;
use crate::engine::text::spelling::spell_path;
use crate::event::{Event, EventKind, ToolCall};
use crate::hook::{PERCEPTION_PORT, Setup};
use crate::session::Tracker;

/// What the guard holds before it looks at a call.
pub struct Guard {
    pub(crate) setup: Setup,
    pub(crate) policy: Policy,
    pub(crate) credentials: Credentials,
}

impl Guard {
    pub fn load(setup: &Setup) -> Result<Self> {
        let parse = |text: String| Policy::parse(&text, &setup.config.path);
        let policy = setup.config.read().and_then(|text| text.map(parse).transpose());
        let policy = policy.map_err(|error| setup.config_error(NAME, error))?.unwrap_or_default();
        Ok(Self { setup: setup.clone(), policy, credentials: setup.home.credentials()? })
    }

    /// The standard policy stands in for a broken one, where nothing is to be judged.
    pub(crate) fn load_or_standard(setup: &Setup) -> Self {
        Self::load(setup).unwrap_or_else(|_| Self {
            setup: setup.clone(),
            policy: Policy::default(),
            credentials: setup.home.credentials().unwrap_or_default(),
        })
    }

    pub(crate) fn redactor<'a>(&'a self, credentials: &'a Credentials) -> Redactor<'a> {
        Redactor::new(credentials).with_specs(self.policy.specs())
    }

    /// Lends what the policy says of files, apart from any call.
    pub(crate) fn with_facts<T>(&self, use_them: impl FnOnce(&Facts) -> Result<T>) -> Result<T> {
        let event = Event::before(ToolCall::terminal(""), &self.setup.home.user);
        let (call, tracker) = self.gather(&event)?;
        use_them(&Facts::new(
            &call,
            &Default::default(),
            &self.policy,
            &tracker.context(&self.credentials),
        ))
    }

    /// How things stand for an agent that starts in `folder`, with nothing remembered.
    pub(crate) fn start_in(&self, folder: &Path) -> Result<Start> {
        Ok(self.tracker(&Event::before(ToolCall::terminal(""), folder))?.start)
    }

    /// The judgement on the event's call. Nothing is recorded.
    pub fn judge(&self, event: &Event) -> Result<Judgement> {
        let (call, tracker) = self.gather(event)?;
        judge(
            &call,
            &self.policy,
            &Memory::new(&tracker, &self.setup.home).context(&self.credentials),
        )
    }

    pub(super) fn gather<'a>(&'a self, event: &'a Event) -> Result<(Call<'a>, Tracker<'a>)> {
        let call = self.call(event.call.as_ref().context("the event holds no tool call")?)?;
        Ok((call, self.tracker(event)?))
    }

    fn tracker<'a>(&'a self, event: &'a Event) -> Result<Tracker<'a>> {
        let mut tracker = self.setup.tracker(NAME, event)?;
        let own = [path::absolute(&self.setup.config.path).ok(), self.setup.executable.clone()];
        tracker.start.own_files = own.into_iter().flatten().map(spell_path).collect();
        tracker.start.reserved_port = PERCEPTION_PORT;
        if self.setup.is_live && event.kind == EventKind::BeforeTool {
            tracker.doubt_if_unwritable();
        }
        Ok(tracker)
    }

    pub(crate) fn call<'a>(&self, call: &'a ToolCall) -> Result<Call<'a>> {
        let by_owner = self.policy.actions(&call.name, &call.input)?;
        Ok(Call {
            tool: &call.name,
            common_name: call.common_name(),
            input: &call.input,
            edits: self.setup.host.edits(call).unwrap_or_default(),
            actions: [self.setup.actions(call)?, by_owner].concat(),
            background: call.runs_in_background(),
            incidentals: self.setup.host.incidentals(),
        })
    }
}
