//! `kill` and `tmux`, whose arguments are not options in the usual sense.

use super::{Call, owned};
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::paths::absolute;
use crate::engine::effects::spec::Prints;
use crate::engine::packs::Hazard;
use crate::engine::value::marks::MarkedText;

impl Lowering<'_> {
    /// In `kill -1 -1` the first is a signal and the second is every process.
    pub(super) fn kill(&mut self, call: Call) -> Step {
        let processes = match call.words {
            [option, ..] if matches!(option.as_str(), "-0" | "-l" | "-L") => &[],
            [option, _, rest @ ..] if matches!(option.as_str(), "-s" | "-n" | "--signal") => rest,
            [signal, rest @ ..] if signal.starts_with('-') => rest,
            all => all,
        };
        // These signals ask the first process to reload, which is routine in a container.
        let reloads = call
            .words
            .iter()
            .take(2)
            .any(|word| ["HUP", "USR1", "USR2"].iter().any(|signal| word.ends_with(signal)));
        if processes.iter().any(|process| process == "-1" || process == "1" && !reloads) {
            self.report_command(Hazard::KILL_EVERYTHING, &call.line(), call.state)?;
        }
        Ok(())
    }

    pub(super) fn tmux(&mut self, call: Call) -> Step {
        let global = Arguments::parse(call.words, call.syntax().options_first());
        let words = global
            .operands
            .first()
            .and_then(|first| call.words.get(first.index..))
            .unwrap_or_default();
        for command in words.split(|word| word == ";") {
            let Some((name, words)) = command.split_first() else { continue };
            let parsed = Arguments::parse(
                words,
                Syntax::valued("-t -s -n -c -e -x -y -F -N -p").options_first(),
            );
            let state = parsed.value("-c").map_or_else(
                || call.state.clone(),
                |folder| call.state.in_folder(absolute(call.cwd(), folder)),
            );
            let starts = ["new", "split", "run", "respawn", "pipe", "popup", "display-popup"]
                .iter()
                .any(|start| name.starts_with(start));
            match parsed.texts().as_slice() {
                names if name.starts_with("show-env") || name == "showenv" => {
                    self.print_variables(names, &state)?
                }
                keys if name.starts_with("send") => {
                    self.shell(&typed(keys, parsed.has("-l")), &[], &state)?
                }
                [code] if starts => self.shell(code, &[], &state)?,
                words if starts => self.program(&owned(words), &state)?,
                _ => {}
            }
        }
        let output = self.output_of(Prints::Facts, None)?;
        self.print(&output)
    }
}

/// The text that `send-keys` types.
fn typed(keys: &[&str], literal: bool) -> MarkedText {
    let text = |key: &&'_ str| -> MarkedText {
        match *key {
            _ if literal => key,
            "Enter" | "ENTER" | "C-m" | "C-j" | "KPEnter" => "\n",
            "Space" | "Tab" => " ",
            "Escape" | "Up" | "Down" | "Left" | "Right" | "BSpace" => "",
            _ if key.len() == 3 && (key.starts_with("C-") || key.starts_with("M-")) => "\n",
            _ => key,
        }
        .into()
    };
    keys.iter().map(text).collect()
}
