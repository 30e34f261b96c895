//! What a hook hands back.

use crate::event::Decision;

/// A decision, and bookkeeping that waits until it is out and so cannot change it.
pub struct Answer<'a> {
    pub decision: Decision,
    pub(super) afterwards: Vec<Box<dyn FnOnce() + 'a>>,
}

impl<'a> Answer<'a> {
    pub fn then(mut self, bookkeeping: impl FnOnce() + 'a) -> Self {
        self.afterwards.push(Box::new(bookkeeping));
        self
    }
}

impl From<Decision> for Answer<'_> {
    fn from(decision: Decision) -> Self {
        Self { decision, afterwards: Vec::new() }
    }
}
