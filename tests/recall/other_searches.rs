//! An endpoint for embeddings, and a search command.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::Vault;

/// It shares no word with the note on bread.
const PARAPHRASE: &str = "baking loaves";
const QUESTION: &str = "When do the newts hatch?";

/// A model that knows one subject, and keeps every request.
struct Embedder {
    config: String,
    requests: Arc<Mutex<String>>,
}

impl Embedder {
    fn start() -> Self {
        let (listener, config) = listen();
        let requests = Arc::new(Mutex::new(String::new()));
        let kept = requests.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|it| serve(&it, &kept)));
        Self { config, requests }
    }

    /// What has come since the last time.
    fn received(&self) -> String {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let config = "[embeddings]\ntimeout_ms = 3000\nmodel = 'one'\n";
    (listener, format!("{config}endpoint = 'http://{address}/v1'\n"))
}

fn serve(mut stream: &TcpStream, requests: &Mutex<String>) {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = String::new();
    reader.take(length.parse().unwrap()).read_to_string(&mut body).unwrap();
    *requests.lock().unwrap() += &(head + &body);
    let vector = |text: &Value| {
        let mut vector = vec![0.0; 512];
        let is_bread = ["Sourdough", "loaves"].iter().any(|it| text.to_string().contains(it));
        vector[if is_bread { 0 } else { 1 + text.to_string().len() % 511 }] = 1.0;
        json!({"embedding": vector})
    };
    let texts = serde_json::from_str::<Value>(&body).unwrap()["input"].take();
    let answer = json!({"data": Vec::from_iter(texts.as_array().unwrap().iter().map(vector))});
    let status = if body.contains("indigestible") { 400 } else { 200 };
    let _ = write!(stream, "HTTP/1.1 {status} -\r\nConnection: close\r\n\r\n{answer}");
}

#[test]
fn a_hit_by_meaning_is_reason_to_speak_and_seeds_the_walk() {
    let (vault, embedder) = (Vault::new(""), Embedder::start());
    vault.note("Bread.md", "Sourdough came from [[ada]].");
    vault.note("a.md", "An indigestible text holds up no other.");
    assert_eq!(vault.context(PARAPHRASE), "");
    vault.configure(&embedder.config);
    vault.until(PARAPHRASE, "people/ada.md (linked from Bread.md)");
    assert_eq!(vault.hits(PARAPHRASE)[0]["why"], json!(["near in meaning"]));
    assert_eq!(vault.context("good night"), "");
}

#[test]
fn only_what_may_leave_is_sent_and_only_once_for_each_model() {
    let (embedder, key) = (Embedder::start(), "h7Kq2Zr9Vw4Xn8Lm3Tb6Yc1D");
    let vault = Vault::new(&format!("{}key_variable = 'EMBED_API_KEY'", embedder.config));
    vault.0.write(".hermes/.env", format!("EMBED_API_KEY={key}\n"));
    vault.note("a.md", format!("Otters know {key}."));
    vault.note("b.md", "zqxcanary #private");
    vault.herma(&[&format!("is it {key}?")]);
    let sent = embedder.received();
    assert!(sent.contains("Otters") && !sent.contains("zqxcanary"), "{sent}");
    assert_eq!(sent.matches(key).count(), sent.matches(&format!("Bearer {key}")).count());
    assert!(sent.contains(key));

    vault.note("a.md", "Otters swim.");
    vault.note("Bicycle.md", std::fs::read(vault.path("Bicycle.md")).unwrap());
    vault.herma(&["--index"]);
    let sent = embedder.received();
    assert!(sent.contains("Otters") && !sent.contains("chain"), "{sent}");
    vault.configure(&embedder.config.replace("'one'", "'another'"));
    vault.herma(&["--index"]);
    assert!(embedder.received().contains("chain"));
}

#[test]
fn the_hook_goes_on_when_another_search_hangs_or_fails() {
    let vault = Vault::new(&Embedder::start().config);
    vault.herma(&["--index"]);
    let (_never_accepting, hanging) = listen();
    for (config, complaint) in [
        (&*hanging.replace("3000", "100"), "no embeddings from http://127.0.0.1:"),
        ("search = { command = ['sh', '-c', 'exec sleep 60'], timeout_ms = 100 }", "an end"),
        ("search.command = 'no-such-program'", "`no-such-program` failed"),
        ("search.command = ['sh', '-c', 'echo Bread.md; exit 3']", "exit status: 3"),
    ] {
        vault.configure(config);
        assert!(vault.context(QUESTION).contains("April"), "{config}");
        let [found, warning] = vault.herma(&[QUESTION]);
        assert!(found.contains("April") && !found.contains("Bread"), "{found}");
        assert!(warning.contains(complaint), "{warning}");
    }
}

#[test]
fn a_command_seeds_the_walk_with_indexed_notes_and_nothing_else() {
    let search = r#"search.command = ['sh', '-c', 'printf %s "$1" >asked; cat found', 'sh']"#;
    let vault = Vault::new(search);
    vault.note("a.md", "zqxcanary #private");
    vault.0.write("outside.md", "zqxcanary");
    let whole = vault.path("lab/Big Box.md").display().to_string();
    for line in [&whole, "lab/Big Box", "lab/Big Box.md:3:text", r#"{"path": "lab/Big Box.md"}"#] {
        vault.0.write("found", format!("a.md\n../outside.md\n{line}\r\n"));
        let paths = vault.paths("zqxcanary");
        assert_eq!(paths, ["lab/Big Box.md", "people/ada.md", "lab/Backups.md"], "{line}");
    }
    let message = "$(touch run) `touch run`; 'a' \"b\"";
    assert_eq!(vault.context(&format!("--{message}")), "");
    assert_eq!(std::fs::read_to_string(vault.0.home.join("asked")).unwrap(), message);
    assert!(!vault.0.home.join("run").exists());
    vault.configure(&format!("{search}\nsearch.abstains = true"));
    assert!(vault.context(message).contains("built by"));
}
