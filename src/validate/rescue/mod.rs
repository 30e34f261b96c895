//! Finds the tool calls that a model wrote as text.
//!
//! One pass from left to right, in which a call is consumed whole. So a `<think>` or a fence inside
//! an argument is only data, and a call inside another's argument is never seen.
//!
//! Broken JSON is not repaired: the repair crates close a truncated `rm -r /tmp/build/ca` into a
//! valid call.

mod cursor;
mod formats;
mod literal;
mod prose;
mod xml;

use cursor::Cursor;

use crate::event::{OfferedTool, RescuedCall};

/// Fences in which models put calls. One in any other language shows code to the reader.
const CALL_FENCES: [&str; 4] = ["json", "tool_code", "tool_call", "tool_use"];
/// These may hold a call, but only as the response's last words.
const PLAIN_FENCES: [&str; 2] = ["", "xml"];
const MAX_TAG_BYTES: usize = 48;

/// The complete calls to offered `tools` in `text`, in order.
pub fn rescue(text: &str, tools: &[OfferedTool]) -> Vec<RescuedCall> {
    let text = prose::without_bare_analysis(text.trim_start_matches('\u{feff}').trim());
    let Scan { mut calls, prose, .. } = Scan::of(text, tools, false);
    if prose::asks_leave(&prose) {
        return Vec::new();
    }
    calls.retain(|call| tools.iter().any(|tool| tool.name == call.name));
    calls
}

struct Scan<'a> {
    cursor: Cursor<'a>,
    tools: &'a [OfferedTool],
    fenced: bool,
    calls: Vec<RescuedCall>,
    /// What has been read that is neither call, markup nor aside.
    prose: String,
    /// No word has been read yet on this line.
    line_start: bool,
}

impl<'a> Scan<'a> {
    fn of(rest: &'a str, tools: &'a [OfferedTool], fenced: bool) -> Self {
        let (cursor, calls, prose) = (Cursor { rest }, Vec::new(), String::new());
        let mut scan = Self { cursor, tools, fenced, calls, prose, line_start: true };
        while scan.step().is_some() {}
        scan
    }

    /// `None` at the end, and at a broken call: whatever follows may be its argument.
    fn step(&mut self) -> Option<()> {
        let cursor = &mut self.cursor;
        if prose::skip_aside(cursor) {
            return Some(());
        }
        if prose::skip_end_of_thinking(cursor) {
            (self.calls, self.prose, self.line_start) = (Vec::new(), String::new(), true);
            return Some(());
        }
        if let Some((_, read)) = formats::ANNOUNCED.iter().find(|(token, _)| cursor.eat(token)) {
            let calls = read(cursor, self.tools)?;
            self.keep(calls);
            return Some(());
        }
        if ["[ARGS]", "[CALL_ID]"].iter().any(|token| cursor.rest.starts_with(token)) {
            return self.unannounced();
        }
        match self.cursor.rest.chars().next()? {
            '>' if self.line_start => self.block_quote(),
            mark @ ('`' | '~') => self.code(mark),
            '<' if self.skip_tag() => {}
            c if self.line_start && !c.is_whitespace() && formats::looks_pythonic(self.cursor) => {
                self.pythonic();
            }
            '{' => self.json(),
            '[' if self.cursor.rest.get(1..)?.trim_start().starts_with('{') => self.json(),
            _ => {
                let c = self.cursor.next_char()?;
                self.line_start = c == '\n' || (self.line_start && c.is_whitespace());
                self.prose.push(c);
            }
        }
        Some(())
    }

    fn keep(&mut self, calls: Vec<RescuedCall>) {
        if !calls.is_empty() && !prose::introduces_a_quotation(&self.prose) {
            self.calls.extend(calls);
        }
    }

    /// Mistral's `name[ARGS]{…}`, from a server that has dropped the token before the name.
    fn unannounced(&mut self) -> Option<()> {
        let is_name = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        let start = self.prose.trim_end_matches(is_name).len();
        let name = self.prose.split_off(start);
        let calls = formats::after_name(&name, &mut self.cursor)?;
        if self.ends_its_line() || self.cursor.rest.trim_start_matches(is_name).starts_with('[') {
            self.keep(calls);
        }
        Some(())
    }

    fn block_quote(&mut self) {
        self.cursor.take_while(|c| c != '\n');
        self.prose.push_str("….");
    }

    /// Closing tags and special tokens are not prose.
    fn skip_tag(&mut self) -> bool {
        let head = self.cursor.rest.bytes().take(MAX_TAG_BYTES);
        let end = head.take_while(|byte| !byte.is_ascii_whitespace()).position(|byte| byte == b'>');
        let rest = end.and_then(|end| self.cursor.rest.get(end + 1..));
        rest.map(|rest| self.cursor.rest = rest).is_some()
    }

    /// An object that nothing announces is a call unless the sentence goes on around it.
    fn json(&mut self) {
        let start = self.cursor.rest;
        match literal::value(&mut self.cursor) {
            Some(value) if self.ends_its_line() => self.keep(formats::from_json(value, false)),
            Some(_) => {}
            None => {
                // What lies inside broken JSON is still data.
                let read = start.strip_suffix(self.cursor.rest).unwrap_or_default();
                let mut depth = read.matches('{').count().saturating_sub(read.matches('}').count());
                let is_json = read.contains('"');
                while is_json
                    && depth > 0
                    && let Some(c) = self.cursor.next_char()
                {
                    depth = depth + usize::from(c == '{') - usize::from(c == '}');
                }
            }
        }
    }

    /// Alone, `name(…)` is how anyone writes code, so it takes a list or a text of nothing else.
    fn pythonic(&mut self) {
        let is_list = self.cursor.rest.starts_with('[');
        let calls = formats::pythonic(&mut self.cursor);
        let is_all =
            self.prose.trim_end().is_empty() && (self.fenced || self.cursor.rest.is_empty());
        match calls.filter(|_| self.ends_its_line() && (is_list || is_all)) {
            Some(calls) => self.keep(calls),
            None => {
                self.prose.push('…');
                self.line_start = false;
            }
        }
    }

    fn ends_its_line(&self) -> bool {
        // In "Running it now: {…}." the stop closes what the colon opened.
        let stop = self.cursor.rest.strip_prefix(['.', '。']);
        let rest = stop
            .filter(|_| self.prose.trim_end().ends_with([':', '：']))
            .unwrap_or(self.cursor.rest);
        let rest = rest.trim_start_matches([' ', '\t', '\r', ',', ';']);
        rest.is_empty() || rest.starts_with(['\n', '<', '{', '`'])
    }

    /// A code span is always a quotation. A fence counts if it holds calls and nothing else.
    fn code(&mut self, mark: char) {
        let fence = self.cursor.take_while(|c| c == mark);
        if fence.len() < 3 || self.fenced {
            if mark == '`' && !self.fenced {
                // A span ends within its paragraph, or is no span.
                let mut ahead = self.cursor;
                if ahead.until(fence).is_some_and(|span| !span.contains("\n\n")) {
                    self.cursor = ahead;
                }
                self.prose.push('…');
            }
            self.line_start = false;
            return;
        }
        let language = self.cursor.take_while(|c| c.is_alphanumeric() || c == '_').to_lowercase();
        let body = fence_body(&mut self.cursor, fence);
        let is_last = self.cursor.rest.trim_start().chars().next().is_none_or(|c| "<`".contains(c));
        let is_json = body.trim_start().starts_with(['{', '[']);
        if CALL_FENCES.contains(&language.as_str())
            || (PLAIN_FENCES.contains(&language.as_str()) && (is_last || is_json))
        {
            let inner = Self::of(body, self.tools, true);
            if !inner.prose.contains(|c: char| c.is_alphanumeric() || c == '…') {
                return self.keep(inner.calls);
            }
        }
        // What the prose introduced has now been shown.
        self.prose.push_str("….");
    }
}

/// A block ends at a fence that begins a line; one opened within a line ends at the next fence.
fn fence_body<'a>(cursor: &mut Cursor<'a>, fence: &str) -> &'a str {
    cursor.take_while(|c| c == ' ' || c == '\r');
    let (start, is_block) = (cursor.rest, cursor.rest.starts_with('\n'));
    while let Some(piece) = cursor.until(fence) {
        if !is_block || piece.trim_end_matches([' ', '\t']).ends_with('\n') {
            let body = start.strip_suffix(cursor.rest).and_then(|body| body.strip_suffix(fence));
            return body.unwrap_or_default();
        }
    }
    cursor.rest = "";
    start
}
