use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use assert_cmd::assert::Assert;
use predicates::str::contains;

use super::ASKED;
use crate::support::{Sandbox, reason};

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

#[test]
fn a_new_file_opens_as_a_template_whose_settings_are_valid() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.md", "");
    for name in ["validate", "perception-context", "recall", "approvals"] {
        let path = sandbox.hermes.join(format!("herma/{name}.toml"));
        sandbox.edit(name, "grep -q '^# '").success().stdout(contains("unchanged"));
        assert!(!path.exists(), "{name}");
        sandbox
            .edit(name, r"sed -i.old -E 's/^# ([a-z[])/\1/'")
            .success()
            .stdout(contains("Saved"));
        assert!(!fs::read_to_string(path).unwrap().parse::<toml::Table>().unwrap().is_empty());
    }
}

#[test]
fn a_key_below_a_table_is_told_to_move_up() {
    let sandbox = Sandbox::new();
    let entry = "[[allow]]\nrule = 'delete-outside'\ntarget = '/a'\n";
    for (table, key, is_misplaced) in [
        (entry, "workspaces = [\n  '~/notes',\n]", true),
        (entry, "mode = 'shadow'", true),
        ("[verdicts]\n", "mode = 'shadow'", true),
        (entry, "tagret = '/b'", false),
        ("[verdicts]\n", "git-discard = 'never'", false),
    ] {
        sandbox.configure("guard", &format!("{table}{key}\n"));
        let decision = sandbox.send("guard", &sandbox.terminal("ls"));
        assert_eq!(reason(&decision).contains("move it up"), is_misplaced, "{decision}");
    }
}

#[test]
fn always_keeps_the_encoding_and_the_line_ends() {
    type Encode<'a> = dyn Fn(&str) -> Vec<u8> + 'a;
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let encodings: [&Encode; 3] = [
        &|text| text.replace('\n', "\r\n").into(),
        &|text| format!("\u{feff}{text}").into(),
        &|text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n"))),
    ];
    for encode in encodings {
        let sandbox = Sandbox::new();
        let path = sandbox.write(".hermes/herma/guard.toml", encode("# mine\n"));
        let code = sandbox.ask(ASKED);
        sandbox.herma(&["approve", &code, "--yes", "--always"]).success();
        let (day, home) = (jiff::Timestamp::now().strftime("%F"), sandbox.home.display());
        let expected = format!(
            "# mine\n\n# Approved on {day} with `herma approve {code} --always`.\n[[allow]]\n\
             rule = \"delete-outside\"\ntarget = \"{home}/Documents/notes.txt\"\n"
        );
        assert_eq!(fs::read(path).unwrap(), encode(&expected));
    }
}
