//! Real bash as the oracle: every program that it runs is one that the guard saw, or marked unknown.
//!
//! The scripts are built here from stub programs, which only write their name into a log.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use herma::engine::effects::Verb;
use herma::event::{Event, ToolCall};
use herma::guard::{Guard, HOOK};
use herma::home::Home;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

use crate::support::Sandbox;

const STUBS: usize = 40;

/// Ways to name a stub. `@` is its name.
const CALLS: &[&str] = &[
    "@",
    "@ arg",
    "'@'",
    "\\@",
    "\"@\" >/dev/null",
    "X=1 @",
    "command @",
    "env A=b @",
    "nice @",
    "{@,x}",
    "$'@'",
    "v=@; $v",
    "v=@; \"${v}\"",
    "${unset:-@}",
    "a=(x @); ${a[1]}",
    "set -- @; \"$@\"",
    "$(echo @)",
    "`printf %s @`",
    "v=x@; ${v#x}",
    "echo a | xargs @",
    "echo @ | sh",
    "find . -maxdepth 0 -exec @ {} \\;",
    "for c in @; do $c; done",
    "echo @ | while read c; do $c; done",
    "read c <<< @; $c",
    "true",
    "false",
];

/// Ways to put two scripts together. `%1` and `%2` are scripts, and `%q` is the first one quoted.
const SHAPES: &[&str] = &[
    "%1; %2",
    "%1\n%2",
    "%1 && %2",
    "%1 || %2",
    "{ %1; } | { %2; }",
    "( %1 ); %2",
    "{ %1; } & wait; %2",
    "! { %1; }",
    "time { %1; }",
    "if %1; then %2; fi",
    "if %1; then :; else %2; fi",
    "while %1; do %2; break; done",
    "until %1; do %2; break; done",
    "for i in 1 2; do %1; continue; %2; done",
    "for ((;;)); do %1; break; done",
    "case x in y) %1;; *) %2;; esac",
    ": $( %1 )",
    ": \"a $( %1 ) b\"",
    "x=$( %1 ); %2",
    ": ${nothing:-$( %1 )}",
    ": $(( $( { %1; } >/dev/null ) + 1 ))",
    "[[ -n $( %1 ) ]]",
    "cat <( %1 )",
    "cat <<< \"$( %1 )\"",
    "{ cat <<E\n$( %1 )\nE\n}",
    "f%n() { %1; }; %2; f%n",
    "function g%n { %1; return; }; g%n",
    "eval %q",
    "bash -c %q",
    "echo %q | bash",
    "( trap %q EXIT; %2 )",
    "echo %q > s%n.sh; . ./s%n.sh",
    "( set -e; %1; %2 )",
    "( %1; exit; %2 )",
    "cd missing || { %1; }",
    ": %q; %2",
];

fn scripts() -> impl Strategy<Value = String> {
    let call = (prop::sample::select(CALLS), 0..STUBS).prop_map(|(call, number)| {
        call.replace("$@", "$\0").replace('@', &format!("stub{number}")).replace('\0', "@")
    });
    call.prop_recursive(4, 16, 2, |inner| {
        (prop::sample::select(SHAPES), inner.clone(), inner, any::<u32>()).prop_map(
            |(shape, first, second, number)| {
                let quoted = format!("'{}'", first.replace('\'', r"'\''"));
                shape
                    .replace("%n", &number.to_string())
                    .replace("%2", &second)
                    .replace("%q", &quoted)
                    .replace("%1", &first)
            },
        )
    })
}

#[test]
fn every_program_that_bash_runs_was_seen() {
    let sandbox = Sandbox::new();
    let stub = sandbox.write("bin/stub", "#!/bin/sh\necho \"${0##*/}\" >> \"$HOME/log\"\n");
    fs::set_permissions(&stub, fs::Permissions::from_mode(0o755)).unwrap();
    (0..STUBS)
        .for_each(|number| symlink(&stub, stub.with_file_name(format!("stub{number}"))).unwrap());
    let guard = Guard::load(&HOOK.setup(&Home::of(&sandbox.home))).unwrap();
    let (ran_in_all, seen_by_name) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let config = Config::with_cases(400);
    let outcome = TestRunner::new(config).run(&scripts(), |script| {
        let event = Event::before(ToolCall::terminal(&script), &sandbox.project);
        let effects = guard.judge(&event).unwrap().lowered.effects;
        let started = effects.iter().filter(|effect| effect.verb == Verb::Run);
        let names: Vec<_> = started.map(|effect| &effect.command[0]).collect();
        let seen: BTreeSet<&str> = names.iter().filter_map(|name| name.exact()).collect();
        let unknown = names.iter().any(|name| name.has_unknown())
            || effects.iter().any(|effect| effect.verb.is_special());
        let log = sandbox.write("log", "");
        let path = format!("{}:/usr/bin:/bin", sandbox.home.join("bin").display());
        sandbox
            .program("bash")
            .env("PATH", path)
            .args(["-c", &script])
            .stdin(std::process::Stdio::null())
            .output()
            .unwrap();
        for ran in fs::read_to_string(log).unwrap().lines() {
            prop_assert!(seen.contains(ran) || unknown, "{ran} was not seen in: {script}");
            ran_in_all.set(ran_in_all.get() + 1);
            seen_by_name.set(seen_by_name.get() + usize::from(seen.contains(ran)));
        }
        Ok(())
    });
    outcome.unwrap();
    // Calling everything unknown would pass too, and be of no use.
    let (ran, named) = (ran_in_all.get(), seen_by_name.get());
    assert!(ran > 400 && named * 100 >= ran * 95, "{named} of {ran} were seen by name");
}
