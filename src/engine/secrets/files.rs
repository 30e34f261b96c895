//! What a file's content says about the secrets in it.

use super::names::{self, Kind};
use super::values::{is_random, is_real};
use super::{Secret, dotenv, shapes, tokens};

/// A value that nothing vouches for is shown only if it is as short as `debug` or `false`.
const MAX_UNNAMED_SETTING_BYTES: usize = 5;
const MAX_SETTING_BYTES: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    Dotenv,
    /// JSON, YAML, INI and the like, in which a value is told by the word before it.
    Other,
}

pub(crate) fn starts_private_key(head: &[u8]) -> bool {
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    first_line.starts_with(b"-----BEGIN ")
        && memchr::memmem::find(first_line, b"PRIVATE KEY").is_some()
}

/// Whether a secret file holds a credential, and not only settings or placeholders.
pub(crate) fn holds_credential(bytes: &[u8], layout: Layout) -> bool {
    // What is not text is a key store, or cannot be told.
    let Ok(text) = dotenv::decode(bytes) else { return true };
    !in_dotenv(&text).is_empty()
        || layout == Layout::Other
            && (!shapes::find(&text).is_empty()
                || text.lines().any(|line| unlabelled(line).is_some())
                || text.split([' ', '\n', '"', ':']).any(is_random))
}

/// The credentials in the secret file with this name. One that is not text gives none.
pub(crate) fn secrets_in(file_name: &str, bytes: &[u8], layout: Layout) -> Vec<Secret> {
    let Ok(text) = dotenv::decode(bytes) else { return Vec::new() };
    if layout == Layout::Dotenv {
        return in_dotenv(&text);
    }
    // A key's lines are left to its shape: they may spell out its public half as well.
    if starts_private_key(bytes) {
        return Vec::new();
    }
    let labelled = shapes::labelled(&text).into_iter().map(|(span, name)| (&text[span], name));
    let shaped = tokens::find(&text).into_iter().map(|(span, _)| &text[span]);
    let whole =
        Some(text.trim()).filter(|all| !all.contains(char::is_whitespace) && !all.contains('"'));
    let nameless = shaped.chain(text.lines().filter_map(unlabelled)).chain(whole);
    let values = labelled.chain(nameless.map(|value| (value, None)));
    let real = values.filter(|(value, _)| is_real(value) && !value.starts_with("-----"));
    real.flat_map(|(value, name)| Secret::spellings(name.unwrap_or(file_name), value)).collect()
}

fn in_dotenv(text: &str) -> Vec<Secret> {
    dotenv::parse(text).iter().flat_map(|(name, value)| Secret::in_variable(name, value)).collect()
}

/// The password in a line of `.netrc` or `.pgpass`, which only its place tells.
fn unlabelled(line: &str) -> Option<&str> {
    let after_word = line.split_whitespace().skip_while(|word| *word != "password").nth(1);
    let is_port = |field: &str| field == "*" || field.parse::<u16>().is_ok();
    let has_fields = line.split(':').nth(1).is_some_and(is_port) && !line.starts_with([' ', '#']);
    after_word.or_else(|| line.splitn(5, ':').nth(4).filter(|_| has_fields))
}

/// The names in a dotenv file, each with its value if that is plainly harmless.
pub(crate) fn settings_in(bytes: &[u8]) -> Vec<(String, Option<String>)> {
    let text = dotenv::decode(bytes).unwrap_or_default();
    // A line of a pasted key can pass for a name.
    let is_name = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
            && !name.split('_').any(is_random)
    };
    let bindings = dotenv::parse(&text).into_iter().filter(|(name, _)| is_name(name));
    bindings
        .map(|(name, value)| (name.into(), is_harmless(name, &value).then(|| value.into())))
        .collect()
}

fn is_harmless(name: &str, value: &str) -> bool {
    match names::kind(name) {
        _ if value.is_empty() => true,
        Kind::Secret => false,
        Kind::Unknown => {
            let is_word = value.bytes().all(|byte| byte.is_ascii_alphabetic());
            is_word && value.len() <= MAX_UNNAMED_SETTING_BYTES || value.parse::<u8>().is_ok()
        }
        Kind::Public | Kind::Descriptive => {
            value.len() <= MAX_SETTING_BYTES
                && shapes::find(value).is_empty()
                && !value.split(['/', '@', '?', '=', '.']).any(is_random)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::secrets::Credentials;

    #[test]
    fn the_usual_credential_files_give_up_their_values() {
        for (text, name) in [
            (
                "[default]\naws_access_key_id = A\naws_secret_access_key = §\n",
                "aws_secret_access_key",
            ),
            ("github.com:\n  user: me\n  oauth_token: §\n", "oauth_token"),
            (r#"{"auths": {"r.example.com": {"auth": "§"}}}"#, "auth"),
            ("//r.example.com/:_authToken=§\n", "_authToken"),
            ("users:\n- user:\n    client-key-data: §\n", "client-key-data"),
            ("https://me:§@git.example.com\nhttps://b@git.example.com\n", "file"),
            ("machine git.example.com\r\n  login me\r\n  password §\r\n", "file"),
            ("git.example.com:5432:*:me:§\n# more\n", "file"),
            ("§\n", "file"),
        ] {
            let secrets =
                secrets_in("file", text.replace('§', "Tr0ub4dor+3").as_bytes(), Layout::Other);
            let credentials = Credentials::default().with(secrets);
            assert_eq!(credentials.find_in("is Tr0ub4dor+3."), Some(name), "{text}");
            assert_eq!(credentials.find_in("git.example.com r.example.com github.com"), None);
        }
    }

    #[test]
    fn only_a_harmless_setting_keeps_its_value() {
        let text = "PORT=3000\nDEBUG=true\nAPI_URL=https://example.com/v1\nWORKERS=4\nEMPTY_KEY=\n\
            DB_PASS=root\nPIN=1234\nWIFI=sunshine\nDB_URL=postgres://u:p@db/a\nMIIEvQIBADANBgkqhkiG9w0BAQ==\n";
        let settings = settings_in(text.as_bytes());
        let hidden = settings.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| name);
        assert!(hidden.eq(["DB_PASS", "PIN", "WIFI", "DB_URL"]) && settings.len() == 9);
    }
}
