//! The values that code computes with, as far as they can be known.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::conditions::Filter;
use super::operations::Stream;
use crate::engine::budget::{self, affordable};
use crate::engine::value::marks::{FRESH, Marked, MarkedText, UNKNOWN};

/// More alternatives than this are no longer told apart.
const MAX_ALTERNATIVES: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Object {
    #[default]
    Nothing,
    Truth(bool),
    Number(i64),
    /// A string or a path, and anything about which only its origin is known.
    Text(MarkedText),
    /// An index into [`Heap::lists`].
    List(usize),
    /// An index into [`Heap::maps`]: a dictionary, a class or an instance.
    Map(usize),
    /// An index into the walk's closures.
    Function(usize),
    /// Something of a library's, known by the library and its own last name.
    Library(Rc<str>, Rc<str>),
    Environment,
    Stream(Rc<Stream>),
    /// The outcome of testing a name that stands for many.
    Filter(Rc<Filter>),
    /// One of these.
    Any(Rc<[Object]>),
}

impl Object {
    pub(crate) fn unknown() -> Self {
        Self::Text(UNKNOWN.into())
    }

    /// `os.path`, `node:fs/promises` or `open`.
    pub(crate) fn library(name: &str) -> Self {
        let name = name.trim_start_matches("node:").trim_start_matches("npm:");
        let mut parts = name.split(['.', '/']).filter(|part| !part.is_empty());
        let root = parts.next().unwrap_or_default();
        Self::Library(root.into(), parts.next_back().unwrap_or(root).into())
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_exact(&self) -> Option<&str> {
        self.as_text().filter(|text| text.is_exact())
    }

    /// A number, date or id, whose parts are just as harmless.
    pub(crate) fn is_fresh(&self) -> bool {
        self.as_text().is_some_and(|text| text.chars().eq([FRESH]))
    }

    pub(crate) fn alternatives(&self) -> &[Self] {
        if let Self::Any(alternatives) = self { alternatives } else { std::slice::from_ref(self) }
    }

    /// Whether it counts as true, if that is certain.
    pub(crate) fn truth(&self) -> Option<bool> {
        match self {
            Self::Nothing => Some(false),
            Self::Truth(truth) => Some(*truth),
            _ => self.as_exact().map(|text| !text.is_empty()),
        }
    }
}

impl From<MarkedText> for Object {
    fn from(text: MarkedText) -> Self {
        Self::Text(text)
    }
}

/// Lists and maps live here, so that they can be shared, changed and made to hold themselves.
#[derive(Default)]
pub(crate) struct Heap {
    pub lists: Vec<Vec<Object>>,
    pub maps: Vec<BTreeMap<MarkedText, Object>>,
    /// What the whole environment reads as.
    pub environment: MarkedText,
}

impl Heap {
    pub(crate) fn list(&mut self, items: impl IntoIterator<Item = Object>) -> Object {
        self.lists.push(affordable(items).collect());
        Object::List(self.lists.len() - 1)
    }

    pub(crate) fn map(
        &mut self,
        entries: impl IntoIterator<Item = (MarkedText, Object)>,
    ) -> Object {
        self.maps.push(entries.into_iter().collect());
        Object::Map(self.maps.len() - 1)
    }

    /// The items of a list; nothing for anything else.
    pub(crate) fn items(&self, object: &Object) -> Vec<Object> {
        let Object::List(index) = object else { return Vec::new() };
        let items = self.lists.get(*index).into_iter().flatten();
        affordable(items).cloned().collect()
    }

    /// The entries of a map; nothing for anything else.
    pub(crate) fn entries(&self, object: &Object) -> BTreeMap<MarkedText, Object> {
        let entries = self.map_of(object).filter(|entries| budget::affords(entries.len()));
        entries.cloned().unwrap_or_default()
    }

    pub(crate) fn map_of(&self, object: &Object) -> Option<&BTreeMap<MarkedText, Object>> {
        if let Object::Map(index) = object { self.maps.get(*index) } else { None }
    }

    pub(crate) fn entry(&self, object: &Object, key: &str) -> Option<Object> {
        self.map_of(object)?.get(key).cloned()
    }

    /// What `object` reads as. Of a collection, only where its parts came from is kept.
    pub(crate) fn text(&self, object: &Object) -> MarkedText {
        match object {
            _ if !budget::affords(0) => UNKNOWN.into(),
            Object::Nothing => UNKNOWN.into(),
            Object::Truth(truth) => truth.to_string(),
            Object::Number(number) => number.to_string(),
            Object::Text(text) => text.clone(),
            Object::Stream(stream) => stream.content.clone(),
            _ => self.origins(std::slice::from_ref(object)),
        }
    }

    /// Unknown text that carries whatever any part of `objects` carries.
    pub(crate) fn origins(&self, objects: &[Object]) -> MarkedText {
        let (mut waiting, mut seen, mut text) =
            (objects.to_vec(), HashSet::new(), MarkedText::new());
        while let Some(object) = waiting.pop().filter(|_| budget::affords(1)) {
            match &object {
                Object::Text(part) if !part.is_exact() => text += part,
                Object::Stream(stream) => text += &stream.content,
                Object::Environment => text += &self.environment,
                Object::Any(alternatives) => waiting.extend_from_slice(alternatives),
                Object::List(index) if seen.insert(("list", *index)) => {
                    waiting.extend(self.items(&object));
                }
                Object::Map(index) if seen.insert(("map", *index)) => {
                    let entries = self.entries(&object).into_iter();
                    waiting.extend(entries.flat_map(|(key, value)| [key.into(), value]));
                }
                _ => {}
            }
        }
        text.scrambled()
    }

    /// One of `objects`; unknown if there are none.
    pub(crate) fn any(&self, objects: impl IntoIterator<Item = Object>) -> Object {
        let objects: Vec<Object> = affordable(objects).collect();
        let mut distinct = Vec::new();
        for object in affordable(objects.iter().flat_map(Object::alternatives)) {
            if distinct.len() > MAX_ALTERNATIVES {
                return self.origins(&objects).into();
            }
            if !distinct.contains(object) {
                distinct.push(object.clone());
            }
        }
        match distinct.len() {
            0 | 1 => distinct.pop().unwrap_or_else(Object::unknown),
            _ => Object::Any(distinct.into()),
        }
    }

    /// Each way of choosing among the alternatives in `objects`.
    pub(crate) fn combinations(&self, objects: &[Object]) -> Vec<Vec<Object>> {
        let mut ways = vec![Vec::new()];
        for object in affordable(objects) {
            // Where there is something else to choose, `None` would only raise an error.
            let mut choices = object.alternatives().to_vec();
            if choices.len() > 1 {
                choices.retain(|choice| *choice != Object::Nothing);
            }
            if ways.len() * choices.len() > 2 * MAX_ALTERNATIVES {
                choices = vec![self.origins(&choices).into()];
            }
            if let [only] = choices.as_slice() {
                ways.iter_mut().for_each(|way| way.push(only.clone()));
            } else {
                let extended = |way: &Vec<Object>, choice| [way.clone(), vec![choice]].concat();
                let choose = |way| choices.iter().cloned().map(move |it| extended(way, it));
                ways = ways.iter().flat_map(choose).collect();
            }
        }
        ways
    }
}
