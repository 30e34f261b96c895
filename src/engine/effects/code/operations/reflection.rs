//! Code that finds, runs or calls other code.

use super::Call;
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::lowering::Step;
use crate::engine::effects::scripts::RunBy;
use crate::engine::value::marks::{Marked, is_unknown};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reflect {
    Import,
    /// `getattr(owner, name)`.
    Member,
    /// Its last text is code in the same language.
    Evaluate,
    /// Loading this format can run code.
    Unpickle,
    RunFile,
    /// Calls its first function with the arguments after it.
    Defer,
    /// `value.then(function)`.
    Then,
    /// `new Promise((resolve, reject) => …)`.
    Promise,
}

impl Walk<'_, '_> {
    pub(super) fn reflect(&mut self, operation: Reflect, call: &Call) -> Step<Object> {
        let first = self.text_at(call, 0);
        let reader = RunBy::Interpreter(self.language);
        let is_callable = |it: &Object| matches!(it, Object::Function(_) | Object::Library(..));
        match operation {
            Reflect::Import if first.ends_with(".json") => {
                return Ok(self.read(call.at(0))?.into());
            }
            Reflect::Import if first.starts_with("http") && first.contains("://") => {
                let code = self.read(call.at(0))?;
                self.lowering.check_code(&code);
            }
            Reflect::Import => return Ok(Object::library(&first)),
            Reflect::Member => return self.member(call.at(0), &self.text_at(call, 1)),
            Reflect::Evaluate => {
                let last = call.positional.iter().rfind(|it| it.as_text().is_some());
                let code =
                    last.filter(|_| call.name == "Function").map_or(first, |it| self.heap.text(it));
                self.lowering.run_unknown(&code, reader, &[], &self.state)?;
                if !code.trim().chars().all(is_unknown) {
                    return self.source(&code);
                }
                return Ok(code.scrambled().into());
            }
            Reflect::Unpickle => {
                self.lowering.check_code(&first);
                return Ok(first.scrambled().into());
            }
            Reflect::RunFile => {
                self.lowering.run_file(&self.path(call.at(0)), reader, &[], self.state.clone())?;
            }
            Reflect::Defer => {
                if let Some(at) = call.positional.iter().position(is_callable) {
                    let positional = call.rest(at + 1).to_vec();
                    return self.call(call.at(at), &Call { positional, ..call.clone() });
                }
            }
            Reflect::Then => {
                let callback = call.rest(1).iter().find(|it| is_callable(it)).unwrap_or(call.at(1));
                let result =
                    self.perhaps(|this| this.call_with(callback, vec![call.at(0).clone()]));
                return Ok(result?.value);
            }
            Reflect::Promise => {
                let results = self.heap.list([]);
                self.call_with(call.at(0), vec![results.clone(), Object::unknown()])?;
                return Ok(self.heap.any(self.heap.items(&results)));
            }
        }
        Ok(Object::unknown())
    }
}
