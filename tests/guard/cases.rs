//! The one runner of the tables in `tests/cases/`. `CONTRIBUTING.md` has their format.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use herma::engine::policy::Judgement;
use herma::event::Event;
use herma::guard::{self, Guard};
use herma::home::Home;
use herma::hook::Setup;
use herma::host::{self, Host};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::world::World;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    expect: String,
    /// The first rule that stops the call.
    rule: Option<String>,
    command: Option<String>,
    tool: Option<String>,
    input: Option<Value>,
    /// `home`, for an agent that did not start in the project.
    start: Option<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    committed: BTreeMap<String, String>,
    #[serde(default)]
    links: BTreeMap<String, String>,
    policy: Option<String>,
    #[serde(rename = "kind")]
    _kind: Option<String>,
    #[serde(rename = "why")]
    _why: Option<String>,
}

impl Case {
    fn world(&self) -> World {
        let world = World::with_committed(&self.committed);
        self.files.iter().for_each(|(path, text)| drop(world.write(path, text)));
        for (link, target) in &self.links {
            symlink(world.home.join(target), world.home.join(link)).unwrap();
        }
        self.policy.iter().for_each(|policy| drop(world.configure("guard", policy)));
        world
    }

    /// The verdict and the first rule. A fault is neither of the three verdicts.
    fn judge(
        &self,
        host: &'static dyn Host,
        world: &World,
        placeholder: &Regex,
    ) -> (String, Option<String>) {
        let input = self.input.clone().unwrap_or_else(|| json!({"command": self.command}));
        let input = placeholder
            .replace_all(&input.to_string(), |found: &regex::Captures| {
                let folder = if &found[2] == "HOME" { &world.home } else { &world.project };
                format!("{}{}", &found[1], folder.display())
            })
            .into_owned();
        let folder = if self.start.is_some() { &world.home } else { &world.project };
        let tool = self.tool.as_deref().unwrap_or("terminal");
        let (input, home): (Value, _) =
            (serde_json::from_str(&input).unwrap(), Home::of(&world.home));
        let event = match host.name() {
            "hermes" => Event::before(host.call(tool.into(), input), folder),
            other => {
                let payload =
                    crate::hosts::shell(other, folder, input["command"].as_str().unwrap());
                host.read_event(payload.to_string().as_bytes(), &home).unwrap()
            }
        };
        let guard = Guard::load(&Setup { host, ..guard::HOOK.setup(&home) });
        match guard.and_then(|guard| guard.judge(&event)) {
            Ok(Judgement { verdict, findings, .. }) => {
                (verdict.to_string(), findings.first().map(|finding| finding.rule.id.clone()))
            }
            Err(error) => ("fault".into(), Some(format!("{error:#}"))),
        }
    }
}

/// The hosts, beside Hermes, through whose adapters the command on a line goes.
type OtherHosts = fn(usize) -> Vec<&'static dyn Host>;

/// The lines of a table that are judged wrongly.
fn mistakes_in(table: &Path, other_hosts: OtherHosts) -> Vec<String> {
    // `${HOME}` and `$ENV{HOME}` are variables, not placeholders.
    let placeholder = Regex::new(r"([^$A-Z])\{(HOME|PROJECT)\}").unwrap();
    let (mut for_all, mut worlds, mut wrong) = (Map::new(), BTreeMap::new(), Vec::new());
    for (line, number) in fs::read_to_string(table).unwrap().lines().zip(1..) {
        let place = format!("{}:{number}", table.display());
        let mut fields: Map<String, Value> = serde_json::from_str(line).expect(&place);
        if let Some(Value::Object(common)) = fields.remove("for_all") {
            for_all = common;
            continue;
        }
        let case: Case =
            serde_json::from_value(for_all.clone().into_iter().chain(fields).collect())
                .expect(&place);
        let setting = json!([case.files, case.committed, case.links, case.policy]).to_string();
        let world = worlds.entry(setting).or_insert_with(|| case.world());
        let others = other_hosts(number).into_iter().filter(|_| case.command.is_some());
        wrong.extend([host::DEFAULT].into_iter().chain(others).find_map(|host| {
            let (verdict, rule) = case.judge(host, world, &placeholder);
            let is_wrong = (&verdict, &rule) != (&case.expect, &case.rule);
            let (host, rule) = (host.name(), rule.unwrap_or_default());
            is_wrong.then(|| format!("{place}: on {host} got {verdict} {rule}\n  {line}"))
        }));
    }
    assert!(!worlds.is_empty(), "{} has no case", table.display());
    wrong
}

fn judge_all(other_hosts: OtherHosts) {
    let tables = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let mistakes = tables.flat_map(|table| mistakes_in(&table.unwrap().path(), other_hosts));
    let wrong: Vec<_> = mistakes.collect();
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

/// Each other host gets every twelfth command.
#[test]
fn every_case_gets_its_verdict_and_its_rule() {
    judge_all(|line| Vec::from_iter(host::ALL.get(1 + line % 12).copied()));
}

#[test]
#[ignore = "it takes five times as long, so it runs weekly"]
fn every_command_gets_its_verdict_on_every_host() {
    judge_all(|_| host::ALL[1..].into());
}
