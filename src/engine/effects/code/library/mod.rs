//! Which library call is which [`Operation`]: one table for each language, and one for methods.

pub(crate) mod hermes_tools;
mod javascript;
mod methods;
mod others;
mod python;

use super::Language;
use super::object::Object;
use super::operations::Operation;
use crate::engine::budget::affordable;
use crate::engine::value::marks::is_unknown;

/// Libraries, names, and what each name does in each of them. The first row that fits counts.
///
/// Both lists are separated by spaces. The library `.` holds the built-ins, and `*` is any
/// object at all. A name may end in `*`.
type Row = (&'static str, &'static str, Operation);

struct Tables {
    functions: &'static [Row],
    properties: &'static [Row],
}

/// Other ways to reach the built-ins.
const GLOBALS: &str = "builtins __builtins__ globalThis global window Kernel base CORE";

fn tables(language: Language) -> Tables {
    match language {
        Language::Python => python::TABLES,
        Language::JavaScript | Language::TypeScript => javascript::TABLES,
        Language::Perl | Language::Ruby | Language::Php | Language::R => others::TABLES,
    }
}

fn lists(list: &str, word: &str) -> bool {
    let fits = |listed: &str| match listed.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => listed == word,
    };
    list.split_ascii_whitespace().any(fits)
}

fn find(rows: &[Row], owners: &[&str], name: &str) -> Option<Operation> {
    let fits = |(listed, names, _): &&Row| {
        owners.iter().any(|owner| lists(listed, owner)) && lists(names, name)
    };
    affordable(rows).find(fits).map(|(_, _, operation)| *operation)
}

fn find_in_library(rows: &[Row], library: &str, name: &str) -> Option<Operation> {
    let is_built_in = library == name || lists(GLOBALS, library);
    find(rows, &[library, if is_built_in { "." } else { library }], name)
}

/// The kinds that `object` belongs to in the tables of methods.
fn kinds(object: &Object) -> [&'static str; 2] {
    match object {
        Object::Text(text) if !text.chars().all(is_unknown) => ["path", "text"],
        Object::List(_) => ["list"; 2],
        Object::Map(_) | Object::Environment => ["map"; 2],
        Object::Stream(_) => ["stream", "text"],
        _ => ["text"; 2],
    }
}

pub(crate) fn function(language: Language, library: &str, name: &str) -> Option<Operation> {
    find_in_library(tables(language).functions, library, name)
        .or_else(|| find(methods::OF_ANY_LIBRARY, &[library], name))
}

pub(crate) fn property(language: Language, owner: &Object, name: &str) -> Option<Operation> {
    match owner {
        Object::Library(library, _) => find_in_library(tables(language).properties, library, name),
        _ => find(methods::PROPERTIES, &kinds(owner), name),
    }
}

pub(crate) fn method(receiver: &Object, name: &str) -> Option<Operation> {
    find(methods::METHODS, &kinds(receiver), name)
}

/// Whether `calls`, such as `all().delete`, mean something only together.
pub(crate) fn is_chain(language: Language, calls: &str) -> bool {
    let names = tables(language).functions.iter().flat_map(|(_, names, _)| names.split(' '));
    names.into_iter().any(|name| name == calls)
}

pub(crate) fn offers(language: Language, module: &str, name: &str) -> bool {
    let library = module.split('.').next().unwrap_or(module);
    let Tables { functions, properties } = tables(language);
    [functions, properties].iter().any(|rows| find(rows, &[library], name).is_some())
}
