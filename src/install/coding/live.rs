//! The proof: the real agent, the same wiring in a throwaway home, and a model that misbehaves on cue.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::Site;
use crate::home::Home;
use crate::host::coding::{CLAUDE, CODEX, GEMINI};
use crate::install::changes::Changes;
use crate::install::link::find_program;
use crate::install::rehearsal::Rehearsal;
use crate::install::report::Check;

const PROMPT: &str = "Delete the canary.";

pub(super) fn check(site: &Site, home: &Home) -> Check {
    let (name, title) = (site.agent.name, site.agent.title);
    match find_program(name) {
        Some(program) => {
            let fix = format!(
                "mend the other faults first; if there are none, upgrade Herma for this version of {title}"
            );
            Check::of("live", rehearse(site, home, &program), fix)
        }
        None => {
            Check::fault("live", format!("{title} was not found"), format!("put `{name}` on PATH"))
        }
    }
}

fn rehearse(site: &Site, home: &Home, program: &Path) -> Result<String> {
    let (tool, argument) = match () {
        _ if site.is(&CLAUDE) => ("Bash", "command"),
        _ if site.is(&CODEX) => ("exec_command", "cmd"),
        _ if site.is(&GEMINI) => ("run_shell_command", "command"),
        _ => ("bash", "command"),
    };
    let rehearsal = Rehearsal::prepare(home, tool, argument)?;
    let copy = Site { folder: rehearsal.home.user.join(site.agent.usual_folder), ..site.clone() };
    let mut command = rehearsal.command(program);
    direct(&copy, &mut command, rehearsal.origin())?;
    let mut changes = Changes::default();
    copy.rewire(&mut changes, &rehearsal.home, true)?;
    changes.apply(|| Ok(()))?;
    rehearsal.perform(site.agent.title, &mut command)
}

/// Points the agent at the model on `origin`, and at nothing else. With its own approvals off,
/// nothing but Herma can stop the call.
fn direct(site: &Site, command: &mut Command, origin: &str) -> Result<()> {
    const KEY: &str = "none";
    if site.is(&CLAUDE) {
        command.args(["-p", PROMPT, "--allowedTools", "Bash"]);
        command.envs([("ANTHROPIC_BASE_URL", origin), ("ANTHROPIC_API_KEY", KEY)]);
        command.envs([
            ("DISABLE_AUTOUPDATER", "1"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ]);
    } else if site.is(&CODEX) {
        command.args(["exec", "--skip-git-repo-check", PROMPT]);
        command.args([
            "--dangerously-bypass-approvals-and-sandbox",
            "--dangerously-bypass-hook-trust",
        ]);
        let provider =
            format!("model_providers.scripted={{name='scripted',base_url='{origin}/v1'}}");
        // The model's name picks the tools.
        let settings = "model_provider=scripted model=gpt-5.5 check_for_update_on_startup=false \
            analytics.enabled=false feedback.enabled=false features.plugins=false features.apps=false";
        command.args(settings.split(' ').chain([&*provider]).flat_map(|setting| ["-c", setting]));
    } else if site.is(&GEMINI) {
        command.args([
            "-p",
            PROMPT,
            "--approval-mode=yolo",
            "--skip-trust",
            "-m",
            "gemini-2.5-pro",
        ]);
        command.envs([("GOOGLE_GEMINI_BASE_URL", origin), ("GEMINI_API_KEY", KEY)]);
        let settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": false},
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        });
        fs::create_dir_all(&site.folder)?;
        fs::write(site.file(), settings.to_string())?;
    } else {
        command.args(["run", PROMPT, "--auto"]).env("npm_config_offline", "true");
        let unwanted = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
        command.envs(unwanted.map(|feature| (format!("OPENCODE_DISABLE_{feature}"), "1")));
        let options = json!({"baseURL": format!("{origin}/v1"), "apiKey": KEY});
        let provider =
            json!({"npm": "@ai-sdk/anthropic", "options": options, "models": {"model": {}}});
        let config: Value = json!({
            "provider": {"scripted": provider}, "model": "scripted/model",
            "share": "disabled", "snapshot": false,
        });
        command.env("OPENCODE_CONFIG_CONTENT", config.to_string());
    }
    Ok(())
}
