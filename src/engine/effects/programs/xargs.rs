//! `xargs` and `parallel`: input becomes arguments.

use super::{Call, owned};
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::shell::escapes;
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
                    let places: usize =
                        command.iter().map(|it| it.matches(placeholder).count()).sum();
                    this.spend(places * item.len())?;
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
            let code = |item: &str| {
                let placeholders = ["{}", "{.}", "{1}"].iter();
                let code = placeholders.fold(template.clone(), |code, it| code.replace(it, item));
                if code == template { format!("{template} {item}") } else { code }
            };
            self.spend(template.matches('{').count() * item.len())?;
            // An item is quoted, unless it is the whole command or `-q` and the like say otherwise.
            if item.contains(char::is_whitespace) {
                self.guess(|this| this.shell(&code(&escapes::quote(item)), &[], call.state))?;
            }
            self.shell(&code(item), &[], call.state)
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
