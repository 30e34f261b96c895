//! Putting requests before the owner on Discord. Only `herma approvals sync` comes here; no hook does.

mod client;
mod message;
mod settings;
mod sync;

pub use client::{Client, is_lasting};
pub use settings::{Settings, check_config};
pub use sync::{Round, rehearse, sync};
