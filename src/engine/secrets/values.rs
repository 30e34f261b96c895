//! Telling the credentials in a `.env` from its model names, addresses, ids and placeholders.

use super::names::{self, Kind};
use super::shapes;

/// Anything shorter turns up in ordinary text by chance.
pub(super) const MIN_BYTES: usize = 8;
/// What parts the keys of a list, a connection string or a JSON document.
const SEPARATORS: [char; 7] = [',', ';', ' ', '\n', '"', ':', '\\'];

/// The parts of `value` that must not leave: all of it, the password of a URL, each key of a list.
pub(super) fn secret_parts<'a>(name: &str, value: &'a str) -> Vec<&'a str> {
    let value = value.trim();
    if value.len() < MIN_BYTES {
        return Vec::new();
    }
    let kind = names::kind(name);
    match kind {
        Kind::Public => Vec::new(),
        _ if is_url(value) => url_parts(value, kind),
        Kind::Secret if is_path(value) => Vec::new(),
        Kind::Secret if value.contains(SEPARATORS) => {
            let pieces = value.split(SEPARATORS).filter(|piece| is_random(piece));
            pieces.chain(labelled(value)).chain(is_real(value).then_some(value)).collect()
        }
        Kind::Secret if is_real(value) => {
            // Anyone can put a provider's prefix back.
            let body = value.rsplit_once(['-', '_']).map(|(_, body)| body);
            [value].into_iter().chain(body.filter(|it| it.len() >= 24 && is_random(it))).collect()
        }
        Kind::Unknown if is_unlabelled_key(value) => vec![value],
        _ => labelled(value).collect(),
    }
}

/// The secrets that `value` itself marks as such, by their shape or the words before them.
fn labelled(value: &str) -> impl Iterator<Item = &str> {
    shapes::find(value).into_iter().map(|span| &value[span]).filter(|part| is_real(part))
}

fn is_url(value: &str) -> bool {
    value.split_once("://").is_some_and(|(scheme, _)| {
        scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+:".contains(&byte))
    })
}

/// A base64 key may start with a slash too.
pub(in crate::engine) fn is_path(value: &str) -> bool {
    ["~/", "./", "../"].iter().any(|start| value.starts_with(start))
        || (value.starts_with('/') && (value.contains('.') || !is_random(value)))
}

fn url_parts(url: &str, kind: Kind) -> Vec<&str> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let user = authority.rsplit_once('@').and_then(|(login, _)| login.split(':').next());
    let is_hook = kind == Kind::Secret || rest.contains("hook");
    let last_segment = path.rsplit('/').find(|segment| !segment.is_empty()).filter(|_| is_hook);
    let tokens = user.into_iter().chain(last_segment).filter(|part| is_random(part));
    labelled(url).chain(tokens).collect()
}

/// Whether a value that is labelled as a secret is one, and not a default or a stand-in.
pub(super) fn is_real(value: &str) -> bool {
    let words = || value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
    if words().any(is_random) {
        return true;
    }
    // A password such as `postgres` would stop every command that names the program.
    let is_plain = value.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_.".contains(&byte))
        || value.bytes().all(|byte| byte.is_ascii_digit());
    let is_template = [("__", "__"), ("<", ">"), ("{{", "}}"), ("${", "}"), ("$(", ")")]
        .iter()
        .any(|(open, close)| value.starts_with(open) && value.ends_with(close));
    value.len() >= if is_plain { 16 } else { MIN_BYTES }
        && variety(value) >= 5
        && !is_template
        && !words().any(is_stand_in)
        && !(words().any(is_label) && words().all(|word| word.len() <= 3 || is_label(word)))
}

pub(super) fn is_stand_in(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    ["your", "placeholder", "dummy", "example", "changeme", "replace", "redacted", "xxxx"]
        .iter()
        .any(|start| word.starts_with(start))
}

#[rustfmt::skip]
fn is_label(word: &str) -> bool {
    matches!(word.to_ascii_lowercase().as_str(),
        "agent" | "vault" | "broker" | "brokered" | "proxy" | "managed" | "injected" | "token"
        | "secret" | "password" | "here" | "none" | "needed" | "required" | "unused" | "used" | "fake"
        | "test" | "local" | "change" | "this" | "please" | "production" | "disabled" | "enabled")
}

/// With no help from the name, hexadecimal is taken for an id or a checksum.
fn is_unlabelled_key(value: &str) -> bool {
    value.len() >= 24
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_+/=".contains(&byte))
        && value.bytes().any(|byte| byte.is_ascii_uppercase())
        && !value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        && value.split(['-', '_', '/']).any(is_random)
}

/// Whether `text` reads like a generator's output. Words and model names keep to one kind of
/// character for long stretches; random text changes kind about every other character.
pub(in crate::engine) fn is_random(text: &str) -> bool {
    let changes_kind = |(a, b): &(u8, u8)| {
        (a.is_ascii_lowercase() && b.is_ascii_uppercase())
            || (a.is_ascii_alphabetic() && b.is_ascii_digit())
            || (a.is_ascii_digit() && b.is_ascii_alphabetic())
    };
    text.len() >= 16
        && text.bytes().zip(text.bytes().skip(1)).filter(changes_kind).count() * 5 >= text.len()
        && variety(text) >= 8
}

/// How many different characters `text` uses: a cheap bound on its entropy.
fn variety(text: &str) -> u32 {
    text.bytes().fold(0_u128, |seen, byte| seen | 1 << (byte & 127)).count_ones()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "a1B2c3D4e5F6g7H8i9J0k1L2";

    #[track_caller]
    fn parts(line: &str, expected: &[&str]) {
        let line = line.replace('§', RANDOM);
        let (name, value) = line.split_once('=').unwrap();
        let mut found = secret_parts(name, value);
        found.dedup();
        assert_eq!(found, expected.iter().map(|e| e.replace('§', RANDOM)).collect::<Vec<_>>());
    }

    #[test]
    fn credentials() {
        parts("API_KEY=example-§", &["example-§", "§"]);
        parts("DB_PASSWORD=aB3$xY9!pQ2", &["aB3$xY9!pQ2"]);
        parts("STORAGE=Account=me;AccountKey=§", &["§"]);
        parts("DB_PASSWORD=Tr0ub4dor&3", &["Tr0ub4dor&3"]);
        parts("DB_PASSWORD=correct-horse-battery", &["correct-horse-battery"]);
        parts("API_KEYS=x§,y§", &["x§", "y§", "x§,y§"]);
        parts("DATABASE_URL=postgres://app:§@db/app", &["§"]);
        parts("ALERTS=https://hooks.example.com/services/T1/§", &["§"]);
        parts("FEED_URL=https://example.com/feed?token=§&page=1", &["§"]);
        parts("BRAVE=§", &["§"]);
    }

    #[test]
    fn everything_else() {
        parts("LLM=Qwen/Qwen3-235B-A22B-Instruct-2507", &[]);
        parts("CLIENT_ID=§", &[]);
        parts("STRIPE_PUBLISHABLE_KEY=§", &[]);
        parts("NOTES=https://docs.example.com/d/§", &[]);
        parts("DATABASE_URL=postgres://postgres:postgres@db/app", &[]);
        parts("SSH_KEY=/home/u/.ssh/id_ed25519", &[]);
        parts("DB_PASSWORD=postgres", &[]);
        parts("API_KEY=op://vault/item/field", &[]);
    }

    #[test]
    fn placeholders() {
        let values = "__github_token__ your-api-key-here sk-xxxxxxxxxxxxxxxx <paste-it-in> \
            agent-vault-managed sk-ant-placeholder-0001 sk-no-key-required 0000000000000000";
        for value in values.split_whitespace() {
            parts(&format!("API_KEY={value}"), &[]);
        }
    }
}
