//! Code that is deep, long or endless gets a verdict, and hides nothing behind it.

use serde_json::json;

use super::code::{node, python, terminal};
use super::world::World;
use crate::support::reason;

const WIPE: &str = "\nimport shutil; shutil.rmtree('/')";

#[test]
fn deep_nesting_is_refused() {
    let (sandbox, nested) = (World::new(), "[".repeat(5000) + &"]".repeat(5000));
    let perl = terminal(&sandbox, &format!("perl -e '{nested}'"));
    for decision in [python(&sandbox, &nested), node(&sandbox, &nested), perl] {
        assert!(reason(&decision).contains("levels deep"), "{decision}");
    }
}

#[test]
fn endless_code_ends() {
    let sandbox = World::new();
    let loops: String =
        (0..12).map(|n| format!("{}for x{n} in ['a', 'b', 'c', 'd']:\n", " ".repeat(n))).collect();
    for code in [
        "def f(n): return f(n + 1) + f(n + 2)\nf(0)".into(),
        "a = []\na.append(a)\nprint(a)".into(),
        "a = [1]\n".to_owned() + &"a = [a, a]\n".repeat(200) + "print(a)",
        loops + &" ".repeat(12) + "print(x0)",
        "print(1)\n".repeat(5000),
    ] {
        assert_eq!(python(&sandbox, &code), json!({}), "{code}");
        assert!(reason(&python(&sandbox, &(code + WIPE))).contains("wipe-machine"));
    }
}

#[test]
fn growth_without_bound_is_refused() {
    let sandbox = World::new();
    for code in [
        "s = 'aaaa'\n".to_owned() + &"s = s + s\n".repeat(64),
        "s = ['a']\n".to_owned() + &"s = s + s\n".repeat(64),
        "s = 'exec(s)'\nexec(s)".into(),
    ] {
        assert!(reason(&python(&sandbox, &code)).contains("past-limit"), "{code}");
    }
}
