//! A server on loopback that behaves as Discord's API documentation says.

use std::collections::{BTreeSet, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;

pub(crate) const TOKEN: &str = "test-token";
pub(crate) const BOT: u64 = 50;
pub(crate) const YES: &str = "%E2%9C%85";
pub(crate) const NO: &str = "%E2%9D%8C";

#[derive(Default)]
pub(crate) struct Message {
    pub content: String,
    nonce: Value,
    /// Emoji, whether it is a super reaction, and user.
    pub reactions: BTreeSet<(String, bool, u64)>,
    pub edited: bool,
    pub deleted: bool,
}

/// What goes wrong with a request.
pub(crate) enum Mishap {
    None,
    RateLimit(f64),
    /// It succeeds, and is the last that the rate limit allows for this long.
    LastAllowed(f64),
    /// It takes effect, but the answer is a 502.
    LostAnswer,
    /// A status and Discord's own code.
    Refusal(u16, u64),
}

#[derive(Default)]
pub(crate) struct Channel {
    /// A message's id is its index plus one.
    pub messages: Vec<Message>,
    pub mishaps: VecDeque<Mishap>,
    pub requests: usize,
    /// Requests that came before a rate limit was over, or that could have mentioned someone.
    pub offences: usize,
    closed_until: Option<Instant>,
}

pub(crate) struct Discord {
    pub api: String,
    channel: Arc<Mutex<Channel>>,
}

impl Discord {
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let api = format!("http://{}/api/v10", listener.local_addr().unwrap());
        let channel = Arc::new(Mutex::new(Channel::default()));
        let served = channel.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|it| _ = serve(&it, &served)));
        Self { api, channel }
    }

    pub(crate) fn channel(&self) -> MutexGuard<'_, Channel> {
        self.channel.lock().unwrap()
    }

    /// Reacts to the newest message.
    pub(crate) fn react(&self, user: u64, emoji: &str) {
        self.channel().messages.last_mut().unwrap().reactions.insert((emoji.into(), false, user));
    }

    pub(crate) fn contents(&self) -> Vec<String> {
        self.channel().messages.iter().map(|message| message.content.clone()).collect()
    }
}

fn serve(mut stream: &TcpStream, channel: &Mutex<Channel>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let header = |name: &str| {
        let mut fields = head.iter().filter_map(|line| line.split_once(": "));
        fields.find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
    };
    let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let (method, target) = head.first()?.strip_suffix(" HTTP/1.1")?.split_once(' ')?;
    let url = Url::parse(&format!("http://localhost{target}")).ok()?;
    let body = serde_json::from_slice(&body).unwrap_or_default();

    let mut channel = channel.lock().unwrap();
    channel.requests += 1;
    channel.offences += usize::from(channel.closed_until.is_some_and(|end| Instant::now() < end));
    let mishap = channel.mishaps.pop_front().unwrap_or(Mishap::None);
    let mut limits = String::new();
    if let Mishap::RateLimit(seconds) | Mishap::LastAllowed(seconds) = mishap {
        channel.closed_until = Some(Instant::now() + Duration::from_secs_f64(seconds));
        limits = format!("X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset-After: {seconds}\r\n");
    }
    let (status, reply) = match mishap {
        _ if header("authorization") != format!("Bot {TOKEN}") => {
            (401, json!({"message": "401: Unauthorized"}))
        }
        _ if !header("user-agent").starts_with("DiscordBot (https://") => (403, Value::Null),
        _ if method != "GET" && header("content-length").is_empty() => (411, Value::Null),
        Mishap::RateLimit(seconds) => (429, json!({"retry_after": seconds, "global": false})),
        Mishap::Refusal(status, code) => (status, json!({"message": "Refused", "code": code})),
        Mishap::LostAnswer => (502, channel.answer(method, &url, &body).1),
        Mishap::None | Mishap::LastAllowed(_) => channel.answer(method, &url, &body),
    };
    let reply = if reply.is_null() { String::new() } else { reply.to_string() };
    let head = format!(
        "HTTP/1.1 {status} -\r\n{limits}Connection: close\r\nContent-Length: {}",
        reply.len()
    );
    write!(stream, "{head}\r\n\r\n{reply}").ok()
}

impl Channel {
    fn answer(&mut self, method: &str, url: &Url, body: &Value) -> (u16, Value) {
        let Some(path) = url.path().strip_prefix("/api/v10/channels/7/messages") else {
            return (404, json!({"message": "Unknown Channel", "code": 10003}));
        };
        let path: Vec<_> = path.split('/').skip(1).collect();
        let Some((id, path)) = path.split_first() else { return self.create(body) };
        let message = self.messages.get_mut(id.parse::<usize>().unwrap() - 1);
        let Some(message) = message.filter(|message| !message.deleted) else {
            return (404, json!({"message": "Unknown Message", "code": 10008}));
        };
        let query = |name, default| {
            url.query_pairs()
                .find(|(key, _)| key == name)
                .map_or(default, |(_, it)| it.parse().unwrap())
        };
        match (method, path) {
            ("GET", []) => (
                200,
                json!({"id": id, "edited_timestamp": message.edited.then_some("2026-01-01T00:00:00Z")}),
            ),
            ("PUT", ["reactions", emoji, "@me"]) => {
                message.reactions.insert(((*emoji).into(), false, BOT));
                (204, Value::Null)
            }
            ("GET", ["reactions", emoji]) if query("limit", 25) <= 100 => {
                let users = message.reactions.iter().filter(|(used, is_super, user)| {
                    used == emoji
                        && *is_super == (query("type", 0) == 1)
                        && *user > query("after", 0)
                });
                let users =
                    users.map(|(.., user)| json!({"id": user.to_string(), "bot": *user == BOT}));
                (200, users.take(query("limit", 25) as usize).collect())
            }
            _ => (400, json!({"message": "Invalid Form Body", "code": 50035})),
        }
    }

    fn create(&mut self, body: &Value) -> (u16, Value) {
        let (content, nonce) = (body["content"].as_str().unwrap(), body["nonce"].clone());
        if content.chars().count() > 2000 || nonce.as_str().is_some_and(|nonce| nonce.len() > 25) {
            return (400, json!({"message": "Invalid Form Body", "code": 50035}));
        }
        self.offences += usize::from(body["allowed_mentions"] != json!({"parse": []}));
        let repeated =
            self.messages.iter().position(|it| body["enforce_nonce"] == true && it.nonce == nonce);
        let index = repeated.unwrap_or_else(|| {
            self.messages.push(Message { content: content.into(), nonce, ..Message::default() });
            self.messages.len() - 1
        });
        (200, json!({"id": (index + 1).to_string(), "edited_timestamp": null}))
    }
}
