//! Lists and maps.

use super::Call;
use crate::engine::effects::code::Language;
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::lowering::Step;
use crate::engine::value::marks::{FRESH, UNKNOWN};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Items {
    /// The same items, perhaps in another order.
    List,
    /// The list of its arguments.
    Of,
    Map,
    /// Fills a map from a file of settings.
    Load,
    Append,
    Extend,
    /// One of the items, or the entry with a key.
    Get,
    Set,
    Slice,
    Keys,
    Values,
    Entries,
    Enumerate,
    Zip,
    Range,
    /// The function may stand before the items or after them.
    Each,
    Filter,
    AnyHolds,
}

impl Walk<'_, '_> {
    pub(super) fn on_items(&mut self, operation: Items, call: &Call) -> Step<Object> {
        let first = call.at(0);
        let items = match operation {
            Items::List if call.name == "concat" => {
                call.positional.iter().flat_map(|part| self.items_of(part)).collect()
            }
            Items::List => self.items_of(first),
            Items::Of => call.positional.clone(),
            Items::Load => {
                for file in self.items_of(call.at(1)) {
                    let content = self.read(&file)?;
                    self.put(first, UNKNOWN.into(), content.into());
                }
                Vec::new()
            }
            Items::Map => {
                let mut entries: Vec<_> =
                    call.positional.iter().flat_map(|it| self.entries_of(it)).collect();
                entries.extend(call.named.clone());
                let map = if call.name == "update" { first.clone() } else { self.heap.map([]) };
                entries.into_iter().for_each(|(key, value)| self.put(&map, key, value));
                return Ok(map);
            }
            Items::Append | Items::Extend => {
                let mut added = call.rest(1).to_vec();
                if let Items::Extend = operation {
                    added = self.items_of(call.at(1));
                }
                added.into_iter().for_each(|item| self.put(first, UNKNOWN.into(), item));
                return Ok(first.clone());
            }
            Items::Get => return self.get(call),
            Items::Set => {
                self.put(first, self.heap.text(call.at(1)), call.at(2).clone());
                return Ok(call.at(2).clone());
            }
            Items::Slice => {
                let bound =
                    |at| if let Object::Number(bound) = call.at(at) { Some(*bound) } else { None };
                let is_known = call.rest(1).iter().all(|it| matches!(it, Object::Number(_)));
                return Ok(self.slice(first, bound(1).filter(|_| is_known), bound(2)));
            }
            Items::Keys if first.as_text().is_some() => vec![Object::unknown()],
            Items::Keys => self.entries_of(first).into_iter().map(|(key, _)| key.into()).collect(),
            Items::Values => self.entries_of(first).into_iter().map(|(_, value)| value).collect(),
            Items::Entries => {
                let entries = self.entries_of(first).into_iter();
                entries.map(|(key, value)| self.heap.list([key.into(), value])).collect()
            }
            Items::Enumerate => {
                let items = self.items_of(first).into_iter();
                items.map(|item| self.heap.list([Object::Text(FRESH.into()), item])).collect()
            }
            Items::Zip => {
                let columns: Vec<_> = call.positional.iter().map(|it| self.items_of(it)).collect();
                let cell = |column: &Vec<Object>, row| column.get(row).or(column.last()).cloned();
                let rows = 0..columns.iter().map(Vec::len).max().unwrap_or_default();
                self.lowering.spend(rows.len() * columns.len())?;
                rows.map(|row| self.heap.list(columns.iter().filter_map(|it| cell(it, row))))
                    .collect()
            }
            Items::Range => vec![Object::Text(FRESH.into())],
            Items::Each | Items::Filter => return self.each(operation, call),
            Items::AnyHolds => {
                let tests = if call.positional.len() > 1 {
                    self.each(Items::Each, call)?
                } else {
                    first.clone()
                };
                let tests = self.items_of(&tests);
                return Ok(self.any_holds(tests.into_iter()));
            }
        };
        Ok(self.heap.list(items))
    }

    fn get(&mut self, call: &Call) -> Step<Object> {
        let (owner, key) = (call.at(0), call.at(1));
        if *key == Object::Nothing || call.name == "next" {
            let items = self.items_of(owner);
            return Ok(self.heap.any(items));
        }
        let value = self.index(owner, key)?;
        Ok(match call.argument(2, "default") {
            Some(default) => self.or_default(value, default.clone()),
            None => value,
        })
    }

    fn each(&mut self, operation: Items, call: &Call) -> Step<Object> {
        let (function, items) = match (call.at(0), call.at(1)) {
            (items, function @ Object::Function(_))
            | (function @ (Object::Function(_) | Object::Library(..) | Object::Nothing), items)
            | (items, function) => (function, items),
        };
        self.for_each_item(items, |this, item| {
            // Ruby gives a map's block each key and value.
            let arguments = match items {
                Object::Map(_) | Object::Environment if this.language == Language::Ruby => {
                    vec![item.clone(), this.index(items, &item)?]
                }
                _ => vec![item.clone()],
            };
            let result = this.call_with(function, arguments)?;
            match operation {
                Items::Filter => this.passing(&item, &result),
                _ => Ok(result),
            }
        })
    }
}
