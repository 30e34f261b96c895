//! `install.sh`, with a stand-in for cargo that hands out the executables under test.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use assert_cmd::Command;
use predicates::str::contains;

use super::CONFIG;
use crate::support::{Sandbox, executable};

const CARGO: &str = r#"#!/bin/sh
echo "$*" >>"$HOME/builds"
case $* in *"${REFUSED:-nothing}"*) exit 101 ;; esac
while [ "$1" != --bin ]; do shift; done
echo '{"reason":"compiler-artifact","executable":null}'
echo "{\"reason\":\"compiler-artifact\",\"executable\":\"$BUILT/$2\",\"fresh\":true}"
"#;

fn script(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.program(concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh"));
    command.env("PATH", format!("{}/tools:/usr/bin:/bin", sandbox.home.display())).env("CC", "sh");
    command.env("BUILT", executable("herma").parent().unwrap());
    Command::from_std(command)
}

fn with_cargo() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in [("cargo", CARGO), ("rustc", "#!/bin/sh\necho \"$HOME/rust/lib\"")] {
        let tool = sandbox.write(format!("tools/{name}"), text);
        fs::set_permissions(tool, fs::Permissions::from_mode(0o755)).unwrap();
    }
    sandbox
}

#[test]
fn it_builds_all_five_and_passes_its_options_on() {
    let sandbox = with_cargo();
    let install = script(&sandbox).args(["--shell-hooks", "--profile", "work"]).assert();
    install.success().stdout(contains("work is guarded through shell hooks"));
    let builds = sandbox.read("builds");
    assert_eq!(builds.matches("--locked --profile release").count(), 5);
    assert_eq!(
        builds.matches("+crt-static").count(),
        if cfg!(target_os = "linux") { 3 } else { 0 }
    );
}

#[test]
fn it_does_without_static_linking() {
    let sandbox = with_cargo();
    script(&sandbox).env("REFUSED", "crt-static").assert().success();
    assert!(sandbox.read("builds").contains("--bin guard --\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn it_orders_a_hook_where_rusts_own_linker_can() {
    for (has_linker, refused, is_ordered) in
        [(true, "", true), (true, "link-order", false), (false, "", false)]
    {
        let sandbox = with_cargo();
        sandbox.write("rust/lib/libstd.rlib", "");
        if has_linker {
            sandbox.write("rust/bin/gcc-ld/ld.lld", "");
        }
        script(&sandbox).arg("--build-only").env("REFUSED", refused).assert().success();
        let builds = sandbox.read("builds");
        let last = builds.lines().rfind(|line| line.contains("--bin guard")).unwrap();
        assert!(last.contains("+crt-static"), "{last}");
        assert_eq!(last.contains("-Tsrc/bin/link-order.ld"), is_ordered, "{last}");
    }
}

#[test]
fn it_uninstalls_with_or_without_the_installed_executables() {
    for is_gone in [false, true] {
        let sandbox = with_cargo();
        sandbox.write(CONFIG, "# mine\n");
        sandbox.say(&["install"]);
        if is_gone {
            fs::remove_dir_all(sandbox.hermes.join("herma/bin")).unwrap();
        }
        script(&sandbox).arg("--uninstall").assert().success();
        assert_eq!(sandbox.read(CONFIG), "# mine\n");
        assert_eq!(sandbox.home.join("builds").exists(), is_gone);
    }
}

#[test]
fn it_says_what_is_missing_or_wrong_before_it_builds() {
    let sandbox = with_cargo();
    script(&sandbox)
        .env("PATH", "/nowhere")
        .assert()
        .code(2)
        .stderr(contains("cargo was not found"));
    script(&sandbox).env("CC", "no-such-cc").assert().code(2).stderr(contains("C compiler"));
    script(&sandbox).arg("--unistall").assert().code(2).stderr(contains("--unistall"));
    assert!(!sandbox.home.join("builds").exists());
}
