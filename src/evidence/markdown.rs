//! Splits Markdown into headings, paragraphs, list items and table rows.
//!
//! The parser says which parts are headings, tables and code. The text itself is taken from the
//! lines, because a chat shows what a renderer would hide: comments, link definitions, HTML.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag};

use super::read::Plain;

/// How far into a line the colon of a field can stand.
pub(crate) const LONGEST_FIELD_NAME: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Heading(usize),
    Prose,
    Code,
    Header,
    Row,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub kind: Kind,
    /// Where its first line starts.
    pub start: usize,
    pub plain: Plain,
}

pub(crate) fn blocks(source: &str) -> Vec<Block> {
    let layout = Layout::of(source);
    let mut blocks = Vec::<Block>::new();
    let (mut start, mut may_continue) = (0, false);
    for line in source.split_inclusive('\n') {
        let span = start..start + line.len();
        start = span.end;
        let (kind, text) = layout.classify(line, &span);
        let (is_item, text) = without_marker(text.trim_end());
        if !text.contains(|c: char| !"-=_*`~|: ".contains(c)) {
            may_continue = false;
            continue;
        }
        // Straight under a list item a table is no table to the parser, but is to its writer.
        let kind = match (kind, blocks.last().map(|last| last.kind)) {
            (Kind::Prose, Some(Kind::Header | Kind::Row)) if text.starts_with('|') => Kind::Row,
            (Kind::Prose, _) if text.starts_with('|') => Kind::Header,
            _ => kind,
        };
        if !may_continue || kind != Kind::Prose || is_item || starts_field(text) {
            blocks.push(Block { kind, start: span.start, plain: Plain::default() });
        }
        let Some(Block { plain, .. }) = blocks.last_mut() else { continue };
        if !plain.text.is_empty() {
            plain.imply(" ", span.start);
        }
        layout.copy(source, span.start + line.trim_end().len() - text.len(), text.len(), plain);
        may_continue = kind == Kind::Prose;
    }
    blocks
}

/// A line without its quote marks, bullet or list number, and whether it had either of those two.
fn without_marker(line: &str) -> (bool, &str) {
    let line = line.trim_start_matches(|c: char| c == '>' || c.is_whitespace());
    let number = line.trim_start_matches(char::is_numeric);
    let is_numbered = (1..=9).contains(&(line.len() - number.len()));
    let spaced = |rest: &&str| rest.starts_with(char::is_whitespace);
    let unspaced = |rest: &&str| !rest.starts_with(|c: char| c.is_numeric());
    let rest = match number.strip_prefix(['.', ')', '、', '．', '）']) {
        Some(rest) if is_numbered => Some(rest).filter(unspaced),
        _ => line
            .strip_prefix(['•', '·', '●', '○', '◦', '▪', '‣', '・'])
            .or(line.strip_prefix(['*', '+']).filter(spaced))
            .or(line.strip_prefix(['-', '–', '—', '－']).filter(unspaced)),
    };
    (rest.is_some(), rest.unwrap_or(line).trim_start())
}

/// `**Risk:** low` starts something new even where Markdown would join it to the line above.
fn starts_field(line: &str) -> bool {
    let name = line.chars().take(LONGEST_FIELD_NAME).take_while(|c| !".,，。[(".contains(*c));
    let name: String = name.collect();
    let has_colon = name.contains('：') || (name.contains(':') && !name.contains("://"));
    has_colon && !line.starts_with(char::is_lowercase)
}

/// What the parser found, by offset.
#[derive(Default)]
struct Layout {
    kinds: BTreeMap<usize, Kind>,
    /// The start and end of each code block and code span.
    code: BTreeMap<usize, usize>,
    code_blocks: BTreeSet<usize>,
    /// The destinations of `[text][label]` links, by where each link ends.
    references: BTreeMap<usize, String>,
}

impl Layout {
    fn of(source: &str) -> Self {
        let mut layout = Self::default();
        let listed: BTreeMap<_, _> = source.lines().filter_map(numbered_source).collect();
        let resolve = |link: BrokenLink| Some(((*listed.get(&*link.reference)?).into(), "".into()));
        let parser =
            Parser::new_with_broken_link_callback(source, Options::ENABLE_TABLES, Some(resolve));
        for (event, span) in parser.into_offset_iter() {
            let kind = match event {
                Event::Start(Tag::Heading { level, .. })
                    if is_meant_as_heading(&source[span.clone()]) =>
                {
                    Kind::Heading(level as usize)
                }
                Event::Start(Tag::TableHead) => Kind::Header,
                Event::Start(Tag::TableRow) => Kind::Row,
                Event::Start(Tag::CodeBlock(_)) => {
                    layout.code.insert(span.start, span.end);
                    layout.code_blocks.insert(span.start);
                    continue;
                }

                Event::Code(code) if !is_quantity(&code) => {
                    layout.code.insert(span.start, span.end);
                    continue;
                }
                Event::Start(Tag::Link { link_type, dest_url, .. })
                    if is_reference(link_type) && dest_url.contains("://") =>
                {
                    layout.references.insert(span.end, format!(" ({dest_url})"));
                    continue;
                }
                _ => continue,
            };
            layout.kinds.insert(span.start, kind);
        }
        layout
    }

    /// The kind of a line, and its text without the marks of a heading.
    fn classify<'a>(&self, line: &'a str, span: &Range<usize>) -> (Kind, &'a str) {
        let last = span.start + line.trim_end().len().saturating_sub(1);
        if self.code_at(last).is_some_and(|start| self.code_blocks.contains(&start)) {
            return (Kind::Code, line);
        }
        let marked = line.trim_start();
        let text = marked.trim_start_matches('#');
        let level = marked.len() - text.len();
        match self.kinds.range(span.clone()).next() {
            Some((_, kind @ Kind::Heading(_))) => {
                (*kind, line.split_once("# ").filter(|_| level == 0).map_or(text, |(_, text)| text))
            }
            Some((_, kind)) => (*kind, line),
            // Chinese is often typed with no space after the marks.
            None if (2..=6).contains(&level) => (Kind::Heading(level), text),
            None => (Kind::Prose, line),
        }
    }

    /// The start of the code that `offset` lies in.
    fn code_at(&self, offset: usize) -> Option<usize> {
        self.code
            .range(..=offset)
            .next_back()
            .filter(|(_, end)| offset < **end)
            .map(|(start, _)| *start)
    }

    fn copy(&self, source: &str, mut start: usize, length: usize, plain: &mut Plain) {
        let end = start + length;
        let is_code = |offset| self.code_at(offset).is_some();
        for (&link_end, destination) in self.references.range(start + 1..=end) {
            plain.push(&source[start..link_end], start, is_code);
            plain.imply(destination, link_end);
            start = link_end;
        }
        plain.push(&source[start..end], start, is_code);
    }
}

/// Whether the link's destination stands elsewhere in the report.
fn is_reference(link: LinkType) -> bool {
    !matches!(
        link,
        LinkType::Inline | LinkType::Autolink | LinkType::Email | LinkType::WikiLink { .. }
    )
}

/// `[1] Caddy's manual, https://…` is no link definition in Markdown, but is to its writer.
fn numbered_source(line: &str) -> Option<(&str, &str)> {
    let (number, rest) = without_marker(line).1.strip_prefix('[')?.split_once(']')?;
    let url = &rest[rest.find("https://").or_else(|| rest.find("http://"))?..];
    let url = url.split([' ', ')', '>']).next()?.trim_end_matches(['.', ',']);
    number.parse::<u16>().is_ok().then_some((number, url))
}

/// Backticks around `119.1MB` are only emphasis.
fn is_quantity(code: &str) -> bool {
    code.trim_start_matches(['~', '$']).starts_with(char::is_numeric) && !code.contains(['*', ':'])
}

/// A rule straight under a sentence makes it a heading in Markdown, which its writer did not mean.
fn is_meant_as_heading(markdown: &str) -> bool {
    let is_field =
        markdown.split_once([':', '：']).is_some_and(|(name, _)| !name.contains(char::is_numeric));
    let is_sentence = markdown.contains(['[', '。']) || markdown.contains(".\n");
    markdown.starts_with('#') || (markdown.lines().count() == 2 && !is_field && !is_sentence)
}
