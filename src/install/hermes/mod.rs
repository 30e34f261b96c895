//! Wiring Herma into a Hermes profile.

mod advice;
mod bridge;
mod consent;
mod doctor;
mod plan;
pub(crate) mod research;
mod settings;
mod wiring;

pub(crate) use advice::{RESTART, warnings};
pub(crate) use doctor::{examine, is_present};
pub(crate) use plan::{install, uninstall};
pub(crate) use wiring::Wiring;
