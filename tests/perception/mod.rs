//! `perception-context` and `herma perception`, against servers that the tests start.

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
