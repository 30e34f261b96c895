//! What a hook tells the host.

use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// No objection and nothing to add.
    Pass,
    Block(String),
    /// Text for the model to read along with the user's message.
    Context(String),
    /// Sends the model back to work with this message.
    Continue(String),
    /// Tool calls that the model wrote as text.
    Calls(Vec<RescuedCall>),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RescuedCall {
    pub name: String,
    pub arguments: Map<String, Value>,
}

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
