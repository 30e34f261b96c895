//! Accidents really happen, and the owner's work survives each.

use serde::Deserialize;

use super::project::Project;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Accident {
    /// Commands, each of which the guard must let run. `null` begins a new turn.
    steps: Vec<Option<String>>,
    /// What the program `tool` does.
    #[serde(default)]
    tool: String,
    /// What the owner has done beforehand.
    #[serde(default)]
    given: String,
}

fn play(table: &str) {
    for line in table.lines() {
        let Accident { steps, tool, given } = serde_json::from_str(line).unwrap();
        let project = Project::new();
        project.install_tool(tool);
        project.shell(&given);
        project.next_turn();
        let before = project.work();
        for step in steps {
            step.map_or_else(|| project.next_turn(), |command| project.agent(&command));
        }
        assert!(!project.lost(&before).is_empty(), "it destroys nothing: {line}");
        project.undo_session();
        assert_eq!(project.lost(&before), [""; 0], "{line}");
    }
}

#[test]
fn what_a_call_names_comes_back() {
    play(include_str!("named.jsonl"));
}

#[test]
fn what_an_unseen_program_destroys_comes_back() {
    play(include_str!("unseen.jsonl"));
}
