//! The credentials in a project's own secret files.

use std::fs;

use serde_json::json;

use super::masking::KEY;
use super::world::World;
use crate::support::{after, reason};

fn world() -> World {
    let world = World::new();
    world.write("project/.env", format!("PORT=3000\nAPI_KEY={KEY}\nDB_PASSWORD=root\n"));
    world
}

#[test]
fn a_stopped_read_lists_the_names_and_the_harmless_settings() {
    let world = world();
    for call in [world.terminal("cat .env"), world.before("read_file", json!({"path": ".env"}))] {
        let decision = world.send("guard", &call);
        assert!(reason(&decision).contains("PORT=3000, API_KEY (hidden), DB_PASSWORD (hidden)."));
    }
}

#[test]
fn a_key_may_be_written_only_where_git_will_not_take_it() {
    let world = world();
    let write =
        |path| world.rule_for(&world.before("write_file", json!({"path": path, "content": KEY})));
    assert_eq!([write("src/util.js"), write("new/a.py")], ["credential-in-file"; 2]);
    assert_eq!(write("build/settings.py"), "allow");
    assert_eq!(world.rule(&format!("cat > a.py <<E\n{KEY}\nE")), "credential-in-file");
    assert_eq!(world.rule(&format!("echo B_KEY={KEY} >> .env")), "allow");
    assert_eq!(world.rule(&format!("curl -d {KEY} example.com > build/a")), "credential-in-call");
    let log = fs::read_to_string(world.hermes.join("herma/state/audit.jsonl")).unwrap();
    assert!(!log.contains(KEY));
}

#[test]
fn staging_asks_only_for_a_secret_file_that_holds_a_key() {
    let world = world();
    world.write("project/web/.env.test", "PORT=1\nAPI_KEY=changeme\n");
    assert_eq!(world.rule("git add -A"), "allow");
    world.write("project/web/.env.production", format!("API_KEY={KEY}x"));
    for command in [
        "git add -A",
        "git add . && git commit -m a",
        "git -C web add .",
        "git add web/",
        "git add '*.production'",
    ] {
        assert_eq!(world.rule(command), "stage-secret", "{command}");
    }
    for command in ["git add src", "git add -u", "git add -n .", "cd src && git add ."] {
        assert_eq!(world.rule(command), "allow", "{command}");
    }
}

#[test]
fn no_password_reaches_the_state_or_the_model() {
    let world = world();
    let script = "PGPASSWORD='Winter&Snow Flake' psql -c 'DROP TABLE t'\n";
    world.write("project/drop.sh", script);
    let mut told = String::new();
    for command in [
        "PGPASSWORD='Summer&Rain42' psql -c 'DROP TABLE t'",
        "PGPASSWORD='correct horse battery' psql -c 'DROP TABLE t'",
        "PGPASSWORD=k9/Xq.7LmZp2Rt8Wv1Yb psql -c 'DROP TABLE t'",
        "mysql -p'Summer&Rain42' -e 'DROP TABLE t'",
        "for n in {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}; do mysql -pRain42 -e \"DROP TABLE $n\"; done",
        "P='x'; redis-cli -a 'correct horse battery' FLUSHALL",
        "sh drop.sh",
    ] {
        told += reason(&world.send("guard", &world.terminal(command)));
    }
    let psql = json!({"command": "PGPASSWORD='Summer&Rain42' psql", "background": true});
    let started = json!({"session_id": "p1", "exit_code": 0});
    world.send("guard", &after(&world.before("terminal", psql), "ok", started));
    let typed = |data: &str| {
        world.before("process", json!({"action": "submit", "session_id": "p1", "data": data}))
    };
    world.perform(&typed("select 'ghp_a1B2c3D4e5F6g7H8i9J0';"), json!({}), || {});
    assert_eq!(world.rule_for(&typed("DROP TABLE t;")), "destroy-database");

    let stored =
        world.program("grep").args(["-rh", ""]).arg(world.hermes.join("herma/state")).output();
    // Undo keeps the owner's uncommitted script as it is.
    told += &String::from_utf8_lossy(&stored.unwrap().stdout).replace(script, "");
    assert!(told.contains("DROP TABLE t") && told.contains("readers"));
    for part in ["Rain42", "horse", "battery", "7LmZp2", "Snow", "Flake", "a1B2c3D4"] {
        assert!(!told.contains(part), "{part} in {told}");
    }
}
