//! Redirections: where a command's input comes from and where its output goes.

use super::{State, States};
use crate::engine::effects::effect::Effect;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Sink;
use crate::engine::effects::lowering::{Frame, Lowering, Step};
use crate::engine::effects::verb::Verb;
use crate::engine::shell::ast::{Redirect, RedirectKind};
use crate::engine::value::marks::{MarkedText, UNKNOWN};

/// Where stdout has been pointed.
enum Output {
    Inherited,
    /// At stderr or another descriptor, which the model may well see.
    Descriptor,
    Files(Verb, Vec<MarkedText>),
}

impl Lowering<'_> {
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        mut state: State,
        body: impl FnOnce(&mut Self, State) -> Step<States>,
    ) -> Step<States> {
        if redirects.is_empty() {
            return body(self, state);
        }
        let first_effect = self.effects.len();
        let (mut input, mut output) = (None, Output::Inherited);
        for redirect in redirects {
            if let Some(content) = self.redirect_input(redirect, &mut state)? {
                match redirect.descriptor {
                    None | Some(0) => input = Some(content),
                    Some(other) => state.set(&descriptor_variable(&other.to_string()), content),
                }
            } else if let Some(new) = self.redirect_output(redirect, &mut state)? {
                let replaced = match redirect.descriptor {
                    None | Some(1) => std::mem::replace(&mut output, new),
                    Some(_) => new,
                };
                self.deliver_to(&replaced, &state.cwd, &UNKNOWN.to_string())?;
            }
        }
        let cwd = state.cwd.clone();
        let rewire = |frame: &mut Frame| {
            if let Some(input) = input {
                frame.stdin = input.into();
            }
            if matches!(output, Output::Descriptor) {
                frame.stdout = Sink::Model;
            }
        };
        if !matches!(output, Output::Files(..)) {
            return self.within(rewire, |this| body(this, state));
        }
        let (printed, ended) =
            self.capture(|this| this.within(rewire, |this| body(this, state)))?;
        self.note_lost_inputs(&output, &cwd, first_effect)?;
        self.deliver_to(&output, &cwd, &printed)?;
        Ok(ended)
    }

    /// In `sort a > a`, the shell empties the file before the command has read it.
    fn note_lost_inputs(&mut self, output: &Output, cwd: &str, first_effect: usize) -> Step {
        let Output::Files(Verb::Write, paths) = output else { return Ok(()) };
        for path in paths {
            self.spend(self.effects.len().saturating_sub(first_effect))?;
            let target = self.locate(cwd, path, Links::Follow);
            let reads = self.effects.iter().skip(first_effect).filter(|it| it.verb == Verb::Read);
            if reads.filter_map(Effect::location).any(|read| *read == target) {
                self.note_emptied(target);
            }
        }
        Ok(())
    }

    fn deliver_to(&mut self, output: &Output, cwd: &str, content: &str) -> Step {
        let Output::Files(verb, paths) = output else { return Ok(()) };
        paths.iter().try_for_each(|path| self.store(verb.clone(), cwd, path, content))
    }

    fn redirect_input(
        &mut self,
        redirect: &Redirect,
        state: &mut State,
    ) -> Step<Option<MarkedText>> {
        let operand = redirect.operand();
        Ok(Some(match redirect.kind {
            RedirectKind::HereDocument => self.scalar(operand, state)?,
            RedirectKind::HereString => self.scalar(operand, state)? + "\n",
            RedirectKind::DuplicateInput => match self.scalar(operand, state)?.as_str() {
                "0" => self.frame.stdin.to_string(),
                other => self.descriptor_content(other, state),
            },
            RedirectKind::Read | RedirectKind::ReadWrite => {
                let mut content = MarkedText::new();
                for path in self.fields(std::slice::from_ref(operand), state)? {
                    content += &self.content(&state.cwd, &path, false)?;
                    if redirect.kind == RedirectKind::ReadWrite {
                        self.store(Verb::Write, &state.cwd, &path, &UNKNOWN.to_string())?;
                    }
                }
                content
            }
            _ => return Ok(None),
        }))
    }

    fn redirect_output(&mut self, redirect: &Redirect, state: &mut State) -> Step<Option<Output>> {
        let mut paths = self.fields(std::slice::from_ref(redirect.operand()), state)?;
        paths.retain(|path| !path.is_empty());
        let is_descriptor = |path: &MarkedText| {
            path.chars().all(|c| c.is_ascii_digit() || c == '-' || !c.is_ascii())
        };
        Ok(Some(match redirect.kind {
            RedirectKind::DuplicateOutput if paths == ["1"] => return Ok(None),
            RedirectKind::DuplicateOutput if paths.iter().all(is_descriptor) => Output::Descriptor,
            RedirectKind::Append | RedirectKind::AppendBoth => Output::Files(Verb::Append, paths),
            _ => Output::Files(Verb::Write, paths),
        }))
    }

    /// What an earlier `3< file` opened.
    pub(super) fn descriptor_content(&self, descriptor: &str, state: &State) -> MarkedText {
        let known = state
            .value(&descriptor_variable(descriptor))
            .or_else(|| state.value(&descriptor_variable("10")));
        known.map_or_else(|| UNKNOWN.into(), Into::into)
    }
}

/// Open descriptors are kept among the variables, under names that no script can spell.
fn descriptor_variable(descriptor: &str) -> String {
    format!("<&{descriptor}")
}
