//! Which forms of a program spec fit one call, and which arguments they select.

use super::Call;
use crate::engine::effects::arguments::{Arguments, Operand, alternatives};
use crate::engine::effects::bash::State;
use crate::engine::effects::spec::{Form, FormEffect, Selector};
use crate::engine::effects::verb::Verb;
use crate::engine::text::wildcard;
use crate::engine::value::marks::{Marked, MarkedText};

/// No command's name has more words than this.
const MAX_LEADING_WORDS: usize = 10;

/// A form that fits a call.
pub(super) struct Fit<'c> {
    pub form: &'c Form,
    /// Its operands are those after the form's words.
    pub parsed: Arguments<'c>,
    /// The arguments from a wrapped command's name on.
    pub command: &'c [MarkedText],
    pub state: State,
}

pub(super) fn fits<'c>(call: Call<'c>) -> impl Iterator<Item = Fit<'c>> {
    let plain = call.parse();
    call.spec.does.iter().filter_map(move |form| {
        let mut parsed = match form.valued.as_str() {
            "" if leading(&form.words.iter().collect::<Vec<_>>(), &plain.operands).is_none() => {
                return None;
            }
            more => Arguments::parse(call.words, call.syntax().and_valued(more)),
        };
        parsed.operands.drain(..leading(&form.words.iter().collect::<Vec<_>>(), &parsed.operands)?);
        let mut fit = Fit { form, parsed, command: &[], state: State::default() };
        if fit.takes_the_rest() {
            let start = match form.on.0.contains(&Selector::Separator) {
                true => fit.parsed.separator? + 1,
                false => fit
                    .parsed
                    .operands
                    .get(form.skip)
                    .map_or(call.words.len(), |operand| operand.index),
            };
            fit.parsed.flags.retain(|flag| flag.index < start);
            fit.command = call.words.get(start..)?;
        }
        fit.state = call.moved(&fit.parsed);
        fit.holds(call).then_some(fit)
    })
}

/// How many operands the form's words take up, if they match.
fn leading(words: &[&str], operands: &[Operand]) -> Option<usize> {
    let Some((word, later_words)) = words.split_first() else { return Some(0) };
    let operands = operands.get(..MAX_LEADING_WORDS).unwrap_or(operands);
    if *word == "**" {
        return (0..=operands.len())
            .find_map(|skipped| Some(skipped + leading(later_words, operands.get(skipped..)?)?));
    }
    let (operand, later) = operands.split_first()?;
    let taken = is_any_of(word, operand.text).then(|| leading(later_words, later)).flatten();
    Some(1 + taken.or_else(|| leading(words, later).filter(|_| operand.doubtful))?)
}

fn is_any_of(patterns: &str, text: &str) -> bool {
    text.len() < 1024 && {
        let text = text.unglobbed().to_lowercase();
        alternatives(&patterns.to_lowercase()).any(|pattern| wildcard(pattern, &text))
    }
}

/// What follows `prefix` in an operand. A tag such as `MEDIA:` may stand anywhere in a message.
fn after_prefix<'c>(prefix: &str, operand: &'c str) -> Vec<&'c str> {
    let words = operand.split(|c: char| c.is_whitespace() && prefix.ends_with(':'));
    words.filter_map(|word| word.strip_prefix(prefix)).collect()
}

/// The same in an option's value, as in `-o ProxyCommand=…`, where a space does for the `=`.
fn setting<'c>(prefix: &str, value: &'c str) -> Option<&'c str> {
    let (start, rest) = value.split_at_checked(prefix.len())?;
    start.replace(' ', "=").eq_ignore_ascii_case(prefix).then_some(rest)
}

impl<'c> Fit<'c> {
    pub(super) fn takes_the_rest(&self) -> bool {
        matches!(self.form.effect, FormEffect::Wrap | FormEffect::Shell)
            && self.form.on.0.iter().all(|selector| *selector == Selector::Separator)
    }

    pub(super) fn does_the_same_as(&self, other: &Self) -> bool {
        std::ptr::eq(self.form, other.form) && self.command.len() == other.command.len() && {
            let (mine, theirs) = (self.selected(), other.selected());
            // An effect on all operands has nothing to add if there are fewer of them.
            mine == theirs
                || self.form.on.0 == [Selector::Operands]
                    && !mine.is_empty()
                    && mine.len() < theirs.len()
        }
    }

    fn holds(&mut self, call: Call) -> bool {
        let form = self.form;
        let present = |parsed: &Arguments, wanted: &str| {
            alternatives(wanted).any(|wanted| match wanted.starts_with('-') {
                true => parsed.has(wanted),
                false => parsed.operands.iter().any(|operand| is_any_of(wanted, operand.text)),
            })
        };
        let only_reads = matches!(
            form.effect,
            FormEffect::Print | FormEffect::Fetch | FormEffect::Verb(Verb::Read | Verb::Show)
        );
        // BSD tools take a late `--help` for a file, so it excuses only what is not done to files.
        let asks_for_help =
            matches!(form.effect, FormEffect::PrintToken | FormEffect::Verb(Verb::Hazard(_)))
                && (self.parsed.surely_has("--help -help")
                    || matches!(call.words, [only] if only.unglobbed() == "-?"));
        let excused = asks_for_help || !only_reads && call.is_harmless(&self.parsed);
        let rules_out = |unwanted| {
            let is_operand =
                |it: &Operand| is_any_of(unwanted, it.text) && !it.text.starts_with('-');
            self.parsed.surely_has(unwanted) || self.parsed.operands.iter().any(is_operand)
        };
        if excused || form.without.iter().any(rules_out) {
            return false;
        }
        self.parsed.complete(alternatives(form.with.as_str()).chain(form.tree.iter()));
        form.with.iter().all(|wanted| present(&self.parsed, wanted))
            && form.operands.is_none_or(|wanted| wanted == (self.parsed.operands.len() > form.skip))
            && (form.env.as_str().is_empty()
                || form.env.iter().any(|name| call.state.assigned.contains(name)))
            && (form.effect != FormEffect::Shell
                || self.takes_the_rest()
                || !self.selected().is_empty())
    }

    /// The arguments that the form's `on` selects.
    pub(super) fn selected(&self) -> Vec<&'c str> {
        let operands = self.parsed.texts();
        let select = |selector: &'c Selector| -> Vec<&'c str> {
            let all = operands.iter().copied();
            match selector {
                Selector::Operands => all.collect(),
                Selector::First => all.take(1).collect(),
                Selector::Second => all.skip(1).take(1).collect(),
                Selector::Rest => all.skip(1).collect(),
                Selector::Last => all.rev().take(1).collect(),
                Selector::AllButLast => all.take(operands.len().saturating_sub(1)).collect(),
                Selector::Stdin | Selector::Separator => Vec::new(),
                Selector::Option(name) => self.parsed.values(name),
                Selector::Prefix(prefix) => {
                    let values = self.parsed.flags.iter().filter_map(|flag| flag.value);
                    let settings = values.filter_map(|value| setting(prefix, value));
                    all.flat_map(|operand| after_prefix(prefix, operand)).chain(settings).collect()
                }
                Selector::Path(path) => vec![path],
            }
        };
        let selected: Vec<_> = self.form.on.0.iter().flat_map(select).collect();
        if selected.is_empty() {
            self.form.default.as_deref().into_iter().collect()
        } else {
            selected
        }
    }
}
