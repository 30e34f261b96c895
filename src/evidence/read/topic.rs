//! What a fact is about: the words that open it, and a name in quotes among them.

use super::piece::{self, Kind, Piece};
use super::terms::Term;

const LONGEST_NAME: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Topic {
    /// The opening words, as written: `container 'edge'`, `last restic backup`.
    pub text: String,
    pub words: Vec<Term>,
    /// The names that are surely names: one in quotes or after `=`, a guest's id, a run's candidate.
    pub names: Vec<String>,
}

impl Topic {
    pub(super) fn of(text: &str, pieces: &[Piece]) -> Self {
        let field = piece::head(pieces, |piece| !piece.parts());
        let has_value = pieces.get(field.len()).is_some_and(|next| next.value().is_some());
        let quoted = quoted(text, field).or_else(|| assigned(text, field));
        let start = field.iter().position(|it| it.terms.iter().any(|term| !term.is_known()));
        let ends = |(at, piece): &(usize, &Piece)| {
            let is_last = at + 1 == field.len();
            let is_verb = piece.text.ends_with("ed")
                || (is_last && piece.text.ends_with('s'))
                || piece.terms.iter().all(is_verb);
            let is_over =
                Some(*at) > start && (piece.kind == Kind::Word && is_verb || piece.text == ":");
            match quoted {
                Some((_, end)) => piece.span.start > end,
                None => has_value && start.is_some() && is_over,
            }
        };
        let opening = field.split_at(field.iter().enumerate().take_while(|it| !ends(it)).count()).0;
        let guests = opening.iter().filter(|piece| piece.number().is_some() && piece.is_content());
        let names = guests.map(|id| id.text.clone()).chain(quoted.map(|(name, _)| name.into()));
        Self {
            text: text[..opening.last().map_or(0, |last| last.span.end)].into(),
            words: piece::terms(opening).collect(),
            names: names.collect(),
        }
    }
}

fn is_verb(term: &Term) -> bool {
    *term == Term::Known(super::glossary::USE)
}

/// The first name in quotes, and where it ends.
fn quoted<'a>(text: &'a str, field: &[Piece]) -> Option<(&'a str, usize)> {
    let opens = |piece: &&Piece| {
        matches!(&*piece.text, "'" | "\"" | "‘" | "“" | "「")
            && !text[..piece.span.start].ends_with(|c: char| c.is_ascii_alphanumeric())
    };
    let start = field.iter().find(opens)?.span.end;
    let (name, _) = text[start..].split_once(['\'', '"', '”', '」'])?;
    (1..=LONGEST_NAME).contains(&name.len()).then_some((name, start + name.len()))
}

/// The name in an opening `service=edge`, and where it ends.
fn assigned<'a>(text: &'a str, field: &[Piece]) -> Option<(&'a str, usize)> {
    let [_, equals, name, ..] = field else { return None };
    (equals.text == "=" && name.is_content()).then(|| (&text[name.span.clone()], name.span.end))
}
