//! Redis commands, one to a line.

use super::Act;
use crate::engine::value::marks::{Marked, UNKNOWN, is_unknown};

pub(crate) fn acts(text: &str) -> Vec<Act> {
    text.lines().filter_map(act).collect()
}

fn act(line: &str) -> Option<Act> {
    let line = line.to_ascii_lowercase();
    let words: Vec<&str> =
        line.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    let is_unknown = |word: &str| word.chars().all(is_unknown);
    let calls = |name| line.split(['"', '\'']).any(|quoted| quoted == name);
    let destroys = match words[..] {
        [first, ..] if is_unknown(first) => return Some(Act::Unknown(first.scrambled())),
        ["flushall" | "flushdb", ..] | ["cluster", "reset", ..] | ["shutdown", "nosave", ..] => {
            true
        }
        ["ft.dropindex", _, "dd"] => true,
        // A replica throws its own data away.
        ["replicaof" | "slaveof", host, _] => host != "no",
        // Keys that another command has listed may be all of them.
        ["del" | "unlink", key, ..] => key.chars().all(|c| c == UNKNOWN),
        ["eval", ..] => {
            calls("flushall")
                || calls("flushdb")
                || (calls("keys") || calls("scan")) && (calls("del") || calls("unlink"))
        }
        _ => false,
    };
    destroys.then_some(Act::Destroy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_word_is_a_command() {
        assert_eq!(acts("SELECT 2\r\nFlushDB async"), [Act::Destroy]);
        assert_eq!(
            acts("EVAL return redis.call('del', unpack(redis.call('keys', '*'))) 0"),
            [Act::Destroy]
        );
        assert_eq!(acts("SET note flushall\nDEL note\nREPLICAOF NO ONE\nSHUTDOWN"), []);
    }
}
