//! The calls in Perl that do not take their arguments as other languages do.

use super::Node;
use super::loose::flat;

/// Without an argument, these work on `$_`.
pub(crate) fn takes_topic(function: &str) -> bool {
    matches!(function, "print" | "say" | "unlink")
}

pub(crate) fn call(callee: Node, name: &str, mut arguments: Vec<Node>) -> Node {
    let topic = || Node::Name("$_".into());
    match (name, arguments.as_mut_slice()) {
        ("open", [handle, mode, path, ..]) => {
            let file = match literal_start(mode) {
                "-|" | "|-" => Node::built_in("readpipe", vec![path.clone()]),
                _ => callee.call(vec![path.clone(), mode.clone()]),
            };
            handle.clone().assign(file)
        }
        ("open", [handle, both]) => handle.clone().assign(open(callee, both.clone())),
        ("find" | "finddepth", [wanted, folders @ ..]) => {
            let below = Node::Template(vec![topic(), Node::Text("/**/*".into())]);
            let body = match wanted {
                Node::Function(function) => function.body.clone(),
                other => other.clone(),
            };
            let each = body.for_each(topic(), Node::built_in("glob", vec![below]));
            each.for_each(topic(), flat(Node::List(folders.to_vec())))
        }
        ("map", [body, items @ ..]) => {
            body.clone().for_each(topic(), flat(Node::List(items.to_vec())))
        }
        ("grep", [test, items @ ..]) => {
            let passing = Node::Branch(vec![(Node::Undecided(test.clone().into()), topic())]);
            passing.for_each(topic(), flat(Node::List(items.to_vec())))
        }
        _ => callee.call(arguments),
    }
}

/// The text that a string starts with.
fn literal_start(node: &Node) -> &str {
    match node {
        Node::Text(text) => text,
        Node::Template(parts) => parts.first().map_or("", literal_start),
        _ => "",
    }
}

/// The mode stands in front of the path, or a `|` at either end of a command.
fn open(callee: Node, both: Node) -> Node {
    let start = literal_start(&both);
    let mode: String = start.chars().take_while(|c| "+<>".contains(*c)).collect();
    let is_command = start.starts_with('|') || start.trim_end().ends_with('|');
    let rest = both.member("strip").call(vec![Node::Text("+<>| ".into())]);
    match is_command {
        true => Node::built_in("readpipe", vec![rest]),
        false => callee.call(vec![rest, Node::Text(mode)]),
    }
}
