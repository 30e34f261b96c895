//! The owner's notes with their index, and keeping the one in step with the other.

use std::fs::{File, OpenOptions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::embeddings::{Endpoint, Refusal};
use super::index::{Content, Fact, Index, Vector, Writer};
use super::note::Note;
use super::scan::{Listed, Listing};
use super::scope::Scope;
use super::settings::Settings;
use crate::engine::secrets::Credentials;
use crate::engine::text;
use crate::home::Home;
use crate::sys;

const MAX_NOTE_BYTES: u64 = 1 << 20;
const TEXTS_PER_REQUEST: usize = 16;
/// A server may have to load its model first, and may have no GPU.
const BATCH_PATIENCE: Duration = Duration::from_secs(120);

/// Hears how much of a stage is done, out of how much.
pub(crate) type Progress<'a> = &'a mut dyn FnMut(&str, usize, usize);

/// How much an update may take on.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    entries: usize,
    files: usize,
    bytes: u64,
    /// For another update to end.
    pub patience: Duration,
}

impl Allowance {
    /// What takes so little time that a reply can wait for it.
    pub(super) const TURN: Self =
        Self { entries: 2000, files: 64, bytes: 256 << 10, patience: Duration::from_millis(20) };
    pub(super) const UNLIMITED: Self =
        Self { entries: usize::MAX, files: usize::MAX, bytes: u64::MAX, patience: Duration::MAX };
}

pub(crate) struct Library {
    pub(super) settings: Settings,
    pub(super) scope: Scope,
    pub(super) credentials: Credentials,
    pub(super) home: Home,
}

impl Library {
    pub(super) fn new(settings: Settings, home: &Home) -> Result<Self> {
        ensure!(!settings.notes.is_empty(), "`notes` names no folder");
        let scope = Scope::new(&settings, home)?;
        Ok(Self { settings, scope, credentials: home.credentials()?, home: home.clone() })
    }

    pub(super) fn folder(&self) -> PathBuf {
        self.home.state().join("recall")
    }

    /// Lends the index, which is started afresh if it is missing, damaged or of another version.
    pub(super) fn with_index<T>(
        &self,
        patience: Duration,
        mut work: impl FnMut(&Index) -> Result<T>,
    ) -> Result<T> {
        let folder = self.folder();
        let is_damaged =
            match Index::open(&folder).and_then(|it| it.as_ref().map(&mut work).transpose()) {
                Ok(Some(done)) => return Ok(done),
                Ok(None) => false,
                Err(error) if Index::is_damage(&error) => true,
                Err(error) => return Err(error),
            };
        let lock = self.lock("index", patience)?.context("the index is being built")?;
        // Whoever held the lock may have made one.
        let made = if is_damaged { None } else { Index::open(&folder)? };
        let index = made.map_or_else(|| Index::create(&folder), Ok)?;
        drop(lock);
        work(&index)
    }

    /// `None` if another process keeps it for longer than `patience`.
    pub(super) fn lock(&self, name: &str, patience: Duration) -> Result<Option<File>> {
        let path = self.folder().join(format!("{name}.lock"));
        let file = sys::fs::open_private(&path, OpenOptions::new().write(true));
        match file.and_then(|file| sys::fs::lock(&file, patience).map(|()| file)) {
            Err(error) if error.kind() == ErrorKind::TimedOut => Ok(None),
            other => other.map(Some).with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    /// Brings the index up to date, unless that is past the allowance. Says whether it did.
    pub(super) fn update(
        &self,
        index: &Index,
        most: Allowance,
        progress: Progress,
    ) -> Result<bool> {
        let scope = self.scope.digest();
        let is_same_scope =
            || anyhow::Ok(index.fact::<String>(Fact::Scope)?.as_ref() == Some(&scope));
        let known_entries = index.fact::<u32>(Fact::Entries)?.unwrap_or(0) as usize;
        if known_entries > most.entries && is_same_scope()? {
            return Ok(false);
        }
        let Some(listing) = Listing::of(&self.scope, most.entries) else { return Ok(false) };
        if index.fact(Fact::Listing)? == Some(listing.digest()) && is_same_scope()? {
            return Ok(true);
        }
        let Some(_lock) = self.lock("index", most.patience)? else { return Ok(false) };
        let (mut gone, is_same_scope) = (index.stamps()?, is_same_scope()?);
        let is_changed =
            |file: &&Listed| gone.remove(&file.path) != Some(file.stamp) || !is_same_scope;
        let changed: Vec<_> = listing.files.iter().filter(is_changed).collect();
        let bytes = changed.iter().map(|file| file.bytes).filter(|bytes| *bytes <= MAX_NOTE_BYTES);
        if changed.len() + gone.len() > most.files || bytes.sum::<u64>() > most.bytes {
            return Ok(false);
        }

        let mut writer = Writer::begin(index)?;
        gone.keys().try_for_each(|path| writer.remove(path))?;
        for (done, file) in (1..).zip(&changed) {
            writer.put(file, self.read(file))?;
            progress("Reading", done, changed.len());
        }
        index.set(Fact::Scope, scope)?;
        index.set(Fact::Listing, listing.digest())?;
        index.set(Fact::Entries, u32::try_from(listing.entries).unwrap_or(u32::MAX))?;
        writer.commit(|done, all| progress("Linking", done, all))?;
        Ok(true)
    }

    fn read(&self, file: &Listed) -> Content {
        let path = Path::new(&file.path);
        if let Some(problem) = &file.problem {
            let is_excluded = path.is_absolute() && !self.scope.admits(path);
            return if is_excluded {
                Content::Withheld
            } else {
                Content::Unreadable(problem.clone())
            };
        }
        if !self.scope.admits(path) {
            return Content::Withheld;
        }
        let bytes =
            sys::fs::open_regular(path).and_then(|it| sys::fs::read_bounded(it, MAX_NOTE_BYTES));
        match bytes.map_err(Into::into).and_then(text::decode) {
            Ok(text) => {
                let text = self.credentials.redact(&text);
                let note = Note::parse(path, &text);
                note.map_or(Content::Withheld, |note| Content::Note(note, text::digest(text)))
            }
            Err(error) => Content::Unreadable(error.to_string()),
        }
    }

    /// The endpoint, if there is one and some passage lacks its vector.
    pub(super) fn owed_vectors(&self, index: &Index) -> Result<Option<&Endpoint>> {
        let Some(endpoint) = &self.settings.embeddings else { return Ok(None) };
        Ok((!index.is_embedded_by(&endpoint.model)?).then_some(endpoint))
    }

    /// Fetches the missing vectors. It has a lock of its own, so that edits show in the meantime.
    pub(super) fn embed(
        &self,
        index: &Index,
        patience: Duration,
        progress: Progress,
    ) -> Result<()> {
        let Some(endpoint) = self.owed_vectors(index)? else { return Ok(()) };
        let Some(_lock) = self.lock("vectors", patience)? else { return Ok(()) };
        index.use_model(&endpoint.model)?;
        loop {
            let missing = index.without_vectors()?;
            if missing.is_empty() {
                return Ok(());
            }
            for (before, batch) in
                (0..).step_by(TEXTS_PER_REQUEST).zip(missing.chunks(TEXTS_PER_REQUEST))
            {
                let (mut passages, mut texts) = (Vec::new(), Vec::new());
                for passage in batch {
                    if let Some(text) = index.embeddable(*passage)? {
                        passages.push(*passage);
                        texts.push(text);
                    }
                }
                let vectors =
                    self.vectors(endpoint, &Vec::from_iter(texts.iter().map(String::as_str)))?;
                index.add_vectors(&Vec::from_iter(passages.into_iter().zip(vectors)))?;
                progress("Embedding", before + batch.len(), missing.len());
            }
        }
    }

    /// A text that an otherwise working endpoint refuses gets an empty vector, and holds up no other.
    fn vectors(&self, endpoint: &Endpoint, texts: &[&str]) -> Result<Vec<Vector>> {
        let ask =
            |texts: &[&str]| endpoint.embed(texts, BATCH_PATIENCE, &self.home, &self.credentials);
        match texts {
            [] => Ok(Vec::new()),
            _ => match ask(texts) {
                Err(error) if Refusal::may_be_about_a_text(&error) && ask(&["test"]).is_ok() => {
                    if texts.len() == 1 {
                        return Ok(vec![Vector::default()]);
                    }
                    let (first, second) = texts.split_at(texts.len() / 2);
                    let mut vectors = self.vectors(endpoint, first)?;
                    vectors.append(&mut self.vectors(endpoint, second)?);
                    Ok(vectors)
                }
                other => other,
            },
        }
    }
}
