//! The `guard` executable, and the commands that show its work. No case is ever run.
#![cfg(test)]

#[path = "../support/mod.rs"]
mod support;

mod bash;
mod cases;
mod events;
mod explain;
mod memory;
mod policy;
mod scripts;
mod workspace;
mod world;
