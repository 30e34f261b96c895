//! What a number is for, judged by the words around it.

use super::lexer::{Kind, Token};
use super::quantity::Quantity;
use super::units::{self, Dimension};
use super::words::{self, Words};

/// Proxmox numbers its guests from here.
const FIRST_GUEST: f64 = 100.0;
/// How many tokens back a word can still speak about a number.
const REACH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It needs evidence wherever it stands.
    Measurement,
    /// Nothing says what it is, so it is checked only beside a citation.
    Loose,
    /// It follows a word that is probably a name: `Debian 12`.
    Named,
    /// A version, a port, a date or a place in a list.
    Identifier,
    Guest,
}

/// A number among the tokens of its sentence.
pub struct Context<'a> {
    pub before: &'a [Token<'a>],
    pub number: &'a Token<'a>,
    pub after: &'a [Token<'a>],
    /// The role of the number before this one.
    pub last_role: Option<Role>,
}

impl Context<'_> {
    /// The number's role, and its quantity with whatever unit the context adds.
    pub fn judge(&self, mut quantity: Quantity) -> (Role, Quantity) {
        quantity.hedged = words::HEDGES.ends(self.back(0))
            || ["左右", "+", "多"].iter().any(|hedge| self.ahead(0).starts_with(hedge))
            || self.number.text.contains(['+', '多', '余']);
        if quantity.is_bare() {
            if let Some(role) = self.named_role(quantity) {
                return (role, quantity);
            }
            if let Some((unit, per)) = self.implied_unit() {
                (quantity.unit, quantity.per) = (unit, per);
            }
        }
        if quantity.is_bare() {
            self.judge_bare(quantity)
        } else {
            (self.role_with_unit(quantity), quantity)
        }
    }

    /// The word that the number belongs to, as in `port 80`, `port: 80` and `port #80`.
    pub fn label(&self) -> &str {
        let is_filler = |text: &&str| matches!(*text, ":" | "=" | "\"" | "'" | "(" | "#");
        (0..3).map(|steps| self.back(steps)).find(|text| !is_filler(text)).unwrap_or_default()
    }

    fn back(&self, steps: usize) -> &str {
        self.before.iter().rev().nth(steps).map_or("", |token| token.text)
    }

    fn ahead(&self, steps: usize) -> &str {
        self.after.get(steps).map_or("", |token| token.text)
    }

    fn recently(&self, words: &Words) -> bool {
        self.before.iter().rev().take(REACH).any(|token| words.has(token.text))
    }

    /// Whether a bare number comes just before, in the same list or range.
    fn continues_list(&self) -> bool {
        let mut earlier = self.before.iter().rev().take(3);
        let is_link = |token: &Token| token.text.len() <= 6 && words::LISTS.has(token.text);
        is_link_at(self.before.last(), is_link)
            && earlier
                .find(|token| !is_link(token))
                .and_then(Token::quantity)
                .is_some_and(|q| q.is_bare())
    }

    fn named_role(&self, quantity: Quantity) -> Option<Role> {
        let label = self.label();
        let names_guest = words::GUESTS.ends(label)
            || (label.eq_ignore_ascii_case("id")
                && (1..3).any(|n| words::GUESTS.ends(self.back(n))))
            || matches!(self.back(1), "qm" | "pct")
            || self.ahead(0).strip_prefix('号').is_some_and(|rest| words::GUESTS.starts(rest));
        let inherited = self.last_role.filter(|_| self.continues_list() && self.noun().is_none());
        if (names_guest || inherited == Some(Role::Guest)) && is_guest_id(quantity) {
            return Some(Role::Guest);
        }
        let is_attached =
            self.before.last().is_some_and(|last| last.span().end == self.number.start);
        let is_marker = matches!(
            (self.back(0), self.ahead(0)),
            ("#" | "§" | "^", _) | ("[", "]") | ("", "." | ")" | "、")
        ) || (matches!(self.ahead(0), ")")
            && quantity.value < 10.0
            && quantity.is_whole()
            && matches!(
                (self.back(0), self.back(1)),
                ("(", "" | ":" | ";" | "," | "and") | (":" | ";", _)
            ));
        let is_port =
            is_attached && self.back(0) == ":" && !self.back(1).starts_with(char::is_alphabetic)
                || self.ahead(0) == "/" && matches!(self.ahead(1), "tcp" | "udp");
        let is_identifier = (words::LABELS.ends(label) && !self.counts_in_spite_of(label))
            || words::SUFFIXES.starts(self.ahead(0))
            || (self.ahead(0) == "-" && self.ahead(1) == "bit")
            || (label == "code" && words::LABELS.has(self.back(1)))
            || is_marker
            || is_port
            || inherited == Some(Role::Identifier);
        is_identifier.then_some(Role::Identifier)
    }

    /// "Port 80 requests" names a port, but "issues: 80 requests" and "build 80 images" count.
    fn counts_in_spite_of(&self, label: &str) -> bool {
        self.noun().is_some()
            && (self.back(0) != label || matches!(label, "build" | "issue" | "page"))
    }

    /// The unit at the end of a range (`10-20 ms`) or in a key (`rss_mb: 41`, `RSS (MB): 41`).
    fn implied_unit(&self) -> Option<(units::Unit, Option<f64>)> {
        let is_range = |text: &str| {
            (text.len() <= 9 && words::RANGES.ends(text))
                || (text == "and" && self.back(0).eq_ignore_ascii_case("between"))
        };
        let links = self.after.chunks_exact(2).take(4).map_while(|pair| match pair {
            [link, end] if is_range(link.text) => end.quantity(),
            _ => None,
        });
        let range = links.filter(|end| !end.is_bare()).map(|end| (end.unit, end.per)).next();
        let bracketed = || {
            let skip = usize::from(matches!(self.back(0), ":" | "="));
            let unit = units::named(self.back(skip + 1)).filter(|_| self.back(skip) == ")")?;
            Some((unit, None))
        };
        range.or_else(|| units::of_key(self.label())).or_else(bracketed)
    }

    fn role_with_unit(&self, quantity: Quantity) -> Role {
        let written = self.number.text;
        let is_year = written.ends_with('年') && is_year(quantity.value);
        let is_ordinal = self.back(0).ends_with('第');
        let is_clock = written.ends_with('分') && self.back(0).ends_with(['点', '时']);
        // `4K video`, `5G modem` and `Gemma 270M` name kinds of thing.
        let is_kind = matches!(written, "4K" | "8K" | "4k") && self.noun().is_none()
            || matches!(written, "4K" | "8K") && !words::TALLIES.has(self.ahead(0))
            || matches!(written, "4G" | "5G" | "2.4G" | "2.5G") && !self.recently(&words::MEASURES)
            || written.ends_with(['M', 'x'])
                && (self.follows_name()
                    || self.last_role == Some(Role::Named)
                        && self.before.last().is_some_and(|last| last.quantity().is_some()))
                && !written.contains(' ')
                && !self.ahead(0).ends_with("er");
        let is_plan = quantity.seconds().is_some_and(|seconds| seconds >= 86_400.0)
            && (self.recently(&words::PLANS)
                || self.ahead(0).starts_with('后') && words::PLANS.has(self.ahead(0)))
            && !matches!(self.back(0), "last" | "past");
        let is_part =
            units::scale(quantity.unit, Dimension::Count).is_some() && self.counts_parts();
        match () {
            () if is_year || is_ordinal || is_clock || is_part => Role::Identifier,
            () if is_kind => Role::Named,
            () if is_plan => Role::Loose,
            () => Role::Measurement,
        }
    }

    fn judge_bare(&self, quantity: Quantity) -> (Role, Quantity) {
        let counted = (Role::Measurement, Quantity { unit: units::COUNT, ..quantity });
        let label = self.label();
        let is_large = self.number.text.contains(',');
        let subject = self.before.iter().rev().take(3).map(|token| token.text).find(|text| {
            !words::LINKS.has(text) && !words::HEDGES.has(text) && !matches!(*text, ":" | "=")
                || words::TALLIES.has(text)
                || words::MEASURES.has(text)
        });
        let subject = subject.unwrap_or_default().rsplit('_').next().unwrap_or_default();
        let role = match () {
            () if self.counts_parts() => Role::Identifier,
            () if words::TALLIES.has(subject) && !(is_year(quantity.value) && label == "in") => {
                return counted;
            }
            () if words::MEASURES.has(subject) && !(is_year(quantity.value) && label == "in") => {
                Role::Measurement
            }
            () if is_large => return counted,
            () if self.follows_name() => Role::Named,
            () if is_year(quantity.value)
                && !words::TALLIES.has(self.ahead(0))
                && (self.noun().is_none() || matches!(label, "in" | "the")) =>
            {
                Role::Identifier
            }
            () if quantity.is_whole() && self.noun().is_some() => return counted,
            () if self.recently(&words::UPGRADES) => Role::Identifier,
            () if !quantity.is_whole() && matches!(label, "in" | "on" | "runs" | "run") => {
                Role::Identifier
            }
            () if self.last_role == Some(Role::Named) && self.continues_list() => Role::Named,
            () if self.follows_unknown_word() => Role::Named,
            () if self.recently(&words::MEASURES) || self.recently(&words::TALLIES) => {
                Role::Measurement
            }
            () => Role::Loose,
        };
        (role, quantity)
    }

    /// The plural noun that the number counts: `14 sites`, `14 active sites`, `a 3-node cluster`.
    fn noun(&self) -> Option<&str> {
        if self.ahead(0) == "-" && self.ahead(1).starts_with(char::is_alphabetic) {
            return Some(self.ahead(1));
        }
        let phrase = self.after.iter().take(3).take_while(|token| token.kind == Kind::Word);
        let phrase = phrase.map(|token| token.text).take_while(|word| !words::LINKS.has(word));
        phrase
            .into_iter()
            .find(|word| word.len() > 3 && word.ends_with('s') && !word.ends_with("ss"))
    }

    fn counts_parts(&self) -> bool {
        let next = self.ahead(0);
        words::PARTS.starts(next) || self.noun().is_some_and(|noun| words::PARTS.has(noun))
    }

    fn follows_unknown_word(&self) -> bool {
        let label = self.label();
        let is_tag = self.back(0) == ":"
            && self.before.last().is_some_and(|colon| colon.span().end == self.number.start);
        let is_known = [&words::LINKS, &words::HEDGES, &words::MEASURES, &words::TALLIES]
            .iter()
            .any(|words| words.has(label));
        let is_verb = label.len() > 4 && (label.ends_with("ed") || label.ends_with("ly"));
        (self.back(0) == label || is_tag)
            && label.starts_with(|c: char| c.is_ascii_alphabetic())
            && !is_known
            && !is_verb
    }

    /// Whether a capital shows that the word before is a name. At the start of a sentence it does not.
    fn follows_name(&self) -> bool {
        let opens_sentence = matches!(self.back(1), "" | ":" | "|");
        let has_inner_capital = self.back(0).chars().skip(1).any(|c| c.is_ascii_uppercase());
        self.follows_unknown_word()
            && (has_inner_capital
                || !opens_sentence && self.back(0).starts_with(|c: char| c.is_ascii_uppercase()))
    }
}

fn is_link_at(token: Option<&Token>, is_link: impl Fn(&Token) -> bool) -> bool {
    token.is_some_and(is_link)
}

pub fn is_guest_id(quantity: Quantity) -> bool {
    quantity.is_bare() && quantity.is_whole() && quantity.value >= FIRST_GUEST
}

fn is_year(value: f64) -> bool {
    (1990.0..2050.0).contains(&value) && value.fract() == 0.0
}

/// The id in a word such as `CT105`, `vm-105-disk-0` or `qemu/105`.
pub fn guest_in(word: &str) -> Option<Quantity> {
    let (kind, rest) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
    let (digits, rest) = super::numeral::split_digits(rest);
    let id = Quantity::bare(digits.parse().ok()?, 1.0);
    let is_guest = words::GUESTS.has(kind.trim_end_matches(['-', '/', '_']));
    (is_guest && is_guest_id(id) && !rest.starts_with(char::is_alphanumeric)).then_some(id)
}
