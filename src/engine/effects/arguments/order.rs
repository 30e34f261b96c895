//! One order for the ways in which a command's options can be arranged.

use super::Arguments;
use crate::engine::effects::Specs;
use crate::engine::value::Value;

impl Specs<'_> {
    /// What follows the program's name: the operands, then the options by name with their values.
    /// `None` where the order may matter.
    pub(crate) fn arguments_in_order(self, command: &[Value]) -> Option<Vec<Value>> {
        let (program, given) = command.split_first()?;
        let specs = self.of(program.marked()).ok()?;
        let spec = specs.iter().find(|spec| !spec.does.is_empty()).or(specs.first())?;
        let words: Vec<_> = given.iter().map(|word| word.marked().to_owned()).collect();
        let parsed = Arguments::parse(&words, spec.syntax());
        if spec.options_first || words.iter().any(|word| word == "!") {
            return None;
        }
        let end = parsed.separator.unwrap_or(words.len());
        let mut option = "";
        let mut keyed = Vec::new();
        for (index, word) in given.iter().enumerate() {
            if let Some(flag) = parsed.flags.iter().find(|flag| flag.index == index) {
                option = family(&flag.name);
            }
            let may_be_value = index.checked_sub(1).is_some_and(|it| parsed.doubts.contains(&it));
            let is_operand = !may_be_value && parsed.operands.iter().any(|it| it.index == index);
            keyed.push(((index >= end, Some(option).filter(|_| !is_operand && index < end)), word));
        }
        keyed.sort_by_key(|(key, _)| *key);
        Some(keyed.into_iter().map(|(_, word)| word.clone()).collect())
    }
}

/// Options of one family keep their order, as a later one overrules an earlier.
fn family(option: &str) -> &str {
    let name = option.trim_start_matches('-').trim_start_matches("no-");
    if name.contains("clude") || name.contains("filter") { "filter" } else { name }
}
