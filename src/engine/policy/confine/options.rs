//! The options that a listed program may have.
//!
//! `-s` takes no value, `-o=` takes any, and `-X=GET` one that matches, with `*` as a wildcard.

use super::{Refusal, refuse};
use crate::engine::effects::arguments::{Arguments, Flag, Syntax};
use crate::engine::packs::Hazard;
use crate::engine::text::wildcard;
use crate::engine::value::marks::{Marked, MarkedText};

/// Well below the length at which the parser stops reading a cluster of short options.
const MAX_CLUSTER: usize = 16;

/// `words` taken apart, if every option among them is `listed`.
pub(crate) fn parse<'w>(
    program: &str,
    listed: &str,
    words: &'w [MarkedText],
    options_first: bool,
) -> Result<Arguments<'w>, Refusal> {
    let listed = || listed.split_ascii_whitespace();
    let valued: Vec<&str> = listed().filter_map(|option| Some(option.split_once('=')?.0)).collect();
    let valued = valued.join(" ");
    // A program that has `-layout` takes no clusters.
    let is_word = |name: &str| name.len() > 2 && !name.starts_with("--");
    let single_dash = listed().filter_map(|option| option.split('=').next()).any(is_word);
    let syntax = Syntax { options_first, single_dash, ..Syntax::valued(&valued) };
    let parsed = Arguments::parse(words, syntax);
    let unlisted = parsed.flags.iter().enumerate().find(|(at, flag)| {
        parsed.flags.get(at + MAX_CLUSTER).is_some_and(|later| later.index == flag.index)
            || !listed().any(|option| admits(option, flag))
    });
    if let Some((_, Flag { name, value, .. })) = unlisted {
        let same = |option: &&str| option.split('=').next() == Some(name);
        let (given, allowed): (_, Vec<_>) = match value.filter(|_| listed().any(|it| same(&it))) {
            Some(value) => (format!("{name}={value}"), listed().filter(same).collect()),
            None => (name.clone(), listed().collect()),
        };
        let allowed = if allowed.is_empty() { "no option".into() } else { allowed.join(" ") };
        refuse(Hazard::UNLISTED_OPTION, format!("{given}; {program} may have {allowed}"))?;
    }
    // The agent names the files that a glob matches, and may name one `--pre=sh`.
    let mut judged = words.iter().take(match (options_first, parsed.operands.first()) {
        (true, Some(first)) => first.index + 1,
        _ => parsed.separator.unwrap_or(words.len()),
    });
    if let Some(glob) = judged.find(|word| word.starts_with_wildcard()) {
        refuse(Hazard::UNLISTED_OPTION, format!("{glob} could match an option; write ./{glob}"))?;
    }
    Ok(parsed)
}

fn admits(option: &str, flag: &Flag) -> bool {
    match (option.split_once('='), flag.value) {
        (None, None) => option == flag.name,
        (Some((name, pattern)), Some(value)) => {
            // A line break would let a header carry a second request.
            name == flag.name
                && !value.contains(['\r', '\n'])
                && !value.has_wildcard()
                && (pattern.is_empty() || wildcard(&pattern.to_lowercase(), &value.to_lowercase()))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(line: &str) -> bool {
        let words: Vec<MarkedText> = line.split(' ').map(Marked::globbed).collect();
        parse("get", "-s -L --out= -o= -X=GET -H=Accept:*", &words, false).is_ok()
    }

    #[test]
    fn clusters_and_values_are_read_as_the_program_reads_them() {
        for line in ["-sL a", "-so -K a", "--out=a", "-XGET", "-H accept:x", "./*", "-- -K *"] {
            assert!(passes(line), "{line}");
        }
        let long = format!("-{}K", "s".repeat(70));
        for line in [
            "-sK a",
            "a -K",
            "--ou a",
            "-XPOST",
            "-s=1",
            "-o",
            "*",
            "-o a*",
            "-H accept:\nx",
            &long,
        ] {
            assert!(!passes(line), "{line}");
        }
    }
}
