//! Numbers that name something: guests, ports, dates, status codes and places in a list.

use super::context::Context;
use super::numeral::split_digits;
use super::quantity::Quantity;
use super::{terms, words};

/// Proxmox numbers its guests from here.
const FIRST_GUEST: f64 = 100.0;
const STATUS_CODES: [u16; 14] =
    [200, 204, 301, 302, 304, 400, 401, 403, 404, 429, 500, 502, 503, 504];

pub(crate) fn is_guest_id(number: Quantity) -> bool {
    number.is_bare() && number.is_whole() && number.value >= FIRST_GUEST
}

/// `VM 105`, `container id 105`, `pct stop 105`, `105号虚拟机`.
pub(crate) fn names_guest(at: &Context) -> bool {
    words::GUESTS.ends(at.label())
        || (at.label().eq_ignore_ascii_case("id") && (1..3).any(|n| words::GUESTS.ends(at.back(n))))
        || matches!(at.back(1), "qm" | "pct")
        || at.ahead(0).strip_prefix('号').is_some_and(|rest| words::GUESTS.starts(rest))
}

/// The id in a word such as `CT105`, `vm-105-disk-0` or `qemu/105`.
pub(crate) fn guest_in(word: &str) -> Option<Quantity> {
    let (kind, rest) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
    let (digits, rest) = split_digits(rest);
    let id = Quantity::bare(digits.parse().ok()?, 1.0);
    let is_guest = words::GUESTS.has(kind.trim_end_matches(['-', '/', '_']));
    (is_guest && is_guest_id(id) && !rest.starts_with(char::is_alphanumeric)).then_some(id)
}

/// Whether the words beside a bare number leave no doubt that it measures nothing.
pub(crate) fn is_certain(at: &Context, number: Quantity) -> bool {
    is_labelled(at)
        || is_list_marker(at, number)
        || is_port(at)
        || is_status_code(at, number)
        || is_day_and_month(at, number)
        || counts_parts_of_report(at)
}

fn is_labelled(at: &Context) -> bool {
    let label = at.label();
    // "The current release is 2.8".
    if at.is_predicate()
        && at.noun().is_none()
        && at.back(0) != ":"
        && words::LABELS.has(at.subject())
    {
        return true;
    }
    // "Port 80 requests" names a port, but "status: 80 requests" and "build 80 images" count.
    let counts = at.noun().is_some() && (at.back(0) != label || matches!(label, "build" | "issue"));
    (words::LABELS.ends(label) && !counts) || at.ahead(0).starts_with("端口")
}

/// `#12`, `[1]`, `2)` and "two risks: (1) wear and (2) heat".
fn is_list_marker(at: &Context, number: Quantity) -> bool {
    let is_digit = number.value < 10.0 && number.is_whole();
    match (at.back(1), at.back(0), at.ahead(0)) {
        (_, "#" | "§" | "^", _) | (_, "[", "]") | (_, "", "." | ")" | "、") => true,
        ("" | ":" | ";" | "," | "and", "(", ")")
        | (_, ":" | ";", "、")
        | (_, ":" | ";" | "," | "and", ")") => is_digit,
        _ => false,
    }
}

/// `:8080`, `10.0.0.1:53` and `443/tcp`.
fn is_port(at: &Context) -> bool {
    let follows_word = at.is_attached(1) && at.back(1).starts_with(char::is_alphabetic);
    (at.back(0) == ":" && at.is_attached(0) && !follows_word)
        || matches!((at.ahead(0), at.ahead(1)), ("/", "tcp" | "udp"))
}

/// "Returns a 502", "returns 502 errors" and "status code 502", but not "exit code 137".
fn is_status_code(at: &Context, number: Quantity) -> bool {
    let is_code = |value| STATUS_CODES.iter().any(|code| f64::from(*code) == value);
    // "Had 502 errors" counts them; a verb that we do not know is taken to return them.
    let is_reply = at.back(0).starts_with(char::is_alphabetic)
        && !words::LINKS.has(at.back(0))
        && !words::HEDGES.has(at.back(0))
        && !at.vocabulary.has_label(at.back(0));
    let follows_code = words::LISTS.has(at.back(0)) && at.back(1).parse().is_ok_and(is_code);
    // "Returned 500 errors" is as likely a count.
    let may_count = number.value % 100.0 == 0.0 && at.back(0).ends_with("ed");
    let fits = match at.noun() {
        None => is_reply || at.back(0) == "a",
        Some("errors" | "responses" | "codes" | "pages") => {
            (is_reply || follows_code) && !may_count
        }
        Some(_) => false,
    };
    (at.label() == "code" && words::LABELS.has(at.back(1))) || (is_code(number.value) && fits)
}

/// "On 3/14", but not "on 3/14 hosts".
fn is_day_and_month(at: &Context, number: Quantity) -> bool {
    let ([slash, second, after @ ..], "on" | "On" | "by" | "until") = (at.after, at.back(0)) else {
        return false;
    };
    let is_day = |number: Quantity| number.is_bare() && number.is_whole() && number.value <= 31.0;
    slash.text == "/"
        && is_day(number)
        && second.quantity().is_some_and(is_day)
        && Context { before: &[], number: second, after, ..*at }.noun().is_none()
}

/// "3 recommendations", `分3步`.
pub(crate) fn counts_parts_of_report(at: &Context) -> bool {
    words::PARTS.starts(at.ahead(0)) || at.noun().is_some_and(|noun| words::PARTS.has(noun))
}

/// `2026` and `2026年`, unless something is counted: "2000 users".
pub(crate) fn is_year(at: &Context, number: Quantity) -> bool {
    let counts = match at.noun() {
        Some(noun) => terms::is_counted(noun) || !matches!(at.label(), "in" | "the" | "The"),
        None => false,
    };
    (1990.0..2050.0).contains(&number.value)
        && at.number.text.trim_end_matches([' ', '年']).len() == 4
        && !counts
}
