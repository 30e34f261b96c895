//! The research preset and the weekly review, through the real executables.
#![cfg(test)]

mod install;
mod preset;
#[path = "../support/mod.rs"]
mod support;
