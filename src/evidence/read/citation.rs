//! Citations of facts and runs, however they are written.

use super::lexer::{Kind, Token};
use super::numeral::split_digits;
use super::words;
use crate::evidence::runs::Runs;

/// The most facts that `[F1-F9]` may stand for.
const WIDEST_RANGE: u64 = 50;
const LONGEST_ID: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Fact(u64),
    Run(String),
    Url(String),
}

impl Source {
    pub(crate) fn url(&self) -> Option<&str> {
        match self {
            Self::Url(url) => Some(url),
            _ => None,
        }
    }
}

/// The number of an id such as `F001`. Padding does not matter.
pub(crate) fn fact_number(id: &str) -> Option<u64> {
    let digits = id.strip_prefix(['F', 'f'])?;
    Some(split_digits(digits)).filter(|(_, rest)| rest.is_empty())?.0.parse().ok()
}

/// The facts that a word cites. Outside brackets `F1` may be a score and `F5` a vendor.
pub(crate) fn facts(word: &str, in_brackets: bool) -> Option<Vec<Source>> {
    let first = word.split(['-', '/', '+']).next()?;
    if !in_brackets && (first.len() < 4 || !first.starts_with('F')) {
        return None;
    }
    let numbers: Vec<_> = match word.split_once('-') {
        Some((from, to)) => {
            let (from, to) = (fact_number(from)?, fact_number(to).or(to.parse().ok())?);
            let is_range = to.checked_sub(from).is_some_and(|width| width < WIDEST_RANGE);
            if is_range { (from..=to).collect() } else { vec![from, to] }
        }
        None => word.split(['/', '+']).map(fact_number).collect::<Option<_>>()?,
    };
    Some(numbers.into_iter().map(Source::Fact).collect())
}

/// The run that `text` starts by citing, and the length of the citation. The run need not exist.
pub(crate) fn run(
    text: &str,
    before: &[Token],
    in_brackets: bool,
    runs: &Runs,
) -> Option<(Source, usize)> {
    let is_id = |c: &char| c.is_ascii_alphanumeric() || "-_.:/+@".contains(*c);
    let length = text.chars().take(LONGEST_ID).take_while(is_id).count();
    let written = text[..length].trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let file = written.strip_suffix(".json").and_then(|path| path.rsplit('/').next());
    let id = file.unwrap_or(written);
    // In `run:a1` and `run=a1` the id is a token of its own, which comes next.
    if id.is_empty() || (id.contains(':') && !runs.has(id) && !id.starts_with(char::is_numeric)) {
        return None;
    }

    let mut earlier = before.iter().rev().map(|token| token.text).peekable();
    let has_colon = earlier.next_if(|text| matches!(*text, ":" | "=" | "#")).is_some();
    let marker = earlier.next().unwrap_or_default();
    let opens_brackets = earlier.clone().next() == Some("[");
    let is_run_id = marker.eq_ignore_ascii_case("run_id")
        || (marker.eq_ignore_ascii_case("id")
            && earlier.next().is_some_and(|text| words::RUNS.ends(text)));
    let is_marked = is_run_id || words::RUNS.ends(marker);
    let has_digit = id.contains(|c: char| c.is_ascii_digit());
    let is_compound = id.contains(['-', '_']);
    let is_distinctive = is_compound || (has_digit && id.contains(char::is_alphabetic));
    let is_link_text = text[written.len()..].starts_with("](");
    let is_alone = marker == "[" && text[written.len()..].starts_with([']', ',']) && !is_link_text;

    let cites = if runs.has(id) {
        is_distinctive || is_alone || (is_marked && (in_brackets || has_colon || has_digit))
    } else {
        let prefix = id.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let says_run = prefix.eq_ignore_ascii_case("run") && id.len() > prefix.len();
        (is_marked && opens_brackets && (has_colon || has_digit))
            || (is_run_id && (has_colon || is_distinctive))
            || (says_run && (has_digit || is_alone))
            || (is_alone && prefix == "R" && has_digit)
            || ((is_marked || is_alone) && is_distinctive && runs.has_one_like(id))
    };
    cites.then(|| (Source::Run(id.into()), written.len()))
}

/// Whether the brackets that open before `tokens` hold a citation list: `[F1, F2]` or `(F1, F2)`.
pub(crate) fn opens_list(mark: &str, tokens: &[Token]) -> bool {
    let is_listed = || match tokens {
        [id, next, ..] if id.kind == Kind::Word && fact_number(id.text).is_some() => {
            // `(F16)` is a number format.
            matches!(next.text, "," | "、" | ")")
                && !matches!(id.text, "F16" | "F32" | "f16" | "f32")
        }
        _ => false,
    };
    mark == "[" || (mark == "(" && is_listed())
}
