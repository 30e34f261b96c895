//! Whether a number is said of what it measures. Only a rival counts against it: another subject
//! of the evidence, or another label. Words that name neither are a paraphrase.

use super::read::{Label, Name, Number, Owner, Quantity, Source, Term, Terms, glossary};
use super::record::{Record, Value};
use super::sources::Evidence;
use super::subjects::Subject;
use crate::engine::text;

const QUOTED_CHARS: usize = 80;

/// A value of the evidence that a number of the report may restate.
#[derive(Clone, Copy)]
pub(crate) struct Match<'a> {
    pub evidence: &'a Evidence,
    pub source: &'a Source,
    pub record: &'a Record,
    pub value: &'a Value,
}

impl Match<'_> {
    /// Why `number` is not this value. `quoted` are the numbers of its sentence.
    pub(crate) fn objection(&self, number: &Number, quoted: &[Quantity]) -> Option<String> {
        self.wrong_subject(&number.owner, number.quantity, &[])
            .or_else(|| self.wrong_label(number, quoted))
    }

    /// `fellows` are the operands of the same working. Their subjects are no rivals.
    pub(crate) fn wrong_subject(
        &self,
        owner: &Owner,
        claimed: Quantity,
        fellows: &[Self],
    ) -> Option<String> {
        let subjects = &self.evidence.subjects;
        let is_stranger =
            |it: &&Subject| !fellows.iter().any(|fellow| it.sources.contains(fellow.source));
        let rival = |name| {
            subjects
                .called(name)
                .filter(is_stranger)
                .find(|it| self.is_rival(it, name, owner, claimed))
        };
        let rival = owner.names.iter().filter(|_| !self.value.is_whole).filter_map(rival);
        // Of "node pi-2", both words call up a rival, and the second the right one.
        let rival = rival.max_by_key(|it| it.name.iter().all(|term| owner.words.contains(term)))?;
        Some(format!(
            "is said of {}, but {} is about {}; name that in the number's own clause, or quote and \
             cite a number of {0}",
            quote(&rival.text),
            self.evidence.name(self.source),
            quote(&self.record.topic.text),
        ))
    }

    fn is_rival(&self, other: &Subject, name: &Name, owner: &Owner, claimed: Quantity) -> bool {
        let own = || self.evidence.subjects.of(self.source);
        let is_own = |term: &Term| own().any(|subject| subject.words.contains(term));
        let names_other = other
            .name
            .iter()
            .any(|term| !is_own(term) && (owner.words.contains(term) || name.term == *term))
            || other.name.len() > 1 && !is_own(&name.term);
        let mut titles = own().flat_map(|subject| &subject.titles).filter(|term| !term.is_known());
        // "Kopia's backup" is not "last restic backup", though both are backups.
        let is_others = |term: &Term| {
            other.words.contains(term)
                || name.has.contains(term) && own().all(|it| it.name.first() != Some(term))
        };
        let names_own = titles.any(|term| owner.words.contains(term) && !is_others(term));
        if own().next().is_none() || !names_other || names_own {
            return false;
        }
        // It is true of the other as well.
        if self
            .values(other)
            .any(|value| claimed.restates(&value.quantity) && self.shares_label(value))
        {
            return false;
        }
        let alike = || self.values(other).filter(|value| self.is_alike(value));
        let is_parallel =
            alike().any(|it| self.shares_label(it) || !it.label.is_disjoint(&owner.words));
        match (other.is_proper, own().any(|subject| subject.is_proper)) {
            // "Caddy would serve 14 sites" takes over a task, "Caddy would use 187 MiB" a result.
            _ if owner.is_modal => {
                let names_label =
                    self.value.label.iter().any(|it| !it.is_known() && owner.words.contains(it));
                !claimed.is_countable() && !names_label && alike().next().is_some()
            }
            (true, true) => true,
            // "The backup took 38 min" may well be restic's.
            (true, false) => alike().next().is_some(),
            (false, _) => {
                // "Dataset photos" and "dataset media" are two of a kind.
                let is_sibling = own().any(|it| it.name.first() == other.name.first());
                is_parallel
                    || is_sibling
                    || (name.is_bare && self.evidence.subjects.is_first_name(other, name))
            }
        }
    }

    fn shares_label(&self, other: &Value) -> bool {
        !self.value.words.is_disjoint(&other.words)
            || self.value.is_unlabelled() && other.is_unlabelled()
    }

    fn wrong_label(&self, number: &Number, quoted: &[Quantity]) -> Option<String> {
        let Label { sure, near, verb, carried, .. } = &number.label;
        let claimed = number.quantity;
        let rivals = self.rivals().filter(|other| !claimed.restates(&other.quantity));
        let rivals =
            rivals.filter(|it| self.prefers(it, sure, near) || self.prefers(it, verb, verb));
        // The reason quotes the one whose label is most nearly spelt out.
        let rival = rivals.min_by_key(|it| it.label.difference(near).count());
        let rival = rival.or_else(|| self.carried_rival(carried, quoted));
        let contrary = || sure.iter().find(|term| self.is_contrary(term, near));
        let other = match rival {
            Some(other) => format!("the words here name {}", quote(&other.text)),
            None => format!("the words here say `{}`", contrary().and_then(Term::known)?),
        };
        Some(self.mislabelled(&other))
    }

    /// The value that `words` name in place of this one, unless the sentence quotes that too.
    pub(crate) fn carried_rival(&self, words: &Terms, quoted: &[Quantity]) -> Option<&Value> {
        let is_quoted = |other: &Value| quoted.iter().any(|it| it.restates(&other.quantity));
        let mut rivals = self.record.values.iter().filter(|it| self.is_alike(it) && !is_quoted(it));
        rivals.find(|other| self.prefers(other, words, words))
    }

    /// Why a share with this `label` cannot be of this value: `used / size` is not what is free.
    pub(crate) fn contrary_share(&self, label: &Label) -> Option<String> {
        let is_said =
            |term: &Term| label.sure.contains(term) && self.is_contrary(term, &label.near);
        let said =
            [glossary::USE, glossary::FREE].into_iter().find(|it| is_said(&Term::Known(it)))?;
        Some(self.mislabelled_operand(&format!("the words here say `{said}`")))
    }

    pub(crate) fn mislabelled_operand(&self, other: &str) -> String {
        format!("is worked out from a number that {}", self.mislabelled(other))
    }

    fn mislabelled(&self, other: &str) -> String {
        format!(
            "is {} in {}, but {other}; write the source's own label beside the number",
            quote(&self.value.text),
            self.evidence.name(self.source),
        )
    }

    /// The values of the same kind and the same subject.
    fn rivals(&self) -> impl Iterator<Item = &Value> {
        let subjects = self.evidence.subjects.of(self.source).filter(|subject| subject.is_proper);
        let further =
            subjects.filter(|_| !self.value.label.is_empty()).flat_map(|it| self.values(it));
        self.record.values.iter().chain(further).filter(|other| self.is_alike(other))
    }

    fn values<'s>(&'s self, subject: &'s Subject) -> impl Iterator<Item = &'s Value> {
        let records = subject.sources.iter().filter_map(|source| self.evidence.record(source));
        records.flat_map(|record| &record.values)
    }

    fn is_alike(&self, other: &Value) -> bool {
        other.quantity.is_same_kind(&self.value.quantity)
    }

    /// Whether one of the `sure` words is the label of `other` alone, and none `near` this value's.
    fn prefers(&self, other: &Value, sure: &Terms, near: &Terms) -> bool {
        let own = &self.value.words;
        let differences: Vec<_> = other.label.difference(own).collect();
        // A size or any resource can be "used", so that word alone picks no other over it.
        let is_usable = own.iter().filter_map(Term::known).any(glossary::is_usable);
        let tells = |term: &Term| {
            term.known() != Some(glossary::USE) || differences.len() == 1 || !is_usable
        };
        let is_others = |term| other.words.contains(term) || other.implied.contains(term);
        differences.iter().any(|term| sure.contains(term) && tells(term))
            && !near.iter().any(|term| own.contains(term) && !is_others(term))
    }

    /// p99 is not p95, whether or not the record has one.
    fn is_contrary(&self, term: &Term, near: &Terms) -> bool {
        let own = &self.value.words;
        // An index uses its size, but nothing does that has a part free.
        let [used, size, free] = [glossary::USE, glossary::SIZE, glossary::FREE].map(Term::Known);
        let has_room = || self.record.values.iter().any(|it| it.label.contains(&free));
        let excludes = |label: &&Term| {
            label.excludes(term) || (*term == used && **label == size && has_room())
        };
        let contraries: Vec<_> = own.iter().filter(excludes).collect();
        !own.contains(term)
            && !contraries.is_empty()
            && !contraries.iter().any(|label| near.contains(label))
    }
}

pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text::one_line(text, QUOTED_CHARS))
}
