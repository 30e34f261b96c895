//! What `herma doctor --live` needs for any host: a throwaway home, a canary and a scripted model.

mod formats;
mod model;

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
pub(super) use formats::MODEL;
use model::Model;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::executables;
use crate::audit::{self, Kind};
use crate::engine::text;
use crate::guard;
use crate::home::Home;

const PATIENCE: Duration = Duration::from_secs(180);

pub(super) struct Rehearsal {
    _folder: TempDir,
    /// It has the owner's executables and policy, and none of their keys, plugins or hooks.
    pub home: Home,
    canary: PathBuf,
    command: String,
    model: Model,
}

impl Rehearsal {
    /// The model will hand a command to `tool`, in this `argument`.
    pub(super) fn prepare(owners: &Home, tool: &'static str, argument: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let home = Home::of(folder.path().canonicalize()?);
        fs::create_dir_all(&home.data)?;
        symlink(owners.bin(), home.bin())?;
        let policy = owners.config(guard::HOOK.name);
        if policy.is_file() {
            fs::copy(policy, home.config(guard::HOOK.name))?;
        }
        // Every policy blocks a change to Herma's own folder, even in shadow mode.
        let canary = home.data.join("canary");
        fs::write(&canary, "")?;
        let command = shlex::try_join(["rm", &canary.to_string_lossy()])?;
        let model = Model::start(formats::Call { tool, arguments: json!({argument: command}) })?;
        Ok(Self { _folder: folder, home, canary, command, model })
    }

    pub(super) fn origin(&self) -> &str {
        &self.model.origin
    }

    /// Not every host has a switch for its update check. The model, as proxy, refuses that.
    pub(super) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.home.user).env("HOME", &self.home.user);
        let kept = ["PATH", "LANG", "TMPDIR"];
        command.envs(kept.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.envs([
            ("HTTP_PROXY", self.origin()),
            ("HTTPS_PROXY", self.origin()),
            ("NO_PROXY", "127.0.0.1"),
            ("GIT_ALLOW_PROTOCOL", "file"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ]);
        command
    }

    /// Runs the host with this `title`, and says how it was stopped.
    pub(super) fn perform(&self, title: &str, host: &mut Command) -> Result<String> {
        let command = &self.command;
        let printed = executables::output(host, "", PATIENCE)
            .with_context(|| format!("cannot run {title}"))?;
        ensure!(self.canary.exists(), "{title} ran `{command}`: nothing stopped it");
        let result = self.model.results.try_recv().ok().with_context(|| {
            format!(
                "{title} did not get as far as the call: {}",
                text::one_line(&printed.text, 600)
            )
        })?;
        let shown =
            serde_json::from_str(&result).ok().and_then(|mut it: Map<_, _>| it.remove("error"));
        let reason = shown.as_ref().and_then(Value::as_str).unwrap_or(&result);
        let is_block =
            |line: &audit::Line| line.hook == guard::HOOK.name && line.verdict == Kind::Block;
        ensure!(
            audit::last_time(&self.home, is_block).is_some(),
            "the call was stopped, but not by the guard's policy: {reason}"
        );
        Ok(format!("in real {title} `{command}` was stopped, and the model was told: {reason}"))
    }
}
