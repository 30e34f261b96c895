//! `config.yaml` as people and programs really save it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use predicates::str::contains;

use super::{BRIDGE, CONFIG, SHELL_HOOKS, listed};
use crate::support::Sandbox;

/// The owner's own hook is always `mine`, and their plugin `theirs`.
const ORDINARY: &str = "\
# My settings
model:
  default: big  # the good one

hooks:
  # before every call
  pre_tool_call:
    - command: mine  # keep
      matcher: terminal
plugins:
  enabled:
    - theirs
# The end
";

/// Installs both ways and uninstalls, with and without the help of the backups.
#[track_caller]
fn survives(text: &str) {
    let sandbox = Sandbox::new();
    let own = |name| text.contains(name).then_some(name).into_iter();
    let guard = format!("{}/herma/bin/guard --event pre_tool_call", sandbox.hermes.display());
    let validate = guard.replace("bin/guard", "bin/validate");
    let comments = || text.lines().filter_map(|line| line.find("# ").map(|at| &line[at..]));
    for keeps_backups in [true, false] {
        sandbox.write(CONFIG, text);
        for (step, hooks, plugins) in [
            (SHELL_HOOKS, vec![&*validate, &guard], vec![]),
            (BRIDGE, vec![], vec!["herma"]),
            (&["uninstall"], vec![], vec![]),
        ] {
            sandbox.say(step);
            if !keeps_backups && !sandbox.home.join(CONFIG).exists() {
                assert!(!["mine", "theirs", "big", "#"].iter().any(|own| text.contains(own)));
                continue;
            }
            let (saved, settings) = (sandbox.read(CONFIG), sandbox.settings());
            let hooks: Vec<_> = own("mine").chain(hooks).collect();
            assert_eq!(listed(&settings["hooks"]["pre_tool_call"]), hooks, "{step:?}:\n{saved}");
            let plugins: Vec<_> = own("theirs").chain(plugins).collect();
            assert_eq!(listed(&settings["plugins"]["enabled"]), plugins, "{step:?}:\n{saved}");
            assert_eq!(settings["model"]["default"].as_str(), own("big").next(), "{saved}");
            assert!(comments().all(|comment| saved.contains(comment)), "{step:?}:\n{saved}");
            assert_eq!(saved.starts_with('\u{feff}'), text.starts_with('\u{feff}'));
            let crlf = if text.contains('\r') { saved.matches('\n').count() } else { 0 };
            assert_eq!(saved.matches("\r\n").count(), crlf);
            if !keeps_backups {
                fs::remove_dir_all(sandbox.hermes.join("herma/backups")).unwrap();
            }
        }
        if keeps_backups {
            assert_eq!(sandbox.read(CONFIG), text);
        }
    }
}

macro_rules! saved_as {
    ($($name:ident: $text:expr,)*) => {$(
        #[test]
        fn $name() {
            survives(&$text);
        }
    )*};
}

saved_as! {
    ordinary: ORDINARY,
    crlf: ORDINARY.replace('\n', "\r\n"),
    bom: format!("\u{feff}{ORDINARY}"),
    four_spaces: "hooks:\n    pre_tool_call:\n        -   command: mine\nplugins:\n    enabled:\n        - theirs\n",
    by_pyyaml: "hooks:\n  pre_tool_call:\n  - command: mine\n    timeout: 5\nplugins:\n  enabled:\n  - theirs\n  disabled: []\nmodel:\n  default: big\n",
    empty: "",
    only_comments: "# one\n\n# two",
    only_null: "null\n",
    only_braces: "{}\n",
    only_a_marker: "---\n# nothing yet\n",
    document_markers: "---\nmodel:\n  default: big\n...\n",
    no_final_newline: "model:\n  default: big",
    flow: "hooks: {pre_tool_call: [{command: mine}]}  # short\nplugins: {enabled: [theirs]}\n",
    json: "{\n  \"model\": {\"default\": \"big\"},\n  \"plugins\": {\"enabled\": [\"theirs\"]}\n}\n",
    empty_sections: "hooks: {}  # none\nplugins: {}\nmodel:\n  default: big\n",
    null_sections: "hooks:  # none\nplugins: null\nmodel:\n  default: big\n",
    commented_out: "hooks:\n#  pre_tool_call: []\nplugins:\n  # enabled: []\nmodel:\n  default: big\n",
    empty_lists: "hooks:\n  pre_tool_call: []  # later\nplugins:\n  enabled:\nmodel:\n  default: big\n",
    list_for_a_section: "hooks: []\nplugins: []\n",
    quoted_keys: "'hooks':\n  \"pre_tool_call\":\n  - 'command': mine\n",
    ends_in_a_block_scalar: "model:\n  default: big\nprompt: |+\n  hooks:\n    - text\n\n",
    folded_and_foreign: "prompt: \"你好 \\u00e9 long\\\n  \\ line\"\nnote: plain text\n  goes on\nmodel:\n  default: big\n",
    indented_root: "  model:\n    default: big\n",
    anchored_list: "hooks:\n  pre_tool_call: &own\n    - command: mine\n  post_llm_call: *own\n",
    aliased_section: "shared: &shared\n  pre_tool_call:\n    - command: mine\nhooks: *shared\n",
    anchors_elsewhere: "base: &base\n  default: big\nmodel: *base\n",
}

#[test]
fn an_edit_does_not_leak_through_an_anchor() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "plugins:\n  enabled: &names [theirs]\nother: *names\n");
    sandbox.say(BRIDGE);
    assert_eq!(listed(&sandbox.settings()["plugins"]["enabled"]), ["theirs", "herma"]);
    assert_eq!(listed(&sandbox.settings()["other"]), ["theirs"]);
}

#[test]
fn merged_settings_are_not_shadowed() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "base: &base\n  enabled: [theirs]\nplugins:\n  <<: *base\n");
    sandbox.say(BRIDGE);
    assert_eq!(listed(&sandbox.settings()["plugins"]["enabled"]), ["theirs", "herma"]);
}

#[test]
fn of_a_repeated_section_the_one_that_hermes_reads_is_edited() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "plugins:\n  enabled: [a]\nplugins:\n  enabled: [b]\n");
    sandbox.say(BRIDGE);
    assert_eq!(sandbox.read(CONFIG), "plugins:\n  enabled: [a]\nplugins:\n  enabled: [b, herma]\n");
}

#[test]
fn a_linked_file_stays_linked_and_keeps_its_mode() {
    let sandbox = Sandbox::new();
    let target = sandbox.write("dotfiles/hermes.yaml", ORDINARY);
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("../dotfiles/hermes.yaml", sandbox.home.join(CONFIG)).unwrap();
    sandbox.say(BRIDGE);
    assert!(sandbox.home.join(CONFIG).is_symlink());
    assert!(sandbox.read("dotfiles/hermes.yaml").contains("- herma"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_is_not_understood_is_named_and_left_alone() {
    let cases: [(&[u8], &str); 11] = [
        (b"a: 1\nb: [2\n", "line 3"),
        (b"a:\n\t- tab\n", "line 2"),
        (b"a: *nowhere\n", "anchor"),
        (b"a: !secret key\n", "tag `secret`"),
        (b"a: {{ template }}\n", "line 1"),
        (b"a: 1\nb: \x1b\n", "line 2"),
        (b"- a list\n", "not a mapping"),
        (b"a: 1\n---\nb: 2\n", "more than one"),
        (b"\xff\xfea\0:\0", "UTF-8"),
        (b"hooks: off\n", "`hooks` must be a mapping"),
        (b"hooks:\n  pre_tool_call: {command: mine}\n", "`hooks.pre_tool_call` must be a list"),
    ];
    for (bytes, cause) in cases {
        let sandbox = Sandbox::new();
        let path = sandbox.write(CONFIG, bytes);
        sandbox.herma(SHELL_HOOKS).code(2).stderr(contains("config.yaml")).stderr(contains(cause));
        assert_eq!(fs::read(path).unwrap(), bytes);
        assert_eq!(fs::read_dir(&sandbox.hermes).unwrap().count(), 1);
    }
}
