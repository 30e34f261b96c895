//! The things that the evidence is about, and the words by which a report may name each.

use std::collections::{BTreeMap, HashMap};

use super::read::{Name, Source, Term, Terms, Topic, Vocabulary};
use super::record::Record;

/// A first word this long names its subject alone: "Immich" for `immich-server`, but not "home".
const TELLING_LENGTH: usize = 5;
/// How many subjects with one word in common, and how many records of one, are looked at.
const MOST_ALIKE: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Subject {
    pub name: Vec<Term>,
    /// The name as the evidence first writes it.
    pub text: String,
    /// It is surely a name. Otherwise it is the words that open a fact, such as "root disk".
    pub is_proper: bool,
    /// The opening words of its records.
    pub titles: Terms,
    /// Every word in its records.
    pub words: Terms,
    pub sources: Vec<Source>,
}

#[derive(Debug, Default)]
pub(crate) struct Subjects {
    all: Vec<Subject>,
    by_word: HashMap<Term, Vec<usize>>,
    by_source: BTreeMap<Source, Vec<usize>>,
    pub vocabulary: Vocabulary,
}

impl Subjects {
    pub(crate) fn new<'a>(records: impl Iterator<Item = (Source, &'a Record)>) -> Self {
        let (mut subjects, mut places) = (Self::default(), HashMap::new());
        for (source, record) in records {
            for Naming { name, text, keys, is_proper } in names(&record.topic) {
                let place =
                    *places.entry(name.clone()).or_insert_with(|| subjects.open(name, text, keys));
                subjects.by_source.entry(source.clone()).or_default().push(place);
                let Some(subject) = subjects.all.get_mut(place) else { continue };
                subject.is_proper |= is_proper;
                subject.titles.extend(record.topic.words.iter().cloned());
                subject.words.extend(record.words.iter().cloned());
                subject
                    .sources
                    .extend((subject.sources.len() < MOST_ALIKE).then(|| source.clone()));
            }
            let labels = record.values.iter().flat_map(|value| value.label.iter().cloned());
            subjects.vocabulary.labels.extend(labels);
        }
        subjects.vocabulary.names = subjects.by_word.keys().cloned().collect();
        subjects
    }

    fn open(&mut self, name: Vec<Term>, text: &str, keys: Terms) -> usize {
        for key in keys {
            let alike = self.by_word.entry(key).or_default();
            alike.extend((alike.len() < MOST_ALIKE).then_some(self.all.len()));
        }
        let words = name.iter().cloned().collect();
        self.all.push(Subject { name, text: text.into(), words, ..Subject::default() });
        self.all.len() - 1
    }

    /// What a record is about. A guest is one thing by its id and another by its name.
    pub(crate) fn of(&self, source: &Source) -> impl Iterator<Item = &Subject> + use<'_> {
        self.at(self.by_source.get(source))
    }

    pub(crate) fn called(&self, name: &Name) -> impl Iterator<Item = &Subject> + use<'_> {
        self.at(self.by_word.get(&name.term))
    }

    /// Whether `name` is the first word that tells `subject` from all others, as `grafana` does in
    /// "container grafana".
    pub(crate) fn is_first_name(&self, subject: &Subject, name: &Name) -> bool {
        let is_own = |term: &&Term| self.by_word.get(term).is_some_and(|alike| alike.len() == 1);
        subject.name.iter().find(is_own) == Some(&name.term)
    }

    fn at<'a>(&'a self, places: Option<&'a Vec<usize>>) -> impl Iterator<Item = &'a Subject> {
        places.into_iter().flatten().filter_map(|place| self.all.get(*place))
    }
}

/// One of the names of a topic.
struct Naming<'a> {
    name: Vec<Term>,
    text: &'a str,
    /// The terms that call it up.
    keys: Terms,
    is_proper: bool,
}

fn names(topic: &Topic) -> Vec<Naming<'_>> {
    let mut names: Vec<_> = topic.names.iter().map(|name| proper(name)).collect();
    if names.is_empty() {
        let name: Vec<_> = topic.words.iter().filter(|term| !term.is_known()).cloned().collect();
        let keys = name.iter().cloned().collect();
        names.push(Naming { name, text: &topic.text, keys, is_proper: false });
    }
    names.retain(|naming| !naming.name.is_empty());
    names
}

fn proper(text: &str) -> Naming<'_> {
    let mut name = Term::all(text);
    name.retain(|term| !term.is_known());
    let first = text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_telling = first.len() >= TELLING_LENGTH && Term::all(first).first() == name.first();
    let keys = name.first().cloned().filter(|_| is_telling).into_iter();
    let keys = keys.chain([Term::joined(text)]).collect();
    name.extend(Term::whole(text));
    Naming { name, text, keys, is_proper: true }
}
