//! The built-in packs of `hooks/rules/`, as `build.rs` has indexed them.

/// Sorted by key.
type Index = &'static [(&'static str, &'static [&'static str])];

// Defines `SOURCES`, the name and TOML of each pack, and the indexes.
include!(concat!(env!("OUT_DIR"), "/packs.rs"));

fn look_up(index: Index, key: &str) -> &'static [&'static str] {
    let found = index.binary_search_by_key(&key, |(key, _)| key).ok().and_then(|at| index.get(at));
    found.map_or(&[], |(_, values)| values)
}

/// The specs of the program with this lower-case name, as JSON.
pub fn programs(name: &str) -> impl Iterator<Item = &'static str> {
    look_up(PROGRAMS, name).iter().copied()
}

/// The rules about this effect, as JSON and without their examples.
pub fn rules(effect: &str) -> &'static [&'static str] {
    look_up(RULES, effect)
}

/// The patterns of the place with this name, in lower case.
pub fn place(name: &str) -> &'static [&'static str] {
    look_up(PLACES, name)
}

pub fn rule_ids<'a>() -> impl Iterator<Item = &'a str> + Clone {
    RULE_IDS.iter().map(|(id, _)| *id)
}

pub fn place_names<'a>() -> impl Iterator<Item = &'a str> + Clone {
    PLACES.iter().map(|(name, _)| *name)
}

/// The effects that some rule is about.
pub fn effect_names<'a>() -> impl Iterator<Item = &'a str> + Clone {
    RULES.iter().map(|(name, _)| *name)
}
