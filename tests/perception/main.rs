//! `perception-context` and `herma perception`, against servers that the tests start.
#![cfg(test)]

#[path = "../support/mod.rs"]
mod support;

mod allow;
mod consent;
mod fetch;
mod health;
mod markers;
mod owner;
mod preview;
mod projection;
mod remapping;
mod self_report;
mod service;
