//! The questions that a search asks of the index.

use std::collections::HashMap;

use anyhow::Result;

use super::{Index, NoteId, PassageId};
use crate::recall::names::Known;
use crate::recall::note::{Kind, Reference};
use crate::recall::scan::Stamp;

/// A note that has some name.
#[derive(Clone, Copy)]
pub(in crate::recall) struct Named {
    pub note: NoteId,
    pub is_common: bool,
}

/// A passage that holds some reference.
#[derive(Clone, Copy)]
pub(in crate::recall) struct Holder {
    pub passage: PassageId,
    pub kind: Kind,
}

impl Index {
    /// The passages that match `query`, which is in the syntax of FTS5, from the oldest on.
    pub(in crate::recall) fn matching(&self, query: &str, most: usize) -> Result<Vec<PassageId>> {
        self.first_rows(most, "SELECT rowid FROM words WHERE words MATCH ?", [query], |row| {
            row.get(0)
        })
    }

    /// The same passages with their BM25, in which a word of the label counts four times.
    pub(in crate::recall) fn scored(&self, query: &str) -> Result<Vec<(PassageId, f64)>> {
        let sql = "SELECT rowid, -bm25(words, 4, 1) FROM words WHERE words MATCH ?";
        self.rows(sql, [query], |row| row.try_into())
    }

    pub(in crate::recall) fn knows(&self, key: &str) -> Result<Known> {
        let sql = "SELECT key FROM names WHERE key >= ? ORDER BY key";
        let next: Option<String> = self.row(sql, [key], |row| row.get(0))?;
        Ok(Known::of(key, next.as_deref()))
    }

    pub(in crate::recall) fn named(&self, key: &str, most: usize) -> Result<Vec<Named>> {
        self.first_rows(most, "SELECT note, is_common FROM names WHERE key = ?", [key], |row| {
            Ok(Named { note: row.get(0)?, is_common: row.get(1)? })
        })
    }

    pub(in crate::recall) fn names_of(&self, note: NoteId) -> Result<Vec<String>> {
        self.rows("SELECT key FROM names WHERE note = ?", [note], |row| row.get(0))
    }

    /// The passages that refer to `key` in a way from `first` to `last`, the surest first.
    pub(in crate::recall) fn holders(
        &self,
        key: &str,
        [first, last]: [Kind; 2],
        most: usize,
    ) -> Result<Vec<Holder>> {
        let sql = "SELECT passage, kind FROM refs WHERE key = ? AND kind BETWEEN ? AND ?";
        self.first_rows(most, sql, (key, first, last), |row| {
            Ok(Holder { passage: row.get(0)?, kind: row.get(1)? })
        })
    }

    pub(in crate::recall) fn references_in(&self, passage: PassageId) -> Result<Vec<Reference>> {
        let sql = "SELECT kind, key, target FROM refs WHERE passage = ?";
        self.rows(sql, [passage], |row| {
            Ok(Reference { kind: row.get(0)?, key: row.get(1)?, target: row.get(2)? })
        })
    }

    /// The passages of `note` in order, with their headings.
    pub(in crate::recall) fn outline(
        &self,
        note: NoteId,
        most: usize,
    ) -> Result<Vec<(PassageId, String)>> {
        let sql = "SELECT id, heading FROM passages WHERE id BETWEEN ? AND ?";
        self.first_rows(most, sql, PassageId::all_of(note), |row| row.try_into())
    }

    /// The heading and the text.
    pub(in crate::recall) fn passage(&self, id: PassageId) -> Result<(String, String)> {
        let mut statement =
            self.0.prepare_cached("SELECT heading, text FROM passages WHERE id = ?")?;
        Ok(statement.query_row([id], |row| row.try_into())?)
    }

    pub(in crate::recall) fn file(&self, note: NoteId) -> Result<(String, Stamp)> {
        let mut statement = self.0.prepare_cached("SELECT path, stamp FROM notes WHERE id = ?")?;
        Ok(statement.query_row([note], |row| row.try_into())?)
    }

    /// The note at `path`, if it has any passage.
    pub(in crate::recall) fn note_at(&self, path: &str) -> Result<Option<NoteId>> {
        let sql = "SELECT id FROM notes WHERE path = ? AND id IN (SELECT note FROM names)";
        self.row(sql, [path], |row| row.get(0))
    }

    pub(in crate::recall) fn stamps(&self) -> Result<HashMap<String, Stamp>> {
        let all = self.rows("SELECT path, stamp FROM notes", [], |row| row.try_into())?;
        Ok(all.into_iter().collect())
    }

    /// How many notes are indexed, and how many are kept out on purpose.
    pub(in crate::recall) fn census(&self) -> Result<(u32, u32)> {
        let sql = "SELECT count(digest), count(*) - count(digest) - count(problem) FROM notes";
        Ok(self.0.query_row(sql, [], |row| row.try_into())?)
    }

    /// The path and the problem of each file that could not be read.
    pub(in crate::recall) fn skipped(&self) -> Result<Vec<(String, String)>> {
        let sql = "SELECT path, problem FROM notes WHERE problem IS NOT NULL ORDER BY +path";
        self.rows(sql, [], |row| row.try_into())
    }
}
