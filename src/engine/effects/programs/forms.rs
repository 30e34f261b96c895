//! Applying the forms of a program spec to one call.

use super::Call;
use crate::engine::effects::arguments::{Arguments, Operand, Syntax, alternatives};
use crate::engine::effects::bash::State;
use crate::engine::effects::effect::Target;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::spec::{Form, FormEffect, Prints, Selector};
use crate::engine::effects::verb::Verb;
use crate::engine::packs::Hazard;
use crate::engine::path::is_sweeping;
use crate::engine::text::wildcard;
use crate::engine::value::marks::{DEEP, FRESH, Marked, MarkedText, SOME, UNKNOWN};

/// No command's name has more words than this.
const MAX_LEADING_WORDS: usize = 10;

/// A form that fits a call.
struct Fit<'c> {
    form: &'c Form,
    /// Its operands are those after the form's words.
    parsed: Arguments<'c>,
    /// The arguments from a wrapped command's name on.
    command: &'c [MarkedText],
    state: State,
}

/// What the forms have to say about the program's output.
#[derive(Default)]
struct Output {
    /// What it read or fetched, if not stdin.
    source: Option<MarkedText>,
    files: Vec<(MarkedText, MarkedText)>,
    /// A wrapped command has printed already.
    delegated: bool,
}

impl Lowering<'_> {
    pub(super) fn forms(&mut self, call: Call) -> Step {
        let mut output = Output::default();
        for fit in fits(call) {
            self.act(call, &fit, &mut output)?;
        }
        if output.delegated {
            return Ok(());
        }
        if call.spec.prints == Prints::Unknown && call.spec.analyser.is_none() {
            self.mention(call.words, call.cwd())?;
        }
        let printed = self.output_of(call.spec.prints, output.source)?;
        if output.files.is_empty() {
            return self.print(&printed);
        }
        output.files.iter().try_for_each(|(cwd, path)| self.store(Verb::Write, cwd, path, &printed))
    }

    pub(super) fn output_of(
        &mut self,
        prints: Prints,
        source: Option<MarkedText>,
    ) -> Step<MarkedText> {
        let explicit = source.is_some();
        let input = source.unwrap_or_else(|| self.frame.stdin.to_string());
        Ok(match prints {
            Prints::Nothing => MarkedText::new(),
            Prints::Name => format!("{FRESH}\n"),
            Prints::Input => input,
            Prints::Selection => selection(&input),
            Prints::Rewrite => self.rewritten(&input)? + "\n",
            Prints::Unknown | Prints::Facts if explicit => input.scrambled() + "\n",
            Prints::Unknown => {
                self.map_origins(&input, |origin| {
                    Some(origin).filter(|origin| matches!(origin, Origin::Fetched(_)))
                })? + "\n"
            }
            Prints::Facts => format!("{UNKNOWN}\n"),
        })
    }

    fn act(&mut self, call: Call, fit: &Fit, output: &mut Output) -> Step {
        let Fit { form, parsed, state, .. } = fit;
        let (cwd, mut selected) = (state.cwd.as_str(), fit.selected());
        if matches!(
            form.effect,
            FormEffect::Save | FormEffect::Verb(Verb::Upload | Verb::Write | Verb::Create)
        ) {
            // `s3://bucket/key` is no file here.
            selected.retain(|path| !path.contains("://"));
        }
        let tree = form.tree.contains("always") || parsed.has(form.tree.as_str());
        match &form.effect {
            FormEffect::Wrap | FormEffect::Shell => {
                output.delegated = true;
                let machine = parsed.operands.first().map_or(call.name, |operand| operand.text);
                return match form.remote {
                    true => self.remotely(machine, |this, there| {
                        this.delegate(fit, &Call { state: there, ..call }.moved(parsed))
                    }),
                    false => self.delegate(fit, state),
                };
            }
            FormEffect::Print => {
                for path in selected {
                    *output.source.get_or_insert_default() += &self.content(cwd, path, tree)?;
                }
            }
            FormEffect::PrintToken => {
                output.source = Some(self.mark(Origin::Content(Target::token(&call.line())))?)
            }
            FormEffect::Fetch => {
                for url in selected {
                    *output.source.get_or_insert_default() += &self.request(Verb::Request, url)?;
                }
            }
            FormEffect::Send => self.deliver(&selected.concat(), |_| Verb::Upload, None),
            FormEffect::Connect => {
                let address = format!("tcp://{}", selected.join(":"));
                self.upload(&self.frame.stdin.clone(), &address);
                output.source = Some(self.request(Verb::Post, &address)?);
            }
            FormEffect::Save => output.files.extend(
                selected
                    .iter()
                    .filter(|path| **path != "-")
                    .map(|path| (cwd.into(), (*path).into())),
            ),
            FormEffect::Sql | FormEffect::SqlFile | FormEffect::Redis | FormEffect::Mongo => {
                let mut texts = super::owned(&selected);
                if form.effect == FormEffect::SqlFile {
                    texts = selected
                        .iter()
                        .map(|path| self.content(cwd, path, false))
                        .collect::<Step<_>>()?;
                }
                if form.on.0.contains(&Selector::Stdin) {
                    texts.push(format!("\n{}", self.take_stdin()));
                }
                self.database(&form.effect, &texts, state)?;
            }
            FormEffect::Verb(verb) if verb.is_special() && form.on.0.is_empty() => {
                self.report_command(verb.clone(), &call.line(), state)?
            }
            FormEffect::Verb(verb @ (Verb::Request | Verb::Post)) => {
                selected.iter().try_for_each(|url| self.request(verb.clone(), url).map(drop))?;
            }
            FormEffect::Verb(verb) if form.picks => {
                let some_below = |folder: &&str| format!("{folder}/{DEEP}/{SOME}");
                selected
                    .iter()
                    .map(some_below)
                    .try_for_each(|path| self.touch(verb.clone(), cwd, &path, false))?;
            }
            FormEffect::Verb(verb) => {
                selected
                    .iter()
                    .filter(|path| **path != "-")
                    .try_for_each(|path| self.touch(verb.clone(), cwd, path, tree))?;
                if form.on.0.contains(&Selector::Stdin) {
                    self.deliver(&self.frame.stdin.clone(), |_| verb.clone(), None);
                }
            }
        }
        Ok(())
    }

    fn delegate(&mut self, fit: &Fit, state: &State) -> Step {
        if fit.form.effect == FormEffect::Shell {
            let code = match (fit.takes_the_rest(), fit.command) {
                (true, []) => self.take_stdin().to_string(),
                (true, words) => words.join(" "),
                (false, _) => fit.selected().join("\n"),
            };
            return self.shell(&code, &[], state);
        }
        self.wrapped(fit.command, state)?;
        // An option that the spec does not list may have taken a value, and then the command starts later.
        let after_long_option =
            fit.parsed.flags.last().is_some_and(|flag| flag.name.starts_with("--"));
        if let [first, rest @ ..] = fit.command
            && after_long_option
            && fit.parsed.operands.iter().take(fit.form.skip + 1).any(|operand| operand.doubtful)
            && self.specs_of(first)?.is_empty()
        {
            self.wrapped(rest, state)?;
        }
        Ok(())
    }

    /// Reports a named effect on the folder that a call works in.
    pub(super) fn report_in(&mut self, hazard: Hazard, cwd: &str) -> Step {
        self.touch_at(hazard.into(), self.locate(cwd, ".", Links::Follow))
    }
}

/// Some lines of `text`: where it lists everything in a folder, only some of that is left.
fn selection(text: &str) -> MarkedText {
    if !text.has_wildcard() {
        return text.into();
    }
    let narrow = |line: &str| match line.strip_suffix(line.file_name()) {
        Some(folder) if is_sweeping(line.file_name()) => format!("{folder}{SOME}\n"),
        _ => format!("{line}\n"),
    };
    text.split(['\n', '\0']).filter(|line| !line.is_empty()).map(narrow).collect()
}

fn fits<'c>(call: Call<'c>) -> impl Iterator<Item = Fit<'c>> {
    let plain = call.parse();
    call.spec.does.iter().filter_map(move |form| {
        let mut parsed = match form.valued.as_str() {
            "" if leading(&form.words.iter().collect::<Vec<_>>(), &plain.operands).is_none() => {
                return None;
            }
            more => Arguments::parse(
                call.words,
                Syntax { valued: [call.spec.valued.as_str(), more], ..call.syntax() },
            ),
        };
        parsed.operands.drain(..leading(&form.words.iter().collect::<Vec<_>>(), &parsed.operands)?);
        let mut fit = Fit { form, parsed, command: &[], state: State::default() };
        if fit.takes_the_rest() {
            let start = match form.on.0.contains(&Selector::Separator) {
                true => fit.parsed.separator? + 1,
                false => fit
                    .parsed
                    .operands
                    .get(form.skip)
                    .map_or(call.words.len(), |operand| operand.index),
            };
            fit.parsed.flags.retain(|flag| flag.index < start);
            fit.command = call.words.get(start..)?;
        }
        fit.state = call.moved(&fit.parsed);
        fit.holds(call).then_some(fit)
    })
}

/// How many operands the form's words take up, if they match.
fn leading(words: &[&str], operands: &[Operand]) -> Option<usize> {
    let Some((word, later_words)) = words.split_first() else { return Some(0) };
    let operands = operands.get(..MAX_LEADING_WORDS).unwrap_or(operands);
    if *word == "**" {
        return (0..=operands.len())
            .find_map(|skipped| Some(skipped + leading(later_words, operands.get(skipped..)?)?));
    }
    let (operand, later) = operands.split_first()?;
    let taken = is_any_of(word, operand.text).then(|| leading(later_words, later)).flatten();
    Some(1 + taken.or_else(|| leading(words, later).filter(|_| operand.doubtful))?)
}

fn is_any_of(patterns: &str, text: &str) -> bool {
    text.len() < 1024 && {
        let text = text.unglobbed().to_lowercase();
        alternatives(patterns).any(|pattern| wildcard(&pattern.to_lowercase(), &text))
    }
}

impl<'c> Fit<'c> {
    fn takes_the_rest(&self) -> bool {
        matches!(self.form.effect, FormEffect::Wrap | FormEffect::Shell)
            && self.form.on.0.iter().all(|selector| *selector == Selector::Separator)
    }

    fn holds(&mut self, call: Call) -> bool {
        let form = self.form;
        let present = |parsed: &Arguments, wanted: &str| {
            alternatives(wanted).any(|wanted| match wanted.starts_with('-') {
                true => parsed.has(wanted),
                false => parsed.operands.iter().any(|operand| is_any_of(wanted, operand.text)),
            })
        };
        let only_reads = matches!(
            form.effect,
            FormEffect::Print | FormEffect::Fetch | FormEffect::Verb(Verb::Read | Verb::Show)
        );
        // BSD tools take a late `--help` for a file, so it excuses only what is not done to files.
        let asks_for_help =
            matches!(form.effect, FormEffect::PrintToken | FormEffect::Verb(Verb::Hazard(_)))
                && self.parsed.has("--help -help");
        let excused = asks_for_help || !only_reads && self.parsed.has(call.spec.harmless.as_str());
        if excused || form.without.iter().any(|unwanted| present(&self.parsed, unwanted)) {
            return false;
        }
        self.parsed.complete(alternatives(form.with.as_str()).chain(form.tree.iter()));
        form.with.iter().all(|wanted| present(&self.parsed, wanted))
            && form.operands.is_none_or(|wanted| wanted == (self.parsed.operands.len() > form.skip))
            && (form.env.as_str().is_empty()
                || form.env.iter().any(|name| call.state.assigned.contains(name)))
            && (form.effect != FormEffect::Shell
                || self.takes_the_rest()
                || !self.selected().is_empty())
    }

    /// The arguments that the form's `on` selects.
    fn selected(&self) -> Vec<&'c str> {
        let operands = self.parsed.texts();
        let select = |selector: &'c Selector| -> Vec<&'c str> {
            let all = operands.iter().copied();
            match selector {
                Selector::Operands => all.collect(),
                Selector::First => all.take(1).collect(),
                Selector::Second => all.skip(1).take(1).collect(),
                Selector::Rest => all.skip(1).collect(),
                Selector::Last => all.rev().take(1).collect(),
                Selector::AllButLast => all.take(operands.len().saturating_sub(1)).collect(),
                Selector::Stdin | Selector::Separator => Vec::new(),
                Selector::Option(name) => self.parsed.values(name),
                Selector::Prefix(prefix) => {
                    all.filter_map(|operand| operand.strip_prefix(prefix)).collect()
                }
                Selector::Path(path) => vec![path],
            }
        };
        let selected: Vec<_> = self.form.on.0.iter().flat_map(select).collect();
        if selected.is_empty() {
            self.form.default.as_deref().into_iter().collect()
        } else {
            selected
        }
    }
}
