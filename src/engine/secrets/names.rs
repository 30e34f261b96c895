//! What the name of a variable, header or option says about its value.

/// Whether a variable of this name holds a secret: `API_KEY`, `GITHUB_TOKEN` and `dbPassword` do;
/// `MAX_TOKENS`, `SSH_AUTH_SOCK`, `KEYBOARD`, `TOKEN_FILE` and `PWD` do not.
pub(crate) fn is_secret_name(name: &str) -> bool {
    kind(name) == Kind::Secret
}

/// Whether the name itself says that its value is no secret, as `DB_HOST` and `PUBLIC_KEY` do.
pub(crate) fn is_plain_setting(name: &str) -> bool {
    matches!(kind(name), Kind::Public | Kind::Descriptive)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Secret,
    /// Meant to be published, whatever the value looks like.
    Public,
    /// An id, a path or a setting, which may look random without being secret.
    Descriptive,
    Unknown,
}

/// The last telling word decides: `TOKEN_FILE` is a file, and `FILE_TOKEN` is a token.
pub(super) fn kind(name: &str) -> Kind {
    let name = upper_snake_case(name);
    let (mut kind, mut previous) = (Kind::Unknown, "");
    let mut words = name.split('_').filter(|word| !word.is_empty()).peekable();
    while let Some(word) = words.next() {
        let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
        kind = match word {
            "PUBLIC" | "PUB" | "PUBKEY" | "PUBLISHABLE" | "ANON" => Kind::Public,
            "MAX" | "MIN" | "NUM" | "USE" | "IS" | "HAS" | "NO" | "ENABLE" | "DISABLE" | "SKIP"
            | "REQUIRE" | "ALLOW" | "SHOW" | "REDACT"
                if previous.is_empty() =>
            {
                return Kind::Descriptive;
            }
            _ if kind == Kind::Public && !matches!(word, "SECRET" | "PASSWORD") => kind,
            // Whoever knows a webhook's address may post to it.
            "URL" if previous == "WEBHOOK" => Kind::Secret,
            _ if is_secret_word(previous, word, words.peek().is_none()) => Kind::Secret,
            _ if is_descriptive_word(word) => Kind::Descriptive,
            _ => kind,
        };
        previous = word;
    }
    kind
}

#[rustfmt::skip]
fn is_secret_word(previous: &str, word: &str, is_last: bool) -> bool {
    match word {
        "KEY" | "KEYS" => !matches!(previous,
            "" | "SORT" | "CACHE" | "PRIMARY" | "FOREIGN" | "PARTITION" | "HASH" | "RANGE" | "ROW"
            | "OBJECT" | "S" | "PROJECT" | "ISSUE" | "IDEMPOTENCY" | "ROUTING" | "HOST" | "SITE"
            | "AUTHORIZED" | "CONFIG" | "LOOKUP" | "HOT" | "RECORD" | "GPG" | "JSON" | "MAP"),
        "TOKEN" => !matches!(previous,
            "EOS" | "BOS" | "PAD" | "UNK" | "SEP" | "MASK" | "STOP" | "NEXT" | "PAGE" | "PER"
            | "CONTINUATION"),
        "TOKENS" => matches!(previous, "API" | "ACCESS" | "AUTH" | "BOT"),
        "CREDENTIALS" => previous != "APPLICATION",
        // Alone, these are a test counter, the working directory and a pattern.
        "PASS" | "PWD" | "PW" | "PAT" => {
            !matches!(previous, "" | "OLD" | "FIRST" | "SECOND" | "TEST" | "TESTS" | "PROXY" | "ORIG")
        }
        "AUTH" | "WEBHOOK" | "COOKIE" | "COOKIES" | "JWT" | "SALT" => is_last,
        "STRING" => previous == "CONNECTION",
        "PHRASE" => matches!(previous, "SEED" | "RECOVERY"),
        "SESSION" => matches!(previous, "BW" | "OP"),
        "SECRETS" | "CREDENTIAL" | "CREDS" | "AUTHORIZATION" | "BEARER" | "DSN" | "PSK"
        | "MNEMONIC" | "SSHPASS" | "PASSCODE" => true,
        _ => ["PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "TOKEN", "APIKEY", "AUTHKEY",
              "ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "PRIVKEY"]
            .iter().any(|ending| word.ends_with(ending)),
    }
}

#[rustfmt::skip]
fn is_descriptive_word(word: &str) -> bool {
    matches!(word,
        "FILE" | "FILES" | "PATH" | "DIR" | "FOLDER" | "HOME" | "SOCK" | "SOCKET" | "URL" | "URI"
        | "ENDPOINT" | "HOST" | "PORT" | "DOMAIN" | "ADDRESS" | "ADDR" | "ID" | "IDS" | "UUID"
        | "GUID" | "SID" | "ARN" | "NAME" | "NAMES" | "USER" | "USERS" | "USERNAME" | "EMAIL"
        | "MODEL" | "VERSION" | "REGION" | "TYPE" | "MODE" | "METHOD" | "PROVIDER" | "BACKEND"
        | "HELPER" | "STORE" | "COMMAND" | "CMD" | "STDIN" | "ENV" | "VAR" | "HEADER" | "PREFIX"
        | "FORMAT" | "ALGORITHM" | "LENGTH" | "LEN" | "SIZE" | "BITS" | "COUNT" | "LIMIT" | "BUDGET"
        | "USAGE" | "RATE" | "TTL" | "TIMEOUT" | "EXPIRY" | "EXPIRES" | "EXPIRATION" | "LIFETIME"
        | "SECONDS" | "MINUTES" | "DAYS" | "ENABLED" | "DISABLED" | "REQUIRED" | "SET" | "SCOPE"
        | "SCOPES" | "POLICY" | "PROMPT" | "SHA" | "COMMIT" | "REVISION" | "DIGEST" | "CHECKSUM"
        | "FINGERPRINT" | "IMAGE" | "CERT" | "CHANNEL" | "ORG" | "PROJECT" | "WORKSPACE" | "BUCKET"
        | "SHEET" | "SPREADSHEET" | "PLAYLIST" | "CALENDAR" | "VOICE" | "WALLET"
        | "AT" | "DATE")
}

fn upper_snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len() + 4);
    let mut after_lowercase = false;
    for c in name.chars() {
        if after_lowercase && c.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' });
        after_lowercase = c.is_ascii_lowercase();
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_secrets() {
        let names = "API_KEY GITHUB_TOKEN DB_PASSWORD PGPASSWORD MYSQL_PWD SMTP_PASS token apiKey \
            AWS_SECRET_ACCESS_KEY X-Api-Key Authorization OPENAI_API_KEY_2 SECRET_KEY_BASE FAL_KEY \
            SLACK_WEBHOOK_URL SENTRY_DSN GH_PAT TS_AUTHKEY GITHUB_TOKEN_WORK --client-secret \
            USER_PASSWORD AZURE_STORAGE_CONNECTION_STRING REDISCLI_AUTH ID_TOKEN";
        for name in names.split_whitespace() {
            assert!(is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn names_of_other_things() {
        let names = "MAX_TOKENS SSH_AUTH_SOCK KEYBOARD TOKEN_FILE PWD OLDPWD PATH key PASS MONKEY \
            TOKENIZERS_PARALLELISM GIT_AUTHOR_NAME SSH_KEY_PATH STRIPE_PUBLISHABLE_KEY CACHE_KEY \
            NEXT_PUBLIC_MAPS_API_KEY GOOGLE_APPLICATION_CREDENTIALS PASSWORD_STORE_DIR AUTH_MODE \
            eos_token --password-stdin SECRET_NAME HERMES_REDACT_SECRETS_ENABLED S3_KEY GIT_ASKPASS";
        for name in names.split_whitespace() {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
