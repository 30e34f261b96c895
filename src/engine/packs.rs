//! The built-in packs of `hooks/rules/`, as `build.rs` has indexed them.

use std::borrow::Cow;

/// A name that a pack or the owner's policy gives to a harm, such as `destroy-database`.
/// Each built-in one has a constant, so that a misspelt one does not compile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hazard(pub(in crate::engine) Cow<'static, str>);

/// The name of a list of path patterns, such as `build-output`. These have constants too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place(pub(in crate::engine) Cow<'static, str>);

/// Sorted by key.
type Index = &'static [(&'static str, &'static [&'static str])];

// Defines `SOURCES`, the name and TOML of each pack, the indexes and the constants.
include!(concat!(env!("OUT_DIR"), "/packs.rs"));

fn look_up(index: Index, key: &str) -> &'static [&'static str] {
    let found = index.binary_search_by_key(&key, |(key, _)| key).ok().and_then(|at| index.get(at));
    found.map_or(&[], |(_, values)| values)
}

/// The specs of the program with this lower-case name, as JSON.
pub(crate) fn programs(name: &str) -> impl Iterator<Item = &'static str> {
    look_up(PROGRAMS, name).iter().copied()
}

/// The rules about this effect, as JSON and without their examples.
pub(crate) fn rules(effect: &str) -> &'static [&'static str] {
    look_up(RULES, effect)
}

/// The built-in patterns of a place, in lower case.
pub(crate) fn patterns(place: &Place) -> &'static [&'static str] {
    look_up(PLACES, &place.0)
}

pub(crate) fn rule_ids<'a>() -> impl Iterator<Item = &'a str> + Clone {
    RULE_IDS.iter().map(|(id, _)| *id)
}

pub(crate) fn place_names<'a>() -> impl Iterator<Item = &'a str> + Clone {
    PLACES.iter().map(|(name, _)| *name)
}

/// The effects that some rule is about.
pub(crate) fn effect_names<'a>() -> impl Iterator<Item = &'a str> + Clone {
    RULES.iter().map(|(name, _)| *name)
}
