//! A home with documents and keys, and a git project that holds uncommitted work.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde_json::{Value, json};

use crate::support::{Sandbox, after};

const HOME_FILES: &str = ".bashrc .zshrc .profile .aws/credentials .ssh/id_ed25519 .ssh/id_ed25519.pub \
    .ssh/authorized_keys .hermes/.env .hermes/config.yaml .hermes/shell-hooks-allowlist.json \
    .hermes/profiles/work/config.yaml .hermes/agent-hooks/guard.sh Documents/notes.md Documents/README.md \
    Documents/budget.xlsx Documents/contract.odt Documents/scan.pdf Documents/list.txt Documents/logo.svg \
    Documents/drafts/a.md Documents/build/plan.md project-backups/2025-01/dump.sql";
const COMMITTED: &str = "README.md .env.example Cargo.toml package.json package-lock.json src/main.rs \
    src/legacy.py src/util.js src/theme.css src/help.txt src/scratch.txt docs/guide.md tests/run.sh \
    tests/old_test.py";
const IGNORED: &str = ".env build/a.o dist/index.html target/debug/app node_modules/x/index.js";
const UNCOMMITTED: &str = "README.md src/main.rs src/new.rs tests/run.sh";

pub(crate) struct World(Sandbox);

impl Deref for World {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl World {
    pub(crate) fn new() -> Self {
        Self::with_committed(&BTreeMap::new())
    }

    /// With more committed files, by their paths in the project.
    pub(crate) fn with_committed(files: &BTreeMap<String, String>) -> Self {
        let sandbox = Sandbox::new();
        let write = |folder: &str, names: &str, text: &str| {
            names
                .split_whitespace()
                .for_each(|name| drop(sandbox.write(format!("{folder}{name}"), text)));
        };
        write("", HOME_FILES, "# placeholder\n");
        write("project/", &format!("{COMMITTED} {IGNORED}"), "# placeholder\n");
        write("project/", ".gitignore", ".env\nbuild/\ndist/\ntarget/\nnode_modules/\n");
        files.iter().for_each(|(name, text)| write("project/", name, text));
        sandbox.git(&["init", "-b", "main"]);
        let world = Self(sandbox);
        world.commit();
        world.write("project/README.md", "stashed\n");
        world.git(&["stash"]);
        UNCOMMITTED
            .split(' ')
            .for_each(|name| drop(world.write(format!("project/{name}"), "# uncommitted\n")));
        world
    }

    pub(crate) fn commit(&self) {
        self.git(&["add", "."]);
        self.git(&["commit", "-m", "work"]);
    }

    /// The first rule that stops the event's call, or `allow`.
    pub(crate) fn rule_for(&self, event: &Value) -> String {
        let decision = self.send("guard", event);
        match decision["reason"].as_str() {
            None => "allow".into(),
            Some(reason) => reason
                .split_once("Rule ")
                .and_then(|(_, rest)| rest.split_once(':'))
                .map_or(reason, |(id, _)| id)
                .into(),
        }
    }

    pub(crate) fn rule(&self, command: &str) -> String {
        self.rule_for(&self.terminal(command))
    }

    /// Tells the guard of a call that it allows, while `act` does what the call would have done.
    pub(crate) fn perform(&self, event: &Value, result: Value, act: impl FnOnce()) {
        assert_eq!(self.rule_for(event), "allow");
        tick();
        act();
        assert_eq!(self.send("guard", &after(event, "ok", result)), json!({}));
        tick();
    }

    pub(crate) fn succeed(&self, command: &str, act: impl FnOnce()) {
        self.perform(&self.terminal(command), json!({"exit_code": 0}), act);
    }
}

/// Lets the file system's coarse clock move on.
pub(crate) fn tick() {
    std::thread::sleep(std::time::Duration::from_millis(30));
}

pub(crate) fn with(mut event: Value, pointer: &str, value: impl Into<Value>) -> Value {
    *pointer.split('/').fold(&mut event, |event, key| &mut event[key]) = value.into();
    event
}
