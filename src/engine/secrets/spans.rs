//! Putting something else in the place of parts of a text.

use std::ops::Range;

/// `text` with each span replaced by its stand-in. Spans that touch or overlap get the first one's.
pub(in crate::engine) fn replace<T: AsRef<str>>(
    text: &str,
    mut spans: Vec<(Range<usize>, T)>,
) -> String {
    spans.sort_by_key(|(span, _)| span.start);
    let (mut replaced, mut done) = (String::with_capacity(text.len()), 0);
    for (span, stand_in) in spans.into_iter().take_while(|(span, _)| span.start < text.len()) {
        let start = text.floor_char_boundary(span.start);
        if start > done || replaced.is_empty() {
            replaced.extend([&text[done..start], stand_in.as_ref()]);
        }
        done = done.max(text.ceil_char_boundary(span.end));
    }
    replaced + &text[done..]
}

/// The longest runs of bytes that `accept` takes.
pub(in crate::engine) fn runs(
    text: &str,
    accept: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes.get(end..)?.iter().position(|&byte| accept(byte))?;
        end = start + bytes.get(start..)?.iter().take_while(|&&byte| accept(byte)).count();
        Some(start..end)
    })
}

pub(in crate::engine) fn shift(span: Range<usize>, by: usize) -> Range<usize> {
    span.start + by..span.end + by
}
