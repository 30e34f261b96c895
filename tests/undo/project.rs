//! A project with the owner's uncommitted work, and an agent whose calls go through the guard.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::ops::Deref;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Sandbox, after};

const COMMITTED: [&str; 5] =
    ["README.md", "src/main.rs", "src/legacy.py", "docs/guide.md", "run.sh"];
const MODIFIED: [&str; 3] = ["README.md", "src/main.rs", "run.sh"];
const UNTRACKED: [&str; 3] = ["src/new.rs", "notes/plan.md", "notes/Übersicht 2.md"];
const IGNORED: [&str; 3] = ["data/app.db", "models/one.zip", "models/two.zip"];

/// Each path with its mode, and its bytes or where it leads.
pub(super) type Snapshot = BTreeMap<PathBuf, (u32, Vec<u8>)>;

pub(super) struct Project {
    sandbox: Sandbox,
    pub session: RefCell<String>,
    pub turn: Cell<u32>,
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// File times are coarse: this puts what follows at a later one.
pub(super) fn tick() {
    thread::sleep(Duration::from_millis(25));
}

pub(super) fn owners(name: &str) -> String {
    format!("the owner's {name}\n").repeat(20)
}

impl Project {
    /// An empty folder, without git.
    pub(super) fn bare() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
        Self { sandbox, session: RefCell::new("s1".into()), turn: Cell::new(1) }
    }

    /// A repository in which all is committed.
    pub(super) fn clean() -> Self {
        let project = Self::bare();
        COMMITTED.iter().for_each(|name| project.put(name, format!("committed {name}\n")));
        project.put(".gitignore", "data/\nmodels/\nbuild/\n.env*\n");
        project.shell("chmod +x run.sh && git init -qb main && git add . && git commit -qm first");
        tick();
        project
    }

    /// The same with modified, untracked and ignored files, a link and an empty folder.
    pub(super) fn new() -> Self {
        let project = Self::clean();
        MODIFIED
            .iter()
            .chain(&UNTRACKED)
            .chain(&IGNORED)
            .for_each(|it| project.put(it, owners(it)));
        fs::set_permissions(project.path("notes/plan.md"), Permissions::from_mode(0o600)).unwrap();
        symlink("notes/plan.md", project.path("latest")).unwrap();
        fs::create_dir(project.path("inbox")).unwrap();
        tick();
        project
    }

    pub(super) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.project.join(name)
    }

    pub(super) fn put(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        self.write(self.path(name), content);
    }

    pub(super) fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a command as the owner would, and gives its output.
    pub(super) fn shell(&self, command: &str) -> String {
        let output = self.bash(command);
        assert!(output.status.success(), "{command}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn bash(&self, command: &str) -> std::process::Output {
        let script = format!("PATH=~/.unseen:$PATH\n{command}");
        self.program("bash").args(["-c", &script]).output().unwrap()
    }

    /// Makes `script` the program `tool`, which the guard cannot find, let alone see into.
    pub(super) fn install_tool(&self, script: impl AsRef<[u8]>) {
        let path = self.write(".unseen/tool.sh", script);
        let tool =
            self.write(".unseen/tool", format!("#!/bin/sh\nexec bash '{}'\n", path.display()));
        fs::set_permissions(tool, Permissions::from_mode(0o755)).unwrap();
    }

    pub(super) fn event(&self, tool: &str, input: Value) -> Value {
        let mut event = self.before(tool, input);
        event["session_id"] = json!(*self.session.borrow());
        event["extra"]["turn_id"] = json!(format!("turn {}", self.turn.get()));
        event
    }

    /// Runs `act` between the guard's two events, or gives the reason why the guard stopped the call.
    pub(super) fn call(&self, event: &Value, act: impl FnOnce() -> i32) -> Result<(), String> {
        if let Some(reason) = self.send("guard", event)["reason"].as_str() {
            self.send("guard", &after(event, "blocked", json!({})));
            return Err(reason.into());
        }
        self.send("guard", &after(event, "ok", json!({"output": "", "exit_code": act()})));
        Ok(())
    }

    pub(super) fn try_to(&self, command: &str) -> Result<(), String> {
        let event = self.event("terminal", json!({"command": command}));
        self.call(&event, || self.bash(command).status.code().unwrap())
    }

    #[track_caller]
    pub(super) fn agent(&self, command: &str) {
        assert_eq!(self.try_to(command), Ok(()), "{command}");
    }

    /// The guard's reason for stopping `command`, which is not run either way.
    pub(super) fn stop_of(&self, command: &str) -> Option<String> {
        self.call(&self.event("terminal", json!({"command": command})), || 0).err()
    }

    #[track_caller]
    pub(super) fn asks(&self, command: &str, rule: &str) {
        let reason = self.stop_of(command).unwrap_or_else(|| panic!("`{command}` passed"));
        assert!(reason.contains(rule), "{command}: {reason}");
    }

    pub(super) fn agent_writes(&self, name: &str, content: &str) {
        let event = self.event("write_file", json!({"path": name, "content": content}));
        assert_eq!(self.call(&event, || (self.put(name, content), 0).1), Ok(()));
    }

    pub(super) fn next_turn(&self) {
        tick();
        self.turn.update(|turn| turn + 1);
    }

    pub(super) fn next_session(&self, id: &str) {
        tick();
        self.session.replace(id.into());
    }

    /// What a successful `herma` prints.
    #[track_caller]
    pub(super) fn says(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.herma(arguments).success().get_output().stdout.clone()).unwrap()
    }

    #[track_caller]
    pub(super) fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.says(&[arguments, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub(super) fn undo_session(&self) -> String {
        self.says(&["undo", "--session", &self.session.borrow(), "--yes"])
    }

    pub(super) fn store(&self) -> PathBuf {
        self.hermes.join("herma/state/undo")
    }

    /// Whether any file of the store holds these bytes.
    pub(super) fn store_holds(&self, text: &str) -> bool {
        let holds = |bytes: &[u8]| bytes.windows(text.len()).any(|it| it == text.as_bytes());
        snapshot(&self.store()).values().any(|(_, bytes)| holds(bytes))
    }

    /// All of the project but git's own folder.
    pub(super) fn work(&self) -> Snapshot {
        let mut all = snapshot(&self.project);
        all.retain(|path, _| path.iter().all(|name| name != ".git"));
        all
    }

    /// The paths of `before` that are not as they were. What has come since does not count.
    pub(super) fn lost(&self, before: &Snapshot) -> Vec<OsString> {
        let now = self.work();
        let differing = before.iter().filter(|(path, state)| now.get(*path) != Some(state));
        differing.map(|(path, _)| path.strip_prefix(&self.project).unwrap().into()).collect()
    }

    #[track_caller]
    pub(super) fn assert_holds(&self, before: &Snapshot) {
        assert_eq!(self.lost(before), [""; 0]);
    }
}

pub(super) fn snapshot(folder: &Path) -> Snapshot {
    let mut all = Snapshot::new();
    for entry in fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let (path, about) = (entry.path(), entry.metadata().unwrap());
        let content = match about.file_type() {
            kind if kind.is_symlink() => fs::read_link(&path).unwrap().into_os_string().into_vec(),
            kind if kind.is_dir() => (all.extend(snapshot(&path)), Vec::new()).1,
            _ => fs::read(&path).unwrap_or_default(),
        };
        all.insert(path, (about.permissions().mode(), content));
    }
    all
}
