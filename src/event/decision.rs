//! What a hook tells the host.

use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum Decision {
    /// No objection and nothing to add.
    Pass,
    Block(String),
    /// A block that the owner can lift, by approving the request with this code.
    Ask {
        reason: String,
        code: String,
    },
    /// What the model gets in the place of a call's result.
    Replace(String),
    /// The host is to ask the owner itself, with this reason.
    Prompt(String),
    /// Text for the model to read along with the user's message.
    Context(String),
    /// Sends the model back to work with this message.
    Continue(String),
    /// Tool calls that the model wrote as text.
    Calls(Vec<RescuedCall>),
}

impl Decision {
    /// Whether the call may run without coming before the hook again.
    pub(crate) fn may_run(&self) -> bool {
        matches!(self, Self::Pass | Self::Prompt(_))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RescuedCall {
    pub name: String,
    pub arguments: Map<String, Value>,
}
