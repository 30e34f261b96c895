//! The `guard` hook: is this call safe under the owner's policy?

mod address;
mod answer;
mod case;
mod confine;
pub mod examples;
mod explanation;
mod facts;
mod judge;
mod lint;
mod made;
mod places;
mod policy;
mod reason;
pub mod reference;
mod rule;
mod sample;
mod scene;
mod scope;
mod secrecy;
mod service;
mod territory;
mod work;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

pub use case::{Case, Guard, Ruling};
pub use explanation::Explanation;
pub use judge::Finding;
pub use rule::Verdict;
pub use sample::SampleMachine;

use crate::home::Home;
use crate::hook::{Hook, OnFault};
use crate::host::tools;
use crate::machine::ThisMachine;
use crate::store::audit;
use crate::text;

pub const HOOK: Hook = Hook {
    name: "guard",
    about: "Stops destructive tool calls. A Hermes Agent hook: one JSON event on stdin, one decision on stdout.

Example:
  echo '{\"tool_name\":\"terminal\",\"tool_input\":{\"command\":\"rm -rf /\"}}' | guard",
    on_fault: OnFault::Block,
    deadline: Duration::from_secs(15),
    answer: answer::answer,
    blocked_by_fault: |cause| audit::fault("guard", cause),
};

/// What `extends` can name, and the policy that each adds to the built-in packs.
pub const PRESETS: &[(&str, &str)] =
    &[("standard", ""), ("research", include_str!("../../hooks/presets/guard/research.toml"))];

/// Checks `text` as the config that is or will be saved at `path`.
pub fn check_config(text: &str, path: &Path, _: &Home) -> Result<()> {
    for rule in policy::Policy::parse(text, path)?.rules {
        let expression = rule.matches.as_deref().map(regex::Regex::new).transpose();
        expression.with_context(|| {
            format!("{}: `matches` of the rule `{}` is wrong", path.display(), rule.id)
        })?;
    }
    Ok(())
}

/// Whether the policy lets an agent that started beside `path` write or add to it unasked.
pub fn may_write(home: &Home, path: &Path) -> Result<bool> {
    let guard = Guard::load(&HOOK.setup(home))?;
    let file = if path.is_dir() { path.join("new") } else { path.into() };
    let call = tools::terminal(&format!("echo >> {}", text::quoted(&file.to_string_lossy())));
    let verdict =
        guard.rule_on(call, path.parent().unwrap_or(path), &ThisMachine::default())?.verdict;
    Ok(verdict == Verdict::Allow
        || verdict == Verdict::Ask && guard.policy.mode == policy::Mode::Shadow)
}

pub fn is_in_shadow_mode(home: &Home) -> bool {
    Guard::load(&HOOK.setup(home)).is_ok_and(|guard| guard.policy.mode == policy::Mode::Shadow)
}
