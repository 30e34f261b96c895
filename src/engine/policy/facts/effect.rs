//! Answering a rule's conditions for one effect.

use std::cell::OnceCell;

use super::{Fact, Facts};
use crate::engine::effects::{Effect, Location, Site, Target, Verb, paths};
use crate::engine::machine::walk;
use crate::engine::net::Address;
use crate::engine::packs::Place;
use crate::engine::path::{Candidate, Reach, ancestors, join};
use crate::engine::policy::Elsewhere;
use crate::engine::policy::rule::{Condition, Test};
use crate::engine::switches::Power;

pub(crate) struct EffectFacts<'s> {
    pub facts: &'s Facts<'s>,
    pub effect: &'s Effect,
    /// Its place among the call's effects.
    index: usize,
    candidates: OnceCell<Vec<Candidate>>,
}

impl<'s> EffectFacts<'s> {
    pub(crate) fn new(facts: &'s Facts<'s>, index: usize, effect: &'s Effect) -> Self {
        Self { facts, effect, index, candidates: OnceCell::new() }
    }

    pub(crate) fn meets(&self, condition: &Condition) -> bool {
        let holds = match &condition.test {
            Test::Fact(fact) => self.holds(*fact),
            Test::Place(place) => self.candidates().iter().any(|it| self.facts.is_in(place, it)),
            Test::Verb(verb) => *verb == self.effect.verb,
        };
        holds != condition.negated
    }

    fn holds(&self, fact: Fact) -> bool {
        let Self { facts, effect, .. } = *self;
        let at = |test: &dyn Fn(&Location) -> bool| effect.location().is_some_and(test);
        match fact {
            Fact::Path => at(&|_| true),
            Fact::Tree => at(&|at| at.tree),
            Fact::Unknown => at(&|at| at.path.has_unknown()),
            Fact::Exists => at(&|at| self.exists(at)),
            Fact::Root => at(&|at| at.path.is("/")),
            Fact::HomeItself => at(&|at| at.path.is(&facts.context.start.user_home)),
            Fact::Workspace => at(&|at| facts.workspaces().is_workspace(at)),
            Fact::Temp => facts.is_temp(effect),
            Fact::Outside => facts.is_outside(effect),
            Fact::Editable => at(&|at| self.is_editable(at)),
            Fact::Empties => at(&|at| self.empties(at)),
            Fact::MayBeLink => at(&|at| self.may_be_link(at)),
            Fact::FreeName => at(&|at| self.moves_to_free_name(at)),
            Fact::IdleDisk => at(&|at| facts.is_idle_disk(at)),
            Fact::Remote => at(&|at| at.site != Site::Local),
            Fact::Throwaway => matches!(&effect.site, Site::Throwaway(mounts) if mounts.is_empty()),
            Fact::WipesMachine => at(&|at| facts.workspaces().wipes_machine(at)),
            Fact::WipesWorkspace => at(&|at| facts.workspaces().wipes_workspace(at)),
            Fact::WipesRepository => at(&|at| self.wipes_repository(at)),
            Fact::HoldsWork => at(&|at| facts.holds_work(at)),
            Fact::AgentMade => at(&|at| facts.is_agent_made(at, self.index)),
            Fact::Protected => at(&|at| self.is_protected(at)),
            Fact::HoldsGuard => at(&|at| self.holds_guard(at)),
            Fact::SwitchesOff => self.added_switch() == Some(Power::Off),
            Fact::MaySwitch => self.added_switch().is_some(),
            Fact::HoldsPerception => at(&|at| self.takes_in(&Place::PERCEPTION_FILES, at)),
            Fact::HoldsUndoStore => at(&|at| self.takes_in(&Place::UNDO_STORE, at)),
            Fact::HoldsCredential => self.destroys_credential(),
            Fact::TooLarge => facts.is_too_large(effect),
            Fact::NotSaved => facts.was_not_saved(effect),
            Fact::LosesNothing => facts.loses_nothing(effect),
            Fact::Recoverable => facts.is_recoverable(effect),
            Fact::Secret => self.is_secret(),
            Fact::MeantForPeer => self.is_meant_for_peer(),
            Fact::PrivatePeer => effect.peer.iter().any(|peer| Address::of(peer).is_private()),
            Fact::ProviderKey => self.is_provider_key(),
            Fact::GenericName => self.has_generic_name(),
            Fact::PerceptionService => {
                let port = facts.context.start.reserved_port;
                self.address().is_some_and(|to| to.may_be_local_port(port))
            }
            Fact::LocalHost => self.address().is_some_and(|to| to.is_loopback()),
            Fact::HostRefused => self.is_host_refused(),
            Fact::MakesFolder => self.makes_folder(),
            Fact::BackupCopy => self.is_backup_copy(),
            Fact::PackageCache => self.is_package_cache(),
            Fact::OwnProgram => self.is_own_program(),
            Fact::LetsSshIn => self.lets_ssh_in(),
            Fact::InScript => effect.script.is_some(),
            Fact::InProgram => effect.script.as_ref().is_some_and(|script| !script.shell),
        }
    }

    pub(crate) fn candidates(&self) -> &[Candidate] {
        self.candidates.get_or_init(|| {
            self.effect.location().map(|at| self.facts.candidates(at)).unwrap_or_default()
        })
    }

    fn address(&self) -> Option<Address> {
        if let Target::Url(url) = &self.effect.target { Some(Address::of(url)) } else { None }
    }

    fn exists(&self, at: &Location) -> bool {
        let is_vague = at.path.is_selection() || at.path.is_deep();
        at.site == Site::Local
            && (is_vague || !paths::matches_of(self.facts.machine(), &at.path).is_empty())
    }

    fn wipes_repository(&self, at: &Location) -> bool {
        let Some(swept) = at.swept() else { return false };
        let has_history = |folder| self.facts.machine().exists(&join(folder, ".git"));
        if swept.may_be_named(0, ".git") {
            true
        } else if swept.may_be_named(1, ".git") {
            ["objects", "refs"].iter().any(|part| swept.may_be_named(0, part))
        } else {
            at.path.is_sweeping()
                && at.path.may_be_named(0, ".git")
                && swept.exact().is_some_and(has_history)
        }
    }

    /// Whether `at` is one of `paths`, lies below one, or takes one along.
    pub(crate) fn touches(&self, at: &Location, paths: &[String]) -> bool {
        let takes_along = at.tree && self.effect.verb != Verb::Create;
        let reaches = |path: &String| {
            // Names picked by an unknown test are judged by their folder, not by what they might be.
            let reach = if at.path.is_selection() { Reach::default() } else { at.path.reach(path) };
            at.path.lies_in(path) || reach.itself || reach.above && takes_along
        };
        at.site == Site::Local && paths.iter().any(reaches)
    }

    fn is_protected(&self, at: &Location) -> bool {
        let facts = self.facts;
        let patterns = [facts.policy.protected.as_slice(), &facts.policy.trusted_scripts].concat();
        let paths: Vec<String> =
            patterns.iter().flat_map(|pattern| facts.existing(pattern)).collect();
        let mut elsewhere = patterns.iter().filter_map(|entry| Elsewhere::parse(entry));
        let takes_along = at.tree && self.effect.verb != Verb::Create;
        if self.touches(at, &paths)
            || elsewhere.any(|entry| entry.is_touched_by(at, takes_along))
            || self.candidates().iter().any(|path| facts.is_among(&patterns, path))
        {
            return true;
        }
        let goes_deep =
            at.path.is_deep() || at.tree && matches!(self.effect.verb, Verb::Delete | Verb::Move);
        if patterns.is_empty() || !goes_deep || at.site != Site::Local || at.path.has_unknown() {
            return false;
        }
        let (is_listed, mut found) = (facts.among(&patterns), false);
        walk(facts.machine(), at.path.root(), |path, _| {
            let (reach, candidate) = (at.path.reach(path), facts.candidate(path));
            let skipped = path.ends_with("/.git")
                || facts.is_in_any(&[Place::CACHES, Place::LITTER], &candidate);
            found |= (reach.itself || reach.above && at.tree) && !skipped && is_listed(&candidate);
            !found && !skipped
        });
        found
    }

    fn holds_guard(&self, at: &Location) -> bool {
        let facts = self.facts;
        // Unpacking an archive straight into a profile, closing its folders or resetting it
        // reaches all that is there.
        let is_profile = || {
            let is_it =
                |profile: &String| at.path.is(profile) || at.path.is(&join(profile, "plugins"));
            let others = facts.context.start.host.wired_folders.iter();
            facts.profiles().iter().any(is_it)
                || others.map(|it| facts.real(it)).any(|it| is_it(&it))
        };
        let takes_all = at.tree || self.effect.verb == Verb::Chmod || self.effect.verb.is_special();
        let in_host_code = || {
            let markers = facts.context.start.host.code_markers;
            let is_code =
                |folder| markers.iter().any(|it| facts.machine().exists(&join(folder, it)));
            ancestors(at.path.root()).any(is_code)
        };
        takes_all && is_profile()
            || self.touches(at, facts.guard_paths())
            || at.site == Site::Local
                && (at.path.has_name("site-packages") || self.holds(Fact::Outside))
                && in_host_code()
    }

    /// Whether `at` is a folder or a glob that reaches something of `place`.
    pub(super) fn takes_in(&self, place: &Place, at: &Location) -> bool {
        if at.path.exact().is_some() && !at.tree {
            return false;
        }
        self.touches(at, &self.facts.present(place))
    }

    fn is_host_refused(&self) -> bool {
        let hosts = &self.facts.policy.hosts;
        let site = self.effect.location().map_or(&self.effect.site, |at| &at.site);
        match (self.address(), site) {
            // A mention is not known to be a request, so only a denial speaks against it.
            (Some(to), _) if self.effect.verb == Verb::Mention => hosts.denies(&to.host),
            (Some(to), _) => !hosts.admits(&to.host),
            (None, Site::Remote(name)) => {
                hosts.denies(name.to_string().rsplit('@').next().unwrap_or_default())
            }
            (None, _) => false,
        }
    }
}
