//! Suggested lines, and draft policies.

use predicates::str::contains;
use serde_json::json;

use super::{State, page, stops, tally};
use crate::guard::world::World;

#[test]
fn the_suggested_lines_spare_what_they_promise() {
    let world = World::new();
    world.write("stacks/web/compose.yml", "");
    world.write("code/other/.git/HEAD", "");
    world.configure("guard", "workspaces = ['~/notes']");
    State::new(&world).ran(&[
        "sed -i s/a/b/ ~/stacks/web/compose.yml",
        "echo a > ~/stacks/web/compose.yml",
        "ssh pi 'sed -i s/a/b/ ~/pihole/a.conf'",
        "rm ~/code/other/src/old.rs",
        // No line is offered for these.
        "rm ~/.config/app/settings",
        "echo >> ~/.bashrc",
        "sed -i s/a/b/ /etc/ssh/sshd_config",
        "rm /etc/nginx/nginx.conf",
        "rm -rf ~/stacks/web ~/Documents",
    ]);
    assert_eq!(
        tally(&world, &[])["suggestions"],
        json!([
            {"key": "editable", "folder": "~/stacks", "spares": 2},
            {"key": "editable", "folder": "pi:~/pihole", "spares": 1},
            {"key": "workspaces", "folder": "~/code/other", "spares": 1},
        ])
    );
    let page = page(&world, &[]);
    let lines = Vec::from_iter(page.lines().filter(|line| line.contains("# spares"))).join("\n");
    assert!(lines.contains(r#"workspaces = ["~/notes", "~/code/other"]"#), "{page}");
    world.configure("guard", &lines);
    assert_eq!(tally(&world, &[])["stopped"], 5);
}

#[test]
fn a_draft_is_held_against_the_present_policy() {
    let world = World::new();
    State::new(&world).ran(&["rm ~/Documents/list.txt", "touch docs/a", "touch docs/b", "ls"]);
    world.write("project/draft.toml", "workspaces = ['~/Documents']\nprotected = ['docs']");
    let tally = tally(&world, &["--config", "draft.toml"]);
    assert_eq!(stops(&tally), [("protected-path", 2)]);
    assert_eq!(tally["changes"][1]["examples"][0]["call"], "rm ~/Documents/list.txt");
    let page = page(&world, &["--config", "draft.toml"]);
    for part in [
        "the draft stops 2 more and 1 fewer",
        "allow becomes block: protected-path, 2 calls",
        "ask becomes allow: delete-outside, 1 call\n",
    ] {
        assert!(page.contains(part), "{part}\n{page}");
    }
    world.write("project/draft.toml", "workspace = []");
    world.herma(&["replay", "--config", "draft.toml"]).code(2).stderr(contains("workspaces"));
    world.herma(&["replay", "--config", "missing.toml"]).code(2).stderr(contains("missing.toml"));
}
