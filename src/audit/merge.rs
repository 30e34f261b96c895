//! Showing a call once, though each hook that it passed has logged it.

use std::collections::VecDeque;

use super::{Kind, Line};

/// The lines of one call lie no further apart than this, even among parallel calls.
const WINDOW: usize = 64;

/// Drops a line that only says that a call passed, if another hook has a line about that call.
#[derive(Default)]
pub(crate) struct Merger {
    waiting: VecDeque<Line>,
}

fn only_passes(line: &Line) -> bool {
    matches!(line.verdict, Kind::Allow | Kind::Paused) && line.unsaved.is_empty()
}

fn is_same_call(one: &Line, other: &Line) -> bool {
    one.hook != other.hook
        && (&one.session, &one.call, &one.tool, &one.input)
            == (&other.session, &other.call, &other.tool, &other.input)
}

impl Merger {
    /// Takes a line, and gives an earlier one once nothing can come that it would be merged with.
    pub(crate) fn push(&mut self, line: Line) -> Option<Line> {
        // Hooks run in turn, so an earlier line of the guard's is about an earlier call.
        let earlier =
            self.waiting.iter().rposition(|it| it.hook != "guard" && is_same_call(it, &line));
        if let Some(at) = earlier.filter(|at| self.waiting.get(*at).is_some_and(only_passes)) {
            self.waiting.remove(at);
        }
        // The coding agents run their hooks all at once, so the guard's line may come first.
        let is_late = !line.host.is_empty() && line.hook != "guard" && only_passes(&line);
        if is_late && self.waiting.iter().any(|it| is_same_call(it, &line)) {
            return None;
        }
        self.waiting.push_back(line);
        if self.waiting.len() > WINDOW { self.waiting.pop_front() } else { None }
    }

    pub(crate) fn rest(&mut self) -> impl Iterator<Item = Line> {
        self.waiting.drain(..)
    }
}
