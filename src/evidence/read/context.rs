//! The words around a number.

use super::lexer::{self, Kind, Token};
use super::terms::{self, Vocabulary};
use super::units::{self, Unit};
use super::words;

/// How many tokens back a word can still speak about a number.
const REACH: usize = 4;

/// A number among the tokens of its sentence.
pub(crate) struct Context<'a> {
    pub before: &'a [Token<'a>],
    pub number: &'a Token<'a>,
    pub after: &'a [Token<'a>],
    pub vocabulary: &'a Vocabulary,
}

impl Context<'_> {
    /// The text of an earlier token: 0 is the nearest. It is empty before the sentence starts.
    pub(crate) fn back(&self, steps: usize) -> &str {
        self.before.iter().rev().nth(steps).map_or("", |token| token.text)
    }

    pub(crate) fn ahead(&self, steps: usize) -> &str {
        self.after.get(steps).map_or("", |token| token.text)
    }

    /// Whether a label stands shortly before it in its clause: "the load rose to 4".
    pub(crate) fn follows_label(&self) -> bool {
        let clause = lexer::tail(self.before, REACH, |token| !words::CLAUSES.has(token.text));
        clause.iter().any(|token| self.vocabulary.has_label(token.text))
    }

    /// Whether it is stated of something: "is 17", "stands at 17", "scored 17", "Issues: 17".
    pub(crate) fn is_predicate(&self) -> bool {
        let skip = usize::from(words::HEDGES.has(self.back(0)));
        match self.back(skip) {
            ":" | "=" => !self.is_attached(skip) || skip > 0,
            "is" | "are" | "was" | "were" | "at" | "of" | "now" => true,
            word => {
                (word.len() > 4 && word.ends_with("ed")) || word.ends_with(['为', '是', '达', '有'])
            }
        }
    }

    /// Whether what follows makes it a date or a time: "14 March", "9 am", `3月`.
    pub(crate) fn is_dated(&self) -> bool {
        let next = self.ahead(0);
        let is_title = next.starts_with(char::is_uppercase) && self.noun().is_none();
        (is_title && words::LABELS.has(next))
            || matches!(next, "am" | "pm" | "UTC")
            || next.starts_with(['月', '日', '号', '点', '點', '版'])
    }

    /// Whether no space stands between the token `steps` back and the one after it.
    pub(crate) fn is_attached(&self, steps: usize) -> bool {
        let mut tokens = [self.number].into_iter().chain(self.before.iter().rev()).skip(steps);
        tokens.next().zip(tokens.next()).is_some_and(|(right, left)| left.span().end == right.start)
    }

    /// The word that the number belongs to, as in `port 80`, `port: 80` and `no. 1`.
    pub(crate) fn label(&self) -> &str {
        let is_filler = |text: &&str| text.chars().count() == 1 && ":=\"'(#.>≥".contains(text);
        (0..3).map(|steps| self.back(steps)).find(|text| !is_filler(text)).unwrap_or_default()
    }

    /// What the number is the value of: `count` in "the restart count is about 3".
    pub(crate) fn subject(&self) -> &str {
        let is_filler = |text: &&str| {
            words::LINKS.has(text) || words::HEDGES.has(text) || matches!(*text, ":" | "=" | "(")
        };
        let subject = (0..3).map(|steps| self.back(steps)).find(|text| !is_filler(text));
        subject.and_then(|key| key.rsplit('_').next()).unwrap_or_default()
    }

    /// The noun that the number counts: `14 sites`, `14 active sites`, `a 3-node cluster`.
    pub(crate) fn noun(&self) -> Option<&str> {
        if self.ahead(0) == "-" && self.ahead(1).starts_with(char::is_alphabetic) {
            return Some(self.ahead(1));
        }
        if self.back(0) == "=" && self.ahead(1) == "=" {
            return None;
        }
        let phrase = self.after.iter().take(3).take_while(|token| token.kind == Kind::Word);
        let mut phrase = phrase.map(|token| token.text).take_while(|word| !words::LINKS.has(word));
        phrase.find(|word| word.len() > 3 && word.ends_with('s') && !word.ends_with("ss"))
    }

    /// The time that a count was taken over: `1,204 requests in the last 7 days`.
    pub(crate) fn period(&self) -> Option<f64> {
        let mut after = self
            .after
            .iter()
            .skip(1)
            .filter(|token| !matches!(token.text, "the" | "last" | "past"));
        let is_linked =
            self.noun().is_some() && matches!(after.next()?.text, "in" | "over" | "during");
        after.next().filter(|_| is_linked)?.quantity()?.seconds()
    }

    /// Chinese puts the period of a rate first: `每分钟处理850个请求`.
    pub(crate) fn leading_period(&self) -> Option<f64> {
        let (_, rest) = self.back(0).rsplit_once('每')?;
        let ends = rest.char_indices().map(|(at, c)| at + c.len_utf8()).take(2);
        ends.filter_map(|end| units::period(&rest[..end])).last()
    }

    pub(crate) fn is_hedged(&self) -> bool {
        words::HEDGES.ends(self.back(0))
            || ["左右", "+", "多"].iter().any(|hedge| self.ahead(0).starts_with(hedge))
            || self.number.text.contains(['+', '多', '余'])
    }

    /// Whether a bare number comes just before, in the same list or range.
    pub(crate) fn continues_list(&self) -> bool {
        let is_link = |token: &Token| token.text.len() <= 6 && words::LISTS.has(token.text);
        let previous = self.before.iter().rev().take(3).find(|token| !is_link(token));
        self.before.last().is_some_and(is_link)
            && previous.and_then(Token::quantity).is_some_and(|number| number.is_bare())
            && self.noun().is_none()
    }

    /// Whether a name leads straight to the number: `Debian 12`, `Caddy (2.8)`, `Docker >= 24`. But
    /// "Serves 12" may open a sentence too.
    pub(crate) fn follows_name(&self) -> bool {
        let label = self.label();
        let is_joined = match self.back(0) {
            ":" => self.is_attached(0),
            "(" => self.ahead(0) == ")",
            "=" => self.back(1) == ">",
            _ => true,
        };
        let opens = matches!(self.back(1), "" | ":");
        let is_verb = (label.len() > 4 && (label.ends_with("ed") || label.ends_with("ly")))
            || (opens && (label.ends_with('s') || label.ends_with("ing")));
        is_joined
            && label.starts_with(|c: char| c.is_ascii_alphabetic())
            && label.contains(char::is_uppercase)
            && !is_verb
            && !terms::is_known(label)
            && ![&words::LINKS, &words::HEDGES, &words::ORDERS].iter().any(|words| words.has(label))
    }

    /// The unit at the end of a range (`10-20 ms`), in a key (`rss_mb: 41`, `RSS (MB): 41`), or
    /// after a label (`310 power-on hours`).
    pub(crate) fn implied_unit(&self) -> Option<(Unit, Option<f64>)> {
        let is_range = |text: &str| {
            (text.len() <= 9 && words::RANGES.ends(text))
                || (text == "and" && self.back(0).eq_ignore_ascii_case("between"))
        };
        let mut ends = self.after.chunks_exact(2).take(4).map_while(|pair| match pair {
            [link, end] if is_range(link.text) => end.quantity(),
            _ => None,
        });
        let range = ends.find(|end| !end.is_bare()).map(|end| (end.unit, end.per));
        let bracketed = || {
            let skip = usize::from(matches!(self.back(0), ":" | "="));
            let unit = units::named(self.back(skip + 1)).filter(|_| self.back(skip) == ")")?;
            Some((unit, None))
        };
        let noun = || Some((units::named(self.noun().filter(|_| !self.follows_name())?)?, None));
        range.or_else(|| units::of_key(self.label())).or_else(bracketed).or_else(noun)
    }
}
