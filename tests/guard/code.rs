//! Code in other languages, beyond the tables. No case is ever run.

use serde_json::{Value, json};

use super::world::World;
use crate::support::{Sandbox, reason};

pub(crate) fn python(sandbox: &Sandbox, code: &str) -> Value {
    sandbox.send("guard", &sandbox.before("execute_code", json!({"code": code})))
}

pub(crate) fn terminal(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.send("guard", &sandbox.terminal(command))
}

pub(crate) fn node(sandbox: &Sandbox, code: &str) -> Value {
    terminal(sandbox, &format!("node <<'END'\n{code}\nEND"))
}

#[test]
fn a_program_on_disk_is_judged_with_its_arguments() {
    let sandbox = World::new();
    let program = "import argparse, shutil\np = argparse.ArgumentParser()\np.add_argument('folder')\n\
                   p.add_argument('--dry-run', action='store_true')\na = p.parse_args()\n\
                   if not a.dry_run:\n    shutil.rmtree(a.folder)\n    shutil.rmtree(lookup())\n";
    sandbox.write(sandbox.project.join("clean.py"), program);
    assert_eq!(terminal(&sandbox, "python3 clean.py build"), json!({}));
    assert_eq!(terminal(&sandbox, "python3 clean.py --dry-run ~/Documents"), json!({}));
    assert!(reason(&terminal(&sandbox, "python3 clean.py ~/Documents")).contains("Documents"));
}

#[test]
fn a_syntax_error_is_reported_with_its_place() {
    assert!(reason(&python(&World::new(), "x = 1\ny = = 2\n")).contains("line 2, column"));
}
