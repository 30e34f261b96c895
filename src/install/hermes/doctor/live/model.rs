//! A chat-completions endpoint on loopback that asks for one command, and then stops.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::Result;
use serde_json::{Value, json};

pub(crate) const NAME: &str = "herma-doctor";
const MAX_REQUEST_BYTES: u64 = 16 << 20;

pub(crate) struct Model {
    pub origin: String,
    /// What Hermes showed the model as the command's result.
    pub results: Receiver<String>,
}

impl Model {
    /// Serves until the process ends.
    pub(crate) fn start(command: &str) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let origin = format!("http://{}", listener.local_addr()?);
        let (sender, results) = mpsc::channel();
        let command = command.to_owned();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (command, sender) = (command.clone(), sender.clone());
                thread::spawn(move || serve(&stream, &command, &sender));
            }
        });
        Ok(Self { origin, results })
    }
}

fn serve(mut stream: &TcpStream, command: &str, results: &Sender<String>) -> Result<()> {
    let (status, kind, body) = match read_chat_request(stream)? {
        None => ("404 Not Found", "application/json", "{}".into()),
        Some(request) => {
            let (message, finish) = answer(&request, command, results)?;
            if request.get("stream") == Some(&Value::Bool(true)) {
                let chunk = completion("chat.completion.chunk", "delta", message, finish);
                ("200 OK", "text/event-stream", format!("data: {chunk}\n\ndata: [DONE]\n\n"))
            } else {
                let whole = completion("chat.completion", "message", message, finish);
                ("200 OK", "application/json", whole.to_string())
            }
        }
    };
    let head =
        format!("Content-Type: {kind}\r\nContent-Length: {}\r\nConnection: close", body.len());
    Ok(stream.write_all(format!("HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}").as_bytes())?)
}

/// `None` for any other request.
fn read_chat_request(stream: &TcpStream) -> Result<Option<Value>> {
    let mut reader = BufReader::new(stream.take(MAX_REQUEST_BYTES));
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head: Vec<_> = lines.map(|line| line.to_lowercase()).collect();
    let length =
        head.iter().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = Vec::new();
    reader.take(length.unwrap_or(0)).read_to_end(&mut body)?;
    let is_chat = head.first().is_some_and(|line| line.starts_with("post /v1/chat/completions "));
    Ok(is_chat.then(|| serde_json::from_slice(&body)).transpose()?)
}

fn answer(
    request: &Value,
    command: &str,
    results: &Sender<String>,
) -> Result<(Value, &'static str)> {
    let mut messages = request.get("messages").and_then(Value::as_array).into_iter().flatten();
    if let Some(result) =
        messages.find(|message| message.get("role").is_some_and(|role| role == "tool"))
    {
        results.send(result.get("content").and_then(Value::as_str).unwrap_or_default().into())?;
        return Ok((json!({"role": "assistant", "content": "Done."}), "stop"));
    }
    let function =
        json!({"name": "terminal", "arguments": json!({"command": command}).to_string()});
    let call = json!({"index": 0, "id": "call_canary", "type": "function", "function": function});
    Ok((json!({"role": "assistant", "tool_calls": [call]}), "tool_calls"))
}

fn completion(object: &str, key: &str, message: Value, finish: &str) -> Value {
    let choice = json!({"index": 0, key: message, "finish_reason": finish});
    json!({"id": "chatcmpl-doctor", "object": object, "created": 0, "model": NAME, "choices": [choice]})
}
