//! Putting requests before the owner on Discord. Only `herma approvals sync` comes here; no hook does.

mod client;
mod message;
mod rate_limit;
mod settings;
mod sync;

pub(crate) use client::{Client, is_lasting};
pub(crate) use settings::{Settings, check_config};
pub(crate) use sync::{Round, rehearse, sync};
