use herma::home::Home;
use herma::validate::{PRESETS, check_config, evidence_settings};
use serde_json::json;

use super::agent::{Agent, SHIP, assert_has};

fn home(agent: &Agent) -> Home {
    Home::of(&agent.home)
}

#[test]
fn a_mistake_blocks_calls_with_its_line_and_the_repair_and_holds_no_answer() {
    let step = |text: &str| format!("[[workflow]]\nname = 'w'\nrequired = [{text}]");
    for (config, complaint) in [
        ("\nresuce = true".into(), "line 2: unknown field `resuce`; did you mean `rescue`?"),
        ("extends = 'codin'".into(), "line 1: unknown preset `codin`; use `coding`"),
        ("budgets.rejections = -1".into(), "line 1: expected a count"),
        (step("{ comand = 'a' }"), "line 3: unknown field `comand`; did you mean `command`?"),
        (step("{}"), "line 3: a step needs"),
        (step("'make'"), "line 3: invalid type"),
        (step("{ command = 'a && b' }"), "line 3: `command` takes the leading words"),
        (step("{ tool = 'a', same = 'path' }"), "line 3: `same` belongs"),
    ] {
        let agent = Agent::new(&[&config]);
        let reason = agent.blocked(&agent.shell("ls"));
        assert_has(
            &reason,
            &[&format!("validate.toml, {complaint}"), "herma config edit validate"],
        );
        assert_eq!(agent.says("Done."), json!({}));
    }
}

#[test]
fn the_repair_names_the_profile() {
    let agent = Agent::new(&[]);
    agent.write(".hermes/profiles/work/herma/validate.toml", "broken");
    let mut validate = agent.command("validate");
    validate.env("HERMES_HOME", agent.hermes.join("profiles/work"));
    let answer = validate.write_stdin(agent.shell("ls").to_string()).assert();
    answer.stdout(predicates::str::contains("herma config edit validate --profile work"));
}

#[test]
fn a_check_accepts_the_presets_and_finds_a_bad_schema() {
    let agent = Agent::new(&[]);
    let check = |text: &str| check_config(text, "validate.toml".as_ref(), &home(&agent));
    PRESETS.iter().for_each(|(_, text)| check(text).unwrap());
    assert_has(&check("\nschemas.a = { type = 'dict' }").unwrap_err().to_string(), &["line 2"]);
}

#[test]
fn the_owners_settings_lie_on_top_of_a_preset() {
    let agent =
        Agent::new(&["extends = 'coding'\n", &SHIP.replace("ship", "rust").replace("cargo", "x")]);
    agent.write("project/Cargo.toml", "");
    agent.ran("x test", 0);
    agent.passes(&agent.shell("git push"));
    agent.blocked(&agent.patch("a.txt"));

    let agent = Agent::new(&["extends = 'research'\nevidence.facts = 'mine.md'"]);
    let settings = evidence_settings(&home(&agent)).unwrap().unwrap();
    assert_eq!((settings.facts.to_str(), settings.reports.len()), (Some("mine.md"), 1));
}

#[test]
fn nothing_is_blocked_during_a_pause_and_steps_still_count() {
    let agent = Agent::new(&[SHIP, "respond = true"]);
    agent.herma(&["pause", "30m"]).success();
    agent.passes(&agent.shell("git push"));
    assert_eq!(agent.says("Done."), json!({}));
    agent.ran("cargo test", 0);
    agent.configure("validate", "broken");
    agent.passes(&agent.call("terminal", json!(5)));
    agent.configure("validate", SHIP);
    agent.herma(&["resume"]).success();
    agent.passes(&agent.shell("git push"));
}

#[test]
fn a_rejection_is_logged_with_its_rule() {
    let agent = Agent::new(&[SHIP]);
    agent.blocked(&agent.shell("git push"));
    let log = std::fs::read_to_string(herma::audit::path(&home(&agent))).unwrap();
    assert_has(&log, &[r#""hook":"validate","verdict":"block","rule":"workflow.ship""#]);
}
