//! What a call may do as well: another reading of its options, the command behind an unknown
//! program, the script behind a build tool.
//!
//! A guess can stop a call, but nothing else is built on it. It is no step of a workflow, and a
//! grant depends on it only if it is among the reasons for the stop.

use std::collections::BTreeMap;
use std::mem;

use super::effect::Effect;
use super::flow::Sink;
use super::lowering::{Lowering, Seen, Step};
use crate::engine::value::marks::Marked;

#[derive(Default)]
pub(super) struct Guesses {
    /// Only the guard has a use for them.
    pub wanted: bool,
    pub effects: Vec<Effect>,
    pub seen: Seen,
    /// A digest of each script that was read for a guess.
    pub scripts: BTreeMap<String, String>,
}

impl Lowering<'_> {
    /// Walks `body` as a guess. Of what it prints, only where that came from is passed on.
    pub(super) fn guess(&mut self, body: impl FnOnce(&mut Self) -> Step) -> Step {
        if self.frame.guessed {
            return self.guessed_output(body);
        }
        if !self.guesses.wanted {
            return Ok(());
        }
        let made_up = self.made_up;
        mem::swap(&mut self.scripts, &mut self.guesses.scripts);
        let outcome = self.within(|frame| frame.guessed = true, |this| this.guessed_output(body));
        mem::swap(&mut self.scripts, &mut self.guesses.scripts);
        self.made_up = made_up;
        outcome
    }

    fn guessed_output(&mut self, body: impl FnOnce(&mut Self) -> Step) -> Step {
        if self.frame.stdout == Sink::Model {
            return self.within(|_| {}, body);
        }
        let (output, ()) = self.capture(body)?;
        if self.origins.of(&output).is_empty() { Ok(()) } else { self.print(&output.scrambled()) }
    }
}
