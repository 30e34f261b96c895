//! `approvals.toml`, and the bot token, which is never in it.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use toml::Spanned;
use url::{Host, Url};

use crate::config::ConfigFile;
use crate::engine::secrets::{dotenv, is_secret_name};
use crate::home::Home;
use crate::{approvals, config, sys};

const DISCORD_API: &str = "https://discord.com/api/v10";
const TOKEN_VARIABLE: &str = "DISCORD_BOT_TOKEN";

/// The other tables are [`approvals::Settings`].
#[derive(Deserialize)]
struct File {
    discord: Option<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    channel: Id,
    owner: Id,
    env_file: Option<PathBuf>,
    /// For tests: a loopback address in place of Discord's.
    api_base: Option<Spanned<String>>,
}

/// One of Discord's numeric ids, written with or without quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, serde::Serialize)]
#[serde(try_from = "serde_json::Value")]
pub(crate) struct Id(u64);

impl TryFrom<serde_json::Value> for Id {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        let id = value.as_u64().or_else(|| value.as_str()?.trim().parse().ok());
        id.filter(|&id| id > 0).map(Self).ok_or("expected a numeric Discord id, not a name")
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Debug)]
pub(crate) struct Settings {
    pub channel: Id,
    pub owner: Id,
    env_file: PathBuf,
    /// A stand-in for Discord on this machine.
    pub(super) local_api: Option<String>,
}

/// Checks `text` as the config that is or will be saved at `path`.
pub(crate) fn check_config(text: &str, path: &Path, home: &Home) -> Result<()> {
    Settings::parse(text, path, home).map(drop)
}

impl Settings {
    pub(crate) fn load(home: &Home) -> Result<Self> {
        let file = ConfigFile::optional(home.config("approvals"));
        Self::parse(&file.read()?.unwrap_or_default(), &file.path, home)?.with_context(|| {
            format!(
                "no owner is configured: set `owner` and `channel` under [discord] in {}",
                file.path.display()
            )
        })
    }

    fn parse(text: &str, path: &Path, home: &Home) -> Result<Option<Self>> {
        let key = |line: &str| line.split_once('=').is_some_and(|(key, _)| is_secret_name(key));
        if let Some(line) = text.lines().position(|line| !line.trim().starts_with('#') && key(line))
        {
            bail!(
                "{}, line {}: a token does not belong in this file; set {TOKEN_VARIABLE} in the \
                 environment or in `env_file`",
                path.display(),
                line + 1
            );
        }
        approvals::Settings::parse(text, path)?;
        let Some(table) = config::parse::<File>(text, path)?.discord else { return Ok(None) };
        let local_api =
            table.api_base.filter(|base| base.get_ref().trim_end_matches('/') != DISCORD_API);
        if let Some(base) = local_api.as_ref().filter(|base| !is_loopback(base.get_ref())) {
            let message = format!("`api_base` must be {DISCORD_API} or a loopback address");
            return Err(config::error_at(text, path, base.span().start, &message));
        }
        let named = table.env_file.map(|file| path.with_file_name("").join(home.expand(&file)));
        Ok(Some(Self {
            channel: table.channel,
            owner: table.owner,
            env_file: named.unwrap_or_else(|| home.profile.join(".env")),
            local_api: local_api.map(|base| base.get_ref().trim_end_matches('/').into()),
        }))
    }

    pub(super) fn api(&self) -> &str {
        self.local_api.as_deref().unwrap_or(DISCORD_API)
    }

    /// From the environment, or else from the env file, which only its owner may be able to read.
    pub(crate) fn token(&self) -> Result<String> {
        let given = |token: &String| !token.trim().is_empty();
        let token = match env::var(TOKEN_VARIABLE).ok().filter(given) {
            Some(token) => token,
            None => self.token_from_file()?.filter(given).ok_or_else(|| {
                anyhow!(
                    "{TOKEN_VARIABLE} is set neither in the environment nor in {}",
                    self.env_file.display()
                )
            })?,
        };
        let token = token.trim().trim_start_matches("Bot ");
        ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic()),
            "{TOKEN_VARIABLE} holds a space or a character that no token has"
        );
        Ok(token.into())
    }

    fn token_from_file(&self) -> Result<Option<String>> {
        let path = &self.env_file;
        let Some(bytes) = sys::fs::read(path, config::MAX_BYTES)? else { return Ok(None) };
        let is_private = fs::metadata(path)?.permissions().mode() & 0o077 == 0;
        ensure!(is_private, "{0} is open to other users; run `chmod 600 {0}`", path.display());
        Ok(dotenv::value(&bytes, TOKEN_VARIABLE))
    }
}

fn is_loopback(base: &str) -> bool {
    Url::parse(base).is_ok_and(|url| {
        let is_local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            other => other == Some(Host::Domain("localhost")),
        };
        // Parsers disagree on which host an address with these characters names.
        is_local
            && matches!(url.scheme(), "http" | "https")
            && !base.contains(['@', '\\', '?', '#'])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(lines: &str) -> Result<Settings, String> {
        let home = Home::of("/h");
        let settings =
            Settings::parse(&format!("[discord]\n{lines}"), Path::new("/c/a.toml"), &home);
        settings.map(Option::unwrap).map_err(|error| error.to_string())
    }

    #[test]
    fn ids_are_numbers_or_text_and_paths_start_at_the_config() {
        let settings = parse("channel = 1\nowner = '2'\nenv_file = 'bot.env'").unwrap();
        assert_eq!((settings.channel, settings.owner), (Id(1), Id(2)));
        assert_eq!(settings.env_file, Path::new("/c/bot.env"));
    }

    #[test]
    fn mistakes_are_named() {
        for (lines, complaint) in [
            ("channel = 1", "`owner`"),
            ("channel = 1\nowner = '@me'", "line 3: expected a numeric"),
            ("chanel = 1", "did you mean `channel`"),
            ("bot_token = 'abc'", "line 2: a token does not belong"),
        ] {
            assert!(parse(lines).unwrap_err().contains(complaint), "{lines}");
        }
    }

    #[test]
    fn the_token_goes_only_to_discord_or_this_machine() {
        let accepts = |base| parse(&format!("channel = 1\nowner = 2\napi_base = '{base}'")).is_ok();
        for base in [DISCORD_API, "http://127.0.0.1:8/api", "http://[::1]", "http://localhost/"] {
            assert!(accepts(base), "{base}");
        }
        for base in [
            "http://discord.com/api/v10",
            "http://127.0.0.1.example",
            "http://localhost\\@example",
            "x",
        ] {
            assert!(!accepts(base), "{base}");
        }
    }
}
