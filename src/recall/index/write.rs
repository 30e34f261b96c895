//! Changing the index. Readers see all of one update or none of it.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use rusqlite::Transaction;

use super::{Fact, Index, NoteId, PassageId};
use crate::recall::names::{Known, mentions};
use crate::recall::note::{Kind, Note, Reference};
use crate::recall::scan::Listed;
use crate::recall::words::{is_unspaced_word, terms, words};

/// Above this many new or lost names, reading every passage again is quicker than searching for each.
const MAX_SEARCHED_NAMES: usize = 2000;

/// What became of a file.
pub(in crate::recall) enum Content {
    /// With the digest of its text.
    Note(Note, String),
    /// Secret, excluded or private.
    Withheld,
    Unreadable(String),
}

pub(in crate::recall) struct Writer<'a> {
    index: &'a Index,
    transaction: Transaction<'a>,
    /// The passages whose mentions are still to be found.
    unlinked: BTreeSet<PassageId>,
    /// The names that were touched, and whether some note had each before.
    names: HashMap<String, bool>,
    passages: i64,
}

impl<'a> Writer<'a> {
    pub(in crate::recall) fn begin(index: &'a Index) -> Result<Self> {
        Ok(Self {
            transaction: index.begin_writing()?,
            passages: index.fact(Fact::Passages)?.unwrap_or(0),
            index,
            unlinked: BTreeSet::new(),
            names: HashMap::new(),
        })
    }

    pub(in crate::recall) fn put(&mut self, file: &Listed, content: Content) -> Result<()> {
        let (digest, problem) = match &content {
            Content::Note(_, digest) => (Some(digest), None),
            Content::Withheld => (None, None),
            Content::Unreadable(problem) => (None, Some(problem)),
        };
        // A note that was only touched keeps its vectors, which may have cost money.
        let touch = "UPDATE notes SET stamp = ? WHERE path = ? AND digest = ?";
        self.index.run(touch, (file.stamp, &file.path, digest))?;
        if self.index.0.changes() > 0 {
            return Ok(());
        }
        self.remove(&file.path)?;
        let insert = "INSERT INTO notes (path, stamp, digest, problem) VALUES (?, ?, ?, ?)";
        self.index.run(insert, (&file.path, file.stamp, digest, problem))?;
        match content {
            // Without its names, a link to an empty note joins the notes that share it.
            Content::Note(note, _) if !note.passages.is_empty() => {
                self.add(self.index.0.last_insert_rowid(), &note)
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, id: NoteId, note: &Note) -> Result<()> {
        let index = self.index;
        for name in &note.names {
            self.touch_name(&name.key)?;
            index.run("INSERT INTO names VALUES (?, ?, ?)", (&name.key, id, name.is_common))?;
        }
        for (id, passage) in (PassageId::first_of(id).0..).map(PassageId).zip(&note.passages) {
            let (label, text) = (&passage.label, &passage.text);
            index.run(
                "INSERT INTO passages VALUES (?, ?, ?, ?)",
                (id, &passage.heading, label, text),
            )?;
            let insert = "INSERT INTO words (rowid, label, text) VALUES (?, ?, ?)";
            index.run(insert, (id, searchable(label), searchable(text)))?;
            passage.references.iter().try_for_each(|reference| self.refer(id, reference))?;
            self.unlinked.insert(id);
            self.passages += 1;
        }
        Ok(())
    }

    pub(in crate::recall) fn remove(&mut self, path: &str) -> Result<()> {
        let index = self.index;
        let found = index.row("SELECT id FROM notes WHERE path = ?", [path], |row| row.get(0))?;
        let Some(note) = found else { return Ok(()) };
        index.names_of(note)?.iter().try_for_each(|key| self.touch_name(key))?;
        let ids = PassageId::all_of(note);
        let sql = "SELECT id, label, text FROM passages WHERE id BETWEEN ? AND ?";
        for row in index.rows(sql, ids, |row| row.try_into())? {
            let (id, label, text): (PassageId, String, String) = row;
            let delete = "INSERT INTO words (words, rowid, label, text) VALUES ('delete', ?, ?, ?)";
            index.run(delete, (id, searchable(&label), searchable(&text)))?;
            self.passages -= 1;
        }
        index.run("DELETE FROM passages WHERE id BETWEEN ? AND ?", ids)?;
        index.run("DELETE FROM refs WHERE passage BETWEEN ? AND ?", ids)?;
        index.run("DELETE FROM vectors WHERE passage BETWEEN ? AND ?", ids)?;
        index.run("DELETE FROM names WHERE note = ?", [note])?;
        index.run("DELETE FROM notes WHERE id = ?", [note])
    }

    /// Finds the mentions in the new passages, and in old ones that hold a name that came or went.
    pub(in crate::recall) fn commit(
        mut self,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<()> {
        let index = self.index;
        if !self.unlinked.is_empty() || !self.names.is_empty() {
            let sql = "SELECT DISTINCT key FROM names ORDER BY key";
            let names = prefixes(index.rows(sql, [], |row| row.get(0))?);
            let is_name = |key: &str| names.get(key) == Some(&Known::Name);
            let changed = self.names.iter().filter(|(key, was)| is_name(key) != **was);
            let holders = self.holders(&changed.map(|(key, _)| key).collect::<Vec<_>>())?;
            self.unlinked.extend(holders);
            for (done, passage) in (1..).zip(&self.unlinked) {
                self.link(*passage, &names)?;
                progress(done, self.unlinked.len());
            }
            index.set(Fact::Passages, self.passages)?;
            index.set(Fact::IsEmbedded, false)?;
        }
        Ok(self.transaction.commit()?)
    }

    /// At least the passages that hold one of these names.
    fn holders(&self, keys: &[&String]) -> Result<Vec<PassageId>> {
        if keys.len() > MAX_SEARCHED_NAMES || self.unlinked.len() as i64 == self.passages {
            return self.index.rows("SELECT id FROM passages", [], |row| row.get(0));
        }
        let mut holders = Vec::new();
        for key in keys.iter().filter(|key| !key.is_empty()) {
            // A character alone is not in the index, and the start of a pair stands for it.
            let (spaced, joined) = (words(key), key.replace(' ', ""));
            let whole = spaced.iter().filter(|word| !is_unspaced_word(&word.folded));
            let mut needed: Vec<_> = whole.map(|word| format!("\"{}\"", word.folded)).collect();
            if needed.is_empty() {
                needed.extend(joined.chars().next().map(|first| format!("\"{first}\"*")));
            }
            holders.extend(self.index.matching(&needed.join(" "), usize::MAX)?);
        }
        Ok(holders)
    }

    fn link(&self, passage: PassageId, names: &HashMap<String, Known>) -> Result<()> {
        let forget = "DELETE FROM refs WHERE passage = ? AND kind BETWEEN ? AND ?";
        self.index.run(forget, (passage, Kind::Mention, Kind::Word))?;
        // A link says which of several notes with its name is meant, so it is no mention of them all.
        let links =
            self.index.references_in(passage)?.into_iter().filter(|it| it.kind == Kind::Link);
        let mut settled = self.index.names_of(passage.note())?;
        settled.extend(links.map(|link| link.key));
        let (_, text) = self.index.passage(passage)?;
        let words = words(&text);
        let found = mentions(&words, |key| Ok(names.get(key).copied().unwrap_or(Known::Not)))?;
        for mention in found.into_iter().filter(|mention| !settled.contains(&mention.key)) {
            let is_sure =
                mention.is_capitalised() || mention.is_long() || is_unspaced_word(&mention.key);
            let kind = if is_sure { Kind::Mention } else { Kind::Word };
            self.refer(passage, &Reference::to(kind, mention.key))?;
        }
        Ok(())
    }

    fn refer(&self, passage: PassageId, Reference { kind, key, target }: &Reference) -> Result<()> {
        self.index
            .run("INSERT OR IGNORE INTO refs VALUES (?, ?, ?, ?)", (passage, kind, key, target))
    }

    fn touch_name(&mut self, key: &str) -> Result<()> {
        if !self.names.contains_key(key) {
            self.names.insert(key.into(), self.index.knows(key)? == Known::Name);
        }
        Ok(())
    }
}

fn searchable(text: &str) -> String {
    terms(&words(text)).collect::<Vec<_>>().join(" ")
}

/// Each name, and each run of words that starts one.
fn prefixes(names: Vec<String>) -> HashMap<String, Known> {
    let mut known = HashMap::new();
    for name in names {
        for (end, _) in name.match_indices(' ') {
            known.entry(name[..end].into()).or_insert(Known::Start);
        }
        known.insert(name, Known::Name);
    }
    known
}
