//! A command's arguments, told apart into options and operands.

mod order;
mod syntax;

use std::slice;

pub(crate) use syntax::{Reading, Syntax};

use crate::engine::budget;
use crate::engine::text::wildcard;
use crate::engine::value::marks::Marked;

/// How much of a list of options is searched in one step of the budget.
const LIST_BYTES_PER_STEP: usize = 4;

/// The values that switch an option off, in Go, Python and JavaScript.
const OFF: [&str; 8] = ["", "0", "f", "false", "n", "no", "none", "off"];

#[derive(Debug)]
pub(crate) struct Flag<'a> {
    /// With its dashes. A cluster gives one flag for each letter.
    pub name: String,
    pub value: Option<&'a str>,
    pub index: usize,
    /// It is known to take a value.
    valued: bool,
    /// It cannot be part of the value of an earlier letter in its cluster.
    certain: bool,
}

impl Flag<'_> {
    /// `wanted` is a name, or `--name=x*` for one with a value that matches.
    fn is(&self, wanted: &str) -> bool {
        let Some((name, pattern)) = wanted.split_once('=') else {
            return wildcard(wanted, &self.name);
        };
        let matches = |it: &str| wildcard(&pattern.to_lowercase(), &it.unglobbed().to_lowercase());
        self.name == name && self.value.is_some_and(matches)
    }

    /// Whether it is `--no-NAME` or `--noNAME` for the option `wanted`, or the start of that.
    fn negates(&self, wanted: &str) -> bool {
        let name = self.name.trim_start_matches('-').strip_prefix("no").unwrap_or_default();
        let name = name.trim_start_matches('-');
        wanted.starts_with('-')
            && !name.is_empty()
            && wanted.trim_start_matches('-').starts_with(name)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand<'a> {
    pub text: &'a str,
    pub index: usize,
    /// It follows an option that is not known to take a value, so it might be that value.
    pub doubtful: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Arguments<'a> {
    pub flags: Vec<Flag<'a>>,
    pub operands: Vec<Operand<'a>>,
    /// The index of `--`.
    pub separator: Option<usize>,
    /// The indexes of the options that may or may not take the next word.
    doubts: Vec<usize>,
}

impl<'a> Arguments<'a> {
    /// The flags, once it is paid for to hold each against the list of `names`.
    fn flags_against(&self, names: &str) -> slice::Iter<'_, Flag<'a>> {
        budget::charge(self.flags.len() * (1 + names.len() / LIST_BYTES_PER_STEP));
        self.flags.iter()
    }

    /// Whether any of `wanted`, separated by spaces or `|`, may be switched on.
    /// `--name=x*` asks for a value that matches.
    pub(crate) fn has(&self, wanted: &str) -> bool {
        alternatives(wanted).any(|wanted| {
            let is_off = |flag: &Flag| matches!(flag.value, Some("false" | "none"));
            self.flags_against(wanted)
                .any(|flag| flag.is(wanted) && (wanted.contains('=') || !is_off(flag)))
        })
    }

    /// Whether one of `wanted` is sure to be switched on, which is what an option must be to make
    /// a call safer. The last word on it counts: `--no-dry-run` or `--dry-run=0` takes it back.
    pub(crate) fn surely_has(&self, wanted: &str) -> bool {
        let says = |flag: &Flag| {
            let mut wanted = alternatives(wanted);
            if wanted.clone().any(|it| flag.is(it)) {
                return flag.certain.then(|| !self.is_switched_off(flag));
            }
            let has_other_value = |it: &str| it.split_once('=').is_some_and(|it| it.0 == flag.name);
            wanted.any(|it| flag.negates(it) || has_other_value(it)).then_some(false)
        };
        self.flags_against(wanted).rev().find_map(says).unwrap_or(false)
    }

    fn is_switched_off(&self, flag: &Flag) -> bool {
        match flag.value {
            Some(value) if flag.valued => matches!(value, "false" | "none"),
            Some(value) => value.has_unknown() || OFF.contains(&value.to_lowercase().as_str()),
            // JavaScript's parsers read `--dry-run false` as one.
            None => self.operand_after(flag).is_some_and(|next| next.text == "false"),
        }
    }

    fn operand_after(&self, flag: &Flag) -> Option<&Operand<'a>> {
        let at = self.operands.binary_search_by_key(&(flag.index + 1), |operand| operand.index);
        self.operands.get(at.ok()?)
    }

    /// Which of `names` was given last.
    pub(crate) fn last_of(&self, names: &str) -> Option<&str> {
        let mut given = self.flags_against(names).rev().map(|flag| flag.name.as_str());
        given.find(|given| alternatives(names).any(|name| name == *given))
    }

    /// The values given to any of `names`, in order.
    pub(crate) fn values(&self, names: &str) -> Vec<&'a str> {
        let named = |flag: &&Flag| alternatives(names).any(|name| name == flag.name);
        self.flags_against(names).filter(named).filter_map(|flag| flag.value).collect()
    }

    /// The last value given to any of `names`.
    pub(crate) fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub(crate) fn texts(&self) -> Vec<&'a str> {
        self.operands.iter().map(|operand| operand.text).collect()
    }

    /// Spells out the long options that are cut short. A program that does not allow that refuses
    /// the call, so this is right for any option that makes a call more harmful.
    pub(crate) fn complete<'k>(&mut self, known: impl Iterator<Item = &'k str> + Clone) {
        for flag in
            self.flags.iter_mut().filter(|flag| flag.name.len() > 3 && flag.name.starts_with("--"))
        {
            // `--force` is an option in its own right, not the start of `--force-with-lease`.
            let mut longer = known.clone().filter(|name| {
                name.strip_prefix(&flag.name).is_some_and(|rest| !rest.starts_with(['-', '*', '=']))
            });
            if !known.clone().any(|name| name == flag.name)
                && let Some(name) = longer.next()
            {
                flag.name = name.into();
            }
        }
    }
}

pub(crate) fn alternatives(list: &str) -> impl Iterator<Item = &str> + Clone {
    list.split(['|', ' ', '\n']).filter(|item| !item.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::value::marks::MarkedText;

    fn words(line: &str) -> Vec<MarkedText> {
        line.split(' ').map(Into::into).collect()
    }

    #[test]
    fn clusters_values_and_the_separator() {
        let words = words("-rfo out a --mode=x -tdir --dry-run=none -- -b");
        let parsed = Arguments::parse(&words, Syntax::valued("-o -t"));
        assert_eq!(parsed.texts(), ["a", "-b"]);
        assert_eq!(parsed.values("-o -t"), ["out", "dir"]);
        assert!(parsed.has("-R|-r") && parsed.has("--mode=x*") && !parsed.has("--dry-run -d"));
    }

    #[test]
    fn an_abbreviation_is_completed_but_a_whole_word_is_not() {
        let words = words("--har --force");
        let mut parsed = Arguments::parse(&words, Syntax::default());
        parsed.complete(["--hard", "--force-with-lease"].into_iter());
        assert!(parsed.has("--hard") && !parsed.has("--force-with-lease"));
    }

    #[test]
    fn only_a_program_that_allows_it_has_its_options_cut_short() {
        let words = words("--targ dir --dry a");
        let syntax = Syntax { switches: ["--dry-run", ""], ..Syntax::valued("--target") };
        let parsed = Arguments::parse(&words, Syntax { abbreviates: true, ..syntax });
        assert!(parsed.surely_has("--dry-run") && parsed.value("--target") == Some("dir"));
        assert!(!Arguments::parse(&words, syntax).surely_has("--dry-run"));
    }

    #[test]
    fn the_last_word_on_a_dry_run_counts() {
        let syntax = Syntax { switches: ["-v -n", ""], ..Syntax::default() };
        let is_dry = |line| Arguments::parse(&words(line), syntax).surely_has("-n --dry-run");
        for line in ["-vn", "--dry-run=client", "--no-dry-run -n", "--dry-run --no-color"] {
            assert!(is_dry(line), "{line}");
        }
        let others = "-Hnas|-n --no-dry|-n --no-n|--dry-run=0|--dry-run=False|--dry-run false";
        others.split('|').for_each(|line| assert!(!is_dry(line), "{line}"));
    }

    #[test]
    fn an_option_that_is_not_known_is_read_both_ways() {
        let (words, syntax) = (words("-a 1 -v -b 2 rm x"), Syntax::default().options_first());
        let first = |reading| Arguments::parse(&words, Syntax { reading, ..syntax }).texts()[0];
        let starts: Vec<_> = syntax.other_readings(&words).into_iter().map(first).collect();
        assert_eq!(starts, ["2", "rm", "1"]);
        assert_eq!(Syntax::valued("-a -b").other_readings(&words), []);
    }
}
