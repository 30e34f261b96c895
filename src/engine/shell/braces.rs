//! Brace expansion: `a{b,c}` and `{1..3}`.

use super::ast::{Part, Word};

/// The most words that one word may expand to.
pub(crate) const MAX_WORDS: usize = 4096;
/// A longer numeric range stands for "some number", so `{1..100000}` stays cheap.
const MAX_RANGE: u64 = 32;
/// The most text, over all its alternatives, that one word may expand to.
const MAX_ATOMS: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Atom<'a> {
    Bare(char),
    Other(&'a Part),
    SomeNumber,
}

type Atoms<'a> = Vec<Atom<'a>>;

pub(crate) fn has_braces(word: &Word) -> bool {
    word.parts
        .iter()
        .any(|part| matches!(part, Part::Bare(text) if text.contains('{') && text != "{}"))
}

/// The parts of each word that `word` expands to, or `None` past a limit.
pub(crate) fn expand(word: &Word) -> Option<Vec<Vec<Part>>> {
    let mut atoms = Vec::new();
    for part in &word.parts {
        match part {
            Part::Bare(text) => atoms.extend(text.chars().map(Atom::Bare)),
            other => atoms.push(Atom::Other(other)),
        }
    }
    let (mut waiting, mut words, mut budget) = (vec![atoms], Vec::new(), MAX_ATOMS);
    while let Some(atoms) = waiting.pop() {
        let Some((before, choices, after)) = first_group(&atoms, &mut budget)? else {
            words.push(parts(&atoms));
            continue;
        };
        for choice in choices.iter().rev() {
            budget = budget.checked_sub(before.len() + choice.len() + after.len())?;
            waiting.push([before, choice, after].concat());
        }
        if waiting.len() + words.len() > MAX_WORDS {
            return None;
        }
    }
    Some(words)
}

type Group<'a, 'b> = (&'b [Atom<'a>], Vec<Atoms<'a>>, &'b [Atom<'a>]);

/// The outer `None` means that the budget is spent.
fn first_group<'a, 'b>(atoms: &'b [Atom<'a>], budget: &mut usize) -> Option<Option<Group<'a, 'b>>> {
    for open in (0..atoms.len()).filter(|&at| matches!(atoms.get(at), Some(Atom::Bare('{')))) {
        let (mut choices, mut start, mut depth) = (Vec::new(), open + 1, 0);
        for (at, atom) in atoms.iter().enumerate().skip(open + 1) {
            *budget = budget.checked_sub(1)?;
            match atom {
                Atom::Bare('{') => depth += 1,
                Atom::Bare('}') if depth > 0 => depth -= 1,
                Atom::Bare(',') if depth == 0 => {
                    choices.push(atoms.get(start..at)?.to_vec());
                    start = at + 1;
                }
                Atom::Bare('}') => {
                    let last = atoms.get(start..at)?;
                    if !choices.is_empty() {
                        choices.push(last.to_vec());
                    } else if let Some(range) = range(last) {
                        choices = range;
                    } else {
                        break;
                    }
                    return Some(Some((atoms.get(..open)?, choices, atoms.get(at + 1..)?)));
                }
                _ => {}
            }
        }
    }
    Some(None)
}

fn range<'a>(atoms: &[Atom]) -> Option<Vec<Atoms<'a>>> {
    let bare = |atom: &Atom| if let Atom::Bare(c) = atom { Some(*c) } else { None };
    let text: String = atoms.iter().map(bare).collect::<Option<_>>()?;
    let (first, rest) = text.split_once("..")?;
    let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = step.parse::<i32>().ok()?.unsigned_abs().max(1) as usize;
    let between = |from: i64, to: i64| {
        (0..=from.abs_diff(to) as i64)
            .step_by(step)
            .map(move |n| if from < to { from + n } else { from - n })
    };
    if let (Ok(from), Ok(to)) = (first.parse::<i64>(), last.parse::<i64>()) {
        if from.abs_diff(to) > MAX_RANGE {
            return Some(vec![vec![Atom::SomeNumber]]);
        }
        let padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
        let width = if padded { first.len().max(last.len()).min(64) } else { 0 };
        return Some(
            between(from, to)
                .map(|n| format!("{n:0width$}").chars().map(Atom::Bare).collect())
                .collect(),
        );
    }
    let letter =
        |end: &str| end.parse::<char>().ok().filter(char::is_ascii_alphabetic).map(|c| c as i64);
    Some(
        between(letter(first)?, letter(last)?)
            .map(|code| vec![Atom::Bare(char::from(code as u8))])
            .collect(),
    )
}

fn parts(atoms: &[Atom]) -> Vec<Part> {
    let mut parts = super::words::Parts::default();
    for atom in atoms {
        match atom {
            Atom::Bare(c) => parts.push_character(*c, false),
            Atom::Other(part) => parts.0.push((*part).clone()),
            Atom::SomeNumber => parts.0.push(Part::Arithmetic(Word::default())),
        }
    }
    parts.0
}
