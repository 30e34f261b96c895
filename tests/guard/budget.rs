//! Small calls that would be large jobs. No case is ever run.

use std::cell::OnceCell;
use std::time::SystemTime;

use herma::engine::context::{Context, History, Start};
use herma::engine::effects::{Action, Language};
use herma::engine::machine::FakeMachine;
use herma::engine::policy::{Call, Policy, judge};
use herma::engine::redact::Redactor;
use herma::engine::value::Value;

/// The reason for the stop; empty if there is none. Memory far past the budget ends the process.
fn reason(action: Action, history: &dyn History) -> String {
    let context = Context {
        machine: &FakeMachine::default().with_file("/home/me/project/.git/HEAD", ""),
        history,
        credentials: &Default::default(),
        start: &Start::at("/home/me", "/home/me/project"),
    };
    let (input, actions) = (&serde_json::Value::Null, vec![action]);
    let call = Call { actions, ..Call::opaque("test", input) };
    judge(&call, &Policy::default(), &context).unwrap().reason
}

fn shell(command: &str) -> String {
    reason(Action::Shell { command: Value::literal(command), folder: None }, &())
}

fn python(source: &str) -> String {
    reason(Action::Code { language: Language::Python, source: Value::literal(source) }, &())
}

/// A command that leaves `text` in `$a`, 2 to the power of `times` over.
fn doubled(text: &str, times: usize) -> String {
    format!("a='{text}'; {}", r#"a="$a$a"; "#.repeat(times))
}

#[track_caller]
fn assert_refused(reason: &str) {
    let names_limit = ["100,000 commands", "MiB"].iter().any(|limit| reason.contains(limit));
    assert!(reason.contains("Rule past-limit") && names_limit, "{reason}");
}

#[test]
fn a_deep_path_is_judged_by_where_it_starts() {
    assert_eq!(shell(&(doubled("a/", 13) + "mkdir -p {a,b}{a,b}/$a")), "");
    assert!(shell(&(doubled("a/", 13) + "echo >> /etc/$a/b")).contains("system-files"));
}

#[test]
fn a_folder_above_one_that_the_call_makes_is_there() {
    assert_eq!(shell("mkdir -p new/a/b; cd new/a; rm -rf *"), "");
    assert!(shell("mkdir -p new/ab; cd new/a; rm -rf *").contains("wipe-workspace"));
}

#[test]
fn many_operands_are_refused() {
    let operands = (0..100).map(|n| format!(" {n}{}", "{a,b}".repeat(12)));
    assert_refused(&shell(&format!("rm{}", operands.collect::<String>())));
}

#[test]
fn a_request_that_nobody_could_read_is_refused() {
    let deletes =
        |braces| format!("{}rm ~/{}\"$a\"", doubled("password=x ", 8), "{a,b}".repeat(braces));
    assert!(shell(&deletes(4)).contains("delete-outside"));
    assert_refused(&shell(&deletes(10)));
}

#[test]
fn many_pieces_are_refused() {
    let long = format!("a = 'a,'\n{}", "a = a + a\n".repeat(20));
    assert_refused(&python(&(long + &"a.split(',')\n".repeat(300))));
}

#[test]
fn copies_of_a_shells_variables_are_paid_for() {
    assert_refused(&shell(&(doubled("a", 20) + &"(b=1); ".repeat(5000))));
}

#[test]
fn one_step_cannot_multiply_a_value() {
    let short = "a".repeat(500);
    assert_refused(&shell(&format!("{}b={short}; echo ${{b//a/$a}}", doubled("a", 20))));
    let braces = "{}".repeat(1000);
    assert_refused(&shell(&format!("{}find $a -exec echo {braces} ';'", doubled("a", 15))));
}

#[test]
fn matching_that_allocates_nothing_is_paid_for() {
    let short = "a".repeat(500);
    assert_refused(&shell(&format!("{}b={short}; echo ${{b##*$a}}", doubled("a", 19))));
}

#[test]
fn a_scanner_that_reads_ahead_pays_for_it() {
    assert_refused(&python(&"\\\n".repeat(30_000)));
    assert_eq!(python(&format!("a = '{}'; b = 1", "é€😀".repeat(1000))), "");
}

#[test]
fn what_is_too_long_to_follow_hides_no_value_that_it_runs() {
    let functions = (0..20).map(|n| format!("f{}() {{ f{n}; f{n}; }}; ", n + 1));
    let command = format!("TOKEN=reboot; {}f20; $TOKEN", functions.collect::<String>());
    assert_eq!(Redactor::new(&Default::default()).text(&command), command);
}

/// Takes more memory than the budget has, once a rule asks it something.
struct Hoarder(OnceCell<Vec<u8>>);

impl History for Hoarder {
    fn was_downloaded(&self, _: &str) -> bool {
        false
    }

    fn claim_covers(&self, _: &str, _: SystemTime) -> bool {
        false
    }

    fn saving_failed(&self) -> bool {
        !self.0.get_or_init(|| Vec::with_capacity(100 << 20)).is_empty()
    }
}

#[test]
fn a_call_whose_effects_cannot_all_be_judged_is_not_allowed() {
    let delete = || Action::Remove { path: Value::literal("a.txt") };
    assert_eq!(reason(delete(), &()), "");
    assert_refused(&reason(delete(), &Hoarder(OnceCell::new())));
}
