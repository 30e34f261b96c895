//! Calls: of the program's own functions and classes, and of libraries.

use std::mem;
use std::rc::Rc;

use super::library;
use super::object::Object;
use super::operations::Call;
use super::syntax::{Function, Node};
use super::walk::{Scope, Walk};
use crate::engine::effects::lowering::Step;
use crate::engine::value::marks::{FRESH, UNKNOWN};

/// After this many walks, a function is walked again only for arguments that say something.
const MAX_IDLE_WALKS: usize = 4;
/// How often a function is followed back into itself through a callback that it has made.
const MAX_RETURNS: usize = 1;

pub(crate) struct Closure {
    function: Rc<Function>,
    scope: usize,
    /// The calls that led to its making.
    made_in: Vec<usize>,
    walks: usize,
    running: bool,
    /// What it returned the last time.
    result: Object,
}

impl Closure {
    /// Whether it comes of a cycle, such as a handler that connects again, which sets a new handler.
    fn is_repeat(&self) -> bool {
        let mut calls = self.made_in.clone();
        calls.sort_unstable();
        calls.chunk_by(usize::eq).any(|same| same.len() > 1 + MAX_RETURNS)
    }
}

impl Walk<'_, '_> {
    pub(crate) fn close_over(&mut self, function: &Rc<Function>) -> Object {
        let (function, result) = (function.clone(), Object::unknown());
        self.closures.push(Closure {
            function,
            scope: self.scope,
            made_in: self.calls.clone(),
            walks: 0,
            running: false,
            result,
        });
        Object::Function(self.closures.len() - 1)
    }

    /// A framework may call what the program itself does not.
    pub(crate) fn uncalled_functions(&mut self) -> Step {
        (self.quiet, self.left) = (true, false);
        let mut index = 0;
        while let Some(closure) = self.closures.get(index) {
            if closure.walks == 0 && !closure.is_repeat() {
                self.calls.clone_from(&closure.made_in);
                self.call_function(index, None, &Call::default())?;
            }
            index += 1;
        }
        Ok(())
    }

    pub(crate) fn call_node(&mut self, callee: &Node, arguments: &[Node]) -> Step<Object> {
        let (receiver, name) = match callee {
            Node::Member(owner, name) => (self.evaluate(owner)?, Some(name)),
            _ => (self.evaluate(callee)?, None),
        };
        let mut call = Call::of(name.map_or("", String::as_str), None);
        for argument in arguments {
            match (argument, self.evaluate(argument)?) {
                (Node::Named(name, _), value) => call.named.push((name.clone(), value)),
                (Node::Spread(_), map @ Object::Map(_)) => {
                    call.named.extend(self.heap.entries(&map))
                }
                (Node::Spread(_), list) => call.positional.extend(self.items_of(&list)),
                (_, value) => call.positional.push(value),
            }
        }
        self.for_each_way(&[receiver], |this, way| match way {
            [receiver] if name.is_some() => this.call_method(receiver, &call),
            [callee] => this.call(callee, &call),
            _ => Ok(Object::unknown()),
        })
    }

    pub(crate) fn call(&mut self, callee: &Object, call: &Call) -> Step<Object> {
        self.deeper(|this| match callee {
            Object::Function(index) => this.call_function(*index, None, call),
            Object::Library(root, name) => {
                let call = Call { name: name.to_string(), library: root.clone(), ..call.clone() };
                match library::function(this.language, root, name) {
                    Some(operation) => this.operate(operation, &call),
                    None => this.foreign(&call),
                }
            }
            Object::Map(_) => this.instantiate(callee, call),
            // A promise's `resolve` is the list of what it has been given.
            Object::List(_) => {
                this.put(callee, String::new(), call.at(0).clone());
                Ok(Object::Nothing)
            }
            Object::Any(callees) => {
                let results = callees.iter().map(|callee| this.call(callee, call));
                let results = results.collect::<Step<Vec<_>>>()?;
                Ok(this.heap.any(results))
            }
            _ => this.foreign(call),
        })
    }

    pub(crate) fn call_with(&mut self, callee: &Object, positional: Vec<Object>) -> Step<Object> {
        self.call(callee, &Call { positional, ..Call::default() })
    }

    fn call_method(&mut self, receiver: &Object, call: &Call) -> Step<Object> {
        match (receiver, self.heap.entry(receiver, &call.name)) {
            (_, Some(Object::Function(index))) => self.call_function(index, Some(receiver), call),
            (_, Some(callee @ (Object::Library(..) | Object::Map(_)))) => self.call(&callee, call),
            (Object::Function(_), _) | (Object::Library(..), _)
                if call.name == "call" && self.language.is_javascript() =>
            {
                self.call_with(receiver, call.rest(1).to_vec())
            }
            (Object::Library(root, last), _) if call.name != "then" => {
                let chained = format!("{last}.{}", call.name);
                let is_known = last.ends_with("()") && library::is_chain(self.language, &chained);
                let name = if is_known { &chained } else { &call.name };
                self.call(&Object::Library(root.clone(), name.as_str().into()), call)
            }
            _ => {
                if let Some(operation) = library::method(receiver, &call.name) {
                    let mut call = call.clone();
                    call.positional.insert(0, receiver.clone());
                    return self.operate(operation, &call);
                }
                if let Some(operation) = library::function(self.language, "", &call.name) {
                    return self.operate(operation, call);
                }
                // Some other view of the same data.
                let view = match receiver.is_fresh() {
                    true => receiver.clone(),
                    false => self.heap.origins(std::slice::from_ref(receiver)).into(),
                };
                self.call_back(call, &view)?;
                Ok(view)
            }
        }
    }

    fn instantiate(&mut self, class: &Object, call: &Call) -> Step<Object> {
        let instance = self.heap.map(self.heap.entries(class));
        let constructor = ["__init__", "constructor"].map(|name| self.heap.entry(class, name));
        match constructor.into_iter().flatten().next() {
            Some(Object::Function(index)) => {
                drop(self.call_function(index, Some(&instance), call)?)
            }
            _ => call
                .named
                .iter()
                .for_each(|(name, it)| self.put(&instance, name.clone(), it.clone())),
        }
        Ok(instance)
    }

    /// Calls the functions among the arguments with `result`, after an error where they expect one.
    pub(crate) fn call_back(&mut self, call: &Call, result: &Object) -> Step {
        for callback in call.all() {
            let Object::Function(index) = callback else { continue };
            let count = self.closures.get(*index).map_or(0, |it| it.function.parameters.len());
            let mut arguments = vec![result.clone()];
            if count > 1 {
                arguments.insert(0, Object::unknown());
            }
            // It may never be called, and nothing is known of its other arguments.
            let quiet = self.quiet || *result == Object::unknown();
            let quiet = mem::replace(&mut self.quiet, quiet);
            self.perhaps(|this| this.call_with(callback, arguments))?;
            self.quiet = quiet;
        }
        Ok(())
    }

    fn call_function(&mut self, index: usize, this: Option<&Object>, call: &Call) -> Step<Object> {
        let is_idle = |argument: &Object| match argument {
            Object::Text(text) => text.chars().all(|c| c == UNKNOWN || c == FRESH),
            Object::Number(_) | Object::Library(..) => true,
            _ => false,
        };
        let Some(closure) = self.closures.get_mut(index) else { return Ok(Object::unknown()) };
        if closure.running
            || closure.walks >= MAX_IDLE_WALKS
                && this.is_none()
                && call.all().all(is_idle)
                && call.all().next().is_some()
        {
            return Ok(closure.result.clone());
        }
        (closure.running, closure.walks) = (true, closure.walks + 1);
        let function = closure.function.clone();
        self.scopes.push(Scope { parent: Some(closure.scope), ..Scope::default() });
        let scope = mem::replace(&mut self.scope, self.scopes.len() - 1);
        let returned = mem::take(&mut self.returned);
        self.calls.push(index);
        self.bind(&function, this, call)?;
        self.evaluate(&function.body)?;
        self.calls.pop();
        let result = self.heap.any(mem::replace(&mut self.returned, returned));
        (self.scope, self.left) = (scope, false);
        if let Some(closure) = self.closures.get_mut(index) {
            (closure.running, closure.result) = (false, result.clone());
        }
        Ok(result)
    }

    fn bind(&mut self, function: &Function, this: Option<&Object>, call: &Call) -> Step {
        let mut positional = call.positional.iter().cloned();
        let mut spread = false;
        if let Some(this) = this {
            self.set(self.scope, "this", this.clone());
        }
        for (target, default) in &function.parameters {
            let given = match target {
                Node::Name(name) if this.is_some() && matches!(name.as_str(), "self" | "cls") => {
                    this.cloned()
                }
                // Of `*args` and `**kwargs`, the second takes the keywords.
                Node::Spread(name)
                    if mem::replace(&mut spread, true)
                        || matches!(&**name, Node::Name(name) if name.starts_with("kw")) =>
                {
                    Some(self.heap.map(call.named.clone()))
                }
                Node::Spread(_) => Some(self.heap.list(positional.by_ref())),
                Node::Name(name) => call.keyword(name).cloned().or_else(|| positional.next()),
                _ => positional.next(),
            };
            let value = match (given, default) {
                (Some(given), _) => given,
                (None, Some(default)) => self.evaluate(default)?,
                (None, None) => Object::unknown(),
            };
            self.assign(target, value)?;
        }
        Ok(())
    }
}
