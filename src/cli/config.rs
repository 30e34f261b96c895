//! `herma config`.

use std::io::{self, IsTerminal};
use std::path::{self, Path};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::output;
use crate::approvals;
use crate::audit::{self, Entry, Kind};
use crate::config::ConfigFile;
use crate::config::draft::Draft;
use crate::engine::text;
use crate::home::Home;
use crate::registry::ConfigKind;

/// Edit or check a config file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma config edit guard            open guard.toml, and save it only if it is valid
  herma config check                 check every config file of this profile
  herma config check new.toml --as validate")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    /// Which kind of config FILE is [default: the kind in its name, else guard]
    #[arg(long = "as", global = true, value_name = "NAME", value_parser = ConfigKind::ALL.map(|kind| kind.name))]
    kind: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Open a copy in $VISUAL or $EDITOR, and save it only if it is valid
    #[command(after_help = "Example:\n  EDITOR=nano herma config edit guard")]
    Edit {
        /// guard, validate, perception-context, recall, approvals, or a file
        #[arg(value_name = "NAME|FILE", default_value = "guard")]
        target: String,
    },
    /// Say whether config files are valid; exit 1 if one is not
    #[command(after_help = "Example:\n  herma config check guard")]
    Check {
        /// guard, validate, perception-context, recall, approvals, or a file [default: all]
        #[arg(value_name = "NAME|FILE")]
        targets: Vec<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

struct Target {
    kind: ConfigKind,
    file: ConfigFile,
}

impl Target {
    fn find(word: &str, kind: Option<&str>, home: &Home) -> Result<Self> {
        let is_file = Path::new(word).is_file();
        let name = word.strip_suffix(".toml").filter(|_| !is_file).unwrap_or(word);
        if let Some(kind) = ConfigKind::ALL.into_iter().find(|kind| kind.name == name) {
            return Ok(Self { kind, file: kind.file(home) });
        }
        if !is_file && !word.contains(['/', '.']) {
            let names = ConfigKind::ALL.map(|kind| kind.name);
            let choices = || format!("; name a file or one of {}", names.join(", "));
            bail!("there is no config `{word}`{}", text::hint(word, names).unwrap_or_else(choices));
        }
        let named = kind.unwrap_or_else(|| word.rsplit('/').next().unwrap_or(word));
        let [default, ..] = ConfigKind::ALL;
        let kind =
            ConfigKind::ALL.into_iter().find(|kind| named.contains(kind.name)).unwrap_or(default);
        Ok(Self { kind, file: ConfigFile { path: path::absolute(word)?, required: true } })
    }
}

pub(crate) fn run(Args { action, kind }: Args, home: &Home) -> Result<ExitCode> {
    let find = |word: &str| Target::find(word, kind.as_deref(), home);
    let succeeded = match action {
        Action::Edit { target } => edit(&find(&target)?, home)?,
        Action::Check { mut targets, json } => {
            if targets.is_empty() {
                targets = ConfigKind::ALL.map(|kind| kind.name.into()).into();
            }
            check(&targets.iter().map(|word| find(word)).collect::<Result<Vec<_>>>()?, json, home)?
        }
    };
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn check(targets: &[Target], json: bool, home: &Home) -> Result<bool> {
    let (mut reports, mut all_valid) = (Vec::new(), true);
    for target in targets {
        let (kind, path) = (target.kind.name, target.file.path.to_string_lossy());
        let (status, error) = match target.kind.check_saved(&target.file, home) {
            Ok(true) => ("ok", None),
            Ok(false) => ("absent", None),
            Err(error) => ("invalid", Some(format!("{error:#}"))),
        };
        all_valid &= error.is_none();
        if !json {
            output::line(format_args!(
                "{status:<7}  {kind:<18}  {}",
                error.as_deref().unwrap_or(&path)
            ))?;
        }
        reports.push(json!({"config": kind, "path": path, "status": status, "error": error}));
    }
    if json {
        output::json(&reports)?;
    }
    Ok(all_valid)
}

fn edit(target: &Target, home: &Home) -> Result<bool> {
    approvals::ensure_owner()?;
    let path = target.file.path.display();
    let draft = Draft::of(&target.file.path, target.kind.template, home)?;
    match edit_until_valid(&draft, target, home).and_then(|bytes| draft.save(&bytes, home)) {
        Ok(true) => {
            audit::record(home, Entry::new("herma", Kind::Config).reason(format!("saved {path}")));
            output::line(format_args!("Saved {path}."))?;
        }
        Ok(false) => output::line(format_args!("{path} is unchanged."))?,
        Err(error) => {
            let kept =
                draft.abandon().map(|copy| format!(" Your version is in {}", copy.display()));
            output::warn(format_args!("{error:#}\nNothing was saved.{}", kept.unwrap_or_default()));
            return Ok(false);
        }
    }
    Ok(true)
}

fn edit_until_valid(draft: &Draft, target: &Target, home: &Home) -> Result<Vec<u8>> {
    let path = &target.file.path;
    loop {
        let bytes = draft.edit()?;
        if draft.is_template(&bytes) {
            return Ok(bytes);
        }
        let text = text::decode(bytes.clone()).with_context(|| path.display().to_string());
        let Err(error) = text.and_then(|text| (target.kind.check)(&text, path, home)) else {
            return Ok(bytes);
        };
        let question = format!("{}\nEdit it again?", text::printable(&format!("{error:#}")));
        if !io::stdin().is_terminal() || output::confirm(&question)? != Some(true) {
            return Err(error);
        }
    }
}
