//! Reading a tree-sitter tree, to a bounded depth.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ops::ControlFlow;

use tree_sitter::{Language, ParseOptions, ParseState, Parser};

use super::{MAX_NESTING, Node, Parsed, too_deep};
use crate::engine::budget;
use crate::engine::effects::lowering::{Limit, Step};
use crate::engine::value::marks::{Marked, is_mark};

/// What the parser does between two reports of progress. Its memory is not metered, so this is for both.
const PROGRESS_COST: usize = 1500;
/// The same, while it looks for a way past a syntax error.
const RECOVERY_COST: usize = 6000;
/// The parser gets the text in pieces and pays for each, because its scanner may read far ahead from every token.
const PIECE_BYTES: usize = 256;
const PIECE_COST: usize = 96;

struct Reading<'s> {
    source: &'s str,
    convert: fn(Syntax) -> Node,
    too_deep: Cell<bool>,
    outer_names: RefCell<HashSet<String>>,
}

/// One node of a grammar's own tree.
#[derive(Clone, Copy)]
pub(crate) struct Syntax<'s> {
    node: tree_sitter::Node<'s>,
    reading: &'s Reading<'s>,
    depth: usize,
}

pub(crate) fn parse(grammar: &Language, source: &str, convert: fn(Syntax) -> Node) -> Step<Parsed> {
    let mut parser = Parser::new();
    // To the grammar a mark is part of a name, of just as many bytes.
    let plain = source.replace(is_mark, "____");
    let mut pay = |state: &ParseState| {
        let cost = if state.has_error() { RECOVERY_COST } else { PROGRESS_COST };
        if budget::affords(cost) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut pay);
    let mut text = |offset: usize, _| {
        let piece = offset..plain.ceil_char_boundary(offset + PIECE_BYTES);
        plain.as_bytes().get(piece).filter(|_| budget::affords(PIECE_COST)).unwrap_or_default()
    };
    let tree = parser.set_language(grammar).ok();
    let tree = tree.and_then(|()| parser.parse_with_options(&mut text, None, Some(options)));
    budget::spend(0)?;
    let tree = tree.ok_or_else(|| Limit("its code could not be read".into()))?;
    let reading = Reading { source, convert, too_deep: false.into(), outer_names: <_>::default() };
    let root = Syntax { node: tree.root_node(), reading: &reading, depth: 0 };
    let parsed = Parsed { tree: root.read(), error: first_error(root.node) };
    if reading.too_deep.get() { Err(too_deep()) } else { Ok(parsed) }
}

fn first_error(mut node: tree_sitter::Node) -> Option<usize> {
    while let Some(child) = node.children(&mut node.walk()).find(|child| child.has_error()) {
        node = child;
    }
    node.has_error().then(|| node.start_byte())
}

impl<'s> Syntax<'s> {
    pub(crate) fn kind(self) -> &'s str {
        self.node.kind()
    }

    pub(crate) fn text(self) -> &'s str {
        self.reading.source.get(self.node.byte_range()).unwrap_or_default()
    }

    fn below(self, node: tree_sitter::Node<'s>) -> Self {
        Self { node, depth: self.depth + 1, ..self }
    }

    pub(crate) fn children(self) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let children = self.node.named_children(&mut cursor);
        let children = children.filter(|child| child.is_error() || !child.is_extra());
        children.map(|child| self.below(child)).collect()
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        Some(self.below(self.node.child_by_field_name(name)?))
    }

    pub(crate) fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.node.walk();
        self.node.children_by_field_name(name, &mut cursor).map(|node| self.below(node)).collect()
    }

    pub(crate) fn text_of(self, field: &str) -> &'s str {
        self.field(field).map_or("", Self::text)
    }

    pub(crate) fn read(self) -> Node {
        if self.depth > MAX_NESTING {
            self.reading.too_deep.set(true);
            return Node::Nothing;
        }
        (self.reading.convert)(self)
    }

    pub(crate) fn read_field(self, name: &str) -> Node {
        self.field(name).map(Self::read).unwrap_or_default()
    }

    pub(crate) fn read_children(self) -> Vec<Node> {
        self.children().into_iter().map(Self::read).collect()
    }

    /// The children as one node.
    pub(crate) fn read_block(self) -> Node {
        match <[Node; 1]>::try_from(self.read_children()) {
            Ok([only]) => only,
            Err(several) => Node::Block(several),
        }
    }

    /// A variable, or the value that the shell put there.
    pub(crate) fn read_name(self) -> Node {
        match self.text() {
            name if name.is_exact() => Node::Name(name.into()),
            marked => Node::Text(marked.into()),
        }
    }

    /// `left operator right`, also where it is written `left operator= right`.
    pub(crate) fn read_binary(self, symbol: &str) -> Node {
        self.read_field("left").binary(symbol, self.read_field("right"))
    }

    /// Notes that assignments to this name reach out of their function.
    pub(crate) fn declare_outer(self) {
        self.reading.outer_names.borrow_mut().insert(self.text().into());
    }

    pub(crate) fn is_outer(self) -> bool {
        self.reading.outer_names.borrow().contains(self.text())
    }
}
