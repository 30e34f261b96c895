//! The index follows the notes, whatever happens to either.

use std::fs::{self, File};
use std::thread;

use super::Vault;

const QUESTION: &str = "When do the newts hatch?";

#[test]
fn an_edit_a_rename_and_a_deletion_show_on_the_next_turn() {
    let vault = Vault::new("");
    assert!(vault.context(QUESTION).contains("April"));
    // The same length and the same time of modification, as a sync program may leave it.
    let path = vault.path("Garden.md");
    let (text, time) = (fs::read_to_string(&path), path.metadata().unwrap().modified().unwrap());
    vault.note("Garden.md", text.unwrap().replace("April", "March"));
    File::open(&path).unwrap().set_modified(time).unwrap();
    assert!(vault.context(QUESTION).contains("March"));
    fs::rename(path, vault.path("Yard.md")).unwrap();
    let context = vault.context(QUESTION);
    assert!(context.contains("Yard.md") && !context.contains("Garden.md"), "{context}");
    fs::remove_file(vault.path("Yard.md")).unwrap();
    assert_eq!(vault.context(QUESTION), "");
}

#[test]
fn an_index_that_grew_by_edits_answers_as_a_fresh_one() {
    let vault = Vault::new("");
    let questions = ["newts hatch", "photos copied", "kayak", "路由器"];
    for (path, text) in [
        ("a.md", "The kayak is at Fern Hollow, by the 客厅. [[Later]]"),
        ("Fern Hollow.md", "A cabin."),
        ("客厅.md", "沙发"),
        ("Later.md", "It has a dock."),
        ("lab/Big Box.md", "Sold to Ada Quill."),
        ("Fern Hollow.md", "#private"),
    ] {
        vault.note(path, text);
        vault.herma(&["--index"]);
    }
    let grown = questions.map(|it| vault.hits(it));
    fs::remove_dir_all(vault.state()).unwrap();
    assert_eq!(grown, questions.map(|it| vault.hits(it)));
    assert_eq!(grown[2].len(), 3, "{grown:?}");
}

#[test]
fn a_large_vault_is_indexed_behind_the_reply_and_never_quoted_stale() {
    let vault = Vault::new("");
    (0..2100).for_each(|number| drop(vault.note(&format!("days/{number}.md"), "")));
    assert_eq!(vault.context(QUESTION), "");
    vault.until(QUESTION, "April");
    vault.note("Garden.md", "Newts hatch in March.");
    assert!(!vault.context(QUESTION).contains("April"));
    vault.until(QUESTION, "March");
    fs::remove_file(vault.path("Garden.md")).unwrap();
    assert_eq!(vault.context(QUESTION), "");
}

#[test]
fn a_damaged_index_and_one_of_another_version_are_rebuilt() {
    let damages: [fn(&mut Vec<u8>); 5] = [
        Vec::clear,
        |bytes| bytes.fill(b'x'),
        |bytes| bytes.truncate(9000),
        |bytes| bytes[8192..].fill(0xfe),
        // SQLite's `user_version`.
        |bytes| bytes[63] = 99,
    ];
    let vault = Vault::new("");
    let (expected, path) = (vault.context(QUESTION), vault.state().join("index.db"));
    assert!(expected.contains("April"));
    for damage in damages {
        let mut bytes = fs::read(&path).unwrap();
        damage(&mut bytes);
        fs::write(&path, bytes).unwrap();
        assert_eq!(vault.context(QUESTION), expected);
    }
}

#[test]
fn several_first_searches_at_once_agree() {
    let vault = Vault::new("");
    thread::scope(|threads| {
        for _ in 0..6 {
            threads.spawn(|| assert_eq!(vault.paths(QUESTION), ["Garden.md"]));
        }
    });
}

#[test]
fn a_note_saved_another_way_gives_the_same_context() {
    let vault = Vault::new("");
    let front = "---\naliases: [Otters]\n---\n";
    let text = format!("{front}# Holt\n## Bank\nThey sleep here.\nSee [[Garden#Pond]].\n");
    let context = |bytes: &[u8]| {
        vault.note("a.md", bytes);
        vault.context("Where do the Otters sleep?")
    };
    let expected = context(text.as_bytes());
    assert!(expected.contains("a.md § Bank") && expected.contains("April"), "{expected}");
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let broken = text.replace("[Otters]", "[Otters");
    for bytes in [marked.as_bytes(), &wide, broken.as_bytes()] {
        assert_eq!(context(bytes), expected);
    }
}

#[test]
fn what_cannot_be_read_is_listed_and_spoils_nothing() {
    let vault = Vault::new("");
    vault.note("huge.md", "newts hatch ".repeat(100_000));
    vault.note("binary.md", b"newts \xff\xfe\x00 hatch");
    assert!(vault.0.program("mkfifo").arg(vault.path("pipe.md")).status().unwrap().success());
    assert!(vault.context(QUESTION).contains("April"));
    let [listed, _] = vault.herma(&["--index"]);
    for name in ["huge", "binary", "pipe"] {
        assert!(listed.contains(&format!("Skipped {name}.md: ")), "{listed}");
    }
    assert!(listed.ends_with("8 notes indexed, 0 private or excluded, 3 skipped.\n"), "{listed}");
}
