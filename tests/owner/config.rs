use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use assert_cmd::assert::Assert;
use predicates::str::contains;

use crate::support::Sandbox;

const GOOD: &str = "[discord]\nchannel = 1\nowner = 2\n";
const TYPO: &str = "[discord]\nchannel = 1\nonwer = 2\n";

impl Sandbox {
    /// `herma config edit` with a shell command, which is given the file, as the editor.
    pub(crate) fn edit(&self, target: &str, editor: &str) -> Assert {
        self.command("herma").env("EDITOR", editor).args(["config", "edit", target]).assert()
    }
}

#[test]
fn check_reports_on_every_file() {
    let sandbox = Sandbox::new();
    sandbox.configure("approvals", &format!("\u{feff}{}", GOOD.replace('\n', "\r\n")));
    let reports = sandbox.json(&["config", "check"]);
    let statuses: Vec<_> = reports.as_array().unwrap().iter().map(|it| &it["status"]).collect();
    assert_eq!(statuses, ["absent", "absent", "absent", "ok", "absent"]);

    sandbox.configure("approvals", TYPO);
    let complaint = "line 3: unknown field `onwer`; did you mean `owner`?";
    sandbox.herma(&["config", "check"]).code(1).stdout(contains(complaint));
    sandbox.herma(&["config", "check", "guard"]).success();
}

#[test]
fn check_takes_a_file_and_catches_a_wrong_name() {
    let sandbox = Sandbox::new();
    sandbox.write("project/new-approvals.toml", GOOD);
    sandbox.write("project/x.toml", GOOD);
    sandbox.herma(&["config", "check", "new-approvals.toml"]).success();
    sandbox.herma(&["config", "check", "x.toml"]).code(1).stdout(contains("guard"));
    sandbox.herma(&["config", "check", "x.toml", "--as", "approvals"]).success();
    sandbox.herma(&["config", "check", "gone.toml"]).code(1).stdout(contains("does not exist"));
    sandbox.herma(&["config", "check", "gaurd"]).code(2).stderr(contains("did you mean `guard`"));
}

#[test]
fn edit_saves_a_valid_file_privately_and_through_a_link() {
    let sandbox = Sandbox::new();
    sandbox.write("project/good", GOOD);
    sandbox.edit("approvals", "cp good").success().stdout(contains("Saved"));
    let (path, moved) = (sandbox.hermes.join("herma/approvals.toml"), sandbox.home.join("moved"));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    sandbox.edit("approvals", "true").success().stdout(contains("unchanged"));

    fs::rename(&path, &moved).unwrap();
    symlink(&moved, &path).unwrap();
    sandbox.edit("approvals", "echo '# more' >>").success();
    assert_eq!(fs::read_to_string(moved).unwrap(), format!("{GOOD}# more\n"));
    assert_eq!(sandbox.log(&["--verdict", "config"]).len(), 2);
}

#[test]
fn a_failed_edit_loses_neither_the_file_nor_the_work() {
    let sandbox = Sandbox::new();
    let path = sandbox.configure("approvals", GOOD);
    sandbox.write("project/typo", TYPO);
    sandbox.edit("approvals", "false").code(1).stderr(contains("the editor failed"));
    let run = sandbox.edit("approvals", "cp typo").code(1).stderr(contains("line 3"));
    assert_eq!(fs::read_to_string(&path).unwrap(), GOOD);
    let stderr = String::from_utf8_lossy(&run.get_output().stderr);
    let draft = stderr.trim_end().rsplit_once("Your version is in ").unwrap().1;
    assert_eq!(fs::read_to_string(draft).unwrap(), TYPO);

    let racing = format!("echo '# theirs' >> '{}'; echo '# mine' >>", path.display());
    sandbox.edit("approvals", &racing).code(1).stderr(contains("changed by something else"));
    assert_eq!(fs::read_to_string(&path).unwrap(), format!("{GOOD}# theirs\n"));
}
