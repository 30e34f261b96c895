//! Whose number it is, as far as the report says: "Grafana uses 2 GB", "2 GB for Grafana".

use std::ops::Range;

use super::piece::{self, Kind, Piece};
use super::terms::{Term, Terms, Vocabulary};
use super::words;

/// These keep what is handed from clause to clause from growing with the sentence.
const MOST_NAMES: usize = 8;
const MOST_WORDS: usize = 128;

/// A subject of the evidence, where a report names it.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub term: Term,
    pub text: String,
    /// It stands without an article, as a proper name does.
    pub is_bare: bool,
    /// What is said to be its own: "the Caddy container", "Caddy's median latency".
    pub has: Terms,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Owner {
    /// The subjects that the number is said to belong to.
    pub names: Vec<Name>,
    /// All the words around it, which may name its true subject.
    pub words: Terms,
    /// It says what would be, not what is.
    pub is_modal: bool,
}

impl Owner {
    /// The subject of a stretch of words.
    pub(super) fn of(pieces: &[Piece], vocabulary: &Vocabulary) -> Self {
        let subjects =
            (latest_subject(pieces)..pieces.len()).filter(|&at| !is_object(pieces, at, vocabulary));
        // With no verb after it, as in "needs 2 GB", a word is no auxiliary.
        let last = pieces.iter().rposition(|it| !words::HEDGES.has(&it.text));
        let is_modal = (pieces.iter().enumerate())
            .any(|(at, it)| it.is_modal() && (it.is_han() || Some(at) != last));
        Self { names: names(pieces, subjects, vocabulary), words: all_words(pieces), is_modal }
    }

    fn also(mut self, other: &Self) -> Self {
        self.names.extend(other.names.iter().take(MOST_NAMES).cloned());
        self.words.extend(other.words.iter().take(MOST_WORDS).cloned());
        Self { is_modal: self.is_modal || other.is_modal, ..self }
    }

    fn names_any(&self, vocabulary: &Vocabulary) -> bool {
        self.words.iter().any(|term| vocabulary.names.contains(term))
    }
}

/// The owner of each value among `pieces`. `topic` is what "it" stands for, and is moved on.
pub(super) fn all(pieces: &[Piece], vocabulary: &Vocabulary, topic: &mut Owner) -> Vec<Owner> {
    let (mut owners, mut start) = (Vec::new(), 0);
    let mut said = Owner::default();
    for end in (0..=pieces.len()).filter(|&end| pieces.get(end).is_none_or(Piece::parts)) {
        let (before, after) = (part(pieces, 0..start), part(pieces, end + 1..pieces.len()));
        let mut lead = piece::tail(part(pieces, start..end), |_| true);
        // Up to its citation, what follows a number is still about that one.
        if before.last().is_some_and(|last| last.value().is_some()) {
            lead = piece::tail(lead, |piece| piece.kind != Kind::Aside);
        }
        let is_listed = matches!(before, [.., name, link] if link.kind == Kind::Break
            && words::LISTS.has(&link.text)
            && name.terms.iter().any(|term| vocabulary.names.contains(term)))
            // "Unlike edge, db uses…" is no list.
            && !is_object(pieces, start - 2, vocabulary);
        let own = Owner::of(lead, vocabulary);
        // "Edge uses 2 GB and 3% CPU".
        let is_joined = before.last().is_some_and(|link| link.text == "and")
            && part(pieces, start..end).iter().all(|it| words::HEDGES.has(&it.text));
        let owner = match opening(lead, owners.is_empty()) {
            _ if is_joined => owners.last().map_or_else(Owner::default, |last| own.also(last)),
            // "Edge and db use…"
            _ if is_listed && !own.names.is_empty() => own.also(&said),
            _ if !own.names.is_empty() => own,
            Opening::Pronoun if !said.names_any(vocabulary) => own.also(topic),
            Opening::Pronoun | Opening::Verb => own.also(&said),
            Opening::Other => own,
        };
        if owner.names_any(vocabulary) || start == 0 {
            said = owner.clone();
        }
        if pieces.get(end).is_some_and(|piece| piece.value().is_some()) {
            owners.push(of_number(owner, lead, after, vocabulary));
        }
        start = end + 1;
    }
    *topic = Owner { is_modal: false, ..said };
    owners
}

/// Where the phrase starts that the end of `pieces` is about. In "Gitea is on a pool with 21 TB" it
/// is the pool, but in "Gitea is a service with 47 users" still Gitea.
fn latest_subject(pieces: &[Piece]) -> usize {
    let is_article = |piece: &Piece| matches!(&*piece.text, "a" | "an" | "the");
    let link =
        pieces.iter().rposition(|it| matches!(&*it.text, "that" | "with" | "whose" | "where"));
    let article = link.and_then(|link| part(pieces, 0..link).iter().rposition(is_article));
    let is_new = |at: &usize| {
        part(pieces, 0..*at).last().is_some_and(|it| !matches!(&*it.text, "is" | "was"))
    };
    article.filter(is_new).unwrap_or(0)
}

enum Opening {
    Pronoun,
    /// The clause has no subject of its own: "and restarted 3 times".
    Verb,
    Other,
}

fn opening(lead: &[Piece], is_first_number: bool) -> Opening {
    let start = lead.iter().rposition(|piece| piece.text == ":").map_or(0, |at| at + 1);
    let is_filler = |it: &&Piece| it.kind != Kind::Word || words::LEAD_INS.has(&it.text);
    let Some(first) = lead.iter().skip(start).find(|piece| !is_filler(piece)) else {
        return Opening::Other;
    };
    let text = &*first.text;
    let is_last = lead
        .iter()
        .rfind(|it| !words::HEDGES.has(&it.text))
        .is_some_and(|it| it.span == first.span);
    let is_verb = match first.is_han() {
        true => text.starts_with(['并', '且', '还', '也', '已', '只', '仅']),
        false => {
            text != "compared"
                && (text.ends_with("ed") || text.ends_with("ing") || words::STATEMENTS.has(text))
                || (is_last && text.ends_with('s') && !matches!(text, "vs" | "as"))
        }
    };
    // "Grafana is heavy: memory use is 2 GB". But what is so "today" is said of something else.
    let is_dated = |it: &Piece| {
        matches!(&*it.text, "today" | "now" | "currently") || it.text.contains(['现', '前'])
    };
    let is_label = first.terms.first().is_some_and(Term::is_known) && !lead.iter().any(is_dated);
    match text {
        _ if words::PRONOUNS.starts(text) => Opening::Pronoun,
        "than" | "less" | "more" => Opening::Other,
        "which" => Opening::Verb,
        "at" | "with" if is_first_number => Opening::Verb,
        _ if is_verb || (is_label && (is_first_number || first.is_han())) => Opening::Verb,
        _ => Opening::Other,
    }
}

/// What the words right beside a number make of the `owner` of its clause.
fn of_number(mut owner: Owner, lead: &[Piece], after: &[Piece], vocabulary: &Vocabulary) -> Owner {
    let gap = piece::head(after, |piece| !piece.parts());
    let next = after.get(gap.len()).filter(|next| next.value().is_some());
    let trail = match gap.iter().position(|piece| piece.kind == Kind::Aside) {
        _ if next.is_none() => gap,
        Some(citation) => part(gap, 0..citation),
        None => piece::head(gap, |piece| piece.is_content() || piece.text == "for"),
    };
    // "Shrank 96 GB to 31 GB" and "47个仓库中的31个" start from what there was.
    let is_start = |it: &Piece| {
        it.text == "to" || it.text.ends_with(['到', '至']) || it.text.starts_with('中')
    };
    let is_start = next.is_some() && gap.last().is_some_and(is_start);
    let possessor = match lead {
        [.., _, _, s] if s.text == "s" && s.kind == Kind::Mark => Some(lead.len() - 3),
        [.., _, of] if of.text == "的" => Some(lead.len() - 2),
        _ => None,
    };
    if let Some(possessor) = possessor {
        owner = Owner::of(part(lead, possessor.saturating_sub(1)..possessor + 1), vocabulary);
        owner.names = names(lead, [possessor].into_iter(), vocabulary);
    } else if trail
        .windows(3)
        .any(|it| matches!(it, [that, _, verb] if that.text == "that" && verb.text == "uses"))
    {
        owner.names = names(trail, 0..trail.len(), vocabulary);
    } else if is_given(lead) || is_start {
        owner.names.clear();
    } else if owner.names.is_empty() && matches!(lead, [at] if matches!(&*at.text, "at" | "with")) {
        // "At 2 GB, Grafana is the largest".
        let clause = piece::head(part(after, gap.len() + 1..after.len()), |piece| !piece.parts());
        owner = owner.also(&Owner::of(part(clause, 0..clause.len().min(2)), vocabulary));
    } else if owner.names.is_empty() {
        let follows_link = |&at: &usize| {
            part(trail, 0..at).last().is_some_and(|it| matches!(&*it.text, "for" | "by" | "("))
        };
        owner.names = names(trail, (0..trail.len()).filter(follows_link), vocabulary);
    }
    owner.words.extend(all_words(trail));
    owner
}

/// "Caddy can serve the 14 sites" and "failed on a 4 GB index" take the number as given.
fn is_given(lead: &[Piece]) -> bool {
    let mut nearest = piece::tail(lead, |piece| piece.text != ":").iter().rev().map(|it| &*it.text);
    match (nearest.next().unwrap_or_default(), nearest.next().unwrap_or_default()) {
        ("a" | "an", before) => matches!(before, "on" | "for" | "of" | "from" | "into"),
        ("than" | "from" | "replaces" | "replace", _) | ("of", "out") => true,
        (last, before) => {
            words::DETERMINERS.has(last)
                || before == "the"
                || last.ends_with(['的', '这', '比', '从'])
                || last.ends_with("全部")
        }
    }
}

/// Whether the word at `at` is acted on: "switching to Caddy", "removing Grafana". In "the memory
/// of Grafana" it is the subject all the same.
fn is_object(pieces: &[Piece], at: usize, vocabulary: &Vocabulary) -> bool {
    let mut before =
        part(pieces, 0..at).iter().rev().filter(|it| !words::DETERMINERS.has(&it.text));
    let Some(last) = before.next() else { return false };
    let follows_label = before.next().is_some_and(|it| vocabulary.has_label(&it.text));
    let lists = [&words::RELATIONS, &words::TOWARDS, &words::CHANGES, &words::ORDERS];
    let governs = lists.iter().any(|words| words.ends(&last.text))
        || last.text.ends_with("ing")
        || last.text.ends_with(['比', '用', '掉', '除']);
    governs && !(last.text == "for" && follows_label)
}

fn names(
    pieces: &[Piece],
    places: impl Iterator<Item = usize>,
    vocabulary: &Vocabulary,
) -> Vec<Name> {
    let mut names = Vec::new();
    for at in places {
        let (before, [piece, after @ ..]) = pieces.split_at(at) else { continue };
        let is_bare = before.last().is_none_or(|last| !words::DETERMINERS.has(&last.text));
        let terms = spellings(piece, after.first()).filter(|term| vocabulary.names.contains(term));
        let name = |term| Name { term, text: piece.text.clone(), is_bare, has: belongings(after) };
        names.extend(terms.map(name));
    }
    names
}

/// What the words `after` a name say that it has.
fn belongings(after: &[Piece]) -> Terms {
    let owned = match after {
        [_, s, rest @ ..] if s.text == "s" && s.kind == Kind::Mark => rest,
        _ => part(after, 0..1),
    };
    piece::terms(piece::head(owned, |piece| piece.is_content() && !piece.is_han())).collect()
}

fn all_words(pieces: &[Piece]) -> Terms {
    let nexts = pieces.iter().skip(1).map(Some).chain([None]);
    pieces.iter().zip(nexts).flat_map(|(piece, next)| spellings(piece, next)).collect()
}

/// The terms of a word, and those that it may make with the `next`.
fn spellings(piece: &Piece, next: Option<&Piece>) -> impl Iterator<Item = Term> + use<> {
    let mut terms = piece.terms.clone();
    if piece.is_content() && !piece.is_han() {
        terms.push(Term::joined(&piece.text));
        terms.extend(Term::whole(&piece.text));
        let pair = next.filter(|next| next.is_content());
        terms.extend(pair.map(|next| Term::joined(&format!("{}{}", piece.text, next.text))));
    }
    terms.into_iter()
}

fn part(pieces: &[Piece], range: Range<usize>) -> &[Piece] {
    pieces.get(range).unwrap_or_default()
}
