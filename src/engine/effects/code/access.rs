//! Variables, members and items: reading them and assigning to them.

use std::iter;

use super::library;
use super::object::Object;
use super::operations::{Call, Sink};
use super::syntax::Node;
use super::walk::Walk;
use crate::engine::budget::affordable;
use crate::engine::effects::lowering::Step;
use crate::engine::value::marks::{ALL, Marked, MarkedText, STAR, UNKNOWN};

impl Walk<'_, '_> {
    /// The innermost scope that has `name`.
    fn scope_of(&self, name: &str) -> Option<usize> {
        iter::successors(Some(self.scope), |scope| self.scopes.get(*scope)?.parent).find(|scope| {
            self.scopes.get(*scope).is_some_and(|scope| scope.variables.contains_key(name))
        })
    }

    /// A name that the program has not defined is a built-in, or a module that is always at hand.
    pub(crate) fn look_up(&mut self, name: &str) -> Step<Object> {
        let scope = self.scope_of(name).and_then(|scope| self.scopes.get(scope));
        if let Some(object) = scope.and_then(|scope| scope.variables.get(name)) {
            return Ok(object.clone());
        }
        let offers = |module: &&String| library::offers(self.language, module, name);
        let module = self.opened.iter().rev().take(8).find(offers).map_or(name, String::as_str);
        self.member(&Object::library(module), name)
    }

    pub(crate) fn set(&mut self, scope: usize, name: &str, value: Object) {
        let old = self.scopes.get_mut(scope).and_then(|it| it.variables.insert(name.into(), value));
        if let (Some(changes), Some(old)) = (&mut self.changes, old) {
            changes.push((scope, name.into(), old));
        }
    }

    pub(crate) fn assign(&mut self, target: &Node, value: Object) -> Step {
        self.lowering.spend(1)?;
        match target {
            Node::Name(name) => self.set(self.scope, name, value),
            Node::Outer(name) => self.set(self.scope_of(name).unwrap_or(0), name, value),
            Node::Spread(target) => self.assign(target, value)?,
            Node::List(targets) => {
                for (position, target) in (0..).zip(targets) {
                    let part = match target {
                        Node::Spread(_) => self.slice(&value, Some(position), None),
                        _ => self.index(&value, &Object::Number(position))?,
                    };
                    self.assign(target, part)?;
                }
            }
            Node::Map(targets) => {
                for (key, target) in targets {
                    let part = match (target, self.evaluate(key)?) {
                        (Node::Spread(_), _) => value.clone(),
                        (_, key) => self.member(&value, &self.heap.text(&key))?,
                    };
                    self.assign(target, part)?;
                }
            }
            Node::Member(owner, name) => {
                let owner = self.evaluate(owner)?;
                self.put(&owner, name.clone(), value);
            }
            Node::Index(owner, key) => {
                let (owner, key) = (self.evaluate(owner)?, self.evaluate(key)?);
                self.put(&owner, self.heap.text(&key), value);
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn put(&mut self, owner: &Object, key: MarkedText, value: Object) {
        match owner {
            Object::Environment => self.set_variable(&key, &value),
            Object::List(index) => self.heap.lists.get_mut(*index).into_iter().for_each(|items| {
                items.push(value.clone());
            }),
            Object::Map(index) => {
                let uncertain = self.changes.is_some() || !key.is_exact();
                let old = self.heap.entry(owner, &key).filter(|_| uncertain);
                let value = self.heap.any(old.into_iter().chain([value]));
                self.heap.maps.get_mut(*index).map(|entries| entries.insert(key, value));
            }
            _ => {}
        }
    }

    pub(crate) fn member(&mut self, owner: &Object, name: &str) -> Step<Object> {
        self.for_each_way(std::slice::from_ref(owner), |this, way| {
            let owner = way.first().unwrap_or(owner);
            if let Some(entry) = this.heap.entry(owner, name) {
                return Ok(entry);
            }
            if let Some(operation) = library::property(this.language, owner, name) {
                let receiver = Some(owner).filter(|owner| !matches!(owner, Object::Library(..)));
                return this.operate(operation, &Call::of(name, receiver.cloned()));
            }
            match owner {
                Object::Library(..) if name == "default" => Ok(owner.clone()),
                Object::Library(root, _) => Ok(Object::Library(root.clone(), name.into())),
                Object::Stream(stream) => Ok(match (&stream.sink, name) {
                    (Sink::File(path), "name" | "path") => path.clone().into(),
                    _ => owner.clone(),
                }),
                _ => this.item(owner, &name.to_owned().into()),
            }
        })
    }

    pub(crate) fn index(&mut self, owner: &Object, key: &Object) -> Step<Object> {
        self.for_each_way(&[owner.clone(), key.clone()], |this, way| match way {
            // Ruby's `Dir[pattern]`.
            [Object::Library(root, _), pattern] if root.as_ref() == "Dir" => {
                this.call_with(&Object::library("Dir.glob"), vec![pattern.clone()])
            }
            [owner @ (Object::Library(..) | Object::Stream(_)), key] => {
                this.member(owner, &this.heap.text(key))
            }
            [owner, key] => this.item(owner, key),
            _ => Ok(Object::unknown()),
        })
    }

    fn item(&mut self, owner: &Object, key: &Object) -> Step<Object> {
        let name = self.heap.text(key);
        Ok(match (owner, key) {
            (Object::Environment, _) => self.variable(&name)?.into(),
            (Object::List(index), Object::Number(position)) => {
                let items = self.heap.lists.get(*index).map_or(&[][..], Vec::as_slice);
                let from_start =
                    if *position < 0 { items.len() as i64 + position } else { *position };
                let item = usize::try_from(from_start).ok().and_then(|at| items.get(at));
                // The last item may stand for many.
                let more = items.last().filter(|last| last.as_exact().is_none());
                item.or(more).cloned().unwrap_or_else(Object::unknown)
            }
            (Object::List(_), _) => self.heap.any(self.heap.items(owner)),
            (Object::Map(_), _) if !name.is_exact() => {
                self.heap.any(self.heap.entries(owner).into_values())
            }
            (Object::Map(_), _) => match self.heap.entry(owner, &name) {
                Some(entry) => entry,
                None => {
                    let entries = self.heap.map_of(owner).into_iter();
                    let vague = entries.flat_map(|entries| entries.range(STAR.to_string()..));
                    let values: Vec<Object> = vague.map(|(_, value)| value.clone()).collect();
                    self.field(&self.heap.origins(&values), &name)?.into()
                }
            },
            _ if owner.is_fresh() => owner.clone(),
            _ => self.field(&self.heap.text(owner), &name)?.into(),
        })
    }

    /// What a loop over `object` is given.
    pub(crate) fn items_of(&mut self, object: &Object) -> Vec<Object> {
        let items = |object: &Object| match object {
            Object::Nothing => Vec::new(),
            Object::List(_) => self.heap.items(object),
            Object::Map(_) => self.heap.entries(object).into_keys().map(Object::from).collect(),
            Object::Environment => vec![Object::Text(ALL.into())],
            Object::Library(..) => vec![object.clone()],
            other => {
                affordable(self.heap.text(other).lines()).map(|it| it.to_owned().into()).collect()
            }
        };
        object.alternatives().iter().flat_map(items).collect()
    }

    /// The keys and values of `object`, which may also be a list of pairs.
    pub(crate) fn entries_of(&mut self, object: &Object) -> Vec<(MarkedText, Object)> {
        let pair = |pair: &Object| match self.heap.items(pair).as_slice() {
            [key, value] => (self.heap.text(key), value.clone()),
            _ => (UNKNOWN.into(), self.heap.text(pair).into()),
        };
        let entries = |object: &Object| match object {
            Object::Nothing | Object::Library(..) => Vec::new(),
            Object::Map(_) => self.heap.entries(object).into_iter().collect(),
            Object::List(_) => self.heap.items(object).iter().map(pair).collect(),
            Object::Environment => vec![(ALL.into(), self.heap.text(object).into())],
            other => vec![pair(other)],
        };
        object.alternatives().iter().flat_map(entries).collect()
    }
}
