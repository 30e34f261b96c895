//! The check as a hook.

use std::fs;

use serde_json::{Value, json};

use super::{judge, reasons, sample, search};
use crate::support::{Sandbox, after, reason};

const GOOD: &str = "### REC 1: Caddy\nVerdict: trial\nEdge uses 119.1 MB [F001].\n";
const REPORT: &str = "~/research/reports/week.md";

fn research(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure("validate", &format!("extends = 'research'\n{more}"));
    sandbox.write(".hermes/herma/evidence/facts.md", fs::read(sample("facts.md")).unwrap());
    sandbox
}

/// The decision on a call in a turn of its own, so that no budget runs out.
fn decide(sandbox: &Sandbox, tool: &str, input: Value) -> Value {
    let mut event = sandbox.before(tool, input.clone());
    event["extra"]["turn_id"] = json!(herma::engine::text::digest(input.to_string()));
    sandbox.send("validate", &event)
}

fn write(sandbox: &Sandbox, path: &str, content: &str) -> Value {
    decide(sandbox, "write_file", json!({"path": path, "content": content}))
}

#[test]
fn a_report_is_judged_and_a_draft_is_free() {
    let sandbox = research("");
    let invented = GOOD.replace("119.1", "911");
    assert_eq!(write(&sandbox, REPORT, GOOD), json!({}));
    assert_eq!(write(&sandbox, "draft.md", &invented), json!({}));
    assert_eq!(write(&sandbox, "~/research/reports-old/a.md", &invented), json!({}));

    fs::create_dir_all(sandbox.home.join("research/reports")).unwrap();
    std::os::unix::fs::symlink("../research/reports", sandbox.project.join("link")).unwrap();
    for path in [REPORT, "../research/./reports/2026/a.txt", "link/a.md"] {
        let decision = write(&sandbox, path, &invented);
        assert!(
            reason(&decision)
                .contains("REC 1: Caddy, line 3: \"911 MB\" is not in what it cites: F001 says"),
            "{decision}"
        );
    }
}

#[test]
fn a_patch_is_judged_on_its_result() {
    let sandbox = research("");
    let path = sandbox
        .write("research/reports/week.md", format!("\u{feff}{}", GOOD.replace('\n', "\r\n")));
    sandbox.configure("validate", "[evidence]\nreports = ['~/research/reports']");
    let replace = |old, new| {
        decide(&sandbox, "patch", json!({"path": path, "old_string": old, "new_string": new}))
    };
    let v4a = |body| {
        decide(
            &sandbox,
            "patch",
            json!({"mode": "patch", "patch": format!("*** Update File: {REPORT}\n{body}")}),
        )
    };

    assert_eq!(replace("119.1", "119"), json!({}));
    assert!(reason(&replace("MB", "GB")).contains("\"119.1 GB\""));
    assert!(reason(&replace("Edge  uses 119.1", "Edge uses 119")).contains("cannot be checked"));
    assert_eq!(v4a("-Verdict: trial\n+Verdict: watch"), json!({}));
    assert!(reason(&v4a("+It saves 40%.")).contains("\"40%\""));
}

#[test]
fn a_write_that_cannot_be_judged_is_refused() {
    let sandbox = research("");
    sandbox.write("research/reports/week.md", GOOD);
    sandbox.write("project/drafts/week.md", GOOD);
    let run = |command: &str| {
        decide(&sandbox, "terminal", json!({"command": command.replace("REPORT", REPORT)}))
    };
    for command in [
        "echo x > REPORT",
        "cd ~/research/reports && echo x >> week.md",
        "echo x | tee ~/research/reports/$(date +%F).md",
        "echo x > \"$BASE/reports/a.md\"",
        "cp drafts/week.md ~/research/reports/",
        "cp -r drafts/. ~/research/reports",
        "mv drafts/week.md REPORT",
        "ln -sf \"$PWD/drafts/week.md\" REPORT",
        "sed -i s/MB/GB/ ~/research/*/week.md",
        "ln -s ../d.md ~/research/reports/y.md",
        "cp -n drafts/week.md ~/research/reports/y",
        "wget -P ~/research/reports https://example.com/a.md",
        "tar xf a.tar -C ~/research/reports",
        "unzip a.zip -d ~/research/reports",
        "git mv drafts/week.md ~/research/reports/d.md",
        "some-converter drafts/week.md -o REPORT",
    ] {
        assert!(
            run(command)["reason"].as_str().is_some_and(|why| why.contains("cannot be checked")),
            "{command}"
        );
    }
    for command in [
        "cat REPORT",
        "ls -l ~/research/reports",
        "wc -l REPORT",
        "grep -r REC ~/research/reports",
        "mkdir -p ~/research/reports",
        "mkdir -p ~/research/reports/2026.12",
        "tar xf a.tar -C ~/research",
        "cp REPORT draft.md",
        "rm REPORT",
        "echo x > ~/research/notes.md",
        "herma evidence REPORT",
    ] {
        assert_eq!(run(command), json!({}), "{command}");
    }
    let folder = sandbox.home.join("research/reports");
    let execute = |code: String| decide(&sandbox, "execute_code", json!({"code": code}));
    for mode in ["w", "x"] {
        let decision = execute(format!("open('{}/a.md', '{mode}').write('x')", folder.display()));
        assert!(reason(&decision).contains("cannot be checked"), "{mode}");
    }
    assert_eq!(execute(format!("import os\nos.makedirs('{}')", folder.display())), json!({}));
    let moved = json!({"mode": "patch", "patch": "*** Move File: drafts/week.md -> ~/research/reports/new.md"});
    assert_eq!(decide(&sandbox, "patch", moved)["decision"], "block");
}

#[test]
fn without_its_evidence_no_report_is_written() {
    let sandbox = research("[evidence]\nfacts = 'gone.md'");
    assert!(reason(&write(&sandbox, REPORT, GOOD)).contains("gone.md does not exist"));
    assert_eq!(write(&sandbox, "draft.md", GOOD), json!({}));
}

#[test]
fn a_workflow_holds_the_final_answer_to_the_check() {
    let sandbox = research("[[workflow]]\nname = 'answer'\nevidence = true");
    let answer = |text: &str| {
        sandbox.send("validate", &json!({"hook_event_name": "llm_response", "session_id": "s1", "extra": {"text": text}}))
    };
    assert!(answer("Edge uses 5 GB [F001].")["message"].as_str().unwrap().contains("\"5 GB\""));
    assert_eq!(answer("Edge uses 119 MB [F001]."), json!({}));
}

#[test]
fn only_what_a_web_tool_fetched_or_returned_is_a_source() {
    let sandbox = Sandbox::new();
    let call = |tool, input, status, result| {
        sandbox.send("validate", &after(&sandbox.before(tool, input), status, result))
    };
    let url = |name| format!("https://example.com/{name}");
    let page = |name| json!({"url": url(name), "content": format!("see {}", url("no-linked")), "error": null});
    search(&sandbox, &[&url("found")]);
    call("web_extract", json!({"urls": [url("moved")]}), "ok", json!({"results": [page("page")]}));
    let partly =
        json!({"results": [{"url": url("no-404"), "content": "", "error": "404"}, page("other")]});
    call("web_extract", json!({"urls": [url("no-404"), url("other")]}), "ok", partly);
    call(
        "web_extract",
        json!({"urls": [url("no-blocked")]}),
        "blocked",
        json!({"error": "blocked"}),
    );
    call(
        "web_search",
        json!({"query": url("no-typed")}),
        "ok",
        json!({"success": true, "data": {"web": []}}),
    );
    call(
        "x_search",
        json!({"query": "q"}),
        "ok",
        json!({"success": true, "citations": [url("post")]}),
    );
    call(
        "browser_navigate",
        json!({"url": url("asked")}),
        "ok",
        json!({"success": true, "url": url("landed")}),
    );
    call(
        "browser_navigate",
        json!({"url": url("no-captcha")}),
        "ok",
        json!({"success": true, "bot_detection_warning": "w"}),
    );
    call(
        "terminal",
        json!({"command": "echo"}),
        "ok",
        json!({"output": url("no-echoed"), "exit_code": 0}),
    );
    let mut elsewhere = sandbox.before("web_extract", json!({}));
    elsewhere["session_id"] = json!("s2");
    sandbox.send("validate", &after(&elsewhere, "ok", json!({"results": [page("no-elsewhere")]})));

    let names = "found moved page other post asked landed no-404 no-blocked no-typed no-captcha no-echoed no-linked no-elsewhere";
    for name in names.split(' ') {
        let outcome = judge(&sandbox, format!("{GOOD}See {}.", url(name)));
        assert_eq!(reasons(&outcome).len(), usize::from(name.starts_with("no-")), "{name}");
    }
}

#[test]
fn what_a_subagent_fetched_counts_for_its_parent() {
    let sandbox = research("");
    let report = format!("{GOOD}It needs 20 MB (https://example.com/a).");
    assert!(reason(&write(&sandbox, REPORT, &report)).contains("was not fetched"));
    sandbox.send("validate", &json!({"hook_event_name": "subagent_start", "session_id": "s1", "extra": {"child_session_id": "child"}}));
    let mut fetch = sandbox.before("web_extract", json!({"urls": ["https://example.com/a"]}));
    fetch["session_id"] = json!("child");
    sandbox.send(
        "validate",
        &after(
            &fetch,
            "ok",
            json!({"results": [{"url": "https://example.com/a", "content": "Needs 20MB"}]}),
        ),
    );
    assert_eq!(write(&sandbox, REPORT, &report), json!({}));
}

#[test]
fn a_page_backs_only_the_numbers_that_stood_on_it() {
    let sandbox = Sandbox::new();
    let call = |tool, input, result| {
        sandbox.send("validate", &after(&sandbox.before(tool, input), "ok", result))
    };
    let url = |name| format!("https://example.com/{name}");
    let pages = [("a", "a secret plan of 1 GB"), ("landed", "2 GB")];
    let pages = pages.map(|(name, text)| json!({"url": url(name), "content": text}));
    call("web_extract", json!({"urls": [url("a"), url("moved")]}), json!({"results": pages}));
    call(
        "browser_navigate",
        json!({"url": url("b")}),
        json!({"success": true, "snapshot": "3 GB"}),
    );
    call("browser_snapshot", json!({"full": true}), json!({"success": true, "snapshot": "4 GB"}));

    for (name, sizes) in [("a", &[1][..]), ("moved", &[2]), ("b", &[3, 4])] {
        let passes = |size: &u8| {
            let report = format!("{GOOD}It needs {size} GB ({}).", url(name));
            reasons(&judge(&sandbox, report)).is_empty()
        };
        assert_eq!((1..=4).filter(passes).collect::<Vec<_>>(), sizes, "{name}");
    }
    let mut records = fs::read_dir(sandbox.hermes.join("herma/state/fetched")).unwrap();
    let record = fs::read_to_string(records.next().unwrap().unwrap().path()).unwrap();
    assert!(!record.contains("secret") && !record.contains("example"), "{record}");
}
