//! The index: one SQLite file. It holds nothing that the notes do not, so it may always be thrown away.

mod read;
mod vectors;
mod write;

use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub(super) use read::Holder;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, ToSql, Transaction,
};
pub(super) use vectors::Vector;
pub(super) use write::{Content, Writer};

use super::note::Kind;
use crate::sys;

/// Raise it whenever the tables change, or what a note is turned into.
const VERSION: i32 = 3;
const FILE: &str = "index.db";
/// Writers hold a lock of their own, so this only bridges a commit.
const BUSY: Duration = Duration::from_secs(2);

pub(super) type NoteId = i64;

/// A note's id, with the passage's number in the low bits, so that a hit gives its note for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PassageId(i64);

impl PassageId {
    /// The largest note has fewer bytes than that many bits can count.
    const BITS: u32 = 20;

    pub(super) fn first_of(note: NoteId) -> Self {
        Self(note << Self::BITS)
    }

    pub(super) fn note(self) -> NoteId {
        self.0 >> Self::BITS
    }

    /// The first and the last id that a passage of `note` can have.
    fn all_of(note: NoteId) -> [Self; 2] {
        [Self::first_of(note), Self(Self::first_of(note + 1).0 - 1)]
    }
}

impl ToSql for PassageId {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(to)
    }
}

impl FromSql for PassageId {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}

impl ToSql for Kind {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        (*self as i64).to_sql(to)
    }
}

impl FromSql for Kind {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let number = value.as_i64()?;
        let kind = Self::ALL.into_iter().find(|kind| *kind as i64 == number);
        kind.ok_or(FromSqlError::OutOfRange(number))
    }
}

/// What the index knows of itself.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fact {
    /// The digest of the scope under which the notes were read.
    Scope,
    /// The digest of the listing that it is up to date with, and the number of entries behind it.
    Listing,
    Entries,
    Passages,
    /// The model that the vectors come from, and whether every passage has one.
    Model,
    IsEmbedded,
}

pub(super) struct Index(Connection);

impl Index {
    /// `None` if `folder` holds no index of this version.
    pub(super) fn open(folder: &Path) -> Result<Option<Self>> {
        if !folder.join(FILE).is_file() {
            return Ok(None);
        }
        let index = Self::connect(folder)?;
        let version: i32 = index.0.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        Ok((version == VERSION).then_some(index))
    }

    /// An empty index, in place of whatever was there.
    pub(super) fn create(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let cannot = || format!("cannot write {}", path.display());
        for ending in ["", "-wal", "-shm"] {
            match fs::remove_file(folder.join(format!("{FILE}{ending}"))) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                other => other.with_context(cannot)?,
            }
        }
        // SQLite gives its other files the mode of this one.
        sys::fs::open_private(&path, OpenOptions::new().write(true)).with_context(cannot)?;
        let index = Self::connect(folder)?;
        let schema = include_str!("schema.sql");
        index.0.execute_batch(&format!(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
             BEGIN; {schema} PRAGMA user_version = {VERSION}; COMMIT;"
        ))?;
        Ok(index)
    }

    fn connect(folder: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(folder.join(FILE), flags)?;
        connection.busy_timeout(BUSY)?;
        connection.set_prepared_statement_cache_capacity(32);
        Ok(Self(connection))
    }

    /// Whether `error` comes of what the file holds, and not of the machine that it is on.
    pub(super) fn is_damage(error: &anyhow::Error) -> bool {
        use ErrorCode::*;
        error.downcast_ref::<rusqlite::Error>().is_some_and(|error| {
            let code = error.sqlite_error_code();
            code.is_none_or(|code| {
                matches!(code, DatabaseCorrupt | NotADatabase | ConstraintViolation | Unknown)
            })
        })
    }

    /// Reads the whole file, to find damage that no search has met yet.
    pub(super) fn check(&self) -> Result<()> {
        let verdict: String = self.0.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        let damage = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
        ensure!(verdict == "ok", rusqlite::Error::SqliteFailure(damage, Some(verdict)));
        Ok(())
    }

    /// Until this is dropped, every read sees the same index.
    pub(super) fn snapshot(&self) -> Result<Transaction<'_>> {
        Ok(self.0.unchecked_transaction()?)
    }

    fn begin_writing(&self) -> Result<Transaction<'_>> {
        self.0.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -16000",
        )?;
        Ok(Transaction::new_unchecked(&self.0, rusqlite::TransactionBehavior::Immediate)?)
    }

    pub(super) fn fact<T: FromSql>(&self, fact: Fact) -> Result<Option<T>> {
        self.row("SELECT value FROM facts WHERE name = ?", [format!("{fact:?}")], |row| row.get(0))
    }

    pub(super) fn set(&self, fact: Fact, value: impl ToSql) -> Result<()> {
        self.run("REPLACE INTO facts VALUES (?, ?)", (format!("{fact:?}"), value))
    }

    fn run(&self, sql: &str, values: impl Params) -> Result<()> {
        Ok(self.0.prepare_cached(sql)?.execute(values).map(drop)?)
    }

    fn row<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.0.prepare_cached(sql)?.query_row(values, read).optional()?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.first_rows(usize::MAX, sql, values, read)
    }

    /// A `LIMIT` that is bound would make SQLite prepare the statement again for each value.
    fn first_rows<T>(
        &self,
        most: usize,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement.query_map(values, read)?.take(most).collect::<Result<_, _>>()?)
    }
}
