//! What one fact or one run holds.

use super::address::Address;
use super::read::{Claim, Plain, Quantity, Role, SentenceReader, Source};

#[derive(Debug)]
pub(crate) struct Number {
    pub role: Role,
    pub quantity: Quantity,
    /// The index of its line.
    line: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Record {
    /// A fact is one line. A run has one for each field.
    pub lines: Vec<String>,
    pub numbers: Vec<Number>,
    pub addresses: Vec<Address>,
    pub urls: Vec<String>,
}

impl Record {
    pub(crate) fn new(lines: Vec<String>) -> Self {
        let mut record = Self::default();
        for (line, text) in lines.iter().enumerate() {
            let sentences = SentenceReader::of_evidence().prose(&Plain::of(text));
            for mention in sentences.into_iter().flat_map(|sentence| sentence.mentions) {
                match mention.claim {
                    Claim::Number(role, quantity) => {
                        record.numbers.push(Number { role, quantity, line })
                    }
                    Claim::Address(address) => record.addresses.push(address),
                    Claim::Cites(Source::Url(url)) => {
                        record.addresses.extend(Address::of_local_url(&url));
                        record.urls.push(url);
                    }
                    Claim::Cites(_) | Claim::Outcome(..) => {}
                }
            }
        }
        Self { lines, ..record }
    }

    pub(crate) fn holds(&self, claimed: &Quantity) -> bool {
        self.numbers.iter().any(|number| claimed.restates(&number.quantity))
    }

    pub(crate) fn has_number_as(&self, role: &Role) -> bool {
        self.numbers.iter().any(|number| number.role == *role)
    }

    /// The lines with a number of the same kind as `claimed`, else those with any number.
    pub(crate) fn lines_like(&self, claimed: &Quantity) -> Vec<&str> {
        let lines = |is_wanted: &dyn Fn(&Quantity) -> bool| {
            let numbers = self.numbers.iter().filter(|number| is_wanted(&number.quantity));
            let mut lines: Vec<_> = numbers
                .filter_map(|number| self.lines.get(number.line))
                .map(String::as_str)
                .collect();
            lines.dedup();
            Some(lines).filter(|lines| !lines.is_empty())
        };
        let all = || self.lines.iter().map(String::as_str).collect();
        lines(&|quantity| claimed.is_same_kind(quantity))
            .or_else(|| lines(&|_| true))
            .unwrap_or_else(all)
    }
}
