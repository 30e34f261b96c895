//! A path that may hold wildcards and unknown parts, and the questions that one can ask of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::glob::{self, Reach, is_sweeping, matches, matches_name};
use super::{ancestors, below, components, public};
use crate::engine::value::Value;
use crate::engine::value::marks::{ALL, DEEP, Marked, STAR, is_unknown};

/// It is absolute, unless it starts with something unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PathPattern(Value);

impl PathPattern {
    /// The pattern for this one spelt path.
    pub fn of(path: &str) -> Self {
        Self(Value::spelt(path))
    }

    /// `path` with its `*`, `?` and `[` made live.
    pub(crate) fn glob(path: &str) -> Self {
        Self::from_marked(&Value::spelt(path).marked().globbed())
    }

    /// Everything that lies directly in `folder`, hidden or not.
    pub(crate) fn all_in(folder: &str) -> Self {
        Self::from_marked(&super::join(Value::spelt(folder).marked(), &ALL.to_string()))
    }

    pub(crate) fn unknown() -> Self {
        Self(Value::unknown())
    }

    pub fn exact(&self) -> Option<&str> {
        self.0.exact()
    }

    pub(crate) fn is(&self, path: &str) -> bool {
        self.exact() == Some(path)
    }

    /// The folders that lead up to the first part that is not exact; all of an exact path.
    pub(crate) fn root(&self) -> &str {
        glob::exact_root(self.marked())
    }

    pub(crate) fn has_unknown(&self) -> bool {
        self.0.has_unknown()
    }

    pub(crate) fn has_wildcard(&self) -> bool {
        self.marked().has_wildcard()
    }

    pub(crate) fn has_made_up_part(&self) -> bool {
        self.0.has_made_up_part()
    }

    /// Whether it goes through any number of folders, as `find` does.
    pub(crate) fn is_deep(&self) -> bool {
        self.marked().contains(DEEP)
    }

    pub(crate) fn is_selection(&self) -> bool {
        self.0.is_selection()
    }

    /// Whether its last name stands for everything in a folder, or for all that is hidden there.
    pub(crate) fn is_sweeping(&self) -> bool {
        is_sweeping(self.marked().file_name())
    }

    /// Before bash 5.2, `.*` matches `..`.
    pub(crate) fn may_climb(&self) -> bool {
        components(self.marked()).any(|name| name.starts_with('.') && matches(name, ".."))
    }

    pub(crate) fn depth(&self) -> usize {
        components(self.marked()).count()
    }

    /// Itself, then each folder above it.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = Self> {
        ancestors(self.marked()).map(Self::from_marked)
    }

    /// Whether one of its names is `name`, in any letter case.
    pub(crate) fn has_name(&self, name: &str) -> bool {
        components(self.marked()).any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Whether the name that stands `up` places from its end can be `name`. A hidden one must be
    /// asked for with a dot. `name` is in lower case, which macOS does not tell from any other.
    pub(crate) fn may_be_named(&self, up: usize, name: &str) -> bool {
        components(self.marked()).nth_back(up).is_some_and(|own| {
            own.starts_with('.') == name.starts_with('.') && matches_name(&own.to_lowercase(), name)
        })
    }

    /// How it stands to the exact `path`.
    pub(crate) fn reach(&self, path: &str) -> Reach {
        glob::reach(self.marked(), path)
    }

    /// Whether it can be `path` or a folder above it.
    pub(crate) fn takes(&self, path: &str) -> bool {
        self.reach(path) != Reach::default()
    }

    /// Whether it can be `folder` or lie below it.
    pub(crate) fn may_lie_in(&self, folder: &str) -> bool {
        ancestors(self.marked()).any(|pattern| glob::reach(pattern, folder).itself)
    }

    /// Whether it is sure to be `folder` or to lie below it.
    pub(crate) fn lies_in(&self, folder: &str) -> bool {
        below(self.marked(), folder).is_some()
    }

    /// What is left of it below `folder`: empty for the folder itself.
    pub(crate) fn below(&self, folder: &str) -> Option<Self> {
        below(self.marked(), folder).map(Self::from_marked)
    }

    /// The same path below another folder, if it lies in `from`.
    pub(crate) fn moved(&self, from: &str, to: &str) -> Option<Self> {
        let rest = self.marked().strip_prefix(from).filter(|_| self.lies_in(from))?;
        Some(Self::from_marked(&format!("{}{rest}", Value::spelt(to).marked())))
    }

    /// What follows its unknown start, if it has one.
    pub(crate) fn after_unknown_start(&self) -> Option<Self> {
        let rest = self.marked().strip_prefix(is_unknown)?;
        Some(Self::from_marked(rest.trim_start_matches('/')))
    }

    pub(crate) fn is_hidden(&self) -> bool {
        self.marked().starts_with('.')
    }

    pub(crate) fn public(&self) -> Self {
        Self::from_marked(public(self.marked()))
    }

    /// The folder that it takes away, if `tree`, or empties, provided that it is sure to.
    pub(crate) fn swept(&self, tree: bool) -> Option<Self> {
        if !(tree || self.is_deep()) || self.is_selection() || self.has_unknown() {
            return None;
        }
        let mut path = self.marked();
        while let Some((folder, name)) = path.rsplit_once('/')
            && (is_sweeping(name) || name.contains(DEEP))
        {
            path = if folder.is_empty() { "/" } else { folder };
        }
        Some(Self::from_marked(path))
    }

    /// `.env*` means `.env` whether or not there is one. `*` alone means nothing in particular.
    pub(crate) fn without_stars(&self) -> Option<Self> {
        let is_named = self.has_wildcard() && !self.marked().file_name().starts_with([STAR, ALL]);
        is_named.then(|| Self::from_marked(&self.marked().replace([STAR, ALL], "")))
    }

    pub(in crate::engine) fn from_marked(text: &str) -> Self {
        Self(Value::from_marked(text))
    }

    pub(in crate::engine) fn marked(&self) -> &str {
        self.0.marked()
    }
}

impl From<Value> for PathPattern {
    fn from(value: Value) -> Self {
        Self(value)
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
