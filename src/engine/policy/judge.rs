//! One call before the policy: what it would do, and the verdict on that.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::Value as Json;

use super::facts::Facts;
use super::{Finding, Policy, Verdict, bare_target, findings, reason};
use crate::engine::budget;
use crate::engine::context::Context;
use crate::engine::edit::Edit;
use crate::engine::effects::{
    Action, Effect, Gap, Lowered, Target, lower_with_guesses, size_of_actions,
};
use crate::engine::packs::Hazard;
use crate::engine::secrets::Credentials;
use crate::engine::value::Value;

/// What it costs for each byte of a target to redact, fingerprint and store a request to the owner.
const ASKING_COST: usize = 24;

pub struct Call<'a> {
    pub tool: &'a str,
    /// The tool's name on every host.
    pub common_name: &'a str,
    /// As the model wrote it.
    pub input: &'a Json,
    /// What it asks for, by the host's knowledge of its tools and then by the owner's.
    pub actions: Vec<Action>,
    /// The text that a file tool would leave in each file, if that is certain.
    pub edits: Vec<Edit<'a>>,
    /// Its command is left running.
    pub background: bool,
    /// The arguments that only say how to wait and report.
    pub incidentals: &'a [&'a str],
}

impl<'a> Call<'a> {
    /// A call of which nothing is understood.
    pub fn opaque(tool: &'a str, input: &'a Json) -> Self {
        let (actions, edits) = Default::default();
        Self { tool, common_name: tool, input, actions, edits, background: false, incidentals: &[] }
    }
}

#[must_use]
pub struct Judgement {
    pub verdict: Verdict,
    /// All have that verdict.
    pub findings: Vec<Finding>,
    /// For the model. Empty if the call is allowed.
    pub reason: String,
    pub lowered: Lowered,
    /// Some rule let the call pass because undo saves what it destroys.
    pub relies_on_saving: bool,
    /// Those of the context, and those of the project. No record of the call may hold them.
    pub credentials: Credentials,
}

/// An error means that the policy cannot be applied, which is never a reason to allow the call.
pub fn judge(call: &Call, policy: &Policy, context: &Context) -> Result<Judgement> {
    let mut lowered = lower_with_guesses(&call.actions, policy.specs(), context);
    budget::within(size_of_actions(&call.actions), || {
        let facts = Facts::new(call, &lowered, policy, context);
        let deeper = facts.project().map(|project| context.history.secret_files(project));
        let nearby =
            facts.secrets_nearby(deeper.unwrap_or_default(), |effect| effect.verb.writes());
        let credentials = context.credentials.with(nearby);
        let of_call = effects_of_call(&facts, &credentials);
        let context = &Context { credentials: &credentials, ..*context };
        lowered.effects.splice(..0, of_call);
        let judgement = judge_effects(call, lowered, policy, context)?;
        match budget::spend(0) {
            Err(limit) if judgement.verdict != Verdict::Block => {
                past_limit(limit, judgement, call, policy, context)
            }
            _ => Ok(judgement),
        }
    })
}

/// The verdict on a call of whose effects only some could be judged.
fn past_limit(
    budget::Limit(limit): budget::Limit,
    partial: Judgement,
    call: &Call,
    policy: &Policy,
    context: &Context,
) -> Result<Judgement> {
    let gap = Effect::of_call(Gap::PastLimit.into(), Target::Text(Value::literal(&limit)));
    let mut alone = Lowered::default();
    alone.effects.push(gap);
    let of_gap = budget::within(0, || judge_effects(call, alone, policy, context))?;
    Ok(match of_gap.verdict {
        Verdict::Allow => partial,
        _ => Judgement { lowered: partial.lowered, ..of_gap },
    })
}

fn judge_effects(
    call: &Call,
    mut lowered: Lowered,
    policy: &Policy,
    context: &Context,
) -> Result<Judgement> {
    let certain = lowered.effects.len();
    lowered.effects.append(&mut lowered.guesses);
    let facts = Facts::new(call, &lowered, policy, context);
    let findings = findings::strictest(&facts)?;
    let verdict = findings.first().map_or(Verdict::Allow, |finding| finding.verdict);
    if verdict == Verdict::Ask {
        for finding in budget::affordable(&findings) {
            budget::charge(ASKING_COST * bare_target(&finding.effect, &facts).len());
        }
    }
    let reason = reason::for_model(&facts, &findings);
    let relies_on_saving = facts.relies_on_saving();
    let mut guesses = lowered.effects.split_off(certain);
    // A grant is for the effects of a call, so it keeps only the guesses that it is stopped for,
    // and those that undo must save from.
    let guessed = findings.iter().filter(|finding| finding.index >= certain);
    let stopped: HashSet<_> = guessed.map(|finding| finding.effect.span).collect();
    let saves = findings.is_empty() || relies_on_saving;
    let destroys = |guess: &Effect| guess.changes().is_some() || guess.is_git_discard();
    guesses.retain(|guess| stopped.contains(&guess.span) || saves && destroys(guess));
    lowered.effects.extend(guesses);
    let credentials = context.credentials.clone();
    Ok(Judgement { verdict, findings, reason, lowered, relies_on_saving, credentials })
}

/// The effects that belong to the call as a whole, whichever tool it is for.
fn effects_of_call(facts: &Facts, credentials: &Credentials) -> Vec<Effect> {
    let Facts { call, policy, .. } = facts;
    let mut own = Vec::new();
    if !policy.tools.admits_either([call.tool, call.common_name]) {
        let tool = Target::Text(Value::literal(call.tool));
        own.push(Effect::of_call(Hazard::REFUSED_TOOL.into(), tool));
    }
    own.extend(facts.leaks(credentials));
    own.extend(facts.gaps_in_memory());
    own.extend(policy.confine.iter().flat_map(|confine| confine.refusals(facts)));
    own
}
