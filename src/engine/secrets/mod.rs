//! Recognising credentials: by a variable's name, by the values in Hermes's `.env`, and by shape.
//!
//! Everything here runs on every tool call, so it is linear in the text and compiles no pattern.

mod credentials;
pub mod dotenv;
mod encodings;
mod files;
mod names;
mod redact;
mod shapes;
mod values;

pub use credentials::Credentials;
pub(crate) use files::{holds_credential, starts_private_key};
pub(crate) use names::{is_plain_setting, is_secret_name};
pub(crate) use redact::MASK;
