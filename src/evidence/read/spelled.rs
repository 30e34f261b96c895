//! Numbers in words. Only with a unit, or a noun such as "restarts", are they measurements:
//! "two options" and "一个问题" are just prose.

use super::numeral::{self, split_letters};
use super::quantity::Quantity;
use super::{terms, units, words};

const ONES: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

/// The quantity that `text` starts with, and what follows it.
pub(crate) fn read(text: &str) -> Option<(Quantity, &str)> {
    if let Some((value, rest)) = text.strip_prefix("百分之").and_then(chinese) {
        return Some((Quantity { unit: units::PERCENT, ..Quantity::bare(value, 1.0) }, rest));
    }
    if let ("twice", rest) = split_letters(text) {
        // "Twice as large" is a turn of phrase, like "half".
        let compares = words::COMPARISONS.has(split_letters(rest.trim_start()).0);
        return (!compares).then_some((Quantity::bare(2.0, 1.0), rest));
    }
    let (value, rest) = english(text).or_else(|| chinese(text))?;
    let (quantity, after) = numeral::with_unit(Quantity::bare(value, 1.0), rest);
    let unit = rest[..rest.len() - after.len()].trim_start();
    let is_measured = match quantity.unit {
        [] => terms::is_counted(split_letters(rest.trim_start_matches(' ')).0),
        // 十分 is "very".
        _ if matches!(unit, "分" | "度") => false,
        unit_of_count if unit_of_count == units::COUNT => matches!(unit, "times" | "次"),
        _ => true,
    };
    // "One day" and 一次 are figures of speech.
    (is_measured && value != 1.0).then_some((quantity, after))
}

pub(super) fn english(text: &str) -> Option<(f64, &str)> {
    let (mut total, mut rest) = (None, text);
    // "Nine hundred ninety-nine" is the longest; thousands are a unit.
    for _ in 0..4 {
        let (word, after) = split_letters(rest.strip_prefix([' ', '-']).unwrap_or(rest));
        let place = |list: &str| list.split(' ').position(|name| name.eq_ignore_ascii_case(word));
        total = match (place(ONES).or_else(|| place(TENS).map(|tens| tens * 10 + 20)), total) {
            (Some(value), _) => Some(total.unwrap_or(0) + value),
            (None, Some(total)) if word == "hundred" => Some(total * 100),
            _ => break,
        };
        rest = after;
    }
    Some((total? as f64, rest))
}

fn chinese(text: &str) -> Option<(f64, &str)> {
    let digit = |c| "零一二三四五六七八九".chars().position(|digit| digit == c);
    let (mut total, mut pending, mut length) = (0, None, 0);
    for c in text.chars().take(8) {
        match (c, if c == '两' { Some(2) } else { digit(c) }) {
            (_, Some(digit)) => pending = Some(digit),
            ('十', _) => total += pending.take().unwrap_or(1) * 10,
            ('百', _) if pending.is_some() => total += pending.take()? * 100,
            ('千', _) if pending.is_some() => total += pending.take()? * 1000,
            _ => break,
        }
        length += c.len_utf8();
    }
    (length > 0).then(|| ((total + pending.unwrap_or(0)) as f64, &text[length..]))
}
