//! Everything that is particular to Hermes Agent: its wire format, tools and field names.

pub mod coerce;
pub mod edit;
pub mod patch;
pub mod process;
pub mod scripting;
pub mod tools;
pub mod turns;
pub mod web;
pub mod wire;
