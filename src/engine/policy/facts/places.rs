//! Which named places and which of the owner's paths a path lies in.

use std::rc::Rc;

use super::Facts;
use crate::engine::effects::{Location, Site, paths};
use crate::engine::packs::{self, Place};
use crate::engine::path::{
    Anchors, Candidate, PathPattern, below, below_profile_anchor, join, public,
};
use crate::engine::text::spelling::spell;

impl Facts<'_> {
    fn anchors(&self) -> &Anchors {
        let spellings = |path: &str| {
            [&self.real(path), path].map(|path| public(path).to_ascii_lowercase()).to_vec()
        };
        let start = self.context.start;
        self.known.anchors.get_or_init(|| Anchors {
            user: spellings(&start.user_home_as_set),
            profiles: spellings(&start.host.root),
            moved: (start.host.moved.iter())
                .flat_map(|(actual, usual)| {
                    let usual = public(usual).to_ascii_lowercase();
                    spellings(actual).into_iter().map(move |actual| (actual, usual.clone()))
                })
                .collect(),
        })
    }

    pub(crate) fn candidate(&self, path: &str) -> Candidate {
        self.anchors().candidate(path)
    }

    pub(crate) fn candidate_for(&self, pattern: &PathPattern) -> Candidate {
        self.anchors().candidate_for(pattern)
    }

    /// The paths that `at` may mean: as written, with links followed, and what its globs match.
    pub(crate) fn candidates(&self, at: &Location) -> Vec<Candidate> {
        let mut patterns = vec![at.path.clone(), at.spelt.clone()];
        patterns.extend(at.path.without_stars());
        if at.path.has_wildcard() && at.site == Site::Local {
            let matches = paths::matches_of(self.machine(), &at.path).into_iter();
            let both = matches.flat_map(|path| [self.real(&path), path]);
            patterns.extend(both.map(|path| PathPattern::of(&path)));
        }
        patterns.dedup();
        patterns.iter().map(|pattern| self.candidate_for(pattern)).collect()
    }

    pub(crate) fn is_in(&self, place: &Place, candidate: &Candidate) -> bool {
        let own = self.policy.places.get(&*place.0).map(|own| self.patterns(own));
        let built_in = packs::patterns(place).iter().copied();
        candidate.is_in(own.iter().flatten().map(String::as_str).chain(built_in))
    }

    pub(crate) fn is_in_any(&self, places: &[Place], candidate: &Candidate) -> bool {
        places.iter().any(|place| self.is_in(place, candidate))
    }

    /// Whether `candidate` is among some paths of the owner's policy.
    pub(crate) fn is_among(&self, patterns: &[String], candidate: &Candidate) -> bool {
        !patterns.is_empty() && self.among(patterns)(candidate)
    }

    /// The same test, made ready for many paths.
    pub(crate) fn among(&self, patterns: &[String]) -> impl Fn(&Candidate) -> bool + use<> {
        let patterns = self.patterns(patterns);
        move |candidate| candidate.is_in(patterns.iter().map(String::as_str))
    }

    /// The owner's patterns in lower case. A link stands for what it leads to as well, and a bare
    /// name for a folder too.
    fn patterns(&self, written: &[String]) -> Vec<String> {
        let more = |pattern: &String| match self.anchored(pattern) {
            Some(path) => self.real(&path),
            None => format!("{}/", pattern.trim_start_matches("./")),
        };
        let spellings = written
            .iter()
            .flat_map(|pattern| [pattern.trim_start_matches("**/").to_owned(), more(pattern)]);
        spellings.map(|pattern| pattern.to_ascii_lowercase()).collect()
    }

    /// A pattern that starts at `/`, `~` or `$HERMES`, spelt out for this profile.
    pub(crate) fn anchored(&self, pattern: &str) -> Option<String> {
        let (pattern, start) = (&*spell(pattern.as_bytes()), self.context.start);
        let in_profile = |rest| join(&self.real(&start.host.profile), rest);
        let path = (pattern.starts_with('/').then(|| pattern.into()))
            .or_else(|| below(pattern, "~").map(|rest| join(&start.user_home, rest)))
            .or_else(|| below_profile_anchor(pattern).map(in_profile))?;
        let mut moved = start.host.moved.iter();
        let actual =
            moved.find_map(|(actual, usual)| Some(join(actual, below(&path, &self.real(usual))?)));
        actual.or(Some(path))
    }

    /// The real paths that an anchored pattern stands for. Only one with a glob needs to exist.
    pub(crate) fn existing(&self, pattern: &str) -> Vec<String> {
        let paths = match self.anchored(pattern) {
            Some(path) if path.contains('*') => {
                paths::matches_of(self.machine(), &PathPattern::glob(&path))
            }
            path => path.into_iter().collect(),
        };
        paths.iter().map(|path| self.real(path)).collect()
    }

    /// The real paths of all that `place` holds on this machine.
    pub(super) fn present(&self, place: &Place) -> Rc<[String]> {
        let mut known = self.known.present.borrow_mut();
        Rc::clone(known.entry(place.clone()).or_insert_with(|| {
            let paths = packs::patterns(place).iter().flat_map(|pattern| self.existing(pattern));
            paths.filter(|path| self.machine().exists(path)).collect()
        }))
    }

    /// The folder of each of the host's profiles.
    pub(crate) fn profiles(&self) -> Vec<String> {
        let root = self.real(&self.context.start.host.root);
        let named = PathPattern::all_in(&join(&root, "profiles"));
        [root].into_iter().chain(paths::matches_of(self.machine(), &named)).collect()
    }

    /// The files with these names in each profile.
    pub(crate) fn in_each_profile(&self, names: &[&str]) -> Vec<String> {
        let inside =
            |profile: &String| Vec::from_iter(names.iter().map(|name| join(profile, name)));
        self.profiles().iter().flat_map(inside).collect()
    }

    /// Where the files that the guard depends on really lie.
    pub(crate) fn guard_paths(&self) -> &[String] {
        self.known.guard_paths.get_or_init(|| {
            let start = self.context.start;
            let wiring = self.in_each_profile(start.host.wiring).into_iter();
            let settings = start.host.settings.iter().filter(|path| self.machine().exists(path));
            let all = wiring.chain(settings.chain(&start.own_files).cloned());
            all.flat_map(|path| [self.real(&path), path]).collect()
        })
    }
}
