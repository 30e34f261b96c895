//! Counting the failures that come in a row within one turn.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub id: String,
    pub rejections: Streak,
    pub tool_errors: Streak,
    /// The last accepted call was `respond`, so the text that follows only repeats it.
    pub responded: bool,
}

impl Turn {
    /// Starts clean if `id` names another turn. An event without one belongs to the current turn.
    pub(crate) fn enter(&mut self, id: &str) {
        if !id.is_empty() && id != self.id {
            *self = Self { id: id.into(), ..Self::default() };
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Streak {
    pub count: u32,
    /// The model response that failed last.
    response: String,
}

impl Streak {
    /// The calls of one response count once: the model wrote them all before it saw any nudge.
    pub fn extend(&mut self, response: &str) -> u32 {
        if response.is_empty() || response != self.response {
            self.count = self.count.saturating_add(1);
            response.clone_into(&mut self.response);
        }
        self.count
    }

    pub fn end(&mut self) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_response_counts_once_and_a_new_turn_starts_clean() {
        let mut turn = Turn::default();
        turn.enter("one");
        assert_eq!(["a", "a", "b", "", ""].map(|id| turn.rejections.extend(id)), [1, 1, 2, 3, 4]);
        for (id, left) in [("", 4), ("one", 4), ("two", 0)] {
            turn.enter(id);
            assert_eq!(turn.rejections.count, left);
        }
    }
}
