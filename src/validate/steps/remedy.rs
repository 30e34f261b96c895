//! What to tell a model whose step is missing.

use std::path::PathBuf;

use super::flow::Hidden;
use crate::engine::text;
use crate::validate::config::Step;
use crate::validate::nudge;
use crate::validate::state::{Attempt, Mark};

/// Why the last attempt did not count, and the call that would.
pub(crate) fn remedy(
    step: &Step,
    attempt: Option<&Attempt>,
    elsewhere: Option<PathBuf>,
) -> (String, String) {
    let way = step.alternative(attempt.map_or(0, |attempt| attempt.alternative));
    let mark = attempt.map(|attempt| attempt.mark);
    let why = match mark {
        None | Some(Mark::Done) => String::new(),
        Some(Mark::Failed) => format!(" The last call with `{way}` failed; mend the cause."),
        Some(Mark::Narrowed) => format!(
            " The run that passed took in fewer tests than a `{way}` that failed, so it does not \
             clear that failure."
        ),
        Some(Mark::Edited) => format!(" `{way}` is stale, because a file is edited after it."),
        Some(Mark::Hidden(Hidden::Piped)) => format!(
            " That run of `{way}` does not count: a pipe hides its exit status unless the command \
             begins with `set -o pipefail;`."
        ),
        Some(Mark::Hidden(Hidden::Masked)) => format!(
            " That run of `{way}` does not count: its exit status is hidden, as it is by `|| true`, \
             `;`, `&` or `$(…)`. Run it alone, or join what follows with `&&`."
        ),
        Some(Mark::Hidden(Hidden::Background)) => format!(
            " That run of `{way}` is in the background, and counts once its exit code has been seen. \
             Wait for that process to end, or run it in the foreground."
        ),
    };
    let arguments = way.arguments(|mut command| {
        if let Some(failure) = attempt.and_then(|attempt| attempt.failures.first()) {
            command.extend(failure.widening.iter().flat_map(|word| [" ", word]));
        }
        if let Some(folder) = &elsewhere {
            let folder = folder.to_string_lossy();
            command = format!("cd {} && {command}", text::quoted(&folder));
        }
        if mark == Some(Mark::Hidden(Hidden::Piped)) {
            command = format!("set -o pipefail; {command} 2>&1 | tail -n 50");
        }
        command
    });
    (why, nudge::call(&way.tool, arguments))
}
