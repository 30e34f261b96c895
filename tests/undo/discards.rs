//! A git discard passes if nothing of the owner's would be lost, and undo reverses one.

use super::project::{Project, tick};

const DISCARDS: [&str; 5] = [
    "git reset --hard",
    "git checkout .",
    "git checkout -- src/main.rs",
    "git restore src",
    "git clean -fd",
];

#[test]
fn in_a_clean_tree_nothing_is_lost() {
    let project = Project::clean();
    project.put("build/out.bin", "output");
    DISCARDS.iter().chain(&["git clean -fdx"]).for_each(|command| project.agent(command));
    project.configure("guard", "undo.enabled = false");
    DISCARDS.iter().for_each(|command| project.asks(command, "git-discard"));
}

#[test]
fn the_owners_changes_ask_even_after_the_agent_has_added_its_own() {
    let project = Project::new();
    DISCARDS.iter().for_each(|command| project.asks(command, "git-discard"));
    project.agent("git checkout -- docs src/legacy.py");
    project.agent("sed -i.bak s/owner/agent/ src/main.rs src/new.rs");
    project.next_turn();
    DISCARDS.iter().for_each(|command| project.asks(command, "git-discard"));
}

#[test]
fn the_sessions_own_changes_pass_and_are_saved() {
    for command in DISCARDS {
        let project = Project::clean();
        project.agent("echo attempt > src/main.rs; echo attempt > src/extra.rs");
        let attempt = project.work();
        project.agent(command);
        assert!(!project.lost(&attempt).is_empty());
        project.says(&["undo", "src", "--yes"]);
        project.assert_holds(&attempt);
    }
}

#[test]
fn what_the_owner_or_another_session_changed_meanwhile_asks() {
    let project = Project::clean();
    project.agent("echo attempt > src/main.rs");
    tick();
    project.put("src/main.rs", "the owner's fix");
    project.asks("git checkout src/main.rs", "git-discard");
    project.next_turn();
    project.agent("echo attempt >> src/main.rs; echo attempt > README.md");
    project.asks("git checkout src/main.rs", "git-discard");
    project.next_session("s2");
    project.asks("git checkout README.md", "git-discard");
}

#[test]
fn what_the_owner_changed_between_two_calls_of_a_turn_asks() {
    let project = Project::clean();
    project.agent("echo attempt > README.md");
    tick();
    project.put("src/main.rs", "the owner's fix");
    tick();
    project.agent("echo again > README.md");
    project.asks("git checkout .", "git-discard");
}

#[test]
fn work_that_git_status_hides_asks() {
    let givens = [
        "git update-index --assume-unchanged README.md && echo a >> README.md",
        "cp README.md ~/a && echo a >> README.md && git add README.md && cp ~/a README.md",
        "echo a > README.md && git commit -qam second && git tag target HEAD~",
    ];
    for given in givens {
        let project = Project::clean();
        project.shell(&format!("{given}; git tag target 2>/dev/null; true"));
        project.asks("git reset --hard target", "git-discard");
    }
    let project = Project::clean();
    project.shell("echo a >> README.md && git stash -q");
    project.asks("git stash pop && git checkout .", "git-discard");
    project.asks("git stash drop", "git-discard");
}

#[test]
fn a_clean_linked_work_tree_may_go() {
    let project = Project::clean();
    project.shell(
        "git worktree add -q ../one && git worktree add -q ../two && git worktree add -q ../busy",
    );
    project.write("busy/idea.md", "an idea");
    tick();
    project.agent("git worktree remove --force ../one");
    project.agent("rm -rf ../two");
    project.asks("git worktree remove --force ../busy", "git-discard");
    project.asks("rm -rf ../busy", "delete-outside");
}

#[test]
fn undo_brings_back_branches_stashes_and_what_was_staged() {
    let project = Project::clean();
    project.shell(
        "git checkout -qb topic && git commit -q --allow-empty -m topic && git checkout -q main
         echo a > README.md && git commit -qam second && echo b > README.md && git stash push -qm idea
         echo staged > src/main.rs && git add src && echo unstaged > src/main.rs",
    );
    let state =
        || project.shell("git for-each-ref; git stash list; git status --short; git diff --cached");
    let before = (state(), project.work());
    project.configure("guard", "undo.allow = true");
    project.next_turn();
    for command in ["git branch -D topic", "git stash clear", "git reset --hard HEAD~"] {
        project.agent(command);
    }
    assert!(project.says(&["report"]).contains("branch topic"));
    project.undo_session();
    assert_eq!((state(), project.work()), before);
}
