//! What `herma install --preset research` sets up. No timer is ever started.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use predicates::str::contains;

use crate::support::Sandbox;

const INSTALL: &[&str] = &["install", "--profile", "research", "--preset", "research"];
const UNINSTALL: &[&str] = &["uninstall", "--profile", "research"];
const HERMA: &str = ".hermes/profiles/research/herma";
const UNITS: &str = ".config/systemd/user";

/// Its home has a name that needs quoting in a shell and in a unit.
fn awkward_sandbox() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.home = sandbox.home.join("Ada's \"100%h\" $HOME");
    fs::create_dir_all(sandbox.home.join(".hermes/profiles/research")).unwrap();
    sandbox
}

fn units(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.home.join(UNITS)).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
}

#[test]
fn the_preset_sets_up_the_guard_the_gate_and_the_review() {
    let sandbox = awkward_sandbox();
    sandbox
        .herma(&[INSTALL, &["--dry-run"]].concat())
        .success()
        .stdout(contains("research/review"));
    assert!(!sandbox.home.join(HERMA).exists() && !sandbox.home.join(".config").exists());

    sandbox.herma(INSTALL).success().stdout(contains("--no-post"));
    let herma = sandbox.home.join(HERMA);
    for config in ["guard.toml", "validate.toml"] {
        assert_eq!(fs::read_to_string(herma.join(config)).unwrap(), "extends = \"research\"\n");
    }
    let refused = sandbox.program(herma.join("research/review")).arg("--no-pots").output().unwrap();
    assert_eq!(refused.status.code(), Some(2));

    sandbox.herma(UNINSTALL).success();
    assert!(!herma.join("research").exists());
}

#[test]
fn guarding_the_research_profile_alone_is_no_fault() {
    let sandbox = Sandbox::new();
    sandbox.write(".hermes/profiles/research/config.yaml", "");
    sandbox.herma(&["doctor"]).failure();
    sandbox.herma(INSTALL).success();
    sandbox.herma(&["doctor"]).success().stdout(contains("this profile is unguarded"));
}

#[test]
fn the_owners_gatherer_and_prompt_outlive_upgrades_and_uninstalling() {
    let sandbox = Sandbox::new();
    let own = ["gather", "prompt.md"]
        .map(|name| sandbox.write(format!("{HERMA}/research/{name}"), "mine"));
    sandbox.herma(INSTALL).success();
    let review = sandbox.write(format!("{HERMA}/research/review"), "an older version");
    sandbox.herma(&["install", "--profile", "research"]).success();
    assert!(fs::read_to_string(&review).unwrap().starts_with("#!/bin/sh"));

    sandbox.herma(UNINSTALL).success();
    assert!(!review.exists());
    assert_eq!(own.map(|path| fs::read_to_string(path).unwrap()), ["mine", "mine"]);
}

#[test]
fn a_source_that_fails_is_reported_and_stands_in_the_pack_as_missing() {
    let sandbox = Sandbox::new();
    sandbox.herma(INSTALL).success();
    let gather = |docker: &str| {
        let docker = sandbox.write("bin/docker", format!("#!/bin/sh\n{docker}\n"));
        fs::set_permissions(&docker, fs::Permissions::from_mode(0o755)).unwrap();
        let mut gather = sandbox.program(sandbox.home.join(HERMA).join("research/gather"));
        gather.env("PATH", format!("{}:/usr/bin:/bin", docker.parent().unwrap().display()));
        assert_cmd::Command::from_std(gather).assert()
    };
    gather("echo \"container 'a'\"").success().stdout(contains("\n[F003] container 'a'\n"));
    let missing = "MISSING: the source for containers failed";
    let failed = gather("echo half; exit 1").code(69).stderr(contains(missing));
    sandbox.write("project/facts.md", &failed.get_output().stdout);
    sandbox.write("project/report.md", "### REC 1: Nothing\nThe disk is fine [F002].\n");
    let checked = sandbox.herma(&["evidence", "report.md", "--facts", "facts.md", "--json"]);
    checked.success().stdout(contains(format!("[F003] {missing}")));
}

#[test]
fn an_install_without_the_preset_has_no_review() {
    let sandbox = Sandbox::new();
    sandbox.herma(&["install"]).success();
    assert!(!sandbox.hermes.join("herma/research").exists() && units(&sandbox).is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn the_timers_are_written_and_taken_out_again() {
    let sandbox = awkward_sandbox();
    let enable = "enable --now herma-review-research.timer herma-approvals-research.timer";
    sandbox.herma(INSTALL).success().stdout(contains(enable));
    let unit = |name: &str| sandbox.home.join(UNITS).join(name);
    let text = |name| fs::read_to_string(unit(name)).unwrap();
    assert_eq!(units(&sandbox).len(), 4);
    assert!(text("herma-review-research.timer").contains("\nPersistent=true\n"));
    assert!(text("herma-review-research.service").contains(r#"/Ada's \"100%%h\" $HOME/.hermes/"#));
    let mut verify = sandbox.program("systemd-analyze");
    if let Ok(verified) = verify.arg("verify").args(units(&sandbox)).output() {
        assert!(!String::from_utf8_lossy(&verified.stderr).contains("herma-"), "{verified:?}");
    }

    let mut elsewhere = sandbox.command("herma");
    elsewhere.env("HERMES_HOME", sandbox.project.join("profiles/research"));
    elsewhere.arg("uninstall").assert().success();
    assert_eq!(units(&sandbox).len(), 4);

    let enabled = unit("timers.target.wants/herma-review-research.timer");
    fs::create_dir(enabled.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(unit("herma-review-research.timer"), &enabled).unwrap();
    sandbox.herma(UNINSTALL).success().stdout(contains("systemctl --user stop"));
    assert!(units(&sandbox).is_empty() && !enabled.is_symlink());
}
