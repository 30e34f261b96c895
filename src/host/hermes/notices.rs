//! What Hermes tells the model in words, and a hook needs to know too.

use serde_json::Value;

use crate::event::{Exit, Role, ToolCall, ViewedSkill};

/// What opens the line above a skill that is preloaded, started by a command or part of a bundle.
const SKILL_NOTES: [&str; 2] = ["[IMPORTANT: The ", "[Loaded as part of the "];

/// The skills that stand in a message or a system prompt.
pub(super) fn skills(text: &str) -> Vec<ViewedSkill> {
    let mut notes: Vec<_> =
        SKILL_NOTES.iter().flat_map(|it| text.match_indices(it)).map(|(at, _)| at).collect();
    notes.sort_unstable();
    let ends = notes.iter().skip(1).copied().chain([text.len()]);
    let skill = |(start, end): (&usize, usize)| {
        let (note, page) = text.get(*start..end)?.split_once('\n')?;
        let (noted, _) =
            note.split_once('"')?.1.split_once('"').filter(|(_, it)| it.contains("skill"))?;
        // The note of a bundle names the bundle.
        let own = page
            .lines()
            .find_map(|line| line.strip_prefix("name:"))
            .filter(|_| note.contains("bundle"));
        Some(ViewedSkill { name: own.map_or(noted, str::trim).into(), text: page.into() })
    };
    notes.iter().zip(ends).filter_map(skill).collect()
}

/// The background processes of whose end a message tells.
pub(super) fn exits_in(message: &str) -> Vec<Exit> {
    let exit = |notice: &str| {
        let (process, rest) = notice.lines().next()?.split_once(' ')?;
        let code = rest.split_once("(exit code ")?.1.split([')', ',']).next()?;
        Some(Exit { process: process.into(), code: code.parse().unwrap_or(-1) })
    };
    message.split("[IMPORTANT: Background process ").skip(1).filter_map(exit).collect()
}

/// Those of whose end the `result` of polling, waiting or listing tells.
pub(super) fn exits_of(call: &ToolCall, result: &Value) -> Vec<Exit> {
    let listed = result.get("processes").and_then(Value::as_array).into_iter().flatten();
    let exit = |state: &Value| {
        let process = state.get("session_id").or(call.input.get("session_id"))?.as_str()?;
        Some(Exit { process: process.into(), code: state.get("exit_code")?.as_i64()? })
    };
    let states = listed.chain([result]).filter(|_| call.role == Role::Process);
    states.filter_map(exit).collect()
}
