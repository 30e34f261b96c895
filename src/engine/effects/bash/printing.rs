//! `echo` and `printf`, whose output is known exactly and may be someone's input.

use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::shell::escapes;
use crate::engine::value::marks::{MarkedText, is_mark};

impl Lowering<'_> {
    pub(in crate::engine::effects) fn echo(&mut self, arguments: &[MarkedText]) -> Step {
        let is_option = |word: &&MarkedText| {
            word.strip_prefix('-').is_some_and(|letters| {
                !letters.is_empty() && letters.chars().all(|c| "neE".contains(c))
            })
        };
        let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
        let (options, text) = (options.concat(), words.join(" "));
        self.print(&if options.contains('e') { decode_as_echo(&text) } else { text })?;
        self.print(if options.contains('n') { "" } else { "\n" })
    }

    pub(in crate::engine::effects) fn printf(&mut self, arguments: &[MarkedText]) -> Step {
        let arguments = arguments.strip_prefix(&["--".to_owned()]).unwrap_or(arguments);
        let Some((format, values)) = arguments.split_first() else { return Ok(()) };
        let mut values = values.iter();
        // The format is used again for as long as it takes values and there are any left.
        loop {
            let left = values.len();
            self.print(&fill(format, &mut values))?;
            if values.len() == 0 || values.len() == left {
                return Ok(());
            }
        }
    }
}

fn fill<'a>(format: &str, values: &mut impl Iterator<Item = &'a MarkedText>) -> MarkedText {
    let (mut output, mut rest) = (MarkedText::new(), format);
    while let Some((text, directive)) = rest.split_once('%') {
        output += &escapes::decode(text);
        let mut after = directive
            .trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.*".contains(c))
            .chars();
        let mut value = || values.next().map_or("", String::as_str);
        match after.next() {
            Some('%') | None => output.push('%'),
            Some('b') => output += &decode_as_echo(value()),
            Some('q') => output += &escapes::quote(value()),
            // What a value that is not known makes of the directive is not known either.
            Some(mark) if is_mark(mark) => output.extend([mark.to_string().as_str(), value()]),
            Some(_) => output += value(),
        }
        rest = after.as_str();
    }
    output + &escapes::decode(rest)
}

/// `echo` writes an octal escape with a leading zero and three more digits.
fn decode_as_echo(text: &str) -> MarkedText {
    escapes::decode(&text.replace(r"\01", r"\1").replace(r"\00", r"\0"))
}
