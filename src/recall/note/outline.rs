//! Cutting Markdown into passages, along its headings.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// About 250 English words, and within what a small embedding model reads.
pub(in crate::recall) const MAX_PASSAGE_BYTES: usize = 1500;
/// Between a heading and the one below it.
pub(in crate::recall) const TRAIL: &str = " > ";
const MAX_HEADING_CHARACTERS: usize = 200;

pub(super) struct Outline {
    /// The heading of the first level that opens the text.
    pub title: Option<String>,
    /// Each passage's headings, and its place in the text.
    pub passages: Vec<(String, Range<usize>)>,
    /// The text with spaces in place of its code, in which nothing is a link or a tag.
    pub prose: String,
    /// Where each Markdown link stands, and where it leads. In order.
    pub links: Vec<(usize, String)>,
}

impl Outline {
    pub(super) fn of(text: &str) -> Self {
        let mut outline =
            Self { title: None, passages: Vec::new(), prose: text.into(), links: Vec::new() };
        let mut trail: Vec<(HeadingLevel, String)> = Vec::new();
        let (mut start, mut in_heading) = (0, false);
        for (event, place) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            if let Event::Text(words) | Event::Code(words) = &event
                && let Some((_, heading)) = trail.last_mut().filter(|_| in_heading)
            {
                heading.push_str(words);
            }
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    outline.add_section(text, start..place.start, &trail);
                    trail.retain(|(above, _)| *above < level);
                    trail.push((level, String::new()));
                    // A heading is quoted apart from the text, but its links are the section's.
                    (start, in_heading) = (place.end, true);
                }
                Event::End(TagEnd::Heading(level)) => {
                    in_heading = false;
                    if level == HeadingLevel::H1 && text[..place.start].trim().is_empty() {
                        outline.title = trail.last().map(|(_, heading)| heading.clone());
                    }
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    outline.links.push((place.start, dest_url.into_string()));
                }
                Event::Start(Tag::CodeBlock(_)) | Event::Code(_) => {
                    outline.prose.replace_range(place.clone(), &" ".repeat(place.len()));
                }
                _ => {}
            }
        }
        outline.add_section(text, start..text.len(), &trail);
        outline
    }

    fn add_section(
        &mut self,
        text: &str,
        mut left: Range<usize>,
        trail: &[(HeadingLevel, String)],
    ) {
        let below_title = match trail {
            [(_, top), rest @ ..] if !rest.is_empty() && self.title.as_ref() == Some(top) => rest,
            all => all,
        };
        let short = |heading| crate::engine::text::shorten(heading, MAX_HEADING_CHARACTERS);
        let heading = Vec::from_iter(below_title.iter().map(|(_, it)| short(it))).join(TRAIL);
        while !left.is_empty() {
            let passage = left.start..left.start + first_passage(&text[left.clone()]);
            left.start = passage.end;
            if text[passage.clone()].contains(char::is_alphanumeric) {
                self.passages.push((heading.clone(), passage));
            }
        }
    }
}

/// How many bytes of a section make a passage. It ends at the largest break that is not too early.
fn first_passage(section: &str) -> usize {
    if section.len() <= MAX_PASSAGE_BYTES {
        return section.len();
    }
    let window = &section[..section.floor_char_boundary(MAX_PASSAGE_BYTES)];
    let ends = ["\n\n", "\n", ". ", "。", " "].map(|mark| Some(window.rfind(mark)? + mark.len()));
    ends.into_iter().flatten().find(|end| *end > MAX_PASSAGE_BYTES / 3).unwrap_or(window.len())
}
