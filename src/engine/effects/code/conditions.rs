//! Operators and branches: which way is taken, and what a test says about the names it lets through.

use std::rc::Rc;

use super::object::Object;
use super::syntax::{Node, Operator};
use super::walk::Walk;
use crate::engine::effects::lowering::Step;
use crate::engine::value::marks::{ALL, FRESH, Marked, MarkedText, SOME, STAR, is_unknown};

/// The extension of a file that could have any name: a dot and [`SOME`].
pub(crate) const ANY_EXTENSION: &str = ".\u{100005}";

/// A test on the name of a file or variable, in a loop over many.
#[derive(Debug, PartialEq)]
pub(crate) struct Filter {
    pub patterns: Vec<MarkedText>,
    /// Whether the test holds for the names that match, or for the others.
    pub selects: bool,
}

impl Object {
    pub(crate) fn filter(patterns: impl IntoIterator<Item = MarkedText>) -> Self {
        let vague = |pattern: MarkedText| if pattern.has_unknown() { SOME.into() } else { pattern };
        let patterns = patterns.into_iter().map(vague).collect();
        Self::Filter(Rc::new(Filter { patterns, selects: true }))
    }

    pub(crate) fn negated(&self) -> Self {
        match self {
            Self::Filter(filter) => {
                let patterns = filter.patterns.clone();
                Self::Filter(Rc::new(Filter { patterns, selects: !filter.selects }))
            }
            _ => self.truth().map_or_else(Self::unknown, |truth| Self::Truth(!truth)),
        }
    }
}

impl Filter {
    /// A test of age, size or content picks some names whichever way it goes.
    pub(crate) fn is_vague(&self) -> bool {
        self.patterns.iter().all(|pattern| pattern.starts_with(SOME))
    }
}

/// What is known where both tests hold: the one that says more.
fn both(left: Object, right: Object) -> Object {
    let telling = |test: &Object| match test {
        Object::Filter(filter) if filter.is_vague() => 2,
        Object::Filter(filter) if filter.selects => 3,
        Object::Filter(_) => 1,
        _ => 0,
    };
    match right.truth() {
        _ if telling(&left) > telling(&right) => left,
        Some(true) if right.as_text().is_none() => Object::unknown(),
        _ => right,
    }
}

impl Walk<'_, '_> {
    pub(crate) fn binary(&mut self, operator: Operator, left: &Node, right: &Node) -> Step<Object> {
        let left = self.evaluate(left)?;
        let decisive = match operator {
            Operator::And => false,
            Operator::Or => true,
            _ => {
                let operands = [left, self.evaluate(right)?];
                let may_be_nothing = |it: &Object| it.alternatives().contains(&Object::Nothing);
                if operator == Operator::Equal && operands.iter().any(may_be_nothing) {
                    return Ok(Object::unknown());
                }
                return self.for_each_way(&operands, |this, operands| match operands {
                    [left, right] => Ok(this.operator(operator, left, right)),
                    _ => Ok(Object::unknown()),
                });
            }
        };
        match left.truth() {
            Some(truth) if truth == decisive => return Ok(left),
            Some(_) => return self.evaluate(right),
            None => {}
        }
        let reached = if decisive { left.negated() } else { left.clone() };
        let right =
            self.assuming(&reached, |this| Ok(this.perhaps(|it| it.evaluate(right))?.value))?;
        Ok(match (&left, &right) {
            _ if !decisive => both(left, right),
            (Object::Filter(a), Object::Filter(b)) if a.selects && b.selects => {
                Object::filter([a.patterns.as_slice(), &b.patterns].concat())
            }
            (Object::Filter(_), _) | (_, Object::Filter(_)) => {
                both(left.negated(), right.negated()).negated()
            }
            _ => self.or_default(left, right),
        })
    }

    fn operator(&mut self, operator: Operator, left: &Object, right: &Object) -> Object {
        let operands = [left.clone(), right.clone()];
        let is_opaque = |it: &Object| self.heap.text(it).chars().all(is_unknown);
        match (operator, left, right) {
            (Operator::Add, Object::Number(a), Object::Number(b)) => {
                Object::Number(a.wrapping_add(*b))
            }
            (Operator::Add, Object::List(_), _) | (Operator::Add, _, Object::List(_)) => {
                let items = [self.items_of(left), self.items_of(right)].concat();
                self.heap.list(items)
            }
            (Operator::Add, ..) => self.concatenation(&operands).into(),
            (Operator::Remainder, Object::Text(format), _) if !is_opaque(left) => {
                let values = match right {
                    Object::List(_) => self.heap.items(right),
                    _ => vec![right.clone()],
                };
                self.printf(format, &values).into()
            }
            (Operator::Equal, ..) => self.equality(left, right),
            (Operator::In, ..) => self.containment(right, left),
            (Operator::Order, ..) => Object::filter([SOME.into()]),
            (_, Object::Number(_), _) | (_, _, Object::Number(_)) => Object::Text(FRESH.into()),
            (Operator::Divide, ..) => self.joined(&operands, true).into(),
            _ => self.heap.origins(&operands).into(),
        }
    }

    fn equality(&self, left: &Object, right: &Object) -> Object {
        match (left.as_text(), right.as_text()) {
            (Some(a), Some(b)) if a.is_exact() && b.is_exact() => Object::Truth(a == b),
            (Some(many), Some(one)) | (Some(one), Some(many)) if many.has_wildcard() => {
                let name = one.file_name();
                Object::filter([if many == ANY_EXTENSION {
                    format!("{ALL}{name}")
                } else {
                    name.into()
                }])
            }
            _ if *right == Object::Number(0) => Object::filter([SOME.into()]),
            _ => Object::unknown(),
        }
    }

    /// Whether `part` is in `whole`.
    pub(crate) fn containment(&mut self, whole: &Object, part: &Object) -> Object {
        let (whole_text, part_text) = (self.heap.text(whole), self.heap.text(part));
        if whole_text.has_wildcard() {
            return Object::filter([format!("{ALL}{}{ALL}", part_text.file_name())]);
        }
        if !part_text.has_wildcard() {
            return Object::unknown();
        }
        let items = self.items_of(whole);
        self.any_holds(items.iter().map(|item| self.equality(part, item)))
    }

    /// The test that one of `tests` holds.
    pub(crate) fn any_holds(&self, tests: impl Iterator<Item = Object>) -> Object {
        let patterns = |test| match test {
            Object::Filter(filter) if filter.selects => Some(filter.patterns.clone()),
            _ => None,
        };
        match tests.map(patterns).collect::<Option<Vec<_>>>() {
            Some(patterns) if !patterns.is_empty() => Object::filter(patterns.concat()),
            _ => Object::unknown(),
        }
    }

    pub(crate) fn branch(&mut self, arms: &[(Node, Node)]) -> Step<Object> {
        let (mut values, mut narrowed, mut all_left) = (Vec::new(), Vec::new(), true);
        let mut exhaustive = false;
        for (test, body) in arms {
            let test = self.evaluate(test)?;
            match test.truth() {
                Some(false) => continue,
                Some(true) if values.is_empty() => return self.evaluate(body),
                truth => exhaustive = truth.is_some(),
            }
            if exhaustive && matches!(body, Node::Nothing) {
                exhaustive = false;
                break;
            }
            let passage = self.assuming(&test, |this| this.perhaps(|it| it.evaluate(body)))?;
            values.push(passage.value);
            all_left &= passage.left;
            if exhaustive {
                break;
            }
            narrowed.extend(self.narrow(&test.negated())?);
        }
        // After `if …: continue`, the rest of the loop sees only the other names.
        if !all_left {
            self.widen(narrowed);
        }
        self.left = exhaustive && all_left;
        if !exhaustive {
            values.push(Object::Nothing);
        }
        Ok(self.heap.any(values))
    }

    fn assuming<T>(&mut self, test: &Object, body: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let narrowed = self.narrow(test)?;
        let outcome = body(self);
        self.widen(narrowed);
        outcome
    }

    /// Narrows the variables that stand for many names to those that pass `test`.
    /// Returns each one's name, with its old and its new value.
    fn narrow(&mut self, test: &Object) -> Step<Vec<(String, Object, Object)>> {
        let (Object::Filter(_), Some(scope)) = (test, self.scopes.get(self.scope)) else {
            return Ok(Vec::new());
        };
        self.lowering.spend(scope.variables.len())?;
        let marked = |object: &Object| object.as_text().is_some_and(|text| !text.is_exact());
        let candidates = scope.variables.iter().filter(|(_, object)| marked(object));
        let candidates: Vec<_> =
            candidates.map(|(name, old)| (name.clone(), old.clone())).collect();
        let mut narrowed = Vec::new();
        for (name, old) in candidates {
            let new = self.passing(&old, test)?;
            if let Some(scope) = self.scopes.get_mut(self.scope).filter(|_| new != old) {
                scope.variables.insert(name.clone(), new.clone());
                narrowed.push((name, old, new));
            }
        }
        Ok(narrowed)
    }

    fn widen(&mut self, narrowed: Vec<(String, Object, Object)>) {
        for (name, old, new) in narrowed.into_iter().rev() {
            let slot = self.scopes.get_mut(self.scope).and_then(|it| it.variables.get_mut(&name));
            if let Some(slot) = slot.filter(|slot| **slot == new) {
                *slot = old;
            }
        }
    }

    /// What is left of `object` where `test` holds.
    pub(crate) fn passing(&mut self, object: &Object, test: &Object) -> Step<Object> {
        let (Object::Text(text), Object::Filter(filter)) = (object, test) else {
            return Ok(object.clone());
        };
        let Some(folder) =
            text.strip_suffix([ALL, STAR]).filter(|it| it.is_empty() || it.ends_with('/'))
        else {
            return Ok(self.filtered_environment(text, filter)?.into());
        };
        if !filter.selects && !filter.is_vague() {
            return Ok(object.clone());
        }
        Ok(self.heap.any(filter.patterns.iter().map(|name| format!("{folder}{name}").into())))
    }
}
