//! What `herma doctor` says about this hook.

use std::fmt::Display;

use jiff::Timestamp;

use super::source::Sample;
use super::{Settings, Source, config_file, self_report, source};
use crate::config::consent::Exposure;
use crate::home::Home;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    /// There is no config, which is the default.
    NotConfigured,
    Disabled,
    /// With a few words on what the source offers now.
    Working(String),
    Fault {
        problem: String,
        fix: String,
    },
}

/// Checks the config and, only if it allows someone, asks the source. Nothing is written.
pub fn health(home: &Home) -> Health {
    examine(home).unwrap_or_else(|Fault { problem, fix }| Health::Fault { problem, fix })
}

struct Fault {
    problem: String,
    fix: String,
}

fn fixed_by<P: Display>(fix: impl Into<String>) -> impl FnOnce(P) -> Fault {
    |problem| Fault { problem: format!("{problem:#}"), fix: fix.into() }
}

fn examine(home: &Home) -> Result<Health, Fault> {
    let file = config_file(home);
    if let Some(Exposure { problem, fix, .. }) = Exposure::of(&file.path) {
        return Err(Fault { problem, fix });
    }
    let perception = |words| format!("`{}`", home.command(&format!("perception {words}")));
    let edit = format!("correct {}", file.path.display());
    let settings = match Settings::load(&file).map_err(fixed_by(&edit))? {
        None => return Ok(Health::NotConfigured),
        Some(settings) if !settings.enabled => return Ok(Health::Disabled),
        Some(settings) => settings,
    };
    let consent = settings
        .consent(None)
        .map_err(fixed_by(format!("run {}", perception("allow PLATFORM [SENDER]"))))?;
    if settings.source != Source::Humon {
        self_report::in_force(home)
            .map_err(fixed_by(format!("run {}", perception("report --clear"))))?;
    }
    let state = match source::ask(&consent, home) {
        Ok(sample) => {
            let fix = format!("check Humon's clock and output with {}", perception("preview"));
            sample.read(&settings, Timestamp::now()).block().map_err(fixed_by(fix))?;
            match sample {
                Sample::Humon(_) => format!("Humon answers at {}", settings.endpoint()),
                Sample::SelfReport(_) => "a self-report is in force".into(),
            }
        }
        Err(error) if settings.source == Source::Humon => {
            return Err(fixed_by("start Humon, or set `source = \"self-report\"`")(error));
        }
        // Someone without Humon has no report in force most of the time.
        Err(error) => format!("nothing to add now: {error:#}"),
    };
    Ok(Health::Working([vec![state], settings.overruled()].concat().join("; ")))
}
