//! Keeping the owner's uncommitted work before a call, and bringing it back. `docs/undo.md` has the rules.
//!
//! ```text
//! before a call:  saver → named targets, and once a turn the net → writer → store
//! herma undo:     selection → plan → restore
//! ```
//!
//! The store holds *objects*, which are contents named by their digest, and *saves*, which say what
//! some paths held at one moment. All paths are spelt, so any name can be kept.

mod activity;
mod eviction;
mod named;
mod net;
mod objects;
mod plan;
mod record;
mod refs;
mod restore;
mod saver;
mod scan;
mod selection;
mod stat_cache;
mod store;
mod timesheet;
mod usage;
mod writer;

pub(crate) use plan::{Plan, Step};
pub(crate) use record::{Content, Occasion, Save, Unsaved};
pub(crate) use restore::{Restored, restore};
pub(crate) use saver::Saver;
pub(crate) use selection::Selection;
pub(crate) use store::UndoStore;
pub(crate) use timesheet::Ended;
