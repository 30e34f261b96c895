//! `tmux`: the commands that it starts, and the keys that it types.

use super::{Call, owned};
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::bash::State;
use crate::engine::effects::code::Language;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::paths::absolute;
use crate::engine::effects::spec::Prints;
use crate::engine::shell;
use crate::engine::value::marks::MarkedText;

impl Lowering<'_> {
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
                    self.send_keys(&typed(keys, parsed.has("-l")), &state)?
                }
                [code] if starts => self.shell(code, &[], &state)?,
                words if starts => self.program(&owned(words), &state)?,
                _ => {}
            }
        }
        let output = self.output_of(Prints::Facts, None)?;
        self.print(&output)
    }

    /// Keys that are no shell command are meant for an editor or another prompt. Even so, a shell
    /// would go on after each line that it cannot parse.
    fn send_keys(&mut self, text: &str, state: &State) -> Step {
        let text = text.replace('\r', "\n");
        self.spend(8 * text.len())?;
        let escapes = text.lines().filter_map(|line| line.strip_prefix(":!"));
        self.guess(|this| escapes.into_iter().try_for_each(|code| this.shell(code, &[], state)))?;
        if shell::parse(&text).is_ok() {
            return self.shell(&text, &[], state);
        }
        self.guess(|this| {
            text.lines().try_for_each(|line| this.shell(line, &[], state))?;
            let languages = [Language::Python, Language::JavaScript];
            languages.into_iter().try_for_each(|it| this.interpret(Some(it), &text, &[], state))
        })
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
