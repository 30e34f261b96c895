//! Herma's executables, run in throwaway homes. One test executable, because each costs a link.
#![cfg(test)]

mod adversity;
mod evidence;
mod guard;
mod hosts;
mod install;
mod layers;
mod owner;
mod perception;
mod recall;
mod released;
mod replay;
mod research;
mod support;
mod undo;
mod validate;
