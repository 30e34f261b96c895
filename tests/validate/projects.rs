//! Where a workflow applies, and which runs clear a failure there.

use predicates::str::contains;
use serde_json::Value;

use super::agent::{Agent, NO_BUDGET, assert_has};

fn with_files(files: &[&str]) -> Agent {
    let agent = Agent::new(&[NO_BUDGET, "extends = 'coding'"]);
    files.iter().for_each(|file| drop(agent.write(format!("project/{file}"), "")));
    agent
}

#[test]
fn a_project_is_found_below_the_top_and_by_its_requirements() {
    for (files, folder) in [
        (&["backend/pyproject.toml"][..], "/backend && "),
        (&["services/api/requirements.txt", "services/api/tests/a.py"], "/services/api && "),
        (&["requirements.txt", "tests/a.py"], "\""),
        (&["requirements/dev.txt", "tests/a.py"], "\""),
        (&["manage.py"], "\""),
    ] {
        let agent = with_files(files);
        assert_has(&agent.blocked(&agent.shell("git push")), &[&format!("{folder}pytest")]);
        agent.ran("pytest", 0);
        agent.passes(&agent.shell("git push"));
    }
    for file in
        ["requirements.txt", "examples/a/go.mod", "node_modules/a/setup.py", ".venv/tox.ini"]
    {
        let agent = with_files(&[file]);
        agent.passes(&agent.shell("git push"));
    }
}

#[test]
fn a_narrower_run_does_not_clear_a_failure() {
    let agent = with_files(&["pyproject.toml", "tools/pyproject.toml"]);
    let (push, one) = (agent.shell("git push"), "pytest tests/test_a.py::test_one");
    agent.ran("pytest -q", 1);
    for narrower in [
        one,
        "python -m pytest -k one",
        "pytest --lf",
        "(cd tools && pytest)",
        "(cd sub && pytest)",
    ] {
        agent.ran(narrower, 0);
        assert_has(&agent.blocked(&push), &["fewer tests", r#"{"command":"pytest"}"#]);
    }
    agent.blocked(&agent.shell(&format!("{one} && git push")));
    agent.ran(&format!("pytest | tail; {one}"), 0);
    agent.blocked(&push);
    agent.ran("python3 -m pytest -x", 0);
    agent.passes(&push);

    agent.ran(one, 1);
    agent.ran("pytest tests/test_b.py", 0);
    agent.blocked(&push);
    agent.ran("pytest tests/test_a.py", 0);
    agent.passes(&push);
}

#[test]
fn the_nudge_gives_a_run_that_is_wide_enough() {
    let agent = with_files(&["go.mod"]);
    agent.ran("go test ./...", 1);
    agent.ran("go test", 0);
    assert_has(&agent.blocked(&agent.shell("git push")), &[r#""go test ./...""#]);
    agent.ran("cd sub && go test ./...", 0);
    assert_has(&agent.blocked(&agent.shell("git push")), &["/project && go test ./..."]);
}

#[test]
fn explain_and_the_doctor_say_what_would_wait() {
    let agent = with_files(&["backend/pyproject.toml"]);
    let line = "python: `pytest` before `git push` or `gh pr merge`";
    agent
        .herma(&["explain", "git push"])
        .stdout(contains(line))
        .stdout(contains("Waits: `git push`"));
    let explained = agent.herma(&["explain", "--json", "ls"]).success();
    let explained: Value = serde_json::from_slice(&explained.get_output().stdout).unwrap();
    assert_eq!(explained["workflows"][0]["required"][0], "pytest");
    assert!(explained["waits"].is_null() && agent.state_files().is_empty());
    agent.herma(&["install"]).success();
    agent.herma(&["doctor"]).stdout(contains(line));
}

#[test]
fn a_misspelt_key_of_when_is_named() {
    let agent = Agent::new(&["[[workflow]]\nname = 'a'\nwhen = [{ file = 'a', dept = 1 }]"]);
    assert_has(&agent.blocked(&agent.shell("ls")), &["`dept`"]);
}
