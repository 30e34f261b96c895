//! From words to the values that a program receives.

use super::State;
use super::simple::is_name;
use crate::engine::budget;
use crate::engine::effects::Gap;
use crate::engine::effects::lowering::{Limit, Lowering, Step};
use crate::engine::shell::ast::{Part, Word};
use crate::engine::shell::{self, braces};
use crate::engine::value::marks::{DEEP, FRESH, Marked, MarkedText, SOME, STAR, UNKNOWN};

pub(super) const DEFAULT_SEPARATORS: &str = " \t\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Split into fields, with live globs.
    Fields,
    /// One value, as it is.
    Scalar,
    /// One value, with live globs.
    Pattern,
}

/// The fields so far. The last one is still open to more text, if it has been begun.
pub(super) struct Fields {
    pub mode: Mode,
    closed: Vec<MarkedText>,
    open: Option<MarkedText>,
}

impl Fields {
    fn new(mode: Mode) -> Self {
        Self { mode, closed: Vec::new(), open: None }
    }

    fn push_quoted(&mut self, text: &str) {
        self.open.get_or_insert_default().push_str(text);
    }

    fn push_bare(&mut self, text: &str) {
        match self.mode {
            Mode::Scalar => self.push_quoted(text),
            _ if !text.contains(['*', '?', '[', '(']) => self.push_quoted(text),
            _ => self.push_quoted(
                &with_extended_globs(text)
                    .globbed()
                    .replace(&format!("{STAR}{STAR}/"), &format!("{DEEP}/")),
            ),
        }
    }

    fn close(&mut self) {
        self.closed.extend(self.open.take());
    }

    /// The items that a substitution gave.
    pub(crate) fn push_items(&mut self, items: &[MarkedText], quoted: bool, state: &State) {
        let separators = state.value("IFS").unwrap_or(DEFAULT_SEPARATORS);
        for (index, item) in items.iter().enumerate() {
            match self.mode {
                _ if index == 0 => {}
                Mode::Fields => self.close(),
                _ => self.push_quoted(" "),
            }
            if quoted {
                self.push_quoted(item);
            } else if self.mode != Mode::Fields {
                self.push_bare(item);
            } else if budget::affords(item.len() * (separators.len() / 64)) {
                let pieces = item.split(|c| separators.contains(c));
                for (index, piece) in budget::affordable(pieces).enumerate() {
                    if index > 0 {
                        self.close();
                    }
                    if !piece.is_empty() {
                        self.push_bare(piece);
                    }
                }
            }
        }
    }
}

/// `@(a|b)` and its kin pick some of a folder's names.
fn with_extended_globs(text: &str) -> MarkedText {
    let group = text
        .find('(')
        .filter(|open| text[..*open].ends_with(['?', '*', '+', '@', '!']))
        .zip(text.rfind(')'));
    match group {
        Some((open, close)) if open < close => {
            format!("{}{SOME}{}", &text[..open - 1], &text[close + 1..])
        }
        _ => text.into(),
    }
}

impl Lowering<'_> {
    pub(super) fn fields(&mut self, words: &[Word], state: &mut State) -> Step<Vec<MarkedText>> {
        let mut fields = Fields::new(Mode::Fields);
        for word in words {
            if !braces::has_braces(word) {
                self.word(&word.parts, &mut fields, state)?;
                continue;
            }
            let too_many =
                || Limit(format!("its braces expand to more than {} words", braces::MAX_WORDS));
            for parts in braces::expand(word).ok_or_else(too_many)? {
                self.word(&parts, &mut fields, state)?;
            }
        }
        Ok(fields.closed)
    }

    pub(super) fn scalar(&mut self, word: &Word, state: &mut State) -> Step<MarkedText> {
        self.single(&word.parts, Mode::Scalar, state)
    }

    pub(super) fn single(
        &mut self,
        parts: &[Part],
        mode: Mode,
        state: &mut State,
    ) -> Step<MarkedText> {
        let mut fields = Fields::new(mode);
        self.word(parts, &mut fields, state)?;
        Ok(fields.closed.pop().unwrap_or_default())
    }

    fn word(&mut self, parts: &[Part], fields: &mut Fields, state: &mut State) -> Step {
        self.spend(16)?;
        self.unclosed_word(parts, fields, state)?;
        fields.close();
        Ok(())
    }

    pub(super) fn unclosed_word(
        &mut self,
        parts: &[Part],
        fields: &mut Fields,
        state: &mut State,
    ) -> Step {
        if let [Part::Bare(text), rest @ ..] = parts
            && let Some((before, folder, after)) = self.tilde(text, rest.is_empty(), state)
        {
            fields.push_quoted(&format!("{before}{folder}"));
            fields.push_bare(after);
            return self.parts(rest, false, fields, state);
        }
        self.parts(parts, false, fields, state)
    }

    /// Finds a tilde at the start of a word, or after the `=` of one that looks like an assignment.
    fn tilde<'t>(
        &self,
        text: &'t str,
        whole_word: bool,
        state: &State,
    ) -> Option<(&'t str, MarkedText, &'t str)> {
        let (before, rest) = text.split_once('~')?;
        let assigns = before.strip_suffix('=').is_some_and(is_name);
        let end = rest
            .find('/')
            .or(whole_word.then_some(rest.len()))
            .filter(|_| before.is_empty() || assigns)?;
        let folder = match &rest[..end] {
            "" => state.value("HOME").filter(|home| !home.is_empty()).unwrap_or(self.home()).into(),
            "+" => state.cwd.clone(),
            "-" => state.value("OLDPWD").map_or_else(|| UNKNOWN.into(), Into::into),
            user => self.expand_tilde(&format!("~{user}")),
        };
        Some((before, folder, &rest[end..]))
    }

    pub(super) fn parts(
        &mut self,
        parts: &[Part],
        quoted: bool,
        fields: &mut Fields,
        state: &mut State,
    ) -> Step {
        for part in parts {
            let size_before = fields.open.as_ref().map_or(0, String::len);
            match part {
                Part::Bare(text) if !quoted => fields.push_bare(text),
                Part::Bare(text) | Part::Quoted(text) => fields.push_quoted(text),
                Part::DoubleQuoted(inner) if inner.is_empty() => fields.push_quoted(""),
                Part::DoubleQuoted(inner) => self.parts(inner, true, fields, state)?,
                Part::Parameter(parameter) => self.parameter(parameter, quoted, fields, state)?,
                Part::Command(script) => {
                    let output = self.substitute(script, state)?;
                    fields.push_items(&[without_repeats(&output)], quoted, state);
                }
                Part::Process { writes, script } => {
                    let path = self.made_up_path("/dev/fd");
                    if *writes {
                        self.subshell(state, |this, state| this.script(script, vec![state]))?;
                        self.consumers.insert(path.clone(), script.clone());
                    } else {
                        let output = self.substitute(script, state)?;

                        self.written.insert((self.frame.site.clone(), path.clone()), output);
                    }
                    fields.push_quoted(&path);
                }
                Part::Arithmetic(expression) => {
                    self.arithmetic(expression, state)?;
                    fields.push_quoted(&FRESH.to_string());
                }
                Part::Malformed(error) => self
                    .report(Gap::Unparsable, format!("in backticks or a here-document: {error}")),
            }
            let size = fields.open.as_ref().map_or(0, String::len);
            self.spend(size.saturating_sub(size_before))?;
            budget::hold(size)?;
        }
        Ok(())
    }

    /// Runs the substitutions in an expression. The variables that it assigns become some number.
    pub(super) fn arithmetic(&mut self, expression: &Word, state: &mut State) -> Step {
        let text = self.scalar(expression, state)?;
        self.calculate(&text, state)
    }

    pub(super) fn calculate(&mut self, text: &str, state: &mut State) -> Step {
        self.subscripts(text, state)?;
        if text.contains('=') || text.contains("++") || text.contains("--") {
            let names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            for name in names.filter(|name| is_name(name)) {
                if state
                    .value(name)
                    .is_none_or(|value| value.is_empty() || value.parse::<i64>().is_ok())
                {
                    state.set(name, FRESH.into());
                }
            }
        }
        Ok(())
    }

    /// Where bash takes text as a number or a name, it runs the substitution in `a[$(…)]`, quoted or not.
    pub(super) fn subscripts(&mut self, text: &str, state: &mut State) -> Step {
        self.spend(text.len() / 64)?;
        let subscript = text
            .split_once('[')
            .filter(|(name, _)| is_name(name.rsplit([' ', '=', '+']).next().unwrap_or(name)));
        if let Some((_, rest)) = subscript
            && let Some((inside, _)) = rest.rsplit_once(']')
            && (inside.contains("$(") || inside.contains('`'))
            && !text.contains('\n')
            && let Ok(word) = shell::parse_expansions(inside)
        {
            self.within(|frame| frame.borrowed = true, |this| this.scalar(&word, state))?;
        }
        Ok(())
    }
}

/// A substitution's output. One line that several paths through it each printed is that line once.
fn without_repeats(output: &str) -> MarkedText {
    let output = output.trim_end_matches('\n');
    let first = output.split('\n').next().unwrap_or_default();
    if output.split('\n').all(|line| line == first) { first } else { output }.into()
}
