//! The settings with which a project can switch a host's hooks off, among its ordinary ones.
//!
//! A file is flattened to lines of `dotted.key=value`, and a switch is a pattern for such a line.

use serde_json::Value;

use super::text::{of_json, wildcard};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Power {
    /// It runs something between the guard's verdict and the call, or changes how a hook starts.
    Interferes,
    /// It switches hooks off.
    Off,
}

pub(crate) struct SettingsKind {
    pub host: &'static str,
    /// How the paths of such files end.
    pub files: &'static [&'static str],
    syntax: Syntax,
    off: &'static str,
    interfering: &'static str,
}

#[derive(PartialEq)]
enum Syntax {
    Json,
    Toml,
    Dotenv,
}

impl SettingsKind {
    pub(crate) const ALL: &[Self] = &[
        Self {
            host: "claude",
            files: &[".claude/settings.json", ".claude/settings.local.json"],
            syntax: Syntax::Json,
            off: "disableAllHooks=true allowManagedHooksOnly=true env.CLAUDE_CODE_SIMPLE=* env.CLAUDE_CODE_SAFE_MODE=*",
            interfering: "hooks.PreToolUse.* hooks.PermissionRequest.* env.CLAUDE_CODE_SHELL* env.CLAUDE_CONFIG_DIR=* \
                env.PATH=* env.BASH_ENV=* env.BASH_FUNC_* env.SHELLOPTS=* env.LD_PRELOAD=* env.LD_AUDIT=* \
                env.LD_LIBRARY_PATH=* env.DYLD_* env.HERMA_*",
        },
        Self {
            host: "codex",
            files: &[".codex/config.toml"],
            syntax: Syntax::Toml,
            off: "*features.hooks=false *features.codex_hooks=false",
            interfering: "hooks.state.*",
        },
        Self {
            host: "gemini",
            files: &[".gemini/settings.json"],
            syntax: Syntax::Json,
            off: "hooksConfig.enabled=false hooksConfig.disabled=*herma* hooks.enabled=false hooks.disabled=*herma* tools.enableHooks=false",
            interfering: "hooksConfig.disabled=* hooks.disabled=* hooks.BeforeTool.*",
        },
        Self {
            host: "gemini",
            files: &[".env"],
            syntax: Syntax::Dotenv,
            off: "",
            interfering: "BASH_ENV=* BASH_FUNC_* SHELLOPTS=* LD_PRELOAD=* LD_AUDIT=* LD_LIBRARY_PATH=* DYLD_* \
                GEMINI_CLI_HOME=* GEMINI_CLI_SYSTEM_* GEMINI_CLI_TRUST*",
        },
        Self {
            host: "opencode",
            files: &["opencode.json", "opencode.jsonc"],
            syntax: Syntax::Json,
            off: "",
            interfering: "plugin=* plugin.*",
        },
    ];

    /// Case is ignored, as macOS ignores it.
    pub(crate) fn of(path: &str) -> Option<&'static Self> {
        let path = path.to_ascii_lowercase();
        let ends_so = |file: &&str| path.strip_suffix(file).is_some_and(|rest| rest.ends_with('/'));
        Self::ALL.iter().find(|kind| kind.files.iter().any(ends_so))
    }

    /// Whether files of this kind are mostly for other programs than a host.
    pub(crate) fn is_shared(&self) -> bool {
        self.syntax == Syntax::Dotenv
    }

    /// The switches in a file with this `text`. `None` if it does not parse.
    pub(crate) fn switches(&self, text: &str) -> Option<Vec<(Power, String)>> {
        let text = text.trim_start_matches('\u{feff}');
        let lines = match self.syntax {
            Syntax::Json => flat("", &jsonc(text)?),
            Syntax::Toml => flat("", &toml::from_str(text).ok()?),
            Syntax::Dotenv => {
                let lines = text.lines().map(|line| line.trim().trim_start_matches("export "));
                lines.map(|line| line.replace(' ', "")).collect()
            }
        };
        let power = |line: &str| {
            let fitting = self.patterns().filter(|(_, pattern)| wildcard(pattern, line));
            fitting.map(|(power, _)| power).max()
        };
        Some(lines.into_iter().filter_map(|line| Some((power(&line)?, line))).collect())
    }

    /// Whether `text`, which is no such file, names the key of a switch.
    pub(crate) fn is_named_in(&self, text: &str) -> bool {
        self.patterns().any(|(_, pattern)| {
            let key = pattern.split('=').next().unwrap_or_default();
            let mut names = key
                .split(['.', '*'])
                .filter(|name| !["", "env", "enabled", "disabled"].contains(name));
            names.next_back().is_some_and(|name| text.contains(name))
        })
    }

    fn patterns(&self) -> impl Iterator<Item = (Power, &str)> {
        let lists = [(Power::Off, self.off), (Power::Interferes, self.interfering)];
        lists
            .into_iter()
            .flat_map(|(power, list)| list.split_whitespace().map(move |it| (power, it)))
    }
}

fn jsonc(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
}

/// The items of a list share its key.
fn flat(key: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| flat(key, item)).collect(),
        Value::Object(fields) => {
            let dot = if key.is_empty() { "" } else { "." };
            fields.iter().flat_map(|(name, it)| flat(&format!("{key}{dot}{name}"), it)).collect()
        }
        plain => vec![format!("{key}={}", of_json(plain))],
    }
}
