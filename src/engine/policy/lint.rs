//! The mistakes in a policy that its types cannot catch. None of them may be ignored.

use super::{Elsewhere, Fact, PRESETS, Policy, Rule};
use crate::engine::effects::Verb;
use crate::engine::effects::spec::{FormEffect, Program};
use crate::engine::path::below_profile_anchor;
use crate::engine::{packs, text};

pub(crate) struct Mistake {
    /// As it stands in the file.
    word: String,
    pub message: String,
}

impl Mistake {
    /// Where the word first stands outside a comment.
    pub(crate) fn offset_in(&self, text: &str) -> usize {
        let in_comment = |at: usize| {
            text[..at].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('#'))
        };
        let is_part = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
        let whole = |at: usize| {
            !text[..at].ends_with(is_part) && !text[at + self.word.len()..].starts_with(is_part)
        };
        text.match_indices(&self.word)
            .map(|(at, _)| at)
            .find(|at| !in_comment(*at) && whole(*at))
            .unwrap_or(0)
    }
}

fn mistake(word: &str, message: String) -> Option<Mistake> {
    Some(Mistake { word: word.into(), message })
}

fn unknown<'a>(
    kind: &str,
    word: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Option<Mistake> {
    if known.clone().any(|known| known == word) {
        return None;
    }
    let hint = text::hint(word, known);
    mistake(word, format!("unknown {kind} `{word}`{}", hint.unwrap_or_default()))
}

pub(crate) fn first_mistake(policy: &Policy) -> Option<Mistake> {
    let presets = PRESETS.iter().map(|(name, _)| *name);
    let ids = packs::rule_ids().chain(policy.rules.iter().map(|rule| rule.id.as_str()));
    let mut named_ids = policy
        .verdicts
        .keys()
        .chain(policy.unless.keys())
        .chain(policy.exceptions.iter().map(|exception| &exception.rule));
    let confine = policy.confine.as_ref();
    let relative = policy
        .workspaces
        .iter()
        .chain(policy.editable.iter().filter(|entry| entry.contains(':')))
        .filter(|entry| Elsewhere::parse(entry).is_none())
        .chain(confine.iter().flat_map(|confine| &confine.reads))
        .find(|path| !path.starts_with(['/', '~']) && below_profile_anchor(path).is_none());
    let patterns = [
        &policy.workspaces,
        &policy.editable,
        &policy.protected,
        &policy.secrets,
        &policy.trusted_scripts,
        &policy.undo.exclude,
    ];
    // A target may also be a variable, or a command.
    let targets = policy.exceptions.iter().map(|exception| &exception.target);
    let allowed_paths = targets.filter(|target| target.contains('/') && !target.contains(' '));
    let unexpanded = patterns
        .into_iter()
        .flatten()
        .chain(allowed_paths)
        .find(|path| path.starts_with('$') && below_profile_anchor(path).is_none());
    let climbing = patterns.into_iter().flatten().find(|path| path.split('/').next() == Some(".."));
    let address = policy
        .hosts
        .allow
        .iter()
        .flatten()
        .chain(&policy.hosts.deny)
        .chain(confine.iter().flat_map(|confine| &confine.private_hosts))
        .find(|host| host.contains('/') || host.matches(':').count() == 1);
    (policy.extends.as_ref().and_then(|preset| unknown("preset", preset, presets)))
        .or_else(|| {
            unexpanded.and_then(|path| {
                mistake(
                    path,
                    format!("`{path}`: variables are not expanded; start with `~/` or `/`"),
                )
            })
        })
        .or_else(|| {
            relative.or(climbing).and_then(|path| {
                mistake(path, format!("the folder `{path}` must start with `~/` or `/`"))
            })
        })
        .or_else(|| {
            address.and_then(|host| {
                mistake(
                    host,
                    format!("`{host}` is not a host name; leave out the scheme, port and path"),
                )
            })
        })
        .or_else(|| {
            let confine = confine?;
            confine.options.keys().find_map(|key| unknown("listed program", key, confine.keys()))
        })
        .or_else(|| named_ids.find_map(|id| unknown("rule", id, ids.clone())))
        .or_else(|| policy.programs.iter().find_map(|program| in_program(program, policy)))
        .or_else(|| policy.rules.iter().find_map(|rule| in_own_rule(rule, policy)))
        .or_else(|| in_unless(policy))
        .or_else(|| unused_place(policy))
}

fn added_conditions(policy: &Policy) -> impl Iterator<Item = &str> + Clone {
    let words = policy.unless.values().flatten().flat_map(|words| words.iter());
    words.map(|word| word.trim_start_matches('!'))
}

fn in_unless(policy: &Policy) -> Option<Mistake> {
    if let Some((id, _)) =
        policy.unless.iter().find(|(_, all)| all.iter().any(|it| it.iter().next().is_none()))
    {
        return mistake(
            id,
            format!("an empty condition always holds; set `{id}` under [verdicts]"),
        );
    }
    let places = policy.places.keys().map(String::as_str).chain(packs::place_names());
    let facts = Fact::ALL.iter().map(|fact| fact.name());
    let known = places.chain(facts).chain(Verb::names()).chain(packs::effect_names());
    added_conditions(policy).find_map(|word| unknown("fact or place", word, known.clone()))
}

/// A place that is not built in, and that no rule names, is most likely a misspelt one that is.
fn unused_place(policy: &Policy) -> Option<Mistake> {
    let named = policy.rules.iter().flat_map(|rule| rule.places());
    let known = named.chain(added_conditions(policy)).chain(packs::place_names());
    policy.places.keys().find_map(|place| unknown("place", place, known.clone()))
}

/// An effect that no rule is about would be allowed without a word.
pub(crate) fn in_program(program: &Program, policy: &Policy) -> Option<Mistake> {
    let judged = policy
        .rules
        .iter()
        .flat_map(|rule| &rule.effects)
        .map(Verb::name)
        .chain(packs::effect_names());
    program.does.iter().find_map(|form| match &form.effect {
        FormEffect::Verb(verb @ Verb::Hazard(_)) => unknown("effect", verb.name(), judged.clone()),
        _ => None,
    })
}

fn in_own_rule(rule: &Rule, policy: &Policy) -> Option<Mistake> {
    let namesakes = packs::rule_ids().chain(policy.rules.iter().map(|rule| rule.id.as_str()));
    if namesakes.filter(|id| *id == rule.id).count() > 1 {
        return mistake(
            &rule.id,
            format!("there is a rule `{}` already; change its verdict under [verdicts]", rule.id),
        );
    }
    // Only the syntax: building the expression costs more than the rest of a call.
    if let Some(pattern) = &rule.matches
        && let Err(error) = regex_syntax::ast::parse::Parser::new().parse(pattern)
    {
        return mistake(
            &rule.id,
            format!(
                "`matches` of the rule `{}` is no regular expression: {}",
                rule.id,
                error.kind()
            ),
        );
    }
    in_rule(rule, policy)
}

pub(crate) fn in_rule(rule: &Rule, policy: &Policy) -> Option<Mistake> {
    let reported = policy.programs.iter().flat_map(|program| &program.does).filter_map(|form| {
        match &form.effect {
            FormEffect::Verb(verb) => Some(verb.name()),
            _ => None,
        }
    });
    let effects = reported.chain(Verb::names()).chain(packs::effect_names());
    let places = policy.places.keys().map(String::as_str).chain(packs::place_names());
    let mut own = rule.effects.iter().map(Verb::name);
    let conditions = places.chain(Fact::ALL.iter().map(|fact| fact.name())).chain(own.clone());
    (own.find_map(|effect| unknown("effect", effect, effects.clone())))
        .or_else(|| rule.places().find_map(|it| unknown("fact or place", it, conditions.clone())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::policy::Pack;

    #[test]
    fn every_built_in_rule_has_examples_and_names_only_what_exists() {
        let (policy, mut ids) = (Policy::default(), std::collections::HashSet::new());
        for (name, pack) in Pack::built_in().unwrap() {
            let programs = pack.programs.iter().filter_map(|program| in_program(program, &policy));
            let mistake =
                programs.chain(pack.rules.iter().filter_map(|rule| in_rule(rule, &policy))).next();
            assert_eq!(mistake.map(|mistake| mistake.message), None, "{name}");
            for rule in pack.rules {
                let has_examples = !rule.stops.is_empty() && !rule.passes.is_empty();
                assert!(has_examples, "{} lacks examples", rule.id);
                assert!(ids.insert(rule.id.clone()), "{} stands twice", rule.id);
            }
        }
    }
}
