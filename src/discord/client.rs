//! The four calls of Discord's HTTP API that approvals need.

use std::time::Duration;
use std::{fmt, thread};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::http::{Method, Request};

use super::rate_limit::RateLimit;
use super::settings::{Id, Settings};
use crate::approvals::RequestStore;
use crate::engine::text;
use crate::sys;

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_ATTEMPTS: u32 = 6;
/// Discord asks for a URL and a version. Herma has no site, so this one is reserved to lead nowhere.
const USER_AGENT: &str =
    concat!("DiscordBot (https://herma.invalid, ", env!("CARGO_PKG_VERSION"), ")");
const PAGE: usize = 100;
const SUPPRESS_EMBEDS: u32 = 1 << 2;
const UNKNOWN_MESSAGE: u64 = 10_008;
/// An empty or malformed message, one that AutoMod stops, and a harmful link. Any other 400, such
/// as that of a channel which takes no text, would meet every message.
const BAD_CONTENT: [u64; 5] = [50_006, 50_035, 200_000, 200_001, 240_000];

/// Discord's refusal of a call.
#[derive(Debug)]
pub(super) struct Refusal {
    status: u16,
    code: u64,
    message: String,
}

impl Refusal {
    pub(crate) fn is_about_a_deleted_message(&self) -> bool {
        self.code == UNKNOWN_MESSAGE
    }

    /// As when a server's moderation rejects one message's words.
    pub(crate) fn is_about_content(&self) -> bool {
        BAD_CONTENT.contains(&self.code)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let advice = match self.status {
            401 => "; check the bot token",
            403 => {
                "; the bot needs View Channel, Send Messages, Add Reactions and Read Message History"
            }
            400 | 404 if !self.is_about_content() => "; check that `channel` is a text channel",
            _ => "",
        };
        write!(formatter, "Discord answered {} ({}){advice}", self.status, self.message)
    }
}

impl std::error::Error for Refusal {}

/// Whether trying again cannot help. Discord bans clients that keep repeating such calls.
pub(crate) fn is_lasting(error: &anyhow::Error) -> bool {
    let refusal = error.downcast_ref::<Refusal>();
    refusal.is_some_and(|it| matches!(it.status, 400 | 401 | 403 | 404) && !it.is_about_content())
}

#[derive(Deserialize)]
struct Message {
    id: Id,
    edited_timestamp: Option<String>,
}

#[derive(Deserialize)]
struct User {
    id: Id,
    #[serde(default)]
    bot: bool,
}

pub(crate) struct Client {
    agent: ureq::Agent,
    messages: String,
    authorization: String,
    limit: RateLimit,
}

impl Client {
    pub(crate) fn new(settings: &Settings, requests: &RequestStore) -> Result<Self> {
        let config = sys::http::client(TIMEOUT)
            .proxy(ureq::Proxy::try_from_env().filter(|_| settings.local_api.is_none()))
            .user_agent(USER_AGENT);
        Ok(Self {
            agent: config.build().into(),
            messages: format!("{}/channels/{}/messages", settings.api(), settings.channel),
            authorization: format!("Bot {}", settings.token()?),
            limit: RateLimit::load(requests),
        })
    }

    /// Posts a message that can mention nobody. Discord drops a repeat of the same `nonce`.
    pub(super) fn post(&self, content: &str, nonce: &str) -> Result<Id> {
        let body = json!({
            "content": content,
            "allowed_mentions": {"parse": []},
            "flags": SUPPRESS_EMBEDS,
            "nonce": nonce.chars().take(25).collect::<String>(),
            "enforce_nonce": true,
        });
        self.call::<Message>(Method::POST, "", &body.to_string()).map(|message| message.id)
    }

    pub(super) fn react(&self, message: Id, emoji: &str) -> Result<()> {
        self.call::<Value>(Method::PUT, &format!("{}/@me", reactions(message, emoji)), "").map(drop)
    }

    pub(super) fn was_edited(&self, message: Id) -> Result<bool> {
        let message: Message = self.call(Method::GET, &format!("/{message}"), "")?;
        Ok(message.edited_timestamp.is_some())
    }

    /// Whether the person `user` has reacted with `emoji`, plainly or with a super reaction.
    pub(super) fn has_reacted(&self, user: Id, message: Id, emoji: &str) -> Result<bool> {
        for kind in [0, 1] {
            let mut after = None;
            loop {
                let start = after.map(|id| format!("&after={id}")).unwrap_or_default();
                let path = format!("{}?type={kind}&limit={PAGE}{start}", reactions(message, emoji));
                let page: Vec<User> = self.call(Method::GET, &path, "")?;
                if page.iter().any(|reactor| reactor.id == user && !reactor.bot) {
                    return Ok(true);
                }
                let last = page.iter().map(|reactor| reactor.id).max();
                if page.len() < PAGE || last <= after {
                    break;
                }
                after = last;
            }
        }
        Ok(false)
    }

    fn call<T: DeserializeOwned>(&self, method: Method, path: &str, body: &str) -> Result<T> {
        let mut attempts = 0;
        loop {
            self.limit.wait()?;
            let (status, reply) = self.send(&method, path, body).context("cannot reach Discord")?;
            attempts += 1;
            match status {
                200..300 => {
                    return T::deserialize(reply).context("Discord's answer cannot be read");
                }
                429 if attempts < MAX_ATTEMPTS => {}
                500.. if attempts < MAX_ATTEMPTS / 2 => {
                    thread::sleep(Duration::from_millis(500) * attempts)
                }
                _ => {
                    let message =
                        reply.get("message").and_then(Value::as_str).unwrap_or("no reason");
                    let code = reply.get("code").and_then(Value::as_u64).unwrap_or(0);
                    bail!(Refusal { status, code, message: text::one_line(message, 200) });
                }
            }
        }
    }

    /// One exchange. It notes how long Discord wants the next one to wait.
    fn send(&self, method: &Method, path: &str, body: &str) -> Result<(u16, Value)> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.messages))
            .header("Authorization", &self.authorization);
        let mut response = match *method {
            Method::GET => self.agent.run(request.body(())?),
            Method::PUT => self.agent.run(request.body("")?),
            _ => self.agent.run(request.header("Content-Type", "application/json").body(body)?),
        }?;
        let reply: Value =
            serde_json::from_slice(&response.body_mut().read_to_vec()?).unwrap_or_default();
        let header = |name| response.headers().get(name)?.to_str().ok()?.parse::<f64>().ok();
        let status = response.status().as_u16();
        let seconds = if status == 429 {
            let stated = reply.get("retry_after").and_then(Value::as_f64);
            stated.or_else(|| header("Retry-After")).or(Some(1.0))
        } else {
            header("X-RateLimit-Reset-After")
                .filter(|_| header("X-RateLimit-Remaining") == Some(0.0))
        };
        let wait =
            seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds.min(86_400.0)).ok());
        wait.into_iter().for_each(|wait| self.limit.close_for(wait));
        Ok((status, reply))
    }
}

fn reactions(message: Id, emoji: &str) -> String {
    let emoji: String = url::form_urlencoded::byte_serialize(emoji.as_bytes()).collect();
    format!("/{message}/reactions/{emoji}")
}
