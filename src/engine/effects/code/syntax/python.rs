//! Python.

use super::grammar::{self, Syntax};
use super::{Node, Parsed, unescape};
use crate::engine::effects::lowering::Step;

pub(crate) fn parse(source: &str) -> Step<Parsed> {
    grammar::parse(&tree_sitter_python::LANGUAGE.into(), source, statement)
}

fn statement(it: Syntax) -> Node {
    match it.kind() {
        "import_statement" | "import_from_statement" => import(it),
        "assignment" if it.field("right").is_none() => Node::Nothing,
        "assignment" => target(it).assign(it.read_field("right")),
        "augmented_assignment" => {
            target(it).assign(it.read_binary(it.text_of("operator").trim_end_matches('=')))
        }
        "named_expression" => it.read_field("name").assign(it.read_field("value")),
        "as_pattern" => {
            let value = it.children().first().map(|value| value.read());
            it.read_field("alias").assign(value.unwrap_or_default())
        }
        "global_statement" | "nonlocal_statement" => {
            it.children().into_iter().for_each(Syntax::declare_outer);
            Node::Nothing
        }
        "if_statement" => {
            let arm = |arm: Syntax| match arm.field("condition") {
                Some(test) => (test.read(), arm.read_field("consequence")),
                None => (Node::Truth(true), arm.read_field("body")),
            };
            Node::Branch([it].into_iter().chain(it.fields("alternative")).map(arm).collect())
        }
        "for_statement" => Node::Block(vec![
            it.read_field("body").for_each(it.read_field("left"), it.read_field("right")),
            it.read_field("alternative").perhaps(),
        ]),
        "while_statement" => it.read_block().repeated(),
        "try_statement" => Node::Block(it.read_children().into_iter().map(Node::perhaps).collect()),
        "case_clause" => it.read_field("consequence").perhaps(),
        "function_definition" => it.read_field("name").assign(function(it, it.read_field("body"))),
        "class_definition" => it.read_field("name").assign(class(it)),
        "return_statement" => Node::Return(it.read_block().into()),
        // A generator is taken to return the list of what it yields.
        "yield" if it.text().starts_with("yield from") => {
            Node::Return(it.read_block().into()).perhaps()
        }
        "yield" => Node::Return(Node::List(it.read_children()).into()).perhaps(),
        "raise_statement" | "break_statement" | "continue_statement" => {
            Node::Block(vec![it.read_block(), Node::Leave])
        }
        "print_statement" => Node::built_in("print", it.read_children()),
        "exec_statement" => Node::built_in("exec", it.read_children()),
        _ => expression(it),
    }
}

fn expression(it: Syntax) -> Node {
    match it.kind() {
        "identifier" => it.read_name(),
        "true" | "false" => Node::Truth(it.kind() == "true"),
        "integer" | "float" => Node::number(it.text()),
        "unary_operator" if it.text_of("argument").parse::<u32>().is_ok() => {
            Node::number(it.text())
        }
        "string" => string(it),
        "concatenated_string" => Node::Template(it.read_children()),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Node::List(it.read_children()),
        "dictionary" => Node::Map(it.children().into_iter().map(entry).collect()),
        "pair" => Node::List(vec![it.read_field("key"), it.read_field("value")]),
        "list_splat" | "dictionary_splat" | "list_splat_pattern" | "dictionary_splat_pattern" => {
            Node::Spread(it.read_block().into())
        }
        "keyword_argument" => Node::Named(it.text_of("name").into(), it.read_field("value").into()),
        "attribute" => it.read_field("object").member(it.text_of("attribute")),
        "subscript" => subscript(it),
        "call" => it.read_field("function").call(match it.field("arguments") {
            Some(list) if list.kind() == "argument_list" => list.read_children(),
            generator => generator.map(Syntax::read).into_iter().collect(),
        }),
        "binary_operator" | "boolean_operator" => it.read_binary(it.text_of("operator")),
        "comparison_operator" => {
            let symbol = it.field("operators").map_or("", Syntax::kind);
            let operands = it.read_children().into_iter();
            operands.reduce(|left, right| left.binary(symbol, right)).unwrap_or_default()
        }
        "not_operator" => Node::Not(it.read_field("argument").into()),
        "conditional_expression" => match <[Node; 3]>::try_from(it.read_children()) {
            Ok([then, test, otherwise]) => Node::choice(test, then, otherwise),
            Err(parts) => Node::Block(parts),
        },
        "lambda" => function(it, Node::Return(it.read_field("body").into())),
        "list_comprehension" | "set_comprehension" | "generator_expression" => comprehension(it),
        "dictionary_comprehension" => Node::built_in("dict", vec![comprehension(it)]),
        _ => it.read_block(),
    }
}

fn target(assignment: Syntax) -> Node {
    match assignment.field("left") {
        Some(name) if name.is_outer() => Node::Outer(name.text().into()),
        _ => assignment.read_field("left"),
    }
}

fn import(it: Syntax) -> Node {
    let from = it.field("module_name").map(Syntax::text);
    let bind = |item: Syntax| {
        let (name, alias) = match item.field("alias") {
            Some(alias) => (item.text_of("name"), Some(alias.text())),
            None => (item.text(), None),
        };
        let top = name.split('.').next().unwrap_or(name);
        let value = match from {
            Some(module) => Node::Library(module.into()).member(name),
            None => Node::Library(if alias.is_some() { name } else { top }.into()),
        };
        Node::Name(alias.unwrap_or(top).into()).assign(value)
    };
    match (from, it.fields("name")) {
        (Some(module), names) if names.is_empty() => Node::ImportAll(module.into()),
        (_, names) => Node::Block(names.into_iter().map(bind).collect()),
    }
}

fn string(it: Syntax) -> Node {
    let prefix = it.text().split(['"', '\'']).next().unwrap_or_default().to_lowercase();
    let part = |part: Syntax| match part.kind() {
        "interpolation" => Some(part.read_field("expression")),
        "string_content" => {
            let text =
                if prefix.contains('r') { part.text().into() } else { unescape(part.text()) };
            let formatted = prefix.contains('f');
            Some(Node::Text(if formatted {
                text.replace("{{", "{").replace("}}", "}")
            } else {
                text
            }))
        }
        _ => None,
    };
    Node::Template(it.children().into_iter().filter_map(part).collect())
}

fn entry(it: Syntax) -> (Node, Node) {
    match it.kind() {
        "pair" => (it.read_field("key"), it.read_field("value")),
        _ => (Node::Nothing, it.read()),
    }
}

fn subscript(it: Syntax) -> Node {
    let value = it.read_field("value");
    let Some(slice) = it.field("subscript").filter(|key| key.kind() == "slice") else {
        return value.index(it.read_field("subscript"));
    };
    let mut bounds = slice.read_children();
    if slice.text().starts_with(':') {
        bounds.insert(0, Node::Number(0));
    }
    if slice.text().replace(' ', "") == "::-1" {
        return value.member("reverse").call(Vec::new());
    }
    value.member("slice").call(bounds)
}

/// Loops that fill a list, in a function of their own.
fn comprehension(it: Syntax) -> Node {
    let list = || Node::Name("[]".into());
    let clauses = it.children().into_iter().skip(1).take(super::MAX_NESTING).rev();
    let wrap = |body: Node, clause: Syntax| match clause.kind() {
        "for_in_clause" => body.for_each(clause.read_field("left"), clause.read_field("right")),
        _ => Node::Branch(vec![(clause.read_block(), body)]),
    };
    let loops = clauses.fold(list().member("append").call(vec![it.read_field("body")]), wrap);
    let body = vec![list().assign(Node::List(Vec::new())), loops, Node::Return(list().into())];
    Node::function(Vec::new(), Node::Block(body)).call(Vec::new())
}

fn function(it: Syntax, body: Node) -> Node {
    let parameter = |it: Syntax| match it.kind() {
        "keyword_separator" | "positional_separator" => None,
        "typed_parameter" => Some((it.children().first()?.read(), None)),
        _ if it.field("value").is_some() => {
            Some((it.read_field("name"), Some(it.read_field("value"))))
        }
        _ => Some((it.read(), None)),
    };
    let parameters = it.field("parameters").map(Syntax::children).unwrap_or_default();
    Node::function(parameters.into_iter().filter_map(parameter).collect(), body)
}

/// A class is the map of what its body defines.
fn class(it: Syntax) -> Node {
    let bases = it.field("superclasses").map(Syntax::read_children).unwrap_or_default();
    let inherited = bases.into_iter().map(|base| (Node::Nothing, Node::Spread(base.into())));
    let member = |it: Syntax| match it.field("definition").unwrap_or(it).read() {
        Node::Assign(ref target, ref value) if let Node::Name(name) = &**target => {
            (Node::Text(name.clone()), Node::clone(value))
        }
        other => (Node::Text(String::new()), other),
    };
    let members = it.field("body").map(Syntax::children).unwrap_or_default();
    Node::Map(inherited.chain(members.into_iter().map(member)).collect())
}
