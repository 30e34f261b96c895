//! `herma approvals sync` and `submit`. Every config here names the local server.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use predicates::str::contains;
use serde_json::{Value, json};

use super::ASKED;
use super::discord_server::{BOT, Discord, Mishap, NO, TOKEN, YES};
use crate::support::{Sandbox, executable};

const OWNER: u64 = 9000;
const SYNC: &[&str] = &["approvals", "sync"];

fn connect(owner_line: &str) -> (Sandbox, Discord) {
    let (sandbox, discord) = (Sandbox::new(), Discord::start());
    let api = &discord.api;
    let config = format!(
        "[discord]\napi_base = '{api}'\nchannel = '7'\nenv_file = '~/bot.env'\n{owner_line}"
    );
    sandbox.configure("approvals", &config);
    let env_file = sandbox.write("bot.env", format!("export DISCORD_BOT_TOKEN=\"{TOKEN}\"\r\n"));
    fs::set_permissions(env_file, Permissions::from_mode(0o600)).unwrap();
    (sandbox, discord)
}

fn connected() -> (Sandbox, Discord) {
    connect(&format!("owner = {OWNER}"))
}

impl Sandbox {
    fn submit(&self, texts: &[&str], options: &[&str]) -> Value {
        let passed: Vec<_> =
            texts.iter().map(|text| json!({"title": "REC 1", "text": text})).collect();
        let withheld = json!([{"title": "REC 9", "reasons": ["invented"]}]);
        self.write(
            "project/review.json",
            json!({"passed": passed, "withheld": withheld}).to_string(),
        );
        self.json(&[&["approvals", "submit", "review.json"], options].concat())
    }

    /// The state of the oldest request after a sync.
    #[track_caller]
    fn synced(&self) -> Value {
        self.herma(SYNC).success();
        self.json(&["approvals", "--all"])[0]["state"].clone()
    }
}

#[test]
fn only_the_owners_reaction_counts_even_on_a_late_page() {
    let (sandbox, discord) = connected();
    let code = sandbox.ask(ASKED);
    assert_eq!(sandbox.json(SYNC)["posted"], json!([code]));
    assert!(discord.contents()[0].contains(ASKED));
    for emoji in [YES, NO] {
        assert!(discord.channel().messages[0].reactions.contains(&(emoji.into(), false, BOT)));
    }
    (100..350).for_each(|stranger| discord.react(stranger, YES));
    discord.react(100, NO);
    assert_eq!(sandbox.synced(), "pending");
    assert!(!sandbox.passes(ASKED));

    discord.react(OWNER, YES);
    assert_eq!(sandbox.json(SYNC)["approved"], json!([code]));
    assert_eq!(sandbox.json(&["approvals", "--all"])[0]["decided_by"], "discord:9000");
    assert!(sandbox.passes(ASKED));
    assert_eq!(discord.contents().len(), 1);

    assert_eq!(sandbox.ask(ASKED), code);
    assert_eq!(sandbox.synced(), "pending", "the old reaction answered a new request");
    assert_eq!(discord.contents().len(), 2);
}

#[test]
fn both_reactions_at_once_stay_pending() {
    let (sandbox, discord) = connected();
    sandbox.submit(&["Use Caddy."], &[]);
    sandbox.synced();
    discord.react(OWNER, YES);
    discord.channel().messages[1].reactions.insert((NO.into(), true, OWNER));
    assert_eq!(sandbox.synced(), "pending");
    discord.channel().messages[1].reactions.remove(&(YES.into(), false, OWNER));
    assert_eq!(sandbox.synced(), "denied");
    assert_eq!(sandbox.submit(&["Use Caddy."], &[])["requests"][0]["state"], "denied");
}

#[test]
fn the_bot_is_never_the_owner() {
    let (sandbox, discord) = connect(&format!("owner = {BOT}"));
    sandbox.submit(&["Use Caddy."], &[]);
    sandbox.synced();
    discord.channel().messages[1].reactions.remove(&(NO.into(), false, BOT));
    assert_eq!(sandbox.synced(), "pending");
}

#[test]
fn without_an_owner_or_a_private_token_nothing_is_sent() {
    let (sandbox, discord) = connect("");
    sandbox.submit(&[], &[]);
    sandbox.herma(SYNC).code(2).stderr(contains("`owner`"));
    assert_eq!(discord.channel().requests, 0);

    let (sandbox, discord) = connected();
    sandbox.submit(&[], &[]);
    fs::set_permissions(sandbox.home.join("bot.env"), Permissions::from_mode(0o644)).unwrap();
    sandbox.herma(SYNC).code(2).stderr(contains("chmod 600"));
    assert_eq!(discord.channel().requests, 0);
    let with = |token| sandbox.command("herma").env("DISCORD_BOT_TOKEN", token).args(SYNC).assert();
    with("wrong").code(2).stderr(contains("check the bot token"));
    with(TOKEN).success();
    with(TOKEN).success();
    assert_eq!(discord.contents(), ["**Review** in profile `default`: 0 passed, 1 withheld"]);
}

#[test]
fn a_shortened_call_can_be_denied_but_not_approved() {
    let (sandbox, discord) = connected();
    let code = sandbox.ask(&format!("echo {}; {ASKED}", "x".repeat(3000)));
    sandbox.synced();
    assert!(discord.contents()[0].contains(&format!("herma approve {code}")));
    assert_eq!(discord.channel().messages[0].reactions, [(NO.into(), false, BOT)].into());
    discord.react(OWNER, YES);
    assert_eq!(sandbox.synced(), "pending");
    discord.channel().messages[0].reactions = [(NO.into(), false, OWNER)].into();
    assert_eq!(sandbox.synced(), "denied");
}

#[test]
fn a_long_recommendation_is_posted_whole_inside_code_blocks() {
    let (sandbox, discord) = connected();
    sandbox.submit(&[&"```\n@everyone <@9000> 修 ````\n".repeat(200)], &[]);
    sandbox.synced();
    let parts = &discord.contents()[1..];
    let pieces =
        |part: &String| <[&str; 3]>::try_from(part.split("```").collect::<Vec<_>>()).is_ok();
    assert!(parts.len() > 1 && parts.iter().all(pieces));
    let inside: String = parts.iter().map(|part| part.split("```").nth(1).unwrap()).collect();
    assert_eq!((inside.matches('@').count(), parts.concat().matches('@').count()), (400, 400));
    assert_eq!(discord.channel().offences, 0);
    discord.react(OWNER, YES);
    assert_eq!(sandbox.synced(), "approved");
}

#[test]
fn rate_limits_are_waited_out_and_nothing_is_posted_twice() {
    let (sandbox, discord) = connected();
    sandbox.submit(&["Use Caddy."], &[]);
    let limits = [Mishap::RateLimit(0.2), Mishap::LastAllowed(0.2)];
    let faults = [Mishap::LostAnswer, Mishap::None, Mishap::Refusal(403, 50_013)];
    discord.channel().mishaps.extend(limits.into_iter().chain(faults));
    sandbox.herma(SYNC).code(2).stderr(contains("Add Reactions"));
    assert_eq!(sandbox.synced(), "pending");
    assert_eq!((discord.contents().len(), discord.channel().offences), (2, 0));
    assert_eq!(discord.channel().messages[1].reactions.len(), 2);

    discord.channel().mishaps.push_back(Mishap::RateLimit(3600.0));
    sandbox.herma(SYNC).code(2).stderr(contains("rate limit"));
    let requests = discord.channel().requests;
    sandbox.herma(SYNC).code(2).stderr(contains("rate limit"));
    assert_eq!(discord.channel().requests, requests);
}

#[test]
fn a_channel_that_takes_no_text_is_a_lasting_fault() {
    let (sandbox, discord) = connected();
    sandbox.ask(ASKED);
    discord.channel().mishaps.push_back(Mishap::Refusal(400, 50_008));
    let watch = sandbox.herma(&["approvals", "sync", "--watch"]);
    watch.code(2).stdout("").stderr(contains("is a text channel"));
}

#[test]
fn one_rejected_message_holds_up_no_other() {
    let (sandbox, discord) = connected();
    sandbox.submit(&["First.", "Second."], &[]);
    discord.channel().mishaps.extend([Mishap::None, Mishap::Refusal(400, 200_000)]);
    sandbox.herma(SYNC).code(2).stdout(contains("2 waiting")).stderr(contains("400"));
    assert_eq!(discord.contents().len(), 2);
}

#[test]
fn an_edited_or_deleted_message_is_posted_afresh() {
    let (sandbox, discord) = connected();
    sandbox.submit(&["Use Caddy."], &[]);
    sandbox.synced();
    discord.channel().messages[1].edited = true;
    discord.react(OWNER, YES);
    assert_eq!(sandbox.synced(), "pending");
    discord.channel().messages[2].deleted = true;
    assert_eq!(sandbox.synced(), "pending");
    discord.react(OWNER, YES);
    assert_eq!((sandbox.synced(), discord.contents().len()), (json!("approved"), 4));
}

#[test]
fn a_rehearsal_sends_nothing_and_uses_nothing_up() {
    let (sandbox, discord) = connected();
    assert_eq!(sandbox.submit(&["Use Caddy."], &["--no-post"])["review"], "1 passed, 1 withheld");
    assert!(!sandbox.hermes.join("herma/state").exists());
    sandbox.submit(&["Use Caddy."], &[]);
    let rehearsal = sandbox.json(&["approvals", "sync", "--no-post"]);
    assert_eq!(discord.channel().requests, 0);
    sandbox.synced();
    assert_eq!(rehearsal["would_post"], json!(discord.contents()));
}

#[test]
fn submit_takes_only_the_output_of_an_evidence_check() {
    let sandbox = Sandbox::new();
    for input in ["", "{}", r#"{"passed":[{"title":"t"}],"withheld":[]}"#] {
        let run =
            sandbox.command("herma").args(["approvals", "submit", "-"]).write_stdin(input).assert();
        run.code(2).stderr(contains("herma evidence --json"));
    }
}

#[test]
fn watch_outlives_an_outage_and_ends_on_a_revoked_token() {
    let (sandbox, discord) = connected();
    let code = sandbox.submit(&["Use Caddy."], &[])["requests"][0]["code"].clone();
    discord.channel().mishaps.extend([503; 3].map(|status| Mishap::Refusal(status, 0)));
    let mut herma = sandbox.program(executable("herma"));
    herma.args(SYNC).args(["--watch", "--interval", "20ms", "--json"]).stderr(Stdio::null());
    let mut watcher = herma.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    let mut round = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    assert_eq!(round()["posted"], json!([code]));
    discord.react(OWNER, YES);
    assert_eq!(round()["approved"], json!([code]));
    discord.channel().mishaps.push_back(Mishap::Refusal(401, 0));
    sandbox.submit(&[], &[]);
    assert_eq!(watcher.wait().unwrap().code(), Some(2));
}
