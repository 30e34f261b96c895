//! The words that say what a number measures: "p95 latency 48 ms", "301.2 GiB in use".

use std::ops::Range;

use super::piece::{self, Kind, Piece};
use super::quantity::Quantity;
use super::terms::{Term, Terms, Vocabulary};
use super::units::{self, Dimension};
use super::{glossary, words};

/// How many pieces after a number can be its label.
const LONGEST_TRAIL: usize = 6;

#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    /// The words that are surely about this number.
    pub sure: Terms,
    /// Those, and the ones that may be.
    pub near: Terms,
    /// The verb of a count, which says more than its noun: "blocked 17,820 queries".
    pub verb: Terms,
    /// Having none of its own, it carries on those of the number before: "48 ms, against 61 ms".
    pub carried: Terms,
    /// The number with its words.
    pub span: Range<usize>,
    /// It is what the number before is a part of: "2.31 GiB / 31.2 GiB".
    pub is_whole: bool,
}

/// The label of each value among `pieces`, in order.
pub(super) fn all(pieces: &[Piece], vocabulary: &Vocabulary) -> Vec<Label> {
    let mut labels = Vec::<Label>::new();
    let mut previous: Option<Quantity> = None;
    // What "temperature 58 C idle, 79 C under load" says of both.
    let mut shared = Terms::new();
    for (before, number, after) in piece::values(pieces) {
        let Some(quantity) = number.value() else { continue };
        let taken = labels.last().map_or(0, |label| label.span.end);
        let gap = piece::tail(before, |piece| !piece.parts());
        let neighbour = before.iter().rev().nth(gap.len()).and_then(Piece::value);
        let lead = piece::tail(gap, |piece| piece.span.start >= taken || labels.is_empty());
        let trail = trail(lead, quantity, after);
        let mut label = read(lead, number, trail);
        if lead.iter().any(Piece::is_content) || !previous.is_some_and(|it| is_alike(it, quantity))
        {
            shared = piece::terms(lead).filter(|_| !trail.is_empty()).collect();
        } else if !trail.is_empty() {
            let fits = |term: &&Term| !label.sure.iter().any(|own| own.excludes(term));
            label.near.extend(shared.iter().filter(fits).cloned());
        }
        if is_whole(neighbour, gap, quantity, after) {
            let part = labels.last_mut().filter(|_| neighbour.is_some());
            label = whole(label, part, trail);
        } else if !has_article(lead) && !label.sure.iter().any(|term| vocabulary.is_label(term)) {
            label.carried = match labels.last() {
                Some(last) if previous.is_some_and(|previous| is_alike(previous, quantity)) => {
                    &last.sure | &last.carried
                }
                // "The median, as measured, was 12 ms".
                None if lead.first().is_some_and(|it| matches!(&*it.text, "is" | "was")) => {
                    piece::terms(piece::tail(before, |_| true)).collect()
                }
                _ => Terms::new(),
            };
        }
        labels.push(label);
        previous = Some(quantity);
    }
    labels
}

fn read(lead: &[Piece], number: &Piece, trail: &[Piece]) -> Label {
    let noun = piece::head(trail, |piece| piece.is_content() || piece.text == "-");
    let is_count = number.value().is_some_and(|quantity| quantity.is_countable());
    let mut sure: Terms = match lead.iter().rposition(|piece| piece.text == ":") {
        // In "uses a 468 GiB disk" and "serves 14 sites", the noun alone is the label.
        _ if !noun.is_empty() && has_article(lead) => piece::terms(noun).collect(),
        _ if !noun.is_empty() && is_count => piece::terms(trail).collect(),
        // "The site went down 3 times" counts no sites.
        None if is_count => {
            let near = lead.split_at(lead.len().saturating_sub(3)).1;
            let last = near.iter().rfind(|piece| piece.is_content());
            last.into_iter().flat_map(|it| it.terms.clone()).chain(piece::terms(trail)).collect()
        }
        _ => asserted(lead).chain(piece::terms(trail)).collect(),
    };
    // Only after a number does "full" say what is in use: "a full backup" does not.
    let is_full = matches!(noun, [only] if only.text == "full");
    sure.extend(is_full.then_some(Term::Known(glossary::USE)));
    let last = lead.iter().rfind(|piece| !words::HEDGES.has(&piece.text));
    let verb = last.filter(|last| is_count && last.text.ends_with("ed"));
    let verb: Terms = verb.into_iter().flat_map(|verb| verb.terms.clone()).collect();
    let near = match is_count && !noun.is_empty() {
        true => piece::terms(trail).chain(verb.iter().cloned()).collect(),
        false => piece::terms(lead).chain(piece::terms(trail)).collect(),
    };
    let start = lead.first().map_or(number.span.start, |first| first.span.start);
    let end = trail.last().unwrap_or(number).span.end;
    Label { sure, near, verb, span: start.min(number.span.start)..end, ..Label::default() }
}

fn has_article(lead: &[Piece]) -> bool {
    lead.last().is_some_and(|last| words::DETERMINERS.has(&last.text))
}

/// The words of `lead` that state something of the number. "Would free 5 MB" and "uses far less
/// than 31 GiB" do not say that it is free, or in use.
fn asserted(lead: &[Piece]) -> impl Iterator<Item = Term> {
    let lead = piece::tail(lead, |piece| !matches!(&*piece.text, "than" | "below" | "up"));
    let is_infinitive = |before: &Piece| before.text == "to" || before.is_modal();
    let befores = [None].into_iter().chain(lead.iter().map(Some));
    let stated = lead.iter().zip(befores).filter(move |(_, it)| !it.is_some_and(is_infinitive));
    stated.flat_map(|(piece, _)| piece.terms.iter().cloned())
}

/// The words after a number that belong to it, and not to the next.
fn trail<'a>(lead: &[Piece], quantity: Quantity, after: &'a [Piece]) -> &'a [Piece] {
    let gap = piece::head(after, |piece| !piece.parts());
    let is_shared = after.get(gap.len()).is_some_and(|next| next.value().is_some());
    let mut length = 0;
    for (index, piece) in gap.iter().take(LONGEST_TRAIL).enumerate() {
        let next = gap.get(index + 1).map_or("", |next| &next.text);
        let goes_on = match &*piece.text {
            "of" | "under" => !words::DETERMINERS.has(next),
            "in" | "on" | "at" | "-" => true,
            "(" => gap.iter().skip(index).any(|piece| piece.text == ")"),
            "is" | "are" | "was" | "were" | "for" | "by" | "the" | "its" => !is_shared,
            // These give the condition that a number was measured under.
            "when" | "from" => {
                !is_shared && gap.iter().take(index).all(|piece| piece.kind != Kind::Aside)
            }
            _ if piece.is_modal() && !piece.is_han() => false,
            _ => piece.is_content() || (piece.kind == Kind::Aside && !is_shared),
        };
        if !goes_on {
            break;
        }
        if piece.is_content() {
            length = index + 1;
        }
    }
    // In "p50 12 ms p95 61 ms" a word that touches the next number is that one's.
    let (trail, rest) = gap.split_at(length);
    let assigns = |piece: &Piece| matches!(&*piece.text, ":" | "=");
    let touches = rest.iter().all(assigns);
    // "14 sites 48 ms" counts sites, but `active=12 idle=61` counts nothing idle.
    let is_key = !rest.is_empty() && lead.last().is_some_and(assigns);
    let is_noun = length == 1 && quantity.is_countable() && !is_key;
    match trail.split_last() {
        Some((_, kept)) if is_shared && touches && !is_noun => kept,
        _ => trail,
    }
}

/// "301 GiB of 468 GiB", "3 of the last 30", "most of its 64 GB" and "468 GiB中的301 GiB".
fn is_whole(part: Option<Quantity>, gap: &[Piece], number: Quantity, after: &[Piece]) -> bool {
    let is_article = |piece: &Piece| words::DETERMINERS.has(&piece.text);
    let link = gap.iter().position(|piece| matches!(&*piece.text, "of" | "/"));
    let follows_part = part.zip(link).is_some_and(|(part, link)| {
        let is_share = units::scale(part.unit, Dimension::Percent).is_some();
        (is_share || is_alike(part, number)) && !gap.iter().take(link).any(is_article)
    });
    let is_given = matches!(gap, [.., of, article] if of.text == "of" && is_article(article));
    let is_time = number.seconds().is_some();
    !is_time
        && (follows_part || is_given || after.first().is_some_and(|it| it.text.starts_with('中')))
}

/// What is said of "3 of 30 jobs failed" is said of the 3.
fn whole(label: Label, part: Option<&mut Label>, trail: &[Piece]) -> Label {
    let mut near: Terms = trail.iter().take(1).flat_map(|noun| noun.terms.clone()).collect();
    let mut span = label.span;
    if let Some(part) = part {
        near.extend(part.near.iter().filter(|term| **term != Term::Known(glossary::USE)).cloned());
        part.near.extend(piece::terms(trail));
        if part.sure.is_empty() {
            part.sure.extend(piece::terms(trail));
        }
        span.start = part.span.start;
    }
    Label { near, span, is_whole: true, ..Label::default() }
}

fn is_alike(one: Quantity, other: Quantity) -> bool {
    one.is_same_kind(&other) || one.is_bare() && (other.is_countable() || one.value <= other.value)
}
