//! Changing who is allowed, while keeping the owner's comments and other settings.

use std::fs::File;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use toml_edit::{Array, DocumentMut, InlineTable, Item, value};

use super::{Person, Settings, Source, config_file};
use crate::config::consent::Exposure;
use crate::config::draft;
use crate::home::Home;
use crate::sys;

const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// Allows `person`, and switches the hook on unless the owner has switched it off.
pub(crate) fn add(home: &Home, person: &Person, source: Option<Source>) -> Result<Settings> {
    edit(home, |document, settings| {
        document.entry("enabled").or_insert(value(true));
        if let Some(source) = source.and_then(|source| source.to_possible_value()) {
            document.insert("source", value(source.get_name()));
        }
        if !settings.allow.contains(person) {
            append(document.entry("allow").or_insert(value(Array::new())), person);
        }
        Ok(())
    })
}

pub(crate) fn remove(home: &Home, person: &Person) -> Result<Settings> {
    edit(home, |document, settings| {
        let list = document.get_mut("allow").filter(|_| settings.allow.contains(person));
        let list = list.with_context(|| format!("`{person}` is not on the allow-list"))?;
        // The parsed list is in the order of the written one.
        let mut stays = settings.allow.iter().map(|entry| entry != person);
        if let Some(tables) = list.as_array_of_tables_mut() {
            tables.retain(|_| stays.next() == Some(true));
        } else if let Some(entries) = list.as_array_mut() {
            entries.retain(|_| stays.next() == Some(true));
        }
        Ok(())
    })
}

fn append(list: &mut Item, person: &Person) {
    let fields = [("platform", &person.platform), ("sender", &person.sender)];
    let entry: InlineTable = fields.into_iter().filter(|(_, text)| !text.is_empty()).collect();
    if let Some(tables) = list.as_array_of_tables_mut() {
        tables.push(entry.into_table());
    } else if let Some(entries) = list.as_array_mut() {
        entries.push(entry);
    }
}

/// Saves the changed config as a private file. One that is broken or another user's is left alone.
fn edit(
    home: &Home,
    change: impl FnOnce(&mut DocumentMut, &Settings) -> Result<()>,
) -> Result<Settings> {
    let _lock = lock(home)?;
    let file = config_file(home);
    if let Some(Exposure { problem, fix, foreign: true }) = Exposure::of(&file.path) {
        bail!("{problem}; {fix}");
    }
    let text = file.read()?.unwrap_or_default();
    let before = Settings::parse(&text, &file.path)?;
    let mut document: DocumentMut =
        text.parse().with_context(|| format!("cannot edit {}", file.path.display()))?;
    change(&mut document, &before)?;
    let text = document.to_string();
    let after = Settings::parse(&text, &file.path)?;
    draft::save(&file.path, text.as_bytes(), home)?;
    Ok(after)
}

/// Locks the folder, because the file itself is replaced.
fn lock(home: &Home) -> Result<File> {
    let folder = home.data.clone();
    sys::fs::create_private_dir(&folder)
        .and_then(|()| File::open(&folder))
        .and_then(|handle| sys::fs::lock(&handle, LOCK_PATIENCE).map(|()| handle))
        .with_context(|| format!("cannot lock {}", folder.display()))
}
