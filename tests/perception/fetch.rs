//! A service that is down, slow or wrong never holds up the reply.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use predicates::str::contains;
use serde_json::json;

use super::owner::{ALLOW, HOOK, Owner, SENDER, assert_says, save, turn};
use super::service::{ok, sample, sample_with};

#[track_caller]
fn assert_nothing(owner: &Owner, why: &str) {
    assert_eq!(owner.context(), None, "{why}");
    assert_says(&owner.preview(&[]), why);
}

#[test]
fn one_plain_request_that_carries_nothing_of_the_turn() {
    let mut owner = Owner::new();
    assert!(owner.context().is_some());
    let [request] = owner.service.stop().try_into().unwrap();
    let mut lines: Vec<_> = request.lines().collect();
    lines.sort_unstable();
    let host = format!("host: {}", owner.service.address);
    assert_eq!(
        lines,
        ["GET /api/perception HTTP/1.1", "accept: application/json", &host, "user-agent: herma"]
    );
}

#[test]
fn a_service_that_has_stopped() {
    let mut owner = Owner::new();
    owner.service.stop();
    assert_nothing(&owner, "Humon gave no usable answer");
}

#[test]
fn a_service_that_never_answers_gets_350_ms_by_default() {
    let owner = Owner::new();
    let endpoint = owner.service.endpoint();
    save(&owner.sandbox, &format!("enabled = true\nendpoint = '{endpoint}'\n{ALLOW}"));
    owner.service.behave(|stream| stream.read(&mut [0]).map(drop));
    assert_nothing(&owner, "longer than 350 ms");
}

#[test]
fn one_deadline_covers_a_slow_drip_and_cannot_be_raised_above_a_second() {
    let owner = Owner::new();
    let endpoint = owner.service.endpoint();
    let config = format!("enabled = true\nendpoint = '{endpoint}'\ntimeout_ms = 9000\n{ALLOW}");
    save(&owner.sandbox, &config);
    // Each answer is valid in the end. The first stalls in its head and the second in its body.
    for pause in [50, 4] {
        owner.service.behave(move |stream| {
            ok(sample().to_string()).into_iter().try_for_each(|byte| {
                thread::sleep(Duration::from_millis(pause));
                stream.write_all(&[byte])
            })
        });
        assert_nothing(&owner, "longer than 1000 ms");
    }
}

#[test]
fn a_body_may_have_128_kib_and_no_more() {
    let owner = Owner::new();
    let padded = |size: usize| {
        let body = sample().to_string();
        ok(" ".repeat(size - body.len()) + &body)
    };
    owner.service.send(padded(128 << 10));
    assert!(owner.context().is_some());
    owner.service.send(padded((128 << 10) + 1));
    assert_nothing(&owner, "limit of 131072 bytes");
    owner.service.behave(|stream| {
        stream.write_all(b"HTTP/1.0 200 OK\r\n\r\n")?;
        loop {
            stream.write_all(&[b' '; 8192])?;
        }
    });
    assert_nothing(&owner, "limit of 131072 bytes");
}

#[test]
fn every_framing_of_http_gives_the_same_block() {
    let owner = Owner::new();
    let (expected, body) = (owner.context().unwrap(), sample().to_string());
    let chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
    for answer in [
        format!("HTTP/1.0 200 OK\r\n\r\n{body}").into_bytes(),
        format!("{chunked}{:x}\r\n{body}\r\n0\r\n\r\n", body.len()).into_bytes(),
        ok(format!("\u{feff}{body}\r\n")),
    ] {
        owner.service.send(answer);
        assert_eq!(owner.context().unwrap(), expected);
    }
}

#[test]
fn an_answer_that_is_no_object_with_a_timestamp() {
    let owner = Owner::new();
    for (answer, why) in [
        (Vec::new(), "no usable answer"),
        (b"hello\r\n\r\n".to_vec(), "no usable answer"),
        (format!("HTTP/1.0 500 Oops\r\n\r\n{}", sample()).into_bytes(), "status is 500"),
        (ok("<html>"), "not JSON"),
        (ok("[".repeat(100_000)), "not JSON"),
        (ok(b"\xff"), "not UTF-8"),
        (ok(json!([sample()]).to_string()), "not a JSON object"),
        (ok("{}"), "timestamp at /generated_at"),
        (ok(r#"{"generated_at": "today"}"#), "timestamp at /generated_at"),
    ] {
        owner.service.send(answer);
        assert_nothing(&owner, why);
    }
}

#[test]
fn stale_and_future_samples() {
    let owner = Owner::new();
    let aged = |age: i64| sample_with("/generated_at", json!(Timestamp::now().as_second() - age));
    for age in [240, -50] {
        assert_says(&owner.context_from(&aged(age)).unwrap(), "freshness: fresh\n");
    }
    for (age, why) in [(-120, "in the future"), (302, "stale")] {
        owner.service.serve(&aged(age));
        assert_nothing(&owner, why);
    }
    owner.add_settings("max_age_seconds = 900");
    assert_says(&owner.context().unwrap(), "freshness: older\n");
}

#[test]
fn a_redirect_is_not_followed() {
    let mut owner = Owner::new();
    let location = owner.service.endpoint();
    owner.service.send(format!("HTTP/1.0 302 Found\r\nLocation: {location}?2\r\n\r\n"));
    assert_nothing(&owner, "status is 302");
    assert_eq!(owner.service.stop().len(), 2, "one from the hook and one from the preview");
}

#[test]
fn a_proxy_in_the_environment_is_not_used() {
    let owner = Owner::new();
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    proxy.set_nonblocking(true).unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    let variables = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"].map(|name| (name, &url));
    let mut hook = owner.sandbox.command(HOOK);
    hook.envs(variables).write_stdin(turn("discord", SENDER).to_string());
    hook.assert().success().stdout(contains("energy: low"));
    assert_eq!(proxy.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
