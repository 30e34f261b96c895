//! What is saved, what never is, and that saving leaves the owner's repository alone.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::json;

use super::project::{Project, owners, snapshot, tick};

#[test]
fn a_read_only_call_saves_nothing() {
    let project = Project::new();
    project.agent("cat README.md | grep -c owner; git status; ls -R");
    assert!(!project.store().exists());
}

#[test]
fn secrets_output_and_what_git_has_are_never_copied() {
    let project = Project::new();
    project.configure("guard", "secrets = ['*.seed']\nundo.exclude = ['scratch/']");
    let key = format!("-----BEGIN OPENSSH PRIVATE KEY-----\n{}", "canary deploy\n".repeat(20));
    project.put("deploy", key);
    let names =
        ".env config/id_rsa wallet.seed build/out node_modules/a/b.js src/a.pyc scratch/big";
    names.split(' ').for_each(|name| project.put(name, format!("canary {name}")));
    tick();
    project.agent(
        "sed -i.bak s/a/a/ .env src/legacy.py; chmod -R u+w .; mv deploy config; mv wallet.seed other.seed",
    );
    project.next_turn();
    project.agent("rm -r build node_modules scratch/big; echo a >> .env");
    assert!(project.store_holds(&owners("data/app.db")));
    assert!(!project.store_holds("canary") && !project.store_holds("committed docs"));
}

#[test]
fn the_store_is_private_and_closed_to_the_agent() {
    let project = Project::new();
    project.agent("rm src/new.rs");
    for (path, (mode, _)) in snapshot(&project.store()) {
        assert_eq!(mode & 0o077, 0, "{path:?}");
        assert!(path.is_dir() || path.metadata().unwrap().nlink() == 1, "{path:?}");
    }
    project.asks("cat ~/.hermes/herma/state/undo/objects/*", "read-undo-store");
    project.asks("cp -r ~/.hermes/herma/state /tmp/state", "read-undo-store");
    project.asks("rm -r ~/.hermes/herma/state/undo", "change-guard");
    project.asks("herma undo --since 1h --yes", "disarm-guard");
}

#[test]
fn saving_writes_nothing_to_the_repository_and_runs_none_of_its_code() {
    let project = Project::new();
    project.put(".gitattributes", "* filter=trap diff=trap\n");
    project.shell("git stash -q && git stash apply -q && touch docs/guide.md");
    for key in "filter.trap.clean filter.trap.smudge diff.trap.textconv core.fsmonitor core.pager"
        .split(' ')
    {
        project.git(&["config", key, "touch ~/ran; cat"]);
    }
    tick();
    let before = snapshot(&project.path(".git"));
    project.configure("guard", "undo.allow = true");
    for command in ["tool", "git reset --hard", "git clean -fd", "git stash clear", "rm -r src"] {
        assert_eq!(project.stop_of(command), None);
    }
    project.says(&["report"]);
    assert!(snapshot(&project.path(".git")) == before && !project.home.join("ran").exists());
}

#[test]
fn an_agent_that_started_in_home_is_followed_into_each_work_tree() {
    let project = Project::new();
    let before = project.work();
    let diary = project.write("Documents/diary.md", "dear diary");
    let mut event = project.event("terminal", json!({"command": "cd project && tool"}));
    event["cwd"] = json!(project.home);
    project.call(&event, || (project.shell("rm -r notes"), 0).1).unwrap();
    project.undo_session();
    project.assert_holds(&before);
    assert!(diary.exists() && !project.store_holds("dear diary"));
}

#[test]
fn a_call_outside_the_workspace_is_saved_once_the_owner_has_approved_it() {
    let project = Project::new();
    let diary = project.write("Documents/diary.md", "dear diary");
    project.asks("rm ~/Documents/diary.md", "delete-outside");
    let code = project.json(&["report"])["waiting"][0]["code"].clone();
    project.says(&["approve", code.as_str().unwrap(), "--yes"]);
    project.agent("rm ~/Documents/diary.md");
    assert!(!diary.exists());
    project.undo_session();
    assert_eq!(fs::read_to_string(diary).unwrap(), "dear diary");
}

#[test]
fn inline_code_and_the_file_tools_save_what_the_owner_changed_within_a_turn() {
    let calls = [
        ("write_file", json!({"path": "src/new.rs", "content": ""})),
        ("patch", json!({"path": "src/new.rs", "old_string": "a", "new_string": "b"})),
        ("execute_code", json!({"code": "open('src/new.rs', 'w')"})),
        ("terminal", json!({"command": "node -e 'require(\"fs\").unlinkSync(\"src/new.rs\")'"})),
    ];
    let project = Project::new();
    project.agent("touch a");
    for (number, (tool, input)) in calls.into_iter().enumerate() {
        let latest = format!("the owner's thought {number}");
        project.put("src/new.rs", &latest);
        tick();
        project.call(&project.event(tool, input), || (project.put("src/new.rs", ""), 0).1).unwrap();
        project.says(&["undo", "src/new.rs", "--yes"]);
        assert_eq!(project.text("src/new.rs"), latest, "{tool}");
    }
}

#[test]
fn switched_off_it_saves_nothing() {
    let project = Project::new();
    project.configure("guard", "undo.enabled = false");
    project.agent("rm src/new.rs");
    assert!(!project.store().exists());
}
