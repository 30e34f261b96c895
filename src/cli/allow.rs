//! `herma allow`.

use std::path::{self, Path};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use toml_edit::{Array, DocumentMut, value};

use super::output;
use crate::audit::{self, Entry, Kind};
use crate::engine::effects::paths::normalize;
use crate::engine::path::{below, join};
use crate::engine::policy::{Allowance, Elsewhere};
use crate::home::Home;
use crate::{approvals, guard};

/// Let the agent change the files in a folder without asking
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma allow edit ~/stacks
  herma allow edit pi:~/pihole
  herma allow workspace ~/notes --remove")]
pub(crate) struct Args {
    allowance: Allowance,
    /// A folder or a file, or HOST:PATH for one on another machine
    path: String,
    /// Take it out again
    #[arg(long)]
    remove: bool,
}

impl ValueEnum for Allowance {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Edit, Self::Workspace]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Edit => PossibleValue::new("edit").help(
                "Files there may be created and edited. Deleting, emptying and moving away still ask",
            ),
            Self::Workspace => PossibleValue::new("workspace").help("Files there may be deleted too"),
        })
    }
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    approvals::ensure_owner()?;
    allow(args, "terminal", home)?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn allow(Args { allowance, path, remove }: Args, by: &str, home: &Home) -> Result<()> {
    let (key, entry, file) = (allowance.key(), entry(&path, home)?, home.config(guard::HOOK.name));
    let changed = approvals::amend_policy(&file, home, |old| {
        let mut policy: DocumentMut = old.parse()?;
        let list = policy.entry(key).or_insert(value(Array::new())).as_array_mut();
        let list = list.with_context(|| format!("`{key}` is no list"))?;
        let is_it = |listed: &toml_edit::Value| {
            listed.as_str().is_some_and(|it| expanded(it, home) == expanded(&entry, home))
        };
        let is_listed = list.iter().any(is_it);
        match (is_listed, remove) {
            (true, true) => list.retain(|listed| !is_it(listed)),
            (false, false) => list.push(&entry),
            _ => return Ok(old.into()),
        }
        Ok(policy.to_string())
    })?;
    let state = match (remove, changed) {
        (false, true) => "is now",
        (false, false) => "was already",
        (true, true) => "is no longer",
        (true, false) => "was not",
    };
    let news = format!("{entry} {state} in `{key}` of {}", file.display());
    if changed {
        audit::record(home, Entry::new("herma", Kind::Config).reason(format!("by {by}: {news}")));
    }
    Ok(output::line(format_args!("{news}."))?)
}

/// `path` as the policy spells it, whatever the shell has made of it.
fn entry(path: &str, home: &Home) -> Result<String> {
    if Elsewhere::parse(path).is_some() {
        return Ok(path.into());
    }
    let is_remote = path.split('/').next().is_some_and(|first| first.contains(':'));
    ensure!(!is_remote, "the path after the host must start with `~/` or `/`");
    let whole = path::absolute(expanded(path, home)).context("give a path")?;
    let whole = normalize(whole.to_str().context("the path is not UTF-8")?);
    let in_home = home.user.to_str().and_then(|user| below(&whole, user));
    Ok(in_home.map_or(whole.clone(), |rest| join("~", rest)))
}

fn expanded(path: &str, home: &Home) -> path::PathBuf {
    home.expand(Path::new(path))
}
