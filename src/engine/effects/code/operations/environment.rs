//! What a program is started with: variables and arguments.

use super::Call;
use crate::engine::effects::code::conditions::Filter;
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::effect::Target;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::Step;
use crate::engine::secrets::is_secret_name;
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN, is_mark};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Context {
    Environment,
    /// With a default.
    Variable,
    SetVariable,
    ExpandVariables,
    /// The entries of a `.env` file.
    Dotenv,
    Arguments,
    /// The same without the program's name.
    Operands,
    /// `argparse`.
    DeclareOption,
    Options,
    Constant(&'static str),
}

/// A loop that treats the variables with these in their names apart is hiding them.
const HIDDEN_WORDS: [&str; 4] = ["key", "token", "secret", "pass"];

impl Walk<'_, '_> {
    pub(super) fn on_context(&mut self, operation: Context, call: &Call) -> Step<Object> {
        let first = self.text_at(call, 0);
        Ok(match operation {
            Context::Environment => Object::Environment,
            Context::Variable if call.all().next().is_none() => Object::Environment,
            Context::Variable => {
                let value = self.variable(&first)?.into();
                match call.argument(1, "default") {
                    Some(default) => self.or_default(value, default.clone()),
                    None => value,
                }
            }
            Context::SetVariable => {
                self.set_variable(&first, call.at(1));
                Object::Nothing
            }
            Context::ExpandVariables => self.expand_variables(&first)?.into(),
            Context::Dotenv => {
                let path = self.option(call, "path dotenv_path");
                let path =
                    path.or(call.positional.first().filter(|it| it.as_text().is_some()).cloned());
                self.read(&path.unwrap_or_else(|| Object::Text(".env".into())))?.into()
            }
            Context::Arguments => {
                // Node puts its own name first, and then the script's if there is one.
                let own = self.language.is_javascript().then(|| "node".into());
                let is_inline =
                    self.arguments.first().is_some_and(|it| it.len() == 2 && it.starts_with('-'));
                let skipped = usize::from(own.is_some() && is_inline);
                self.texts(own.into_iter().chain(self.arguments.iter().skip(skipped).cloned()))
            }
            Context::Operands => self.texts(self.arguments.iter().skip(1).cloned()),
            Context::DeclareOption => self.declare_option(call),
            Context::Options => self.options.clone(),
            Context::Constant(text) => Object::Text(text.into()),
        })
    }

    pub(in crate::engine::effects::code) fn variable(&mut self, name: &str) -> Step<MarkedText> {
        if name.has_wildcard() {
            return self.variables_like(&[name.into()]);
        }
        if name.has_unknown() || name.is_empty() {
            return Ok(UNKNOWN.into());
        }
        // In Windows' spelling too, as portable code asks for both.
        let name = if name == "USERPROFILE" { "HOME" } else { name };
        Ok(self.lowering.variable(name, &self.state)?.concat())
    }

    pub(in crate::engine::effects::code) fn set_variable(&mut self, name: &str, value: &Object) {
        if name.is_exact() {
            self.state.export(name, self.heap.text(value));
        }
    }

    fn variables_like(&mut self, patterns: &[MarkedText]) -> Step<MarkedText> {
        let search = patterns.join("|").replace(is_mark, "");
        self.lowering.mark(Origin::Content(Target::environment(&search)))
    }

    /// `value or default`, where a variable that is not set gives way.
    pub(in crate::engine::effects::code) fn or_default(
        &self,
        value: Object,
        default: Object,
    ) -> Object {
        let origins = value.as_text().filter(|text| text.chars().count() == 1);
        match origins.map(|mark| self.lowering.origins.of(mark)).as_deref() {
            Some([Origin::Content(Target::Variable(name))])
                if !is_secret_name(name) && !self.lowering.context.machine.has_variable(name) =>
            {
                default
            }
            _ if value.truth().is_some() && value != Object::Nothing => value,
            _ => self.heap.any([value, default]),
        }
    }

    /// The part called `name` of unknown data. One entry of a `.env` file is as secret as its name.
    pub(in crate::engine::effects::code) fn field(
        &mut self,
        data: &str,
        name: &str,
    ) -> Step<MarkedText> {
        let is_variable = name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        self.lowering.map_origins(data, |origin| {
            let holds_variables = match &origin {
                Origin::Content(Target::Environment(_)) => name.is_exact(),
                Origin::Content(Target::Path(file)) => {
                    is_variable && file.spelt.marked().file_name().contains(".env")
                }
                _ => false,
            };
            Some(if holds_variables { Origin::Content(Target::variable(name)) } else { origin })
        })
    }

    /// `text`, where of the whole environment only what passes `filter` is left.
    pub(in crate::engine::effects::code) fn filtered_environment(
        &mut self,
        text: &str,
        filter: &Filter,
    ) -> Step<MarkedText> {
        let search = filter.patterns.concat().to_lowercase();
        let left = match filter.selects {
            true => self.variables_like(&filter.patterns)?,
            false if HIDDEN_WORDS.iter().any(|word| search.contains(word)) => UNKNOWN.into(),
            false => return Ok(text.into()),
        };
        Ok(text.replace(&self.heap.environment, &left))
    }

    fn expand_variables(&mut self, text: &str) -> Step<MarkedText> {
        let mut pieces = text.split('$');
        let mut expanded = MarkedText::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let end =
                piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len());
            let braced = piece.strip_prefix('{').and_then(|piece| piece.split_once('}'));
            let (name, rest) = braced.unwrap_or(piece.split_at(end));
            expanded += &(self.variable(name)? + rest);
        }
        Ok(expanded)
    }

    /// Gives an option the value that the command line has for it.
    fn declare_option(&mut self, call: &Call) -> Object {
        let flags: Vec<&str> = call.positional.iter().filter_map(Object::as_exact).collect();
        let Some(longest) = flags.iter().max_by_key(|flag| flag.len()) else {
            return Object::Nothing;
        };
        let name = call.keyword("dest").and_then(Object::as_exact).unwrap_or(longest);
        let words = self.arguments.get(1..).unwrap_or_default();
        let at =
            words.iter().position(|word| flags.contains(&word.split('=').next().unwrap_or(word)));
        let default = call.keyword("default").cloned().unwrap_or_default();
        let value = match (call.keyword("action").and_then(Object::as_exact), at) {
            (Some("store_true"), _) => Object::Truth(at.is_some()),
            (Some("store_false"), _) => Object::Truth(at.is_none()),
            (None, Some(at)) => {
                let attached =
                    words.get(at).and_then(|word| Some(word.split_once('=')?.1.to_owned()));
                attached.or_else(|| words.get(at + 1).cloned()).map_or(default, Object::from)
            }
            (None, None) if longest.starts_with('-') => default,
            (None, None) => {
                // Which of the operands is this one is followed only where there is no choice.
                match words.iter().filter(|word| !word.starts_with('-')).collect::<Vec<_>>()[..] {
                    [] => default,
                    [only] => only.clone().into(),
                    _ => Object::unknown(),
                }
            }
            (Some(_), _) => Object::unknown(),
        };
        let options = self.options.clone();
        self.put(&options, name.trim_start_matches('-').replace('-', "_"), value);
        Object::Nothing
    }
}
