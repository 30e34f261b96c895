//! A command's arguments, told apart into options and operands.

use crate::engine::text::wildcard;
use crate::engine::value::marks::{Marked, MarkedText};

/// How a program spells its options.
#[derive(Clone, Copy, Default)]
pub(crate) struct Syntax<'a> {
    /// Lists of the options that take a value, with spaces between them.
    pub valued: [&'a str; 2],
    pub single_dash: bool,
    /// Options end at the first operand, as they do for a wrapper or an interpreter.
    pub options_first: bool,
}

impl<'a> Syntax<'a> {
    pub(crate) fn valued(options: &'a str) -> Self {
        Self { valued: [options, ""], ..Self::default() }
    }

    pub(crate) fn options_first(self) -> Self {
        Self { options_first: true, ..self }
    }

    fn takes_value(&self, option: &str) -> bool {
        self.valued
            .iter()
            .flat_map(|list| list.split_ascii_whitespace())
            .any(|listed| listed == option)
    }
}

#[derive(Debug)]
pub(crate) struct Flag<'a> {
    /// With its dashes. A cluster gives one flag for each letter.
    pub name: String,
    pub value: Option<&'a str>,
    pub index: usize,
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
}

impl<'a> Arguments<'a> {
    pub(crate) fn parse(words: &'a [MarkedText], syntax: Syntax) -> Self {
        let mut parsed = Self::default();
        let mut words = words.iter().map(String::as_str).enumerate();
        while let Some((index, word)) = words.next() {
            let options_over =
                parsed.separator.is_some() || (syntax.options_first && !parsed.operands.is_empty());
            if options_over || !word.starts_with('-') || word == "-" {
                let doubtful = parsed
                    .flags
                    .last()
                    .is_some_and(|flag| flag.index + 1 == index && flag.value.is_none());
                parsed.operands.push(Operand { text: word, index, doubtful });
            } else if word == "--" {
                parsed.separator = Some(index);
            } else if word.starts_with("--")
                || syntax.single_dash
                || (word.len() > 2 && syntax.takes_value(word))
            {
                let (name, value) =
                    word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
                // Where one dash will do, two do as well.
                let name =
                    if syntax.single_dash && name.starts_with("--") { &name[1..] } else { name };
                let value =
                    value.or_else(|| syntax.takes_value(name).then(|| Some(words.next()?.1))?);
                parsed.flags.push(Flag { name: name.into(), value, index });
            } else {
                // No program has more short options, and a longer word is a value or prose.
                for (at, letter) in word.char_indices().skip(1).take(64) {
                    let (name, rest) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
                    let value = match rest.strip_prefix('=').filter(|value| !value.is_empty()) {
                        Some(value) => Some(value),
                        None if !syntax.takes_value(&name) => None,
                        None if rest.is_empty() => words.next().map(|(_, value)| value),
                        None => Some(rest),
                    };
                    parsed.flags.push(Flag { name, value, index });
                    if value.is_some() {
                        break;
                    }
                }
            }
        }
        parsed
    }

    /// Whether any of `wanted`, separated by spaces or `|`, is switched on.
    /// `--name=x*` asks for a value that matches.
    pub(crate) fn has(&self, wanted: &str) -> bool {
        alternatives(wanted).any(|wanted| {
            self.flags.iter().any(|flag| match wanted.split_once('=') {
                Some((name, pattern)) => {
                    flag.name == name
                        && flag.value.is_some_and(|value| {
                            wildcard(&pattern.to_lowercase(), &value.unglobbed().to_lowercase())
                        })
                }
                None => {
                    wildcard(wanted, &flag.name) && !matches!(flag.value, Some("false" | "none"))
                }
            })
        })
    }

    /// The values given to any of `names`, in order.
    pub(crate) fn values(&self, names: &str) -> Vec<&'a str> {
        let named = |flag: &&Flag| alternatives(names).any(|name| name == flag.name);
        self.flags.iter().filter(named).filter_map(|flag| flag.value).collect()
    }

    /// The last value given to any of `names`.
    pub(crate) fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub(crate) fn texts(&self) -> Vec<&'a str> {
        self.operands.iter().map(|operand| operand.text).collect()
    }

    /// Spells out the long options that are cut short, as GNU tools and git allow.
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
}
