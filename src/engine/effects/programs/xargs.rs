//! `xargs` and `parallel`: input becomes arguments.

use super::{Call, owned};
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::value::marks::{MarkedText, UNKNOWN};

impl Lowering<'_> {
    pub(super) fn xargs(&mut self, call: Call) -> Step {
        let parsed = Arguments::parse(call.words, call.syntax().options_first());
        let input = self.input(call.cwd(), &parsed.values("-a --arg-file"))?;
        let placeholder =
            parsed.value("-I -J --replace").or(parsed.has("-i --replace").then_some("{}"));
        let by_line = placeholder.is_some() || parsed.has("-0 --null -d --delimiter");
        let items = items(&input, by_line);
        let command = if parsed.operands.is_empty() { vec!["echo"] } else { parsed.texts() };
        self.within(
            |frame| frame.stdin = "".into(),
            |this| match placeholder {
                Some(placeholder) => items.iter().try_for_each(|item| {
                    this.program(
                        &command
                            .iter()
                            .map(|word| word.replace(placeholder, item))
                            .collect::<Vec<_>>(),
                        call.state,
                    )
                }),
                None if parsed.has("-n=1 -L=1") => items.iter().try_for_each(|item| {
                    this.program(&[owned(&command), vec![item.clone()]].concat(), call.state)
                }),
                None => this.program(&[owned(&command), items].concat(), call.state),
            },
        )
    }

    pub(super) fn parallel(&mut self, call: Call) -> Step {
        let parsed = Arguments::parse(call.words, call.syntax().options_first());
        let operands = parsed.texts();
        let mut groups = operands.split(|word| word.starts_with(":::"));
        let template = groups.next().unwrap_or_default().join(" ");
        let mut listed: Vec<MarkedText> = groups.flat_map(owned).collect();
        if listed.is_empty() {
            listed = items(&self.input(call.cwd(), &parsed.values("-a --arg-file"))?, true);
        }
        listed.iter().try_for_each(|item| {
            // Quoting is left out for wildcards' sake: an item with spaces is judged as several.
            let code = ["{}", "{.}", "{1}"]
                .iter()
                .fold(template.clone(), |code, placeholder| code.replace(placeholder, item));
            self.shell(
                &if code == template { format!("{template} {item}") } else { code },
                &[],
                call.state,
            )
        })
    }
}

fn items(input: &str, by_line: bool) -> Vec<MarkedText> {
    let pieces = input.split(|c: char| c == '\n' || c == '\0' || (!by_line && c.is_whitespace()));
    let items: Vec<MarkedText> = pieces
        .map(|item| item.trim_matches(['"', '\'']))
        .filter(|item| !item.is_empty())
        .map(Into::into)
        .collect();
    // Input that seems empty may come from a command whose output is not followed.
    if items.is_empty() { vec![UNKNOWN.into()] } else { items }
}
