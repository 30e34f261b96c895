//! Following content from where it comes from to where it ends up.
//!
//! Reading a file gives a mark that stands for its content. The effect is decided by where that
//! mark lands: before the model, in another file, in a request, or in an interpreter.

use std::collections::HashMap;

use super::effect::Target;
use super::lowering::{Limit, Lowering, Step};
use super::verb::Verb;
use crate::engine::budget;
use crate::engine::value;
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN, is_unknown};

/// What an unknown mark stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The content of a file or variable, the environment, or a credential.
    Content(Target),
    /// The same, cut down to the names before each `=`.
    Names(Target),
    /// The answer from this URL.
    Fetched(MarkedText),
    /// Text that was decoded or rewritten on the way, and so could be anything.
    Rewritten,
    /// A list of all containers, or of processes picked by no more than a runtime's name.
    Processes,
}

#[derive(Default)]
pub(super) struct Origins {
    marks: HashMap<Origin, char>,
    origins: HashMap<char, Origin>,
}

impl Origins {
    /// The first marks above [`UNKNOWN`] are kept for constants.
    const FIRST: u32 = UNKNOWN as u32 + 16;

    pub(crate) fn mark(&mut self, origin: Origin) -> Step<char> {
        if let Some(mark) = self.marks.get(&origin) {
            return Ok(*mark);
        }
        let next = char::from_u32(Self::FIRST + self.marks.len() as u32);
        let mark =
            next.ok_or_else(|| Limit("it reads more than 65,000 files and variables".into()))?;
        self.marks.insert(origin.clone(), mark);
        self.origins.insert(mark, origin);
        Ok(mark)
    }

    /// Everything that `value` was made from.
    pub(crate) fn of(&self, value: &str) -> Vec<Origin> {
        if value.is_exact() {
            return Vec::new();
        }
        value.scrambled().chars().filter_map(|mark| self.origins.get(&mark)).cloned().collect()
    }
}

/// Where a command's output goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sink {
    Model,
    /// Into the capture with this index.
    Capture(usize),
}

impl Lowering<'_> {
    pub(super) fn mark(&mut self, origin: Origin) -> Step<MarkedText> {
        Ok(self.origins.mark(origin)?.into())
    }

    /// Writes to the current command's stdout.
    pub(super) fn print(&mut self, text: &str) -> Step {
        self.spend(text.len())?;
        match self.frame.stdout {
            Sink::Model => self.show(text),
            Sink::Capture(index) => {
                if let Some(capture) = self.captures.get_mut(index) {
                    budget::hold(capture.len() + text.len())?;
                    capture.push_str(text);
                }
            }
        }
        Ok(())
    }

    pub(super) fn print_line(&mut self, text: &str) -> Step {
        self.print(&format!("{text}\n"))
    }

    /// `text` reaches the model.
    pub(super) fn show(&mut self, text: &str) {
        self.deliver(text, |_| Verb::Show, None);
    }

    /// `text` is sent to `peer`.
    pub(super) fn upload(&mut self, text: &str, peer: &str) {
        self.deliver(text, |_| Verb::Upload, Some(peer));
    }

    /// `text` is sent to `peer` where a credential belongs, as in an auth header.
    pub(super) fn present(&mut self, text: &str, peer: &str) {
        self.deliver(text, |_| Verb::Present, Some(peer));
    }

    /// Reports what `verb` says for everything that `text` was read from.
    pub(super) fn deliver(
        &mut self,
        text: &str,
        verb: impl Fn(&Target) -> Verb,
        peer: Option<&str>,
    ) {
        for origin in budget::affordable(self.origins.of(text)) {
            match origin {
                Origin::Content(target) => self.emit_towards(verb(&target), target, peer),
                Origin::Names(target) => self.emit(Verb::ShowNames, target),
                Origin::Fetched(_) | Origin::Rewritten | Origin::Processes => {}
            }
        }
    }

    /// Walks `body`, and returns what it prints along with its outcome.
    pub(super) fn capture<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<(MarkedText, T)> {
        let index = self.captures.len();
        self.captures.push(MarkedText::new());
        let outcome = self.within(|frame| frame.stdout = Sink::Capture(index), body);
        Ok((self.captures.pop().unwrap_or_default(), outcome?))
    }

    /// Requests `url`, and returns the answer. Whatever the URL was made from is sent along.
    pub(super) fn request(&mut self, verb: Verb, url: &str) -> Step<MarkedText> {
        let url = url.unglobbed();
        // A variable that makes up the whole host is the address itself, not something sent to it.
        let after_host = url.trim_start_matches(is_unknown);
        let is_address = after_host.is_empty() || after_host.starts_with(['/', ':', '?']);
        self.upload(if is_address { after_host } else { &url }, &url);
        if let (Verb::Post, Some((_, service))) = (&verb, url.split_once("/api/services/")) {
            let details = value::line(&self.frame.command);
            self.home_service(service.split(['?', '#']).next().unwrap_or(service), &details);
        }
        self.emit(verb, Target::url(&url));
        self.mark(Origin::Fetched(url))
    }

    /// What a program makes of `input` in a way that is not followed.
    pub(super) fn rewritten(&mut self, input: &str) -> Step<MarkedText> {
        Ok(input.scrambled() + &self.mark(Origin::Rewritten)?)
    }

    /// What stands before the `=` of each line of `text`.
    pub(super) fn names_only(&mut self, text: &str) -> Step<MarkedText> {
        self.map_origins(text, |origin| match origin {
            Origin::Content(file @ Target::Path(_)) => Some(Origin::Names(file)),
            Origin::Content(Target::Environment(_)) => None,
            other => Some(other),
        })
    }

    /// `text` with each origin replaced by what `change` makes of it; `None` leaves only unknown text.
    pub(super) fn map_origins(
        &mut self,
        text: &str,
        change: impl Fn(Origin) -> Option<Origin>,
    ) -> Step<MarkedText> {
        let kept = self.origins.of(text).into_iter().filter_map(change);
        [Ok(UNKNOWN)].into_iter().chain(kept.map(|origin| self.origins.mark(origin))).collect()
    }
}
