//! Recognising Hermes's processes, and their children.

/// What Hermes sets for its children. `HERMES_HOME` is not here, because owners export it too.
pub(crate) const MARKERS: [&str; 12] = [
    // The terminal tool, in any session.
    "HERMES_SESSION_ID",
    "HERMES_SESSION_KEY",
    "HERMES_SESSION_PLATFORM",
    "HERMES_INTERACTIVE",
    "HERMES_QUIET",
    "TERMINAL_CWD",
    // `execute_code`, which drops all of the above but the last.
    "HERMES_RPC_SOCKET",
    "HERMES_RPC_DIR",
    // Scheduled jobs, the gateway and the TUI.
    "HERMES_CRON_SESSION",
    "_HERMES_GATEWAY",
    "HERMES_GATEWAY_SESSION",
    "HERMES_EXEC_ASK",
];

/// Whether a command line is one of Hermes's entry points, run directly or by Python.
///
/// A shell script named `hermes` is not: if it starts Hermes, that is a process of its own.
pub(crate) fn is_hermes(words: &[String]) -> bool {
    let mut names = words.iter().filter(|word| !word.starts_with('-'));
    let base = |word: &String| word.rsplit('/').next().unwrap_or_default().to_lowercase();
    let Some(program) = names.next() else { return false };
    let is_python = base(program).starts_with("python");
    let entry = if is_python { names.next().unwrap_or(program) } else { program };
    matches!(
        &*base(entry),
        "hermes" | "hermes-agent" | "hermes-acp" | "run_agent.py" | "gateway.run"
    ) || entry
        .split(['/', '.'])
        .any(|part| matches!(part, "hermes_cli" | "tui_gateway" | "acp_adapter"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hermes(line: &str) -> bool {
        is_hermes(&line.split(' ').map(Into::into).collect::<Vec<_>>())
    }

    #[test]
    fn entry_points_are_told_from_mentions() {
        assert!(hermes("/venv/bin/python3 /venv/bin/hermes chat -q go"));
        assert!(hermes("python -u -m hermes_cli.main gateway run"));
        assert!(hermes("python -m tui_gateway.entry"));
        assert!(hermes("hermes"));
        assert!(!hermes("sudo -u hermes bash"));
        assert!(!hermes("/bin/sh .ci/hermes"));
        assert!(!hermes("tmux new -s hermes"));
        assert!(!hermes("python -m pytest tests/hermes"));
        assert!(!hermes("/home/hermes/bin/zsh"));
    }
}
