//! Whether words give advice.

use std::ops::Range;

use super::lexer::{self, Kind, Token};
use super::words;
use crate::evidence::runs::Runs;

/// "We recommend Traefik" and "Switch to Traefik", but not "There are two recommendations".
pub(crate) fn advises(text: &str) -> bool {
    let mut last = "";
    lexer::tokens(text).iter().any(|token| {
        let urges = matches!(last, "" | "." | "!" | ":" | "should" | "must");
        if token.text != "be" {
            last = token.text;
        }
        words::ADVICE.has(token.text) || (urges && words::CHANGES.has(token.text))
    })
}

/// The names that `text` urges the reader to adopt: "Adopt Traefik", "we should switch to Traefik".
/// A move can lead to many things, so it counts only if it leads to something that was tested.
pub(crate) fn adopted(text: &str, runs: &Runs) -> Vec<Range<usize>> {
    let tokens = lexer::tokens(text);
    let sentences = tokens.split(|token| matches!(token.text, "." | "!" | "?" | ";" | "|"));
    let is_firm = |tokens: &&[Token]| !tokens.iter().any(|it| words::RESERVATIONS.has(it.text));
    let mut names = Vec::new();
    for sentence in sentences.filter(is_firm) {
        let (mut last, mut urges_change) = ("", false);
        for (index, pair) in sentence.windows(2).enumerate() {
            let [word, name] = pair else { continue };
            let urges = match word.kind {
                Kind::Han => words::ADVICE.has(word.text) || word.text.starts_with("建议"),
                _ => matches!(last, "" | ":" | "should" | "must") || words::ADVICE.has(last),
            };
            urges_change |= urges && (word.kind == Kind::Han || words::CHANGES.has(word.text));
            let adopts = urges
                && words::ADOPTS.ends(word.text)
                && name.text.contains(char::is_uppercase)
                && !sentence.get(index + 2).is_some_and(makes_it_a_means);
            if adopts
                || urges_change && words::TOWARDS.ends(word.text) && runs.have_tested(name.text)
            {
                names.push(name.span());
            }
            last = word.text;
        }
    }
    names
}

/// 采用Docker部署 is "deploy by means of Docker".
fn makes_it_a_means(next: &Token) -> bool {
    next.kind == Kind::Han && !next.text.starts_with(['替', '取', '代', '作'])
}
