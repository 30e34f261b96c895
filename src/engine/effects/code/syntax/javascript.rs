//! JavaScript.

use super::grammar::{self, Syntax};
use super::{Node, Parsed, unescape};
use crate::engine::effects::lowering::Step;

pub(crate) fn parse(source: &str) -> Step<Parsed> {
    grammar::parse(&tree_sitter_javascript::LANGUAGE.into(), source, statement)
}

fn statement(it: Syntax) -> Node {
    match it.kind() {
        "program" | "statement_block" => {
            let mut statements = it.children();
            statements.sort_by_key(|statement| statement.kind() != "function_declaration");
            Node::Block(statements.into_iter().map(Syntax::read).collect())
        }
        "import_statement" => import(it),
        "variable_declarator" => it.read_field("name").assign(it.read_field("value")),
        "assignment_expression" => target(it).assign(it.read_field("right")),
        "augmented_assignment_expression" => {
            target(it).assign(it.read_binary(it.text_of("operator").trim_end_matches('=')))
        }
        "if_statement" | "ternary_expression" => Node::choice(
            it.read_field("condition"),
            it.read_field("consequence"),
            it.read_field("alternative"),
        ),
        "for_in_statement" => {
            let items = match it.text_of("operator") {
                "in" => it.read_field("right").member("keys").call(Vec::new()),
                _ => it.read_field("right"),
            };
            it.read_field("body").for_each(it.read_field("left"), items)
        }
        "for_statement" | "while_statement" | "do_statement" => it.read_block().repeated(),
        // A counter stands for all the values it takes.
        "update_expression" => it.read_field("argument").assign(Node::unknown()),
        "try_statement" | "switch_body" => {
            Node::Block(it.read_children().into_iter().map(Node::perhaps).collect())
        }
        "function_declaration" | "generator_function_declaration" => {
            it.read_field("name").assign(function(it))
        }
        "class_declaration" => it.read_field("name").assign(it.read_field("body")),
        "return_statement" => Node::Return(it.read_block().into()),
        "yield_expression" => Node::Return(Node::List(it.read_children()).into()).perhaps(),
        "throw_statement" => Node::Block(vec![it.read_block(), Node::Leave]),
        "break_statement" | "continue_statement" => Node::Leave,
        _ => expression(it),
    }
}

fn expression(it: Syntax) -> Node {
    match it.kind() {
        "identifier"
        | "this"
        | "import"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" => it.read_name(),
        "meta_property" => Node::Library("import".into()),
        "true" | "false" => Node::Truth(it.kind() == "true"),
        "number" => Node::number(it.text()),
        "regex" => Node::pattern(it.text_of("pattern")),
        "string" | "template_string" => Node::Template(it.read_children()),
        "string_fragment" | "property_identifier" | "private_property_identifier" => {
            Node::Text(it.text().into())
        }
        "escape_sequence" if let Some(plain @ ("`" | "$" | "/")) = it.text().get(1..) => {
            Node::Text(plain.into())
        }
        "escape_sequence" => Node::Text(unescape(it.text())),
        "array" | "array_pattern" => Node::List(it.read_children()),
        "object" | "object_pattern" | "class_body" => {
            Node::Map(it.children().into_iter().map(entry).collect())
        }
        "assignment_pattern" | "object_assignment_pattern" => it.read_field("left"),
        "spread_element" | "rest_pattern" => Node::Spread(it.read_block().into()),
        "member_expression" => it.read_field("object").member(it.text_of("property")),
        "subscript_expression" => it.read_field("object").index(it.read_field("index")),
        "call_expression" => it.read_field("function").call(arguments(it)),
        "new_expression" => it.read_field("constructor").call(arguments(it)),
        "binary_expression" => it.read_binary(it.text_of("operator")),
        "unary_expression" => match it.text_of("operator") {
            "!" => Node::Not(it.read_field("argument").into()),
            "-" if it.text_of("argument").parse::<u32>().is_ok() => Node::number(it.text()),
            _ => Node::built_in("Number", vec![it.read_field("argument")]),
        },
        "arrow_function" | "function_expression" | "generator_function" => function(it),
        _ => it.read_block(),
    }
}

fn target(assignment: Syntax) -> Node {
    match assignment.read_field("left") {
        Node::Name(name) => Node::Outer(name),
        other => other,
    }
}

/// A tagged template is its tag's one argument.
fn arguments(call: Syntax) -> Vec<Node> {
    match call.field("arguments") {
        Some(list) if list.kind() == "arguments" => list.read_children(),
        template => template.map(Syntax::read).into_iter().collect(),
    }
}

fn entry(it: Syntax) -> (Node, Node) {
    match it.kind() {
        "pair" | "pair_pattern" => (it.read_field("key"), it.read_field("value")),
        "field_definition" => (it.read_field("property"), it.read_field("value")),
        "method_definition" => (it.read_field("name"), function(it)),
        "object_assignment_pattern" => (Node::Text(it.text_of("left").into()), it.read()),
        _ => (Node::Text(it.text().into()), it.read()),
    }
}

fn function(it: Syntax) -> Node {
    let parameters = match it.field("parameters") {
        Some(list) => list.children(),
        None => it.fields("parameter"),
    };
    // An error among them is a type.
    let parameters = parameters.into_iter().filter(|it| it.kind() != "ERROR");
    let parameter = |it: Syntax| (it.read(), it.field("right").map(Syntax::read));
    let body = match it.field("body").map(Syntax::kind) {
        Some("statement_block") => it.read_field("body"),
        _ => Node::Return(it.read_field("body").into()),
    };
    Node::function(parameters.map(parameter).collect(), body)
}

fn import(it: Syntax) -> Node {
    let named = |it: Syntax| {
        let name = Node::Text(it.text_of("name").into());
        (name, it.field("alias").map_or_else(|| it.read_field("name"), Syntax::read))
    };
    let module = Node::built_in("require", vec![it.read_field("source")]);
    let clauses = it.children().into_iter().filter(|child| child.kind() == "import_clause");
    let bind = |it: Syntax| match it.kind() {
        "named_imports" => Node::Map(it.children().into_iter().map(named).collect()),
        _ => it.read(),
    };
    let targets = clauses.flat_map(Syntax::children).map(bind);
    targets.fold(module, |module, target| target.assign(module))
}
