//! How a program spells its options, and the parser that follows from that.

use super::{Arguments, Flag, Operand};
use crate::engine::budget;
use crate::engine::value::marks::MarkedText;

/// No program has more short options, and a longer cluster is a value or prose.
const MAX_CLUSTER: usize = 64;

/// The lists have spaces between their options.
#[derive(Clone, Copy, Default)]
pub(crate) struct Syntax<'a> {
    /// The options that take a value.
    pub valued: [&'a str; 2],
    /// The options that are known to take none.
    pub switches: [&'a str; 2],
    /// A long option may be cut short, as GNU tools, git and Python's argparse allow.
    pub abbreviates: bool,
    pub single_dash: bool,
    /// Options end at the first operand, as they do for a wrapper or an interpreter.
    pub options_first: bool,
    pub reading: Reading,
}

/// An option that is not known may or may not take the next word. It is read the likelier way,
/// unless it stands between these two places among the words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reading {
    from: usize,
    to: usize,
}

/// What the lists say of one option.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arity {
    Valued,
    Switch,
    Unknown,
}

fn options(lists: [&str; 2]) -> impl Iterator<Item = &str> {
    lists.into_iter().flat_map(str::split_ascii_whitespace)
}

impl<'a> Syntax<'a> {
    pub(crate) fn valued(options: &'a str) -> Self {
        Self { valued: [options, ""], ..Self::default() }
    }

    pub(crate) fn options_first(self) -> Self {
        Self { options_first: true, ..self }
    }

    /// With more options that take a value.
    pub(crate) fn and_valued(self, more: &'a str) -> Self {
        Self { valued: [self.valued[0], more], ..self }
    }

    /// The other ways to read `words`. What a program acts on is at the front or the back of its
    /// operands, so the options in doubt are turned round from either end, and one by one.
    pub(crate) fn other_readings(self, words: &[MarkedText]) -> Vec<Reading> {
        let mut doubts = Arguments::parse(words, self).doubts;
        if self.options_first && !doubts.is_empty() {
            // Behind a value there may be more options.
            let reading = Reading { from: 0, to: words.len() };
            doubts.extend(Arguments::parse(words, Self { reading, ..self }).doubts);
            doubts.sort_unstable();
            doubts.dedup();
        }
        let (Some(&first), Some(&last)) = (doubts.first(), doubts.last()) else { return vec![] };
        let mut bounds: Vec<_> =
            doubts.iter().flat_map(|&at| [(first, at), (at, at), (at, last)]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        bounds.into_iter().map(|(from, last)| Reading { from, to: last + 1 }).collect()
    }

    fn arity(&self, option: &str) -> Arity {
        budget::charge((self.valued.len() + self.switches.len()) / super::LIST_BYTES_PER_STEP);
        let is_digit = matches!(option.as_bytes(), [b'-', b'0'..=b'9']);
        if options(self.valued).any(|listed| listed == option) {
            Arity::Valued
        } else if options(self.switches).any(|listed| listed == option) || is_digit {
            Arity::Switch
        } else {
            Arity::Unknown
        }
    }

    /// The only known option that starts with `short`.
    fn spelt_out(&self, short: &str) -> Option<&'a str> {
        let known = options(self.valued).chain(options(self.switches));
        let mut longer = known.filter(|name| name.starts_with(short) && !name.contains(['=', '*']));
        longer.next().filter(|first| longer.all(|other| other == *first))
    }

    /// The flag of a long option, what it is taken for, and whether that is certain.
    fn long<'w>(&self, word: &'w str, index: usize) -> (Flag<'w>, Arity, bool) {
        let (name, value) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        // Where one dash will do, two do as well.
        let name = if self.single_dash && name.starts_with("--") { &name[1..] } else { name };
        let listed = self.arity(name);
        let whole = (listed == Arity::Unknown && self.abbreviates).then(|| self.spelt_out(name));
        let (name, arity) = whole.flatten().map_or((name, listed), |it| (it, self.arity(it)));
        let flag =
            Flag { name: name.into(), value, index, valued: arity == Arity::Valued, certain: true };
        (flag, arity, listed != Arity::Unknown)
    }

    /// Adds the flags of a cluster but the last, which it returns as [`Self::long`] does.
    fn cluster<'w>(
        &self,
        word: &'w str,
        index: usize,
        flags: &mut Vec<Flag<'w>>,
    ) -> Option<(Flag<'w>, Arity, bool)> {
        let mut certain = true;
        for (at, letter) in word.char_indices().skip(1).take(MAX_CLUSTER) {
            let (name, rest) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
            let arity = self.arity(&name);
            let valued = arity == Arity::Valued;
            let value = rest.strip_prefix('=').filter(|value| !value.is_empty());
            let value = value.or(Some(rest).filter(|rest| valued && !rest.is_empty()));
            let flag = Flag { name, value, index, valued, certain };
            if value.is_some() || rest.is_empty() {
                return Some((flag, arity, arity == Arity::Switch || valued && certain));
            }
            flags.push(flag);
            // The rest of the cluster may be the value of a letter that is not known.
            certain &= arity != Arity::Unknown;
        }
        None
    }
}

impl<'a> Arguments<'a> {
    pub(crate) fn parse(words: &'a [MarkedText], syntax: Syntax) -> Self {
        let mut parsed = Self::default();
        let mut words = words.iter().map(String::as_str).enumerate().peekable();
        while let Some((index, word)) = words.next() {
            let options_over =
                parsed.separator.is_some() || (syntax.options_first && !parsed.operands.is_empty());
            if options_over || !word.starts_with('-') || word == "-" {
                let last = parsed.flags.last();
                let doubtful = last.is_some_and(|it| it.index + 1 == index && it.value.is_none());
                parsed.operands.push(Operand { text: word, index, doubtful });
                continue;
            }
            if word == "--" {
                parsed.separator = Some(index);
                continue;
            }
            let is_long = word.starts_with("--")
                || syntax.single_dash
                || word.len() > 2 && syntax.arity(word) != Arity::Unknown;
            let last = match is_long {
                true => Some(syntax.long(word, index)),
                false => syntax.cluster(word, index, &mut parsed.flags),
            };
            let Some((mut flag, arity, certain)) = last else { continue };
            let mut takes_next = flag.value.is_none() && arity == Arity::Valued;
            let may_be_value = words.peek().is_some_and(|(_, next)| !next.starts_with('-'));
            if flag.value.is_none() && !certain && may_be_value {
                parsed.doubts.push(index);
                takes_next ^= (syntax.reading.from..syntax.reading.to).contains(&index);
            }
            flag.value = flag.value.or_else(|| words.next_if(|_| takes_next).map(|(_, it)| it));
            parsed.flags.push(flag);
        }
        parsed
    }
}
