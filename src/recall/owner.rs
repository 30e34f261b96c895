//! What the owner's commands ask: `herma recall` and the doctor. They need no place on the allow-list.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::index::Index;
use super::library::Allowance;
use super::search::{Found, Wanted};
use super::settings::Settings;
use super::{HOOK, Library, Progress};
use crate::config::ConfigFile;
use crate::config::consent::Exposure;
use crate::home::Home;

/// What the index holds.
pub(crate) struct Census {
    pub notes: u32,
    /// Secret, excluded or private.
    pub withheld: u32,
    /// The path and the problem of each file that could not be read.
    pub skipped: Vec<(String, String)>,
}

impl Census {
    fn of(index: &Index) -> Result<Self> {
        let (notes, withheld) = index.census()?;
        Ok(Self { notes, withheld, skipped: index.skipped()? })
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { notes, withheld, skipped } = self;
        let noun = if *notes == 1 { "note" } else { "notes" };
        write!(
            f,
            "{notes} {noun} indexed, {withheld} private or excluded, {} skipped",
            skipped.len()
        )
    }
}

fn config_file(home: &Home) -> ConfigFile {
    ConfigFile::optional(home.config(HOOK.name))
}

impl Library {
    /// `None` if there is no config, or one that switches the hook off.
    pub(crate) fn of_owner(home: &Home) -> Result<Option<Self>> {
        let file = config_file(home);
        if let Some(Exposure { problem, fix, foreign: true }) = Exposure::of(&file.path) {
            bail!("{problem}; {fix}");
        }
        let settings = file.load()?.filter(|settings: &Settings| settings.enabled);
        settings.map(|settings| Self::new(settings, home)).transpose()
    }

    /// Why no turn gets any notes, and what mends that.
    pub(crate) fn obstacle(&self) -> Option<(String, String)> {
        let edit = format!("run `{}`", self.home.command("config edit recall"));
        let exposure = Exposure::of(&config_file(&self.home).path).map(|it| (it.problem, it.fix));
        exposure.or_else(|| {
            self.settings.allow.is_empty().then(|| ("`allow` names nobody".into(), edit))
        })
    }

    /// An error for each folder of notes that is not there.
    pub(crate) fn missing_folders(&self) -> Vec<anyhow::Error> {
        let check = |folder: &std::path::Path| {
            let path = folder.display();
            folder.read_dir().with_context(|| format!("cannot read the notes in {path}")).err()
        };
        self.scope.roots.iter().filter_map(|root| check(&root.real)).collect()
    }

    fn ensure_any_folder(&self) -> Result<()> {
        let mut missing = self.missing_folders();
        match missing.pop() {
            Some(error) if missing.len() + 1 == self.scope.roots.len() => Err(error),
            _ => Ok(()),
        }
    }

    /// Brings the index up to date. The error beside the census is the endpoint's.
    pub(crate) fn index(&self, progress: Progress) -> Result<(Census, Option<anyhow::Error>)> {
        self.ensure_any_folder()?;
        self.with_index(Duration::MAX, |index| {
            index.check()?;
            self.update(index, Allowance::UNLIMITED, progress)?;
            let trouble = self.try_to_embed(index, Duration::from_secs(15), progress)?;
            Ok((Census::of(index)?, trouble))
        })
    }

    /// The best passage of each note, from an index that is up to date.
    pub(crate) fn ask(&self, query: &str, gated: bool, progress: Progress) -> Result<Found> {
        self.ensure_any_folder()?;
        let patience = self.settings.embeddings.as_ref().map(|it| it.timeout.0).unwrap_or_default();
        self.with_index(Duration::MAX, |index| {
            self.update(index, Allowance::UNLIMITED, progress)?;
            let trouble = self.try_to_embed(index, patience, progress)?;
            let mut found = self.search(index, query, Wanted::Notes, gated)?;
            found.troubles.extend(trouble.filter(|_| found.troubles.is_empty()));
            Ok(found)
        })
    }

    /// Somebody is waiting, so an endpoint first has to show within `patience` that it answers.
    fn try_to_embed(
        &self,
        index: &Index,
        patience: Duration,
        progress: Progress,
    ) -> Result<Option<anyhow::Error>> {
        let Some(endpoint) = self.owed_vectors(index)? else { return Ok(None) };
        let answered = endpoint.embed(&["test"], patience, &self.home, &self.credentials);
        match answered.and_then(|_| self.embed(index, Duration::MAX, progress)) {
            Err(error) if Index::is_damage(&error) => Err(error),
            other => Ok(other.err()),
        }
    }

    /// `None` if the index is still to be built. Nothing is changed.
    pub(crate) fn census(&self) -> Result<Option<Census>> {
        let census = |index: &Index| index.check().and_then(|()| Census::of(index));
        let census = Index::open(&self.folder())?.as_ref().map(census).transpose()?;
        Ok(census.filter(|census| census.notes + census.withheld > 0 || !census.skipped.is_empty()))
    }

    /// Asks the endpoint and the command once, as a turn would, about nothing of the owner's.
    pub(crate) fn try_other_searches(&self) -> Vec<anyhow::Error> {
        let Self { settings, home, credentials, .. } = self;
        let embed = settings
            .embeddings
            .iter()
            .map(|it| it.embed(&["test"], it.timeout.0, home, credentials).err());
        embed.chain(settings.search.iter().map(|it| it.run("test", home).err())).flatten().collect()
    }
}
