//! One number as it is written: `1,204`, `$4.50/month`, `2h 15m`, `1.2万次`.

use super::quantity::Quantity;
use super::units::{self, Dimension, Unit};
use super::words::{self, is_han};

/// The longest unit, in characters.
const LONGEST_UNIT: usize = 12;
/// No run of digits or letters is read further, so that looking ahead never makes reading quadratic.
const LONGEST_RUN: usize = 32;

/// The quantity that `text` starts with, and what follows it.
pub(crate) fn read(text: &str) -> Option<(Quantity, &str)> {
    let (currency, text) = currency(text).map_or((None, text), |(unit, rest)| (Some(unit), rest));
    let (bare, rest) = digits(text)?;
    let (mut quantity, rest) = with_unit(bare, rest);
    if let Some(currency) = currency {
        quantity = Quantity { unit: currency, ..multiplied(quantity) };
    }
    let (quantity, rest) = with_smaller_times(quantity, rest);
    Some(with_period(quantity, rest))
}

fn currency(text: &str) -> Option<(Unit, &str)> {
    let text = text.strip_prefix("US").filter(|rest| rest.starts_with('$')).unwrap_or(text);
    let signs = ["$", "€", "£", "¥", "USD", "EUR", "GBP", "CNY", "RMB"];
    let sign = signs.into_iter().find(|sign| text.starts_with(sign))?;
    Some((units::named(sign)?, skip_space(&text[sign.len()..])))
}

fn digits(text: &str) -> Option<(Quantity, &str)> {
    let (first, mut rest) = split_digits(text);
    let mut number = first.to_owned();
    if first.is_empty() && !rest.starts_with('.') {
        return None;
    }
    while first.len() <= 3
        && number.len() < LONGEST_RUN
        && !first.starts_with('0')
        && let Some((group, after)) = rest.strip_prefix(',').map(split_digits)
        && group.len() == 3
    {
        number.push_str(group);
        rest = after;
    }
    let point = rest.strip_prefix('.').map(split_digits);
    // `119,1 MB` has a decimal comma; `80,443` and `1,2` do not.
    let comma = || {
        let (fraction, after) = split_digits(rest.strip_prefix(',')?);
        (fraction.len() <= 2 && unit(after).is_some()).then_some((fraction, after))
    };
    let fraction = point.or_else(comma).filter(|(fraction, _)| !fraction.is_empty());
    let (fraction, rest) = fraction.unwrap_or(("", rest));
    let value = format!("{number}.{fraction}").parse().ok()?;
    Some((Quantity::bare(value, 0.1_f64.powi(fraction.len() as i32)), rest))
}

pub(crate) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take(LONGEST_RUN).take_while(u8::is_ascii_digit).count())
}

fn skip_space(text: &str) -> &str {
    text.trim_start_matches(' ')
}

/// Adds the unit that `text` starts with, if any.
pub(crate) fn with_unit(bare: Quantity, text: &str) -> (Quantity, &str) {
    let Some((spelling, rest)) = unit(text) else { return (bare, text) };
    let Some(named) = units::named(spelling) else {
        let unit = units::per_second(spelling).unwrap_or_default();
        return (Quantity { unit, per: Some(1.0), ..bare }, rest);
    };
    let next = skip_space(rest);
    let next_word = split_letters(next).0;
    let is_comparison = next_word.ends_with("er") || words::COMPARISONS.has(next_word);
    let named = match spelling {
        "times" if is_comparison && !words::LINKS.has(next_word) => units::MULTIPLE,
        "x" | "×" if next.starts_with(|c: char| c.is_ascii_digit()) => units::COUNT,
        _ => named,
    };
    let quantity = Quantity { unit: named, ..bare };
    match (named, unit(rest).and_then(|(next, rest)| Some((units::named(next)?, rest)))) {
        ([(Dimension::Count, scale)], Some((unit, rest))) if *scale > 1.0 => {
            (Quantity { unit, ..multiplied(quantity) }, rest)
        }
        _ => (quantity, rest),
    }
}

/// `1.2k` as 1,200, ready for another unit.
fn multiplied(quantity: Quantity) -> Quantity {
    let scale = units::scale(quantity.unit, Dimension::Count).unwrap_or(1.0);
    Quantity { value: quantity.value * scale, step: quantity.step * scale, ..quantity }
}

/// The spelling of the unit that `text` starts with, as in `30 days`, `30-day` and `30+ days`.
fn unit(text: &str) -> Option<(&str, &str)> {
    let start = skip_space(text.strip_prefix(['+', '-', '多', '余']).unwrap_or(text));
    let is_attached = start.len() == text.len();
    if !start.starts_with(|c: char| c.is_ascii_alphabetic() || c == 'µ') {
        let (spelling, rest) = longest_prefix(start, |prefix| units::named(prefix).is_some())?;
        // `3 成功` is not thirty percent, and in `2 $5 plans` the sign belongs to the 5.
        let is_word = words::NOT_UNITS.starts(start);
        let is_price = "$€£¥".contains(spelling) && !split_digits(rest).0.is_empty();
        return (!is_word && !is_price).then_some((spelling, rest));
    }
    let (spelling, rest) = split_letters(start);
    let is_known = units::named(spelling).or(units::per_second(spelling)).is_some();
    let runs_on = |after: &str| after.starts_with(|c: char| c.is_ascii_alphanumeric());
    let is_name = match spelling {
        // `Llama 8B`, `3 M.2 slots`, `2 S3 buckets`
        "B" if is_attached => true,
        _ if runs_on(rest) => !is_attached || units::period(spelling).is_none(),
        _ => {
            spelling.len() == 1
                && !is_attached
                && rest.strip_prefix(['.', '-']).is_some_and(runs_on)
        }
    };
    (is_known && !is_name).then_some((spelling, rest))
}

pub(crate) fn split_letters(text: &str) -> (&str, &str) {
    let letters =
        text.chars().take(LONGEST_RUN).take_while(|c| c.is_ascii_alphabetic() || *c == 'µ');
    text.split_at(letters.map(char::len_utf8).sum())
}

fn longest_prefix(text: &str, is_known: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    let chars = text.char_indices().take(LONGEST_UNIT).take_while(|(_, c)| *c != ' ');
    let splits = chars.map(|(at, c)| text.split_at(at + c.len_utf8()));
    splits.filter(|(prefix, _)| is_known(prefix)).last()
}

/// Joins `2h 15m` into one duration.
fn with_smaller_times(mut total: Quantity, mut text: &str) -> (Quantity, &str) {
    let scale = |quantity: &Quantity| units::scale(quantity.unit, Dimension::Time);
    let mut larger = scale(&total);
    while let Some(limit) = larger
        && let Some((bare, rest)) = digits(skip_space(text))
        && let (part, rest) = with_unit(bare, rest)
        && let (Some(sum), Some(more), Some(smaller)) =
            (total.seconds(), part.seconds(), scale(&part))
        && smaller < limit
        && smaller * 60.0 >= limit
    {
        total =
            Quantity { unit: units::SECONDS, ..Quantity::bare(sum + more, part.step * smaller) };
        (larger, text) = (Some(smaller), rest);
    }
    (total, text)
}

/// Adds `/s`, `a month` or `requests per second`.
fn with_period(quantity: Quantity, text: &str) -> (Quantity, &str) {
    let is_count = quantity.unit.iter().all(|(dimension, _)| *dimension == Dimension::Count);
    let after_noun = || period(split_letters(skip_space(text)).1).filter(|_| is_count);
    match period(text).or_else(after_noun) {
        Some((per, rest)) => {
            let unit = if quantity.is_bare() { units::COUNT } else { quantity.unit };
            (Quantity { unit, per: Some(per), ..quantity }, rest)
        }
        None => (quantity, text),
    }
}

fn period(text: &str) -> Option<(f64, &str)> {
    let text = skip_space(text);
    let links = ["/", "per ", "a ", "an ", "each ", "every ", "每"];
    let linked = links.into_iter().find_map(|link| text.strip_prefix(link)).map(skip_space);
    let (spelling, rest) = match linked {
        Some(name) if name.starts_with(is_han) => {
            longest_prefix(name, |prefix| units::period(prefix).is_some())?
        }
        Some(name) => split_letters(name),
        None => Some(split_letters(text)).filter(|(word, _)| word.ends_with("ly"))?,
    };
    Some((units::period(spelling)?, rest))
}
