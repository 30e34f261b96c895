//! Histories in SQLite, which their host may be writing to at this moment.

use std::path::Path;

use anyhow::{Result, anyhow};
use rusqlite::{Connection, OpenFlags, Row};
use url::Url;

use super::Sink;
use crate::engine::machine::Machine;
use crate::engine::text::spelling::spell_path;
use crate::sys::RealMachine;

/// Rows are fetched so many at a time, and judged when the lock is given back.
const PAGE_ROWS: i64 = 256;
/// The byte of the header that is 2 in a database with a write-ahead log.
const FORMAT_AT: usize = 18;

pub(super) struct Database(Connection);

impl Database {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize()?;
        let mut address = Url::from_file_path(&path).map_err(|()| anyhow!("it has no address"))?;
        // Even a reader would leave a log and its index behind, where no host has them open.
        let header = RealMachine::default().read(&spell_path(&path), 100)?;
        let mut log = path.into_os_string();
        log.push("-wal");
        if header.get(FORMAT_AT) == Some(&2) && !Path::new(&log).exists() {
            address.set_query(Some("immutable=1"));
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        Ok(Self(Connection::open_with_flags(address.as_str(), flags)?))
    }

    /// `alias.name`, or `NULL` in a version of the `table` without that column.
    pub(super) fn column(&self, table: &str, alias: &str, name: &str) -> Result<String> {
        let exists = self.0.column_exists(None, table, name)?;
        Ok(if exists { format!("{alias}.{name}") } else { "NULL".into() })
    }

    /// Runs `query` over `table`, for one range of row ids, `?1` to `?2`, after another.
    pub(super) fn for_each<T>(
        &self,
        table: &str,
        query: &str,
        read: impl Fn(&Row) -> Result<T>,
        sink: &mut dyn Sink,
        mut take: impl FnMut(T, &mut dyn Sink),
    ) -> Result<()> {
        let mut query = self.0.prepare(query)?;
        let mut next =
            self.0.prepare(&format!("SELECT min(rowid) FROM {table} WHERE rowid > ?"))?;
        let last: Option<i64> =
            self.0.query_row(&format!("SELECT max(rowid) FROM {table}"), [], |row| row.get(0))?;
        let (mut done, last) = (i64::MIN, last.unwrap_or(i64::MIN));
        while done < last
            && let Some(first) = next.query_row([done], |row| row.get::<_, Option<i64>>(0))?
        {
            done = first.saturating_add(PAGE_ROWS).min(last);
            let rows = query.query_map([first, done], |row| Ok(read(row).ok()))?;
            for row in rows.collect::<Result<Vec<_>, _>>()? {
                match row {
                    Some(row) => take(row, sink),
                    None => sink.unreadable(),
                }
            }
            sink.progress(done.unsigned_abs(), last.unsigned_abs());
        }
        Ok(())
    }
}
