//! What the owner's policy says to a call.
//!
//! A [`Policy`] is `guard.toml` on top of the built-in packs. [`judge`] lowers the call to effects
//! and holds each against the rules about its verb. A rule applies if its conditions hold: facts
//! such as `workspace`, and places such as `build-output`. The strictest [`Verdict`] wins.
//!
//! | Part | Job |
//! |---|---|
//! | `file`, `rule`, `undo`, `lint` | Reading a policy, and refusing one with a mistake |
//! | `facts/` | Answering conditions, each only when a rule gets to it |
//! | `confine/` | Default-deny: whatever `[confine]` does not list becomes an effect |
//! | `findings`, `reason` | The rules that apply, and what the model is told |
//! | `approval_target`, `narrowing`, `fingerprint`, `exception` | What an owner's yes covers |
//! | `allowance` | What would spare them the question |
//!
//! ```
//! use herma::engine::context::{Context, Start};
//! use herma::engine::policy::{Call, Policy, Verdict, judge};
//! use herma::engine::{effects::Action, machine::FakeMachine, value::Value};
//!
//! let policy = Policy::parse("protected = ['~/project/docs']", "guard.toml".as_ref())?;
//! let context = Context {
//!     machine: &FakeMachine::default(),
//!     history: &(),
//!     credentials: &Default::default(),
//!     start: &Start::at("/home/me", "/home/me/project"),
//! };
//! let call = Call {
//!     tool: "remove",
//!     common_name: "remove",
//!     input: &serde_json::Value::Null,
//!     actions: vec![Action::Remove { path: Value::literal("docs/a.md") }],
//!     edits: Vec::new(),
//!     background: false,
//!     incidentals: &[],
//! };
//! let judgement = judge(&call, &policy, &context)?;
//!
//! assert_eq!(judgement.verdict, Verdict::Block);
//! assert_eq!(judgement.findings[0].rule.id, "protected-path");
//! # anyhow::Ok(())
//! ```

mod allowance;
mod approval_target;
mod confine;
mod elsewhere;
mod exception;
mod facts;
mod file;
mod findings;
mod fingerprint;
mod judge;
mod lint;
mod narrowing;
mod reason;
mod rule;
mod undo;

pub(crate) use allowance::{Allowance, sparing};
pub(crate) use approval_target::{approval_target, bare_target};
pub(crate) use elsewhere::Elsewhere;
pub(crate) use facts::{CACHE_MARKERS, Fact, Facts, Holds, Keep};
pub use file::Policy;
pub(crate) use file::{Mode, PRESETS};
pub use findings::Finding;
pub(crate) use fingerprint::fingerprint;
pub use judge::{Call, Judgement, judge};
pub use rule::Verdict;
pub(crate) use rule::{Example, Pack, Rule};
pub(crate) use undo::UndoSettings;
