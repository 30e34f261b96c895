//! Everyday calls of each hook.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use herma::engine::text::digest;
use serde_json::{Value, json};

use crate::bench::{Bench, turn};

const PIPELINE: &str = "cat README.md | grep -v '^#' | sort | uniq -c | head -20";
const SERVICE: &str = "127.0.0.1:8657";

impl Bench<'_> {
    pub(crate) fn guard(&self) -> Result<()> {
        let peers =
            self.arguments.peer.iter().map(|peer| Some((peer.as_str(), shlex::split(peer)?)));
        let hooks: Option<Vec<_>> =
            [Some(("guard", self.hook("guard")))].into_iter().chain(peers).collect();
        for (name, hook) in hooks.context("a peer's command has an unclosed quote")? {
            for (case, command) in
                [("git status", "git status"), ("pipeline", PIPELINE), ("blocked", "rm -rf /")]
            {
                self.report(&format!("{name}: {case}"), &hook, &self.terminal(command))?;
            }
        }
        let hook = [
            self.hook("guard"),
            ["--host", "claude", "--event", "PreToolUse"].map(Into::into).into(),
        ]
        .concat();
        let event = self.event("PreToolUse", "Bash", json!({"command": "git status"}), json!({}));
        self.report("guard: git status from Claude Code", &hook, &event)?;
        #[cfg(target_os = "linux")]
        self.idle_guard()?;
        let program = |n| {
            format!(
                "[[program]]\nnames = \"tool{n}\"\ndoes = [{{ words = \"wipe\", effect = \"wipe{n}\" }}]\n\n"
            )
        };
        let rule = |n| {
            format!(
                "[[rule]]\nid = \"r{n}\"\nverdict = \"ask\"\neffects = \"wipe{n}\"\nreason = \"it wipes\"\ninstead = \"do not\"\n\n"
            )
        };
        let paths: String = (0..33).map(|n| format!("  \"~/kept/{n}\",\n")).collect();
        let policy = format!(
            "protected = [\n{paths}]\n{}",
            (0..15).map(|n| program(n) + &rule(n)).collect::<String>()
        );
        let keys: String =
            (0..200).map(|n| format!("SERVICE{n}_API_KEY={}\n", digest(n.to_string()))).collect();
        let files =
            [self.write(".hermes/herma/guard.toml", &policy)?, self.write(".hermes/.env", &keys)?];
        self.report(
            "guard: 200-line policy, 200-key .env",
            &self.hook("guard"),
            &self.terminal("git status"),
        )?;
        Ok(files.iter().try_for_each(fs::remove_file)?)
    }

    /// As after a restart or a long pause: what comes back from disk is mapped in smaller pages.
    #[cfg(target_os = "linux")]
    fn idle_guard(&self) -> Result<()> {
        let path = self.home.path().join("idle-guard");
        fs::copy(self.arguments.folder.join("guard"), &path)?;
        let file = fs::File::open(&path)?;
        file.sync_all()?;
        rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed)?;
        let (hook, event) = ([path.display().to_string()], self.terminal("git status"));
        self.report("guard: git status, read back from disk", &hook, &event)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.write(".hermes/herma/validate.toml", "extends = \"coding\"\n")?;
        let hook = self.hook("validate");
        let finished = |number: usize| -> Result<Value> {
            let path = self.write(&format!("project/src/{number}.rs"), "")?;
            let extra =
                json!({"status": "ok", "result": "{}", "turn_id": "turn", "tool_call_id": number});
            Ok(self.event("post_tool_call", "read_file", json!({"path": path}), extra))
        };
        for number in 0..1000 {
            self.time(&hook, finished(number)?.to_string().as_bytes())?;
        }
        let patch = json!({"path": "src/500.rs", "old_string": "a", "new_string": "b"});
        self.report(
            "validate: a patch, 1,000 calls in",
            &hook,
            &self.event("pre_tool_call", "patch", patch, json!({})),
        )?;
        self.report("validate: a command, 1,000 calls in", &hook, &self.terminal("git status"))?;
        self.report("validate: after a read, 1,000 calls in", &hook, &finished(1000)?)?;
        self.first_turn()
    }

    fn first_turn(&self) -> Result<()> {
        let sessions = self.home.path().join(".hermes/herma/state/validate/sessions");
        for number in 0..10_000 {
            fs::create_dir_all(sessions.join(digest(number.to_string())))?;
        }
        let (case, mut number) = ("validate: a first turn, 10,000 sessions stored", 0);
        self.compare(case, &self.hook("validate"), &["cat".into()], || {
            number += 1;
            Ok(json!({"hook_event_name": "pre_llm_call", "session_id": format!("new{number}")}))
        })
    }

    /// Starts a stand-in for the service, unless it runs already, and switches the hook on.
    pub(crate) fn enable_perception(&self) -> Result<()> {
        static LISTENER: OnceLock<std::io::Result<TcpListener>> = OnceLock::new();
        let listener = LISTENER.get_or_init(|| TcpListener::bind(SERVICE));
        let listener = listener.as_ref().ok().with_context(|| format!("{SERVICE} must be free"))?;
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let body = json!({"generated_at": jiff::Timestamp::now(), "activity": {"known": true, "value": "working"}}).to_string();
                let answer =
                    format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
                let _ =
                    stream.read(&mut [0; 4096]).and_then(|_| stream.write_all(answer.as_bytes()));
            }
        });
        let config = "enabled = true\nsource = \"humon\"\nallow = [{ platform = \"discord\", sender = \"1\" }]\n";
        fs::set_permissions(
            self.write(".hermes/herma/perception-context.toml", config)?,
            fs::Permissions::from_mode(0o600),
        )?;
        Ok(())
    }

    pub(crate) fn perception(&self) -> Result<()> {
        self.enable_perception()?;
        let hook = self.hook("perception-context");
        ensure!(
            self.time(&hook, turn("1", 0).to_string().as_bytes())?.1.contains("context"),
            "no context came"
        );
        self.report("perception-context: unauthorised", &hook, &turn("2", 0))?;
        self.report("perception-context: authorised", &hook, &turn("1", 0))
    }
}
