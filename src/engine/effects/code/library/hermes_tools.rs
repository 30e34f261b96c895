//! The tools that a script run by `execute_code` can call as functions.

use crate::engine::effects::{Action, Verb};
use crate::engine::value::Value;

pub(crate) const MODULE: &str = "hermes_tools";
pub(crate) const FUNCTIONS: &str = "terminal read_file write_file patch search_files web_extract";
/// Hermes's own packages, and the calls in them that change its settings or start another agent.
pub(crate) const INTERNALS: &str = "hermes_cli run_agent agent";
pub(crate) const DISARMING: &str = "save_config* save_env_value* set_config_value unset_config_value remove_env_value \
    save_allowlist revoke cmd_disable cmd_remove AIAgent";

/// What calling `function` asks for. `argument` finds one by its position or keyword.
pub(crate) fn action(
    function: &str,
    argument: impl Fn(usize, &str) -> Option<Value>,
) -> Option<Action> {
    Some(match function {
        "terminal" => {
            Action::Shell { command: argument(0, "command")?, folder: argument(2, "workdir") }
        }
        "read_file" => Action::File { verb: Verb::Show, path: argument(0, "path")? },
        "write_file" => {
            Action::Write { path: argument(0, "path")?, content: argument(1, "content")? }
        }
        "patch" => Action::File { verb: Verb::Edit, path: argument(0, "path")? },
        "search_files"
            if argument(1, "target").is_none_or(|target| target.exact() == Some("content")) =>
        {
            let path = argument(2, "path").unwrap_or_else(|| Value::literal("."));
            Action::Search { path, glob: argument(3, "file_glob") }
        }
        "web_extract" => Action::Fetch { url: argument(0, "urls")? },
        _ => return None,
    })
}
