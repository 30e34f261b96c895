//! Recognising credentials: by a variable's name, by the values in secret files, and by shape.
//!
//! Everything here runs on every tool call, so it is linear in the text and compiles no pattern.

mod credentials;
pub mod dotenv;
mod encodings;
mod files;
mod masking;
mod names;
pub(in crate::engine) mod shapes;
pub(in crate::engine) mod spans;
pub(in crate::engine) mod tokens;
mod values;

pub use credentials::Credentials;
pub(crate) use credentials::{Origin, Secret};
pub(crate) use files::{Layout, holds_credential, secrets_in, settings_in, starts_private_key};
pub(in crate::engine) use masking::is_hidden;
pub(crate) use masking::{MASK, masked_tokens};
pub(crate) use names::{is_plain_setting, is_secret_name};
pub(in crate::engine) use values::{is_path, is_random};
