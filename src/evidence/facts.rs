//! The fact pack: lines such as `[F001] …` among headings and comments.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::{Result, bail};

use super::read::{Plain, fact_number};
use super::record::Record;

#[derive(Debug)]
pub(crate) struct Fact {
    /// As the pack spells it.
    pub id: String,
    pub record: Record,
}

pub(crate) type Facts = BTreeMap<u64, Fact>;

pub(crate) fn parse(pack: &str) -> Result<Facts> {
    let mut facts = Facts::new();
    for (line, number, id, text) in entries(pack) {
        match facts.entry(number) {
            Entry::Vacant(place) => {
                place.insert(Fact { id, record: Record::of_fact(text) });
            }
            Entry::Occupied(first) if first.get().record.lines == [text] => {}
            Entry::Occupied(_) => bail!("line {line}: {id} is already the id of another fact"),
        }
    }
    Ok(facts)
}

/// Each fact's line, number, id and text. A line that is indented further continues it.
fn entries(pack: &str) -> Vec<(usize, u64, String, String)> {
    let mut entries = Vec::new();
    let (mut in_comment, mut open_indent) = (false, None);
    for (index, line) in pack.lines().enumerate() {
        let line = Plain::of(&without_comments(line, &mut in_comment)).text;
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if let Some((number, id, text)) = fact(text) {
            entries.push((index + 1, number, id.to_owned(), text.to_owned()));
            open_indent = Some(indent);
        } else if open_indent.is_some_and(|open| indent > open)
            && !text.is_empty()
            && !text.starts_with(['#', '/'])
            && let Some((.., fact)) = entries.last_mut()
        {
            fact.extend([" ", text]);
        } else {
            open_indent = None;
        }
    }
    entries
}

fn fact(line: &str) -> Option<(u64, &str, &str)> {
    let (bullet, rest) = line.split_once('[')?;
    let (id, text) = rest.split_once(']')?;
    let is_bullet = bullet.chars().all(|c| !c.is_alphabetic() && !"#/;%".contains(c));
    let text = text.trim_start_matches([':', '|', ' ']).trim_end_matches(['|', ' ']);
    Some((fact_number(id.trim()).filter(|_| is_bullet)?, id.trim(), text))
}

fn without_comments(mut line: &str, in_comment: &mut bool) -> String {
    let mut kept = String::new();
    loop {
        let edge = line.split_once(if *in_comment { "-->" } else { "<!--" });
        if !*in_comment {
            kept.push_str(edge.map_or(line, |(before, _)| before));
        }
        let Some((_, rest)) = edge else { return kept };
        (line, *in_comment) = (rest, !*in_comment);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bullets_are_facts_and_comments_are_not() {
        let pack = "# Pack\n[F001] a\n  more\n* **[F2]**: b\n| [F3] | c |\n1. 【F4】d <!-- x\n[F5] e\n-->\n\
                    # [F6] f\n// [F7] g\nsee [F8]\n[F1] a more";
        let texts: Vec<_> =
            parse(pack).unwrap().into_values().flat_map(|fact| fact.record.lines).collect();
        assert_eq!(texts, ["a more", "b", "c", "d"]);
    }

    #[test]
    fn an_id_has_one_meaning() {
        let error = parse("[F1] a\n[F001] b").unwrap_err();
        assert_eq!(error.to_string(), "line 2: F001 is already the id of another fact");
    }
}
