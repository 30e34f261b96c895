//! The parts of a report that are judged alone.

use std::ops::Range;

use regex::Regex;

use super::markdown::{Block, Kind};

#[derive(Debug)]
pub(crate) struct Section<'a> {
    pub title: String,
    pub is_recommendation: bool,
    pub span: Range<usize>,
    pub blocks: &'a [Block],
}

impl Section<'_> {
    /// Where to point at what is wrong with the section as a whole.
    pub(crate) fn opening(&self) -> Range<usize> {
        let first = self.blocks.first().map(|block| &block.plain);
        first.map_or(0..0, |plain| plain.source(&(0..plain.text.len())))
    }
}

/// Every block is in exactly one section. A recommendation runs to the next one, or to a heading of
/// its own level or above. What comes before the first is the summary.
pub(crate) fn split<'a>(
    source: &str,
    blocks: &'a [Block],
    opens_recommendation: &Regex,
) -> Vec<Section<'a>> {
    let mut starts = Vec::new();
    let mut open_level = None;
    for (index, block) in blocks.iter().enumerate() {
        let level = if let Kind::Heading(level) = block.kind { Some(level) } else { None };
        let name = block.plain.text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let opens = level.is_some() && opens_recommendation.is_match(name);
        if opens || index == 0 || level.is_some_and(|level| Some(level) <= open_level) {
            open_level = level.filter(|_| opens);
            starts.push((index, block, opens));
        }
    }
    let ends = starts.iter().skip(1).map(|(index, block, _)| (*index, block.start));
    let ends = ends.chain([(blocks.len(), source.len())]);
    let section = |(&(first, block, opens), (last, end)): (&(usize, &Block, bool), _)| Section {
        title: if first == 0 && !opens { "Summary".into() } else { title(source, block) },
        is_recommendation: opens,
        span: if first == 0 { 0 } else { block.start }..end,
        blocks: blocks.get(first..last).unwrap_or_default(),
    };
    starts.iter().zip(ends).map(section).collect()
}

/// A heading as it was written, less its marks.
fn title(source: &str, heading: &Block) -> String {
    let written = &source[heading.plain.source(&(0..heading.plain.text.len()))];
    let title = written.replace(['*', '`'], "");
    // Closing marks stand apart, unlike the one in `C#`.
    let unclosed = title.trim_end_matches('#');
    if unclosed.ends_with(' ') { unclosed } else { &title }.trim().into()
}
