//! Labelled values such as `**Verdict:** trial`.

use std::ops::Range;

use super::markdown::{Block, Kind, LONGEST_FIELD_NAME};
use super::read::Plain;
use super::settings::Name;

/// How much of a value is looked at and shown.
const LONGEST_VALUE: usize = 60;

/// What may stand between two fields on one line.
const SEPARATORS: [char; 7] = ['|', ';', '.', ',', '·', '(', '—'];

pub(crate) struct Field<'a> {
    pub value: &'a str,
    /// Where the value stands in the report.
    pub span: Range<usize>,
}

impl Field<'_> {
    /// Whether the value starts with a spelling of `name`.
    pub(crate) fn says(&self, name: &Name) -> bool {
        after(self.value.trim_start_matches(|c: char| !c.is_alphanumeric()), name).is_some()
    }
}

/// Each value given to `name`: after a colon, in the next cell, or below a heading or a header.
pub(crate) fn find<'a>(blocks: &'a [Block], name: &Name) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let below = blocks.get(index + 1).filter(|next| !matches!(next.kind, Kind::Heading(_)));
        match (block.kind, below) {
            (Kind::Code, _) => {}
            (Kind::Header, Some(row)) if !is_pair(block, name) => {
                fields.extend(in_column(block, row, name))
            }
            _ => fields.extend(in_line(block, below, name)),
        }
    }
    fields
}

fn in_line<'a>(block: &'a Block, below: Option<&'a Block>, name: &Name) -> Vec<Field<'a>> {
    let text = &block.plain.text;
    let starts = text.match_indices(SEPARATORS).map(|(at, mark)| at + mark.len());
    let value = |start: usize| {
        let is_ornament = |c: char| !c.is_alphanumeric() && !SEPARATORS.contains(&c);
        let rest = after(text[start..].trim_start_matches(is_ornament), name)?.trim_start();
        match rest.strip_prefix([':', '|', '—', '-', '=']).map(str::trim_start) {
            Some(value) if !value.is_empty() => field(&block.plain, text.len() - value.len()),
            value if start == 0 && value.unwrap_or(rest).is_empty() => {
                field(&below.filter(|below| !is_labelled(below))?.plain, 0)
            }
            _ => None,
        }
    };
    [0].into_iter().chain(starts).filter_map(value).collect()
}

fn in_column<'a>(header: &Block, row: &'a Block, name: &Name) -> Option<Field<'a>> {
    let is_name = |cell: &str| after(cell.trim(), name) == Some("");
    let column = header.plain.text.split('|').position(is_name)?;
    let bars = row.plain.text.match_indices('|').map(|(at, _)| at + 1);
    field(&row.plain, [0].into_iter().chain(bars).nth(column)?)
}

/// Whether `block` starts with a label that holds `name`, as "Estimated effort:" does.
pub(crate) fn opens(block: &Block, name: &Name) -> bool {
    let label = block.plain.text.trim_start_matches('|').split_once([':', '|']);
    let label = label.map(|(label, _)| label).filter(|label| label.len() <= LONGEST_FIELD_NAME);
    label.is_some_and(|label| {
        label.char_indices().any(|(at, _)| after(&label[at..], name).is_some())
    })
}

/// A table of names and values may have its first pair where the header should be.
fn is_pair(header: &Block, name: &Name) -> bool {
    let cells = header.plain.text.trim_matches(['|', ' ']);
    cells.matches('|').count() == 1 && after(cells, name).is_some()
}

fn is_labelled(block: &Block) -> bool {
    let name = block.plain.text.split_once(':').filter(|(_, rest)| !rest.starts_with("//"));
    name.is_some_and(|(name, _)| name.split(' ').count() <= 2)
}

fn field(plain: &Plain, start: usize) -> Option<Field<'_>> {
    let rest = plain.text[start..].trim_start();
    let start = plain.text.len() - rest.len();
    let chars = rest.chars().take(LONGEST_VALUE).take_while(|c| *c != '|');
    let value = rest[..chars.map(char::len_utf8).sum()].trim_end();
    (!value.is_empty()).then(|| Field { value, span: plain.source(&(start..start + value.len())) })
}

/// What follows the spelling of `name` that `text` starts with.
fn after<'a>(text: &'a str, name: &Name) -> Option<&'a str> {
    name.spellings().find_map(|spelling| {
        let (head, rest) = text.split_at_checked(spelling.len())?;
        let runs_on = spelling.is_ascii() && rest.starts_with(|c: char| c.is_ascii_alphanumeric());
        (head.to_lowercase() == spelling.to_lowercase() && !runs_on).then_some(rest)
    })
}
