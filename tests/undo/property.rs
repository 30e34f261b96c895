//! Random trees and random destruction: undo gives the same bytes and modes, and can be undone.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::project::{Project, tick};

/// macOS refuses a name that is not UTF-8.
const ODD_NAME: &[u8] = if cfg!(target_os = "linux") { b"\xff\xfe" } else { b"odd" };
const NAMES: &[&[u8]] =
    &[b"a", b"b c", b"-*[x]", b".d", b"line\nbreak", "é\u{f0001}".as_bytes(), ODD_NAME];

#[derive(Clone, Debug)]
enum Change {
    Write(Vec<u8>),
    Link(PathBuf),
    Folder,
    Remove,
    Move(PathBuf),
    Mode(u32),
}

fn path() -> impl Strategy<Value = PathBuf> {
    vec(select(NAMES), 1..3).prop_map(|names| names.into_iter().map(OsStr::from_bytes).collect())
}

fn changes(most: usize) -> impl Strategy<Value = Vec<(PathBuf, Change)>> {
    let change = prop_oneof![
        5 => vec(any::<u8>(), 0..4).prop_map(Change::Write),
        1 => path().prop_map(Change::Link),
        1 => Just(Change::Folder),
        2 => Just(Change::Remove),
        1 => path().prop_map(Change::Move),
        2 => select(&[0o700, 0o755, 0o777, 0o750][..]).prop_map(Change::Mode),
    ];
    vec((path(), change), 0..most)
}

/// A change that does not fit the tree as it is does nothing. Links lead only down, so all stays inside.
fn apply(top: &Path, changes: &[(PathBuf, Change)]) {
    for (name, change) in changes {
        let path = top.join(name);
        let _ = fs::create_dir_all(path.parent().unwrap());
        let _ = match change {
            Change::Write(bytes) => fs::write(path, bytes),
            Change::Link(target) => (fs::remove_file(&path), symlink(target, path)).1,
            Change::Folder => (fs::remove_file(&path), fs::create_dir(path)).1,
            Change::Remove => fs::remove_file(&path).or_else(|_| fs::remove_dir_all(path)),
            Change::Move(to) => fs::rename(path, top.join(to)),
            Change::Mode(mode) => fs::set_permissions(path, Permissions::from_mode(*mode)),
        };
    }
}

#[test]
fn a_folder_in_the_place_of_a_committed_file_comes_back() {
    let project = Project::clean();
    project.shell("rm README.md && mkdir README.md");
    project.install_tool("rmdir README.md");
    let before = project.work();
    project.agent("tool");
    project.undo_session();
    project.assert_holds(&before);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn undo_gives_the_same_bytes_and_modes(
        committed in proptest::option::of(changes(20)),
        uncommitted in changes(20),
        turns in vec(changes(10), 1..3),
    ) {
        let project = Project::bare();
        if let Some(committed) = committed {
            apply(&project.project, &committed);
            project.shell("git init -q && git add . && git commit -q --allow-empty -m first");
        }
        apply(&project.project, &uncommitted);
        let before = project.work();
        for turn in turns {
            project.next_turn();
            let event = project.event("terminal", json!({"command": "tool"}));
            project.call(&event, || (apply(&project.project, &turn), 0).1).unwrap();
        }
        let mut destroyed = project.work();
        tick();
        let undo = project.json(&["undo", "--session", "s1", "--yes"]);
        prop_assert_eq!(project.lost(&before), [""; 0]);

        if let Some(id) = undo["id"].as_str().filter(|_| undo["moved_aside"] == json!([])) {
            project.says(&["undo", id, "--yes"]);
            destroyed.retain(|path, _| !path.is_dir() || path.is_symlink());
            prop_assert_eq!(project.lost(&destroyed), [""; 0]);
        }
    }
}
