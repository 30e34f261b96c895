//! A request as Discord messages. Everything the agent wrote stays inside a code block.

use crate::approvals::{Subject, Ticket};
use crate::engine::text;

pub(super) const YES: &str = "✅";
pub(super) const NO: &str = "❌";

/// Discord's limit is 2,000. The rest is for the fences and Herma's own lines.
const BLOCK_UNITS: usize = 1700;
const MAX_RECOMMENDATION_PARTS: usize = 8;

pub(super) struct Posting {
    /// The reactions belong on the last.
    pub parts: Vec<String>,
    /// False if anything was left out.
    pub approvable: bool,
}

impl Posting {
    pub(crate) fn of(ticket: &Ticket, profile: &str) -> Self {
        let (noun, most) = match ticket.subject {
            Subject::Call(_) => ("Stopped call", 1),
            Subject::Recommendation { .. } => ("Recommendation", MAX_RECOMMENDATION_PARTS),
        };
        let whole = without_fences(&ticket.whole());
        let mut blocks: Vec<_> = blocks(&whole).take(most + 1).collect();
        let approvable = blocks.len() <= most;
        let code = &ticket.code;
        let closing = if approvable {
            format!("{YES} approves, {NO} denies.")
        } else {
            blocks.truncate(1);
            format!(
                "Too long to show whole, so it cannot be approved here. Run `herma approve {code}` \
                 in a terminal, or deny it with {NO}."
            )
        };
        let (count, profile) = (blocks.len(), label(profile));
        let part = |(number, block): (usize, &str)| {
            let position =
                if count > 1 { format!(", part {number} of {count}") } else { String::new() };
            let closing = if number == count { &closing } else { "" };
            format!("**{noun}** `{code}` in {profile}{position}\n```text\n{block}\n```\n{closing}")
        };
        Self { parts: (1..).zip(blocks).map(part).collect(), approvable }
    }
}

pub(super) fn notice(tally: &str, profile: &str) -> String {
    format!("**Review** in {}: {tally}", label(profile))
}

fn label(profile: &str) -> String {
    format!("profile `{}`", text::one_line(profile, 32).replace('`', "'"))
}

/// Discord has no escape inside a code block, so a zero-width space parts neighbouring backticks.
fn without_fences(text: &str) -> String {
    text.replace("``", "`\u{200b}`").replace("``", "`\u{200b}`")
}

/// Cuts `text` into pieces that fit, at line ends where it can.
fn blocks(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut units = 0;
        let overflow = text.char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units > BLOCK_UNITS
        });
        let end = overflow.map_or(text.len(), |(end, _)| {
            text[..end].rfind('\n').filter(|line_end| *line_end > end / 2).map_or(end, |at| at + 1)
        });
        let block;
        (block, text) = text.split_at(end);
        (!block.is_empty()).then(|| block.strip_suffix('\n').unwrap_or(block))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn every_part_fits_and_has_one_code_block(text in "(`{1,7}|\n|@everyone|😀{40}|x{99}){0,400}") {
            let (title, evidence) = ("```title".into(), vec!["```".into()]);
            let subject = Subject::Recommendation { title, text, evidence };
            let ticket = Ticket::new(String::new(), subject, jiff::Timestamp::UNIX_EPOCH);
            for part in Posting::of(&ticket, &"p".repeat(99)).parts {
                proptest::prop_assert!(part.encode_utf16().count() <= 2000);
                proptest::prop_assert_eq!(part.matches("```").count(), 2);
            }
        }
    }
}
