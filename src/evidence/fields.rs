//! Labelled values such as `**Verdict:** trial`.

use std::ops::Range;

use super::markdown::{Block, Kind};
use super::read::Plain;
use super::settings::Name;

/// How much of a value is looked at and shown.
const LONGEST_VALUE: usize = 60;

pub struct Field<'a> {
    pub value: &'a str,
    /// Where the value stands in the report.
    pub span: Range<usize>,
}

impl Field<'_> {
    /// Whether the value starts with a spelling of `name`.
    pub fn says(&self, name: &Name) -> bool {
        after(self.value.trim_start_matches(|c: char| !c.is_alphanumeric()), name).is_some()
    }
}

/// Each value given to `name`: after a colon, in the next cell, or below a heading or a header.
pub fn find<'a>(blocks: &'a [Block], name: &Name) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.kind != Kind::Code) {
        let (text, next) = (&block.plain.text, blocks.get(index + 1));
        let starts = text
            .match_indices(['|', ';', '.', ',', '·', '(', '—'])
            .map(|(at, mark)| at + mark.len());
        for start in [0].into_iter().chain(starts) {
            let label = text[start..]
                .trim_start_matches(|c: char| !c.is_alphanumeric() && !"|;.,·(—".contains(c));
            let Some(rest) = after(label, name).map(str::trim_start) else { continue };
            let value = rest.strip_prefix([':', '|', '—', '-', '=']).map(str::trim_start);
            let below = next.filter(|next| !matches!(next.kind, Kind::Heading(_)));
            let field = match (value, below) {
                (Some(_) | None, Some(row))
                    if block.kind == Kind::Header
                        && (rest.is_empty() || rest.starts_with('|'))
                        && !is_pair(block, start) =>
                {
                    let column = text[..start].matches('|').count();
                    let bars = row.plain.text.match_indices('|').map(|(at, _)| at + 1);
                    [0].into_iter().chain(bars).nth(column).and_then(|at| field(&row.plain, at))
                }
                (Some(value), _) if !value.is_empty() => {
                    field(&block.plain, text.len() - value.len())
                }
                (_, Some(below))
                    if start == 0 && value.unwrap_or(rest).is_empty() && !is_labelled(below) =>
                {
                    field(&below.plain, 0)
                }
                _ => None,
            };
            fields.extend(field);
        }
    }
    fields
}

/// Whether `block` starts with the field `name`.
pub fn opens(block: &Block, name: &Name) -> bool {
    let label = block.plain.text.trim_start_matches(|c: char| !c.is_alphanumeric());
    after(label, name).is_some_and(|rest| rest.trim_start().starts_with([':', '|']))
}

/// A table of names and values may have its first pair where the header should be.
fn is_pair(header: &Block, start: usize) -> bool {
    start <= 1 && header.plain.text.trim_matches(['|', ' ']).matches('|').take(2).count() == 1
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
