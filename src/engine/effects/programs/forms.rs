//! Applying the forms of a program spec to one call.

use super::Call;
use super::fit::{Fit, fits};
use crate::engine::effects::bash::State;
use crate::engine::effects::effect::Target;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::spec::{FormEffect, Prints, Selector};
use crate::engine::effects::verb::Verb;
use crate::engine::packs::Hazard;
use crate::engine::path::is_sweeping;
use crate::engine::value::marks::{DEEP, FRESH, Marked, MarkedText, SOME, UNKNOWN};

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
        let mut known: Vec<Fit> = fits(call).collect();
        let likeliest = known.len();
        if !call.spec.does.is_empty() {
            for reading in self.other_readings(call)? {
                let comparing = known.len() * (16 + 4 * call.words.len());
                self.spend(super::cost_of(call.words) * call.spec.does.len() / 4 + comparing)?;
                let is_new = |fit: &Fit| !known.iter().any(|other| fit.does_the_same_as(other));
                let new: Vec<Fit> = fits(Call { reading, ..call }).filter(is_new).collect();
                if !new.is_empty() {
                    self.guess(|this| this.act_on_all(call, &new))?;
                }
                known.extend(new);
            }
        }
        known.truncate(likeliest);
        self.act_on_all(call, &known)
    }

    fn act_on_all(&mut self, call: Call, fits: &[Fit]) -> Step {
        let mut output = Output::default();
        fits.iter().try_for_each(|fit| self.act(call, fit, &mut output))?;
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
        // No shell has expanded a tilde in the spec's own path, or behind a prefix.
        let is_raw = |it: &Selector| matches!(it, Selector::Path(_) | Selector::Prefix(_));
        let expand =
            |path| if form.on.0.iter().any(is_raw) { self.expand_tilde(path) } else { path.into() };
        let selected: Vec<MarkedText> = fit.selected().into_iter().map(expand).collect();
        let (cwd, mut selected) =
            (state.cwd.as_str(), Vec::from_iter(selected.iter().map(String::as_str)));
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
        // If no known program stands behind a long option, that is likely to be its value.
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
