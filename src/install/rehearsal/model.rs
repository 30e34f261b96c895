//! A model on loopback that asks for one call, and then stops.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::Result;
use serde_json::Value;

use super::formats::{self, Call, Format};

const MAX_REQUEST_BYTES: u64 = 16 << 20;

pub(super) struct Model {
    pub origin: String,
    /// What the host showed the model as the call's result.
    pub results: Receiver<String>,
}

struct Request {
    format: Format,
    is_streamed: bool,
    body: Value,
}

impl Model {
    /// Serves until the process ends.
    pub(super) fn start(call: Call) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let origin = format!("http://{}", listener.local_addr()?);
        let (sender, results) = mpsc::channel();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (call, sender) = (call.clone(), sender.clone());
                thread::spawn(move || serve(&stream, &call, &sender));
            }
        });
        Ok(Self { origin, results })
    }
}

fn serve(mut stream: &TcpStream, call: &Call, results: &Sender<String>) -> Result<()> {
    let (status, kind, body) = match read_request(stream)? {
        None => ("404 Not Found", "application/json", "{}".into()),
        Some(Request { format, is_streamed, body }) => {
            let result = formats::result_in(&body);
            // A request without tools is for a title or a summary.
            let has_tools =
                body.get("tools").and_then(Value::as_array).is_some_and(|it| !it.is_empty());
            let call = Some(call).filter(|_| has_tools && result.is_none());
            result.map(|result| results.send(result)).transpose()?;
            match is_streamed {
                true => ("200 OK", "text/event-stream", format(call).iter().map(frame).collect()),
                false => {
                    let whole = formats::chat(call, "chat.completion", "message");
                    ("200 OK", "application/json", whole.to_string())
                }
            }
        }
    };
    let head =
        format!("Content-Type: {kind}\r\nContent-Length: {}\r\nConnection: close", body.len());
    Ok(stream.write_all(format!("HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}").as_bytes())?)
}

fn frame(data: &Value) -> String {
    let name = data.get("type").and_then(Value::as_str).map(|name| format!("event: {name}\n"));
    format!("{}data: {data}\n\n", name.unwrap_or_default())
}

/// `None` for any request but one for a response of the model's.
fn read_request(stream: &TcpStream) -> Result<Option<Request>> {
    let mut reader = BufReader::new(stream.take(MAX_REQUEST_BYTES));
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head: Vec<_> = lines.collect();
    let length =
        |line: &String| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok();
    let mut body = Vec::new();
    reader.take(head.iter().find_map(length).unwrap_or(0)).read_to_end(&mut body)?;
    let path = head.first().and_then(|line| line.strip_prefix("POST /")?.split(' ').next());
    let Some((path, format)) = path.and_then(|path| Some((path, formats::for_path(path)?))) else {
        return Ok(None);
    };
    let body: Value = serde_json::from_slice(&body)?;
    let is_streamed = !path.ends_with("completions") || body.get("stream") == Some(&true.into());
    Ok(Some(Request { format, is_streamed, body }))
}
