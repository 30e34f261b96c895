//! The research preset and the weekly review, through the real executables.

mod install;
mod preset;
