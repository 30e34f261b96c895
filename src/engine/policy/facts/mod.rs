//! Everything that conditions are answered from, gathered only as far as a rule asks for it.
//!
//! So judging runs git only for a call that would otherwise be stopped.

mod absence;
mod catalogue;
mod commands;
mod credentials;
mod discards;
mod disks;
mod editable;
mod effect;
mod forgetting;
mod keeping;
mod leaks;
mod ownership;
mod places;
mod providers;
mod saving;
mod secret_files;
mod secrets;
mod switches;
mod trust;
mod uncommitted;
mod upkeep;
mod workspace;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

pub(crate) use catalogue::Fact;
pub(crate) use effect::EffectFacts;
pub(crate) use keeping::{CACHE_MARKERS, Holds, Keep};
use workspace::Workspaces;

use super::{Allowance, Call, Elsewhere, Policy, approval_target};
use crate::engine::context::{Context, Session};
use crate::engine::effects::{Effect, Lowered, paths};
use crate::engine::machine::Machine;
use crate::engine::packs::Place;
use crate::engine::path::{Anchors, PathPattern};

/// The facts about one call.
pub(crate) struct Facts<'a> {
    pub call: &'a Call<'a>,
    pub lowered: &'a Lowered,
    /// All of the call's effects.
    pub effects: &'a [Effect],
    pub policy: &'a Policy,
    pub context: Context<'a>,
    /// An entry that is taken to stand in the policy.
    supposed: Option<(Allowance, &'a str)>,
    known: Known<'a>,
}

/// What has been worked out so far.
#[derive(Default)]
struct Known<'a> {
    whole_call: OnceCell<String>,
    anchors: OnceCell<Anchors>,
    workspaces: OnceCell<Workspaces<'a>>,
    session: OnceCell<Session>,
    guard_paths: OnceCell<Vec<String>>,
    present: RefCell<HashMap<Place, Rc<[String]>>>,
    /// The absent paths that the call creates, each with the index of that effect.
    made_now: OnceCell<HashMap<&'a PathPattern, usize>>,
    relies_on_saving: Cell<bool>,
}

impl<'a> Facts<'a> {
    pub(crate) fn new(
        call: &'a Call<'a>,
        lowered: &'a Lowered,
        policy: &'a Policy,
        context: &Context<'a>,
    ) -> Self {
        let (effects, known) = (&lowered.effects, Known::default());
        Self { call, lowered, effects, policy, context: *context, supposed: None, known }
    }

    /// The facts as they would be with one more entry in the policy.
    pub(super) fn supposing<'s>(&'s self, allowance: Allowance, entry: &'s str) -> Facts<'s> {
        let facts = Facts::new(self.call, self.lowered, self.policy, &self.context);
        Facts { supposed: Some((allowance, entry)), ..facts }
    }

    fn entries(&self, allowance: Allowance) -> impl Iterator<Item = &'a str> {
        let written = match allowance {
            Allowance::Edit => &self.policy.editable,
            Allowance::Workspace => &self.policy.workspaces,
        };
        let supposed = self.supposed.filter(|it| it.0 == allowance).map(|it| it.1);
        written.iter().map(String::as_str).chain(supposed)
    }

    pub(crate) fn machine(&self) -> &'a dyn Machine {
        self.context.machine
    }

    fn session(&self) -> &Session {
        self.known.session.get_or_init(|| self.context.session())
    }

    pub(crate) fn whole_call(&self) -> &str {
        self.known.whole_call.get_or_init(|| approval_target::whole_call(self.call, self.lowered))
    }

    pub(crate) fn real(&self, path: &str) -> String {
        paths::real(self.machine(), path)
    }

    pub(crate) fn is_temp(&self, effect: &Effect) -> bool {
        effect.location().is_some_and(|at| self.workspaces().is_temp(at))
    }

    pub(crate) fn is_outside(&self, effect: &Effect) -> bool {
        effect.location().is_some_and(|at| !self.workspaces().is_workspace(at))
            && !self.is_temp(effect)
    }

    pub(crate) fn workspaces(&self) -> &Workspaces<'a> {
        self.known.workspaces.get_or_init(|| {
            let entries = || self.entries(Allowance::Workspace);
            let added = entries().flat_map(|it| self.existing(it)).collect();
            let elsewhere = entries().filter_map(Elsewhere::parse).collect();
            let is_system = |folder: &str| self.is_in(&Place::SYSTEM, &self.candidate(folder));
            Workspaces::new(&self.context, added, elsewhere, is_system)
        })
    }
}
