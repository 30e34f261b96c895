//! The `guard` executable, and the commands that show its work. No case is ever run.

mod bash;
mod budget;
mod cases;
mod code;
mod code_limits;
mod databases;
mod disks;
mod events;
mod explain;
mod masking;
mod memory;
mod policy;
mod project_keys;
mod scripts;
mod workspace;
pub(crate) mod world;
