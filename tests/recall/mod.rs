//! `recall` and `herma recall`, on notes and servers that the tests set up.

mod finding;
mod index;
mod other_searches;
mod owner;
mod privacy;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::Sandbox;

const CONFIG: &str = r#"
notes = ["~/brain"]
allow = [{ platform = "cli" }, { platform = "telegram", sender = "12345" }]
"#;

/// A small vault, in which one question needs three notes.
const NOTES: [(&str, &str); 8] = [
    ("lab/Backups.md", "# Backups\nPhotos are copied every night to [[Big Box|the NAS]].\n"),
    ("lab/Big Box.md", "---\naliases: [Moomin]\n---\nIt was built by [Ada](../people/ada.md).\n"),
    ("people/ada.md", "---\ntitle: Ada Quill\n---\nHer number is 555 0199.\n"),
    ("Bread.md", "Sourdough needs rye flour, salt and a warm oven.\n"),
    ("Garden.md", "## Beds\nTomatoes stand by the fence.\n## Pond\nNewts hatch in April.\n"),
    ("Bicycle.md", "The chain was replaced at 4,000 km.\n"),
    ("路由器.md", "路由器放在客厅的书架上，每周日凌晨自动重启。\n"),
    ("饺子.md", "饺子馅用白菜和猪肉，再加一点香油。\n"),
];

struct Vault(Sandbox);

impl Vault {
    /// `more` is added to the config.
    fn new(more: &str) -> Self {
        let vault = Self(Sandbox::new());
        NOTES.iter().for_each(|(path, text)| drop(vault.note(path, text)));
        vault.configure(more);
        vault
    }

    fn configure(&self, more: &str) -> PathBuf {
        let path = self.0.configure("recall", &format!("{CONFIG}{more}"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        path
    }

    fn note(&self, path: &str, text: impl AsRef<[u8]>) -> PathBuf {
        self.0.write(format!("brain/{path}"), text)
    }

    fn path(&self, note: &str) -> PathBuf {
        self.0.home.join("brain").join(note)
    }

    fn state(&self) -> PathBuf {
        self.0.hermes.join("herma/state/recall")
    }

    /// What the hook adds to the owner's `message`, with paths from the vault on.
    fn context(&self, message: &str) -> String {
        let answer = self.0.send("recall", &turn("cli", "", message));
        let context = answer.get("context").map_or("", |it| it.as_str().unwrap());
        assert!(!context.is_empty() || answer == json!({}), "{answer}");
        context.replace(self.path("").to_str().unwrap(), "")
    }

    /// Takes turns until the work that the hook left behind shows.
    fn until(&self, message: &str, expected: &str) {
        let started = Instant::now();
        while !self.context(message).contains(expected) {
            assert!(started.elapsed().as_secs() < 120, "{expected:?} never came");
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// What `herma recall` prints on stdout and on stderr.
    fn herma(&self, arguments: &[&str]) -> [String; 2] {
        let done = self.0.herma(&[&["recall"], arguments].concat()).success();
        [&done.get_output().stdout, &done.get_output().stderr]
            .map(|it| String::from_utf8_lossy(it).replace(self.path("").to_str().unwrap(), ""))
    }

    fn hits(&self, query: &str) -> Vec<Value> {
        let [lines, _] = self.herma(&["--json", query]);
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn paths(&self, query: &str) -> Vec<String> {
        self.hits(query).iter().map(|hit| hit["path"].as_str().unwrap().into()).collect()
    }

    /// Whether any file of the index holds `text`.
    fn has_stored(&self, text: &str) -> bool {
        let mut files = fs::read_dir(self.state()).unwrap().flatten();
        files.any(|it| String::from_utf8_lossy(&fs::read(it.path()).unwrap()).contains(text))
    }
}

fn turn(platform: &str, sender: &str, message: &str) -> Value {
    json!({
        "hook_event_name": "pre_llm_call", "session_id": "s1",
        "extra": {"platform": platform, "sender_id": sender, "user_message": message},
    })
}
