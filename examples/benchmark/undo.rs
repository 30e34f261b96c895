//! What saving costs, in time and in room.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use herma::engine::text::digest;
use serde_json::{Value, json};

use crate::bench::Bench;

const STORE: &str = ".hermes/herma/state/undo";

/// About `kilobytes` of text that no other seed gives.
fn text(seed: impl ToString, kilobytes: usize) -> String {
    (digest(seed.to_string()) + "\n").repeat(kilobytes * 31)
}

fn disk_usage(path: &Path) -> Result<u64> {
    let own = std::os::unix::fs::MetadataExt::blocks(&path.metadata()?) * 512;
    let inside = fs::read_dir(path).into_iter().flatten().map(|entry| disk_usage(&entry?.path()));
    Ok(own + inside.sum::<Result<u64>>()?)
}

impl Bench<'_> {
    fn call(&self, session: usize, turn: usize, tool: &str, input: Value) -> Value {
        let mut event =
            self.event("pre_tool_call", tool, input, json!({"turn_id": turn.to_string()}));
        event.as_object_mut().map(|it| it.insert("session_id".into(), session.to_string().into()));
        event
    }

    fn finish(&self, call: &Value) -> Result<()> {
        let mut event = call.clone();
        event
            .as_object_mut()
            .map(|it| it.insert("hook_event_name".into(), "post_tool_call".into()));
        self.send("guard", &event).map(drop)
    }

    /// `count` committed files, 25 to a folder.
    fn commit_sources(&self, count: usize, kilobytes: usize) -> Result<()> {
        for n in 0..count {
            self.write(&format!("project/src/{}/{n}.rs", n / 25), &text(n, kilobytes))?;
        }
        self.git("add .")?;
        self.git("commit -qm first")
    }

    pub(crate) fn saving(&self) -> Result<()> {
        let (guard, cat) = (self.hook("guard"), ["cat".to_owned()]);
        self.commit_sources(100, 4)?;
        let write = self.call(0, 0, "write_file", json!({"path": "notes.md", "content": "new"}));
        let mut versions = 0..;
        for (case, policy) in [("undo off", "undo.enabled = false"), ("4 KB saved", "")] {
            self.write(".hermes/herma/guard.toml", policy)?;
            self.compare(&format!("guard: write_file, {case}"), &guard, &cat, || {
                self.write("project/notes.md", &text(versions.next().unwrap_or(0), 4))?;
                self.finish(&write)?;
                Ok(write.clone())
            })?;
        }
        let build = self.call(0, 0, "terminal", json!({"command": "cargo build"}));
        self.compare("guard: cargo build, later in a turn", &guard, &cat, || {
            self.finish(&build).map(|()| build.clone())
        })
    }

    /// The floor here is `git status`.
    pub(crate) fn net(&self) -> Result<()> {
        let (guard, status) = (self.hook("guard"), ["git", "status"].map(String::from));
        self.commit_sources(50_000, 1)?;
        for n in 0..100 {
            self.write(&format!("project/notes/{n}.md"), &text(format!("note {n}"), 4))?;
        }
        // Git trusts its index only for files that are older than it.
        std::thread::sleep(Duration::from_secs(2));
        self.git("update-index -q --refresh")?;
        let mut turns = 0..;
        let mut next =
            || self.call(0, turns.next().unwrap_or(0), "terminal", json!({"command": "make"}));
        self.compare("net: 50,000 files, the first time", &guard, &status, || {
            let _ = fs::remove_dir_all(self.home.path().join(STORE));
            Ok(next())
        })?;
        self.compare("net: 50,000 files, nothing changed", &guard, &status, || Ok(next()))?;
        self.compare("net: 50,000 files, one changed", &guard, &status, || {
            let event = next();
            self.write("project/src/0/0.rs", &event.to_string()).map(|_| event)
        })
    }

    /// Each day is a session of 20 turns and a commit. A turn rewrites 8 of 2,000 sources of 12 KB,
    /// and its tests change a database of 500 KB. No save is old enough to lapse.
    pub(crate) fn month(&self) -> Result<()> {
        self.write("project/.gitignore", "app.db\n")?;
        self.commit_sources(2000, 12)?;
        for day in 0..30 {
            for turn in 0..20 {
                let edits = (0..8).map(|edit| (day * 61 + turn * 3 + edit / 2) % 2000);
                let edits = edits.map(|n| (format!("src/{}/{n}.rs", n / 25), 12));
                for (number, (path, kilobytes)) in edits.chain([("app.db".into(), 500)]).enumerate()
                {
                    let call = match number {
                        8 => self.call(day, turn, "terminal", json!({"command": "make test"})),
                        _ => {
                            self.call(day, turn, "write_file", json!({"path": path, "content": ""}))
                        }
                    };
                    ensure!(self.send("guard", &call)?.trim() == "{}", "{call} was stopped");
                    self.write(
                        &format!("project/{path}"),
                        &text(format!("{day} {turn} {number}"), kilobytes),
                    )?;
                    self.finish(&call)?;
                }
            }
            self.git("commit -qam day")?;
        }
        let size = disk_usage(&self.home.path().join(STORE))? >> 20;
        println!("\nAfter a month of 5,400 calls the store takes {size} MiB.");
        Ok(())
    }
}
