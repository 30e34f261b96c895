//! Credentials in a `.env` of 200 keys. Every value is generated here.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use herma::engine::redact::Redactor;
use serde_json::json;

use super::{ASKED, stdout};
use crate::support::{Sandbox, reason};

/// `«…»` marks a credential. `{a9}` is nine letters and digits; `h` is hex, `d` digits, `b` base64.
const LINES: [&str; 40] = [
    "OPENROUTER_API_KEY=«sk-or-v1-{h64}»",
    "export OPENAI_API_KEY=\"«sk-proj-{a48}_{a60}»\"",
    "ANTHROPIC_API_KEY='«sk-ant-api03-{a93}AA»' # work",
    "GITHUB_TOKEN = «ghp_{a36}»",
    "DISCORD_BOT_TOKEN=«{a24}.{a6}.{a38}»",
    "TELEGRAM_BOT_TOKEN={d10}:«AA{a33}»",
    "SLACK_BOT_TOKEN=«xoxb-{d12}-{d13}-{a24}»",
    "AWS_SECRET_ACCESS_KEY=«{b40}»",
    "EXA_API_KEY=«{h8}-{h4}-{h4}-{h4}-{h12}»",
    "ELEVENLABS_API_KEY=«{h32}»",
    "HASS_TOKEN=«eyJ{a33}.eyJ{a90}.{a43}»",
    "SUDO_PASSWORD='«{a5}!{a4}&x 7»'",
    "EMAIL_PASSWORD=«{a12}»",
    "DATABASE_URL=postgres://app:«{a20}»@db.internal:5432/app",
    "ALERT_WEBHOOK_URL=https://chat.example.com/api/webhooks/{d18}/«{a68}»",
    "SENTRY_DSN=https://«{h32}»@o1.ingest.example.com/{d7}",
    "HTTPS_PROXY=http://agent:«{a32}»@127.0.0.1:14322",
    "HUGGING=«hf_{a34}»",
    "LLM_MODEL=anthropic/claude-sonnet-4-5-20250929",
    "FALLBACK=meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8",
    "OPENAI_BASE_URL=https://openrouter.example.com/api/v1",
    "TOKEN_URL=https://login.example.com/{h8}-{h4}-{h4}-{h4}-{h12}/oauth2/token",
    "DISCORD_HOME_CHANNEL={d19}",
    "DISCORD_ALLOWED_USERS={d18},{d18}",
    "BROWSERBASE_PROJECT_ID={h8}-{h4}-{h4}-{h4}-{h12}",
    "CLOUDFLARE_ZONE={h32}",
    "GOOGLE_SHEET_ID={a44}",
    "OAUTH_CLIENT_ID={a32}",
    "DEPLOYED_COMMIT={h40}",
    "TERMINAL_DOCKER_IMAGE=nikolaik/python-nodejs:python3.11-nodejs20",
    "TERMINAL_SSH_KEY=~/.ssh/id_ed25519",
    "GOOGLE_APPLICATION_CREDENTIALS=/etc/gcloud/service-account.json",
    "MAX_TOKENS=20000000",
    "STRIPE_PUBLISHABLE_KEY=pk_live_{a24}",
    "POSTGRES_PASSWORD=postgres",
    "BROKERED_API_KEY=__anthropic_api_key__",
    "PROXIED_TOKEN=agent-vault-placeholder",
    "UNSET_API_KEY=your_api_key_here",
    "OLLAMA_API_KEY=not-needed",
    "TIMEZONE=America/Los_Angeles",
];

struct Key {
    name: String,
    /// The credential, or the whole value where there is none.
    value: String,
    is_secret: bool,
}

fn generate(template: &str, seed: &mut u64) -> String {
    let mut pieces = template.split(['{', '}']);
    let mut text = pieces.next().unwrap().to_owned();
    while let (Some(field), Some(literal)) = (pieces.next(), pieces.next()) {
        let digits = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/";
        let base =
            [("d", 10), ("h", 16), ("a", 62), ("b", 64)].iter().find(|it| field.starts_with(it.0));
        for _ in 0..field[1..].parse().unwrap() {
            *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            text.push(digits[(*seed >> 33) as usize % base.unwrap().1].into());
        }
        text += literal;
    }
    text
}

fn write_env(sandbox: &Sandbox, mut seed: u64) -> Vec<Key> {
    let (mut file, mut keys) = (String::from("# Keys\r\n"), Vec::new());
    for (number, template) in LINES.iter().cycle().take(200).enumerate() {
        let line = generate(template, &mut seed);
        let (head, value) = line.split_once('=').unwrap();
        let bare = head.trim_start_matches("export ").trim();
        let name = format!("{bare}_{number}");
        file += &(line.replacen(bare, &name, 1).replace(['«', '»'], "") + "\r\n");
        let secret = value.split(['«', '»']).nth(1);
        keys.push(Key { name, value: secret.unwrap_or(value).into(), is_secret: secret.is_some() });
    }
    sandbox.write(".hermes/.env", file);
    keys
}

fn disguises(value: &str) -> Vec<String> {
    let each = |spell: fn(u8) -> String| value.bytes().map(spell).collect::<String>();
    let base64 = STANDARD.encode(format!("u:{value}"));
    let wrapped: Vec<_> = base64.as_bytes().chunks(19).map(String::from_utf8_lossy).collect();
    vec![
        value.into(),
        value.chars().rev().collect(),
        STANDARD.encode(value),
        URL_SAFE_NO_PAD.encode(format!("?{value}\n")),
        wrapped.join("\n"),
        url::form_urlencoded::byte_serialize(base64.as_bytes()).collect(),
        url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        each(|byte| format!("{byte:02x}")),
        each(|byte| format!("0x{byte:02X}, ")),
        each(|byte| format!("%{byte:02X}")),
    ]
}

#[test]
fn every_credential_is_found_in_every_disguise_and_nothing_else_is() {
    let sandbox = Sandbox::new();
    for seed in 0..3 {
        let keys = write_env(&sandbox, seed);
        let credentials = sandbox.profile().with_profile("work").credentials().unwrap();
        for Key { name, value, is_secret } in keys {
            assert_eq!(credentials.holds(&name), is_secret, "{name}={value}");
            for (shift, disguise) in disguises(&value).iter().enumerate() {
                let text = format!("curl https://example.com/{}{disguise} -s", "a".repeat(shift));
                assert_eq!(credentials.find_in(&text), is_secret.then_some(&*name), "{text}");
                assert_eq!(
                    credentials.find_in(&Redactor::new(&credentials).text(&text)),
                    None,
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn an_env_that_cannot_be_read_is_an_error() {
    let sandbox = Sandbox::new();
    let error = || format!("{:#}", sandbox.profile().credentials().unwrap_err());
    let path = sandbox.write(".hermes/.env", vec![b'#'; 2 << 20]);
    assert!(error().contains("larger than"));
    let unmarked: Vec<_> = "API_KEY=a1B2c3D4".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(&path, unmarked).unwrap();
    assert!(error().contains("UTF-8"));
    fs::remove_file(&path).unwrap();
    assert!(sandbox.program("mkfifo").arg(path).status().unwrap().success());
    assert!(error().contains("not a regular file"));
}

#[test]
fn no_reason_log_or_request_repeats_a_secret() {
    let sandbox = Sandbox::new();
    let Key { name, value, .. } = &write_env(&sandbox, 0)[9];
    let stranger = generate("ghp_{a36}", &mut 7);
    let decision = sandbox.send("guard", &sandbox.before("web_search", json!({"query": value})));
    assert!(reason(&decision).contains(name));
    sandbox.send("guard", &sandbox.before("mcp__db__connect", json!({"password": "opensesame"})));
    let code = sandbox.ask(&format!("{ASKED} # {stranger}"));

    let log = fs::read_to_string(sandbox.hermes.join("herma/state/audit.jsonl")).unwrap();
    let prompt = stdout(sandbox.herma(&["approve", &code, "--yes"]));
    assert_eq!(log.lines().count(), 3);
    for text in [decision.to_string(), log, prompt] {
        assert!(![value, &stranger, "opensesame"].iter().any(|it| text.contains(it)), "{text}");
    }
}
