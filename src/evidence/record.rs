//! What one fact or one run holds: a subject with labelled values.

use super::address::Address;
use super::read::{
    Claim, Number, Plain, Quantity, Role, SentenceReader, Source, Term, Terms, Topic, Vocabulary,
    glossary,
};

#[derive(Debug)]
pub(crate) struct Value {
    pub role: Role,
    pub quantity: Quantity,
    /// The words that name this value.
    pub label: Terms,
    /// Those, and the other words that fit it.
    pub words: Terms,
    /// What goes without saying: its subject, and the noun in "84 plugins, 19 outdated".
    pub implied: Terms,
    /// The value with its label, as written.
    pub text: String,
    /// It is what another value is a part of, such as a limit that many things may share.
    pub is_whole: bool,
    /// The index of its line.
    line: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Record {
    /// A fact is one line. A run has one for each field.
    pub lines: Vec<String>,
    pub topic: Topic,
    /// Every word in it.
    pub words: Terms,
    pub values: Vec<Value>,
    pub addresses: Vec<Address>,
    pub urls: Vec<String>,
}

impl Record {
    pub(crate) fn of_fact(text: String) -> Self {
        let topic = SentenceReader::of_evidence(&Vocabulary::default()).topic(&Plain::of(&text));
        Self::new(topic, vec![text])
    }

    pub(crate) fn new(topic: Topic, lines: Vec<String>) -> Self {
        let mut record = Self { topic, ..Self::default() };
        for (line, text) in lines.iter().enumerate() {
            let plain = Plain::of(text);
            let sentences = SentenceReader::of_evidence(&Vocabulary::default()).prose(&plain);
            record
                .words
                .extend(plain.text.split(|c: char| !c.is_alphanumeric()).flat_map(Term::all));
            for mention in sentences.into_iter().flat_map(|sentence| sentence.mentions) {
                match mention.claim {
                    Claim::Number(number) => {
                        let span = Some(number.label.span.clone()).filter(|span| !span.is_empty());
                        let text = plain.text.get(span.unwrap_or(mention.span)).unwrap_or_default();
                        record.values.push(Value::new(*number, &record.topic, text, line));
                    }
                    Claim::Address(address) => record.addresses.push(address),
                    Claim::Cites(Source::Url(url)) | Claim::Unfetched(url) => {
                        record.addresses.extend(Address::of_local_url(&url));
                        record.urls.push(url);
                    }
                    Claim::Cites(_) | Claim::Outcome(..) => {}
                }
            }
        }
        Self { lines, ..record }
    }

    /// The values that `claimed` is a fair way to write.
    pub(crate) fn matching(&self, claimed: Quantity) -> impl Iterator<Item = &Value> {
        self.values.iter().filter(move |value| claimed.restates(&value.quantity))
    }

    pub(crate) fn holds(&self, claimed: Quantity) -> bool {
        self.matching(claimed).next().is_some()
    }

    /// The lines with a number of the same kind as `claimed`, else those with any number.
    pub(crate) fn lines_like(&self, claimed: &Quantity) -> Vec<&str> {
        let lines = |is_wanted: &dyn Fn(&Quantity) -> bool| {
            let values = self.values.iter().filter(|value| is_wanted(&value.quantity));
            let mut lines: Vec<_> =
                values.filter_map(|value| self.lines.get(value.line)).map(String::as_str).collect();
            lines.dedup();
            Some(lines).filter(|lines| !lines.is_empty())
        };
        let all = || self.lines.iter().map(String::as_str).collect();
        lines(&|quantity| claimed.is_same_kind(quantity))
            .or_else(|| lines(&|_| true))
            .unwrap_or_else(all)
    }
}

impl Value {
    /// Whether nothing but its subject says what it is.
    pub(crate) fn is_unlabelled(&self) -> bool {
        self.words.is_subset(&self.implied)
    }

    fn new(number: Number, topic: &Topic, text: &str, line: usize) -> Self {
        let Number { role, quantity, label: read, .. } = number;
        let noun = read.carried.iter().filter(|_| quantity.is_countable());
        let implied = topic.words.iter().filter(|it| !it.is_known()).chain(noun).cloned().collect();
        let (mut label, mut words) = (read.sure, read.near);
        if label.is_empty() && words.is_empty() {
            (label, words) = (read.carried.clone(), read.carried);
        }
        if read.is_whole {
            // The memory that a container may use is not its size.
            let is_size = !words.contains(&Term::Known(glossary::MEMORY));
            label.insert(Term::Known(glossary::LIMIT));
            label.extend(is_size.then_some(Term::Known(glossary::SIZE)));
        }
        // The subject is no label, unless "backup took 38 min" has no other.
        let is_subject = |term: &Term| !term.is_known() && topic.words.contains(term);
        let last =
            topic.words.last().filter(|it| topic.names.is_empty() && label.contains(it)).cloned();
        label.retain(|term| !is_subject(term));
        words.retain(|term| !is_subject(term));
        label.extend(last.filter(|_| label.is_empty()));
        words.extend(label.iter().cloned());
        // In "root disk, size 468 GiB" the size is a disk's.
        let shared = topic.words.iter().filter(|term| **term == Term::Known(glossary::DISK));
        words.extend(shared.filter(|term| !label.iter().any(|own| own.excludes(term))).cloned());
        Self {
            role,
            quantity,
            label,
            words,
            implied,
            text: text.into(),
            is_whole: read.is_whole,
            line,
        }
    }
}
