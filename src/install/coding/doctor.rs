//! Whether a coding agent will call the hooks.

use std::env;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{Site, live, plugin, settings, trust};
use crate::engine::switches::{Power, SettingsKind};
use crate::engine::text::spelling::spell_path;
use crate::home::Home;
use crate::host::coding::{CLAUDE, CODEX, GEMINI, OPENCODE};
use crate::install::link::find_program;
use crate::install::report::{Check, HostReport, Status};
use crate::{audit, guard, validate};

pub(super) const UNTRUSTED_FOLDERS: &str =
    "Gemini CLI runs no hook in a folder that you have not trusted";

/// What each leaves open, and the variable with which it starts without hooks.
fn holes(site: &Site) -> (&'static str, &'static [&'static str]) {
    match () {
        _ if site.is(&CLAUDE) => (
            "`claude --bare` and `--safe-mode` run without Herma, as does a settings.json with a mistyped setting",
            &["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"],
        ),
        _ if site.is(&CODEX) => {
            ("what is typed into a running command (`write_stdin`) reaches no hook", &[])
        }
        _ if site.is(&GEMINI) => (UNTRUSTED_FOLDERS, &[]),
        _ => ("`opencode --pure` runs without Herma", &["OPENCODE_PURE"]),
    }
}

/// Each agent that was wired, and a note on each that is here but was not.
pub(in crate::install) fn examine(home: &Home, is_live: bool) -> Vec<HostReport> {
    let report = |site: &Site, checks| HostReport {
        name: site.agent.name,
        title: site.agent.title,
        home: site.folder.display().to_string(),
        checks,
    };
    let wired = Site::wired(home);
    let unguarded =
        Site::found(home).into_iter().filter(|site| !wired.contains(site)).map(|site| {
            report(
                &site,
                vec![Check::note("wiring", "this agent is unguarded").fix(reinstall(&site, home))],
            )
        });
    wired.iter().map(|site| report(site, checks(site, home, is_live))).chain(unguarded).collect()
}

/// Why the hooks would not run, if they would not.
pub(super) fn obstacles(site: &Site, home: &Home) -> Vec<Check> {
    wiring(site, home).into_iter().filter(|check| check.status == Status::Fault).collect()
}

fn checks(site: &Site, home: &Home, is_live: bool) -> Vec<Check> {
    let (mut checks, title) = (wiring(site, home), site.agent.title);
    // The rehearsal gives its own trust, but says nothing of a wiring that is not whole.
    let is_whole = checks.iter().all(|it| it.status != Status::Fault || it.name == "trust");
    if !site.agent.shows_exit_codes && home.config(validate::HOOK.name).exists() {
        let detail = format!("{title} hides exit codes, so validate.toml is not enforced there");
        checks.push(Check::note("workflows", detail));
    }
    checks.push(match find_program(site.agent.name) {
        Some(path) => Check::ok("program", path.display()),
        None => Check::note("program", format!("`{}` is not on PATH", site.agent.name)),
    });
    let is_own = |line: &audit::Line| line.hook == guard::HOOK.name && line.host == site.agent.name;
    checks.push(match audit::last_time(home, is_own) {
        Some(time) => Check::ok("last fired", format!("the guard last judged a call at {time:.0}")),
        None => Check::note("last fired", "the guard has not judged a call yet")
            .fix(format!("if {title} has used a tool since the install, restart it")),
    });
    checks.push(Check::note("holes", holes(site).0));
    checks.extend(is_live.then(|| match is_whole {
        true => live::check(site, home),
        false => Check::fault("live", "it was not tried", "mend the other faults first"),
    }));
    checks
}

fn wiring(site: &Site, home: &Home) -> Vec<Check> {
    let (file, fix) = (site.file(), reinstall(site, home));
    let text = settings::read(&file)
        .and_then(|text| text.with_context(|| format!("{} is missing", file.display())));
    let mut checks = match text {
        Err(error) => vec![Check::fault("wiring", error, fix)],
        Ok(text) if site.is(&OPENCODE) => {
            vec![Check::of("wiring", is_plugin(site, home, &text), fix)]
        }
        Ok(text) => match as_it_reads(site, &text) {
            Ok(settings) => {
                let listed = Check::of("wiring", lists_hooks(site, home, &settings), fix);
                let needs_trust = site.is(&CODEX) && listed.status == Status::Ok;
                let trust = || Check::of("trust", trust::check(site, &settings), trust::HOW);
                [listed].into_iter().chain(needs_trust.then(trust)).collect()
            }
            Err(error) => {
                let detail =
                    format!("{} cannot read {} ({error:#})", site.agent.title, file.display());
                vec![Check::fault("wiring", detail, "mend the file")]
            }
        },
    };
    checks.extend(Check::ok("switches", "nothing switches the hooks off").unless(switches(site)));
    checks
}

fn is_plugin(site: &Site, home: &Home, text: &str) -> Result<&'static str> {
    let file = site.file();
    ensure!(
        text == plugin::source(site, home)?,
        "{} was changed, or is of another version",
        file.display()
    );
    Ok("the plugin is whole")
}

fn as_it_reads(site: &Site, text: &str) -> Result<Value> {
    let settings = settings::parse(text)?;
    if !site.takes_comments() {
        serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}'))?;
    }
    let mut keys = settings.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    match keys.find(|key| site.is(&CODEX) && !["hooks", "description"].contains(key)) {
        Some(key) => bail!("it does not know the key `{key}`"),
        None => Ok(settings),
    }
}

fn lists_hooks(site: &Site, home: &Home, settings: &Value) -> Result<String> {
    let groups = settings::groups(site, home)?;
    for (event, group) in &groups {
        ensure!(
            settings::listed(settings, event).contains(group),
            "in {}, Herma's hooks for {event} are missing or changed",
            site.file().display()
        );
    }
    Ok(format!("the hooks are listed for all {} events", groups.len()))
}

/// In the owner's settings, in those of the project around the current folder, and in the environment.
fn switches(site: &Site) -> Vec<Check> {
    let here = env::current_dir().unwrap_or_default();
    let kinds = SettingsKind::ALL.iter().filter(|kind| kind.host == site.agent.name);
    let mut files: Vec<_> = kinds
        .flat_map(|kind| kind.files.iter().map(move |file| (kind, std::path::Path::new(file))))
        .flat_map(|(kind, file)| {
            let own =
                file.strip_prefix(site.agent.usual_folder).ok().map(|it| site.folder.join(it));
            own.into_iter().chain([here.join(file)]).map(move |path| (kind, path))
        })
        .collect();
    files.dedup_by_key(|(_, path)| spell_path(path));
    let in_files = files.into_iter().filter_map(|(kind, path)| {
        let switches = kind.switches(&settings::read(&path).ok()??)?;
        let (_, switch) = switches.into_iter().find(|(power, _)| *power == Power::Off)?;
        let detail = format!("`{switch}` in {} can switch the hooks off", path.display());
        Some(Check::fault("switches", detail, "remove that setting"))
    });
    let is_on = |name: &&&str| env::var(name).is_ok_and(|it| !["", "0", "false"].contains(&&*it));
    let in_environment = holes(site).1.iter().filter(is_on).map(|name| {
        Check::fault("switches", format!("{name} switches the hooks off"), format!("unset {name}"))
    });
    in_files.chain(in_environment).collect()
}

fn reinstall(site: &Site, home: &Home) -> String {
    home.command(&format!("install --host {}", site.agent.name))
}
