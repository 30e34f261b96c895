//! The layout of `src/`, which `docs/architecture.md` explains.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// From the bottom up. A module may import from lower rows only, and not from its own row.
const ENGINE: [&str; 8] = [
    "text budget edit",
    "value switches",
    "path net",
    "shell secrets machine packs",
    "context",
    "effects",
    "redact",
    "policy",
];
const ABOVE_THE_ENGINE: [&str; 9] = [
    "sys yaml",
    "home event",
    "store audit",
    "host session config",
    "hook approvals evidence undo",
    "guard validate perception recall discord report",
    "registry replay",
    "install",
    "cli",
];

/// Where code may name Hermes, beside its adapter and its installer.
const NAMING_HERMES: [&str; 9] = [
    // The lists of adapters, of installers and of histories.
    "host/mod.rs",
    "install/mod.rs",
    "replay/history/mod.rs",
    // The reader of its history.
    "replay/history/hermes.rs",
    // The default home, and the anchor that stands for it in a policy.
    "home.rs",
    "engine/path/places.rs",
    // The Python library that its code tool offers.
    "engine/effects/code/library/",
    "engine/effects/code/operations/processes.rs",
    // The tag of the context block.
    "perception/block.rs",
];

/// A file of the library, without its comments and its tests.
struct Source {
    path: String,
    code: String,
}

fn sources() -> Vec<Source> {
    fn files(folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let source = |file: PathBuf| {
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        Source { path, code: code.join("\n") }
    };
    let is_library = |Source { path, .. }: &Source| {
        !path.starts_with("bin/")
            && !path.ends_with("tests.rs")
            && !["lib.rs", "engine/mod.rs"].contains(&&**path)
    };
    files(&root).into_iter().map(source).filter(is_library).collect()
}

/// The module of the tables that a path leads into, and its row.
fn place(path: &[&str]) -> (String, usize) {
    let (name, rows, base) = match path {
        ["engine", name, ..] => (name, &ENGINE[..], 0),
        [name, ..] => (name, &ABOVE_THE_ENGINE[..], ENGINE.len()),
        [] => panic!("an empty path"),
    };
    let row = rows.iter().position(|row| row.split(' ').any(|listed| listed == *name));
    (name.to_string(), base + row.unwrap_or_else(|| panic!("`{}` is in no row", path.join("::"))))
}

/// The paths that `source` names through `crate` or `super`, from the crate's root.
fn imports<'a>(paths: &Regex, source: &'a Source, own: &[&'a str]) -> Vec<Vec<&'a str>> {
    let is_visibility = |start| source.code[..start].ends_with("pub(in ");
    let mut found = Vec::new();
    for path in
        paths.captures_iter(&source.code).filter(|it| !is_visibility(it.get_match().start()))
    {
        let (_, [start, middle, last]) = path.extract();
        let kept = if start == "crate::" { 0 } else { own.len() - start.matches("super").count() };
        for item in
            last.trim_matches(['{', '}']).split(',').map(str::trim).filter(|it| !it.is_empty())
        {
            let rest = middle.split_terminator("::").chain(item.split("::"));
            found.push(own[..kept].iter().copied().chain(rest).collect());
        }
    }
    found
}

#[test]
fn imports_run_downward_only() {
    let paths = Regex::new(r"\b(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^;]*\})").unwrap();
    let (mut wrong, mut count) = (Vec::new(), 0);
    for source in sources() {
        let module = source.path.trim_end_matches(".rs").trim_end_matches("/mod");
        let own: Vec<_> = module.split('/').collect();
        let (name, row) = place(&own);
        for (other, other_row) in imports(&paths, &source, &own).iter().map(|path| place(path)) {
            count += 1;
            if other != name && other_row >= row {
                wrong.push(format!("{} imports `{other}`", source.path));
            }
        }
    }
    assert!(count > 1000 && wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The files outside `allowed` whose code holds a match of `pattern`.
fn strays(pattern: &str, allowed: &[&str]) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let holders = sources().into_iter().filter(|source| pattern.is_match(&source.code));
    let paths = holders.map(|source| source.path);
    paths.filter(|path| !allowed.iter().any(|start| path.starts_with(start))).collect()
}

#[test]
fn hermes_is_named_in_its_adapter_and_its_installer() {
    let allowed = [&["host/hermes/", "install/hermes/"], &NAMING_HERMES[..]].concat();
    assert_eq!(strays("(?i)hermes", &allowed), [""; 0]);
}

#[test]
fn no_mark_is_named_above_effects() {
    let below = ["value", "path", "net", "shell", "effects"].map(|name| format!("engine/{name}"));
    let marks = r"marks::(\{[^}]*\b)?([A-Z_]{3,}|is_mark|is_unknown|is_wildcard)\b";
    assert_eq!(strays(marks, &below.each_ref().map(String::as_str)), [""; 0]);
}
