//! The evaluator: each statement is taken once for each way of reaching it that can be told apart.

use std::collections::HashMap;
use std::mem;

use super::Language;
use super::calls::Closure;
use super::object::{Heap, Object};
use super::syntax::Node;
use crate::engine::budget::{self, affordable};
use crate::engine::effects::bash::State;
use crate::engine::effects::lowering::{Limit, Lowering, Step};
use crate::engine::value::marks::MarkedText;

const NODE_COST: usize = 8;
/// Expressions within one another, counted through calls.
const MAX_DEPTH: usize = 400;
/// Loops within loops take their items one by one up to this many rounds, and then all at once.
const MAX_ROUNDS: usize = 512;

#[derive(Default)]
pub(crate) struct Scope {
    pub variables: HashMap<String, Object>,
    pub parent: Option<usize>,
}

/// A variable's scope, its name, and what it held before an assignment that may not happen.
type Change = (usize, String, Object);

pub(crate) struct Walk<'w, 'a> {
    pub lowering: &'w mut Lowering<'a>,
    pub language: Language,
    pub arguments: &'w [MarkedText],
    /// The program's folder and environment.
    pub state: State,
    pub heap: Heap,
    pub scopes: Vec<Scope>,
    pub scope: usize,
    pub closures: Vec<Closure>,
    /// The closures whose calls have led here, the outermost first.
    pub calls: Vec<usize>,
    /// The modules whose names are all visible.
    pub opened: Vec<String>,
    /// The address of the latest connection or client.
    pub peer: MarkedText,
    /// The command-line options that the program has declared, with their values.
    pub options: Object,
    /// What the function being walked may return.
    pub returned: Vec<Object>,
    /// The rest of the block is not reached.
    pub left: bool,
    /// The function being walked is never seen to be called, so what is unknown is harmless.
    pub quiet: bool,
    /// Set while walking code that may not be reached.
    pub changes: Option<Vec<Change>>,
    rounds: usize,
    depth: usize,
}

impl<'w, 'a> Walk<'w, 'a> {
    pub(crate) fn new(
        lowering: &'w mut Lowering<'a>,
        language: Language,
        arguments: &'w [MarkedText],
        state: State,
    ) -> Self {
        let mut heap = Heap::default();
        Self {
            options: heap.map([]),
            lowering,
            language,
            arguments,
            state,
            heap,
            scopes: vec![Scope::default()],
            scope: 0,
            closures: Vec::new(),
            calls: Vec::new(),
            opened: Vec::new(),
            peer: MarkedText::new(),
            returned: Vec::new(),
            left: false,
            quiet: false,
            changes: None,
            rounds: 1,
            depth: 0,
        }
    }

    pub(crate) fn evaluate(&mut self, node: &Node) -> Step<Object> {
        let object = self.deeper(|this| this.value_of(node))?;
        let size = object.as_text().map_or(0, str::len);
        budget::hold(size)?;
        self.lowering.spend(size / 8)?;
        Ok(object)
    }

    /// Pays for one step, which may lead to others.
    pub(crate) fn deeper(&mut self, step: impl FnOnce(&mut Self) -> Step<Object>) -> Step<Object> {
        self.lowering.spend(NODE_COST)?;
        if self.depth >= MAX_DEPTH {
            return Err(Limit(format!("its code calls more than {MAX_DEPTH} levels deep")));
        }
        self.depth += 1;
        let outcome = step(self);
        self.depth -= 1;
        outcome
    }

    fn value_of(&mut self, node: &Node) -> Step<Object> {
        Ok(match node {
            Node::Nothing => Object::Nothing,
            Node::Truth(truth) => Object::Truth(*truth),
            Node::Number(number) => Object::Number(*number),
            Node::Text(text) => text.clone().into(),
            Node::Name(name) | Node::Outer(name) => self.look_up(name)?,
            Node::Library(name) => Object::library(name),
            Node::ImportAll(module) => {
                self.opened.push(module.clone());
                Object::Nothing
            }
            Node::Template(parts) => {
                let parts = self.evaluate_all(parts)?;
                self.for_each_way(&parts, |this, parts| Ok(this.concatenation(parts).into()))?
            }
            Node::List(items) => {
                let items = self.evaluate_all(items)?;
                self.heap.list(items)
            }
            Node::Map(entries) => self.map(entries)?,
            Node::Spread(inner) | Node::Named(_, inner) => self.evaluate(inner)?,
            Node::Member(owner, name) => {
                let owner = self.evaluate(owner)?;
                self.member(&owner, name)?
            }
            Node::Index(owner, key) => {
                let (owner, key) = (self.evaluate(owner)?, self.evaluate(key)?);
                self.index(&owner, &key)?
            }
            Node::Call(callee, arguments) => self.call_node(callee, arguments)?,
            Node::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            Node::Not(test) => self.evaluate(test)?.negated(),
            Node::Undecided(test) => match self.evaluate(test)? {
                filter @ Object::Filter(_) => filter,
                _ => Object::unknown(),
            },
            Node::Assign(target, value) => {
                let value = self.evaluate(value)?;
                self.assign(target, value.clone())?;
                value
            }
            Node::Block(statements) => self.block(statements)?,
            Node::Branch(arms) => self.branch(arms)?,
            Node::Loop(target, items, body) => {
                let items = self.evaluate(items)?;
                self.for_each_item(&items, |this, item| {
                    this.assign(target, item)?;
                    this.evaluate(body)
                })?
            }
            Node::Function(function) => self.close_over(function),
            Node::Return(value) => {
                let value = self.evaluate(value)?;
                self.returned.push(value);
                self.left = true;
                Object::Nothing
            }
            Node::Leave => {
                self.left = true;
                Object::Nothing
            }
        })
    }

    /// The values of `nodes`, with the items of each that is spread.
    pub(crate) fn evaluate_all(&mut self, nodes: &[Node]) -> Step<Vec<Object>> {
        let mut objects = Vec::new();
        for node in nodes {
            match (node, self.evaluate(node)?) {
                (Node::Spread(_), list) => objects.extend(self.items_of(&list)),
                (_, object) => objects.push(object),
            }
        }
        Ok(objects)
    }

    fn map(&mut self, entries: &[(Node, Node)]) -> Step<Object> {
        let mut pairs = Vec::new();
        for (key, value) in entries {
            let (key, object) = (self.evaluate(key)?, self.evaluate(value)?);
            match value {
                Node::Spread(_) => pairs.extend(self.entries_of(&object)),
                _ => pairs.push((self.heap.text(&key), object)),
            }
        }
        Ok(self.heap.map(pairs))
    }

    fn block(&mut self, statements: &[Node]) -> Step<Object> {
        let mut last = Object::Nothing;
        for statement in statements {
            if self.left {
                break;
            }
            last = self.evaluate(statement)?;
        }
        Ok(last)
    }

    /// What `compute` makes of each way of choosing among the alternatives in `objects`.
    pub(crate) fn for_each_way(
        &mut self,
        objects: &[Object],
        mut compute: impl FnMut(&mut Self, &[Object]) -> Step<Object>,
    ) -> Step<Object> {
        let ways = self.heap.combinations(objects);
        let results = affordable(&ways).map(|way| compute(self, way)).collect::<Step<Vec<_>>>()?;
        Ok(self.heap.any(results))
    }

    /// The list of what `body` makes of each of `items`.
    pub(crate) fn for_each_item(
        &mut self,
        items: &Object,
        mut body: impl FnMut(&mut Self, Object) -> Step<Object>,
    ) -> Step<Object> {
        let mut items = self.items_of(items);
        if self.rounds > 1 && self.rounds * items.len() > MAX_ROUNDS {
            items = vec![self.heap.any(items)];
        }
        // A list may be filled in a way that is not followed, so no body is left unjudged.
        let unfilled = items.is_empty();
        if unfilled {
            items.push(Object::unknown());
        }
        let (rounds, quiet) = (self.rounds, self.quiet);
        (self.rounds, self.quiet) = (rounds * items.len(), quiet || unfilled);
        let mut results = Vec::new();
        for item in items {
            let stands_for_many = item.as_exact().is_none();
            let mut round = self.perhaps(|this| body(this, item.clone()))?;
            // A second round may find a flag that the first has set.
            if stands_for_many && round.unsettled {
                round = self.perhaps(|this| body(this, item))?;
            }
            results.push(round.value);
        }
        (self.rounds, self.quiet) = (rounds, quiet);
        Ok(self.heap.list(results))
    }

    /// Walks `body`, which may not be reached: afterwards a variable has its old value or its new.
    pub(crate) fn perhaps(
        &mut self,
        body: impl FnOnce(&mut Self) -> Step<Object>,
    ) -> Step<Passage> {
        let outer = self.changes.replace(Vec::new());
        let value = body(self)?;
        let mut changes = mem::replace(&mut self.changes, outer).unwrap_or_default();
        changes.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        changes.dedup_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
        let mut unsettled = false;
        for (scope, name, old) in &changes {
            let slot = self.scopes.get_mut(*scope).and_then(|it| it.variables.get_mut(name));
            let Some(new) = slot.filter(|new| *new != old) else { continue };
            unsettled |=
                matches!(old, Object::Truth(_) | Object::Nothing) || old.as_text() == Some("");
            *new = self.heap.any([old.clone(), new.clone()]);
        }
        self.lowering.spend(changes.len())?;
        if let Some(outer) = &mut self.changes {
            outer.extend(changes);
        }
        Ok(Passage { value, left: mem::take(&mut self.left), unsettled })
    }
}

/// How a walk through code that may not be reached has ended.
pub(crate) struct Passage {
    pub value: Object,
    /// With a `return`, `continue` or the like.
    pub left: bool,
    /// It has changed a flag.
    unsettled: bool,
}
