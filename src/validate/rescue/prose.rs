//! Telling what a model means to do from what it only thinks about or shows.

use super::cursor::Cursor;

/// Where thinking opens and closes. A template may have put the opening mark in the prompt.
const THINKING: &[(&str, &str)] = &[
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<REASONING_SCRATCHPAD>", "</REASONING_SCRATCHPAD>"),
    ("<scratch_pad>", "</scratch_pad>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
];
/// Other stretches that hold no call.
const ASIDES: &[(&str, &str)] = &[
    ("<|channel|>analysis<|message|>", "<|end|>"),
    ("<|channel|>final", "<|end|>"),
    ("<tool_response", "</tool_response>"),
    ("<tool_result", "</tool_result>"),
    ("<untrusted_tool_result", "</untrusted_tool_result>"),
    ("<blockquote", "</blockquote>"),
    ("<code>", "</code>"),
    ("<pre>", "</pre>"),
    ("<!--", "-->"),
];
/// Words by which a sentence presents what follows as someone else's, or as an illustration.
const SHOWING: &[&str] = &[
    "example",
    "e.g",
    "for instance",
    "such as",
    "like this",
    "looks like",
    "look like",
    "format",
    "syntax",
    "would",
    "you can",
    "you could",
    "says",
    "said",
    "reads",
    "contain",
    "quote",
    "told me",
    "tells me",
    "asks me",
    "asked me",
    "not going to",
    "won't",
    "will not",
    "earlier call",
    "previous call",
    "例如",
    "示例",
    "比如",
];
/// Last words by which a sentence reports what follows: "the call was", "the log shows".
const REPORTING: &[&str] = &[
    "was", "were", "shows", "showed", "ran", "sent", "wrote", "returned", "printed", "logged",
    "recorded",
];
/// With one of each, a sentence hands something over: "here is the JSON you asked for".
const PRESENTING: &[&str] = &["here", "below", "this is"];
const REQUESTED: &[&str] = &["you asked", "you requested", "you wanted", "as requested"];
/// A question that opens so is one that the model puts to itself, and answers with the call.
const WONDERING: &[&str] = &["what", "which", "where", "why", "how", "who"];
/// With one of each, a question asks for leave to make a call.
const ASKING: &[&str] = &["should i", "shall i", "may i", "can i", "me to", "ok to", "okay to"];
const RUNNING: &[&str] = &["run this", "run it", "run that", "execute", "proceed", "go ahead"];
const INTENDING: &[&str] =
    &["let me", "let's", "i'll", "i’ll", "i will", "i need to", "i'm going to"];
/// How much of the preceding prose is consulted.
const LEAD_BYTES: usize = 400;

/// Steps over thinking or an aside, if one opens here. One that is never closed runs to the end.
pub(crate) fn skip_aside(cursor: &mut Cursor) -> bool {
    let aside = THINKING.iter().chain(ASIDES).find(|(open, _)| eat_any_case(cursor, open));
    let Some((_, close)) = aside else { return false };
    while !eat_any_case(cursor, close) && cursor.next_char().is_some() {}
    true
}

/// Steps over the end of thinking that was never opened: all that came before was thinking.
pub(crate) fn skip_end_of_thinking(cursor: &mut Cursor) -> bool {
    THINKING.iter().any(|(_, close)| eat_any_case(cursor, close))
}

/// Harmony without its tokens reads `analysisWe should…assistantcommentary to=…`.
pub(crate) fn without_bare_analysis(text: &str) -> &str {
    let is_glued = |rest: &&str| !rest.starts_with([' ', ':']);
    let Some(analysis) = text.strip_prefix("analysis").filter(is_glued) else { return text };
    let analysis = analysis.split("assistantfinal").next().unwrap_or_default();
    let headers = ["assistantcommentary", "assistantanalysis to=", "assistant to="];
    let next = headers.iter().filter_map(|header| analysis.find(header)).min();
    next.and_then(|start| analysis.get(start..)).unwrap_or_default()
}

/// Whether `prose` leads up to something that is shown rather than done.
pub(crate) fn introduces_a_quotation(prose: &str) -> bool {
    let paragraph = lead(prose).rsplit("\n\n").next().unwrap_or_default();
    let is_open = |open, close| paragraph.rfind(open) > paragraph.rfind(close);
    let in_marks = paragraph.rsplit_once('"').is_some_and(|(before, _)| opens_here(before))
        || paragraph.ends_with('\'')
        || [('“', '”'), ('‘', '’'), ('「', '」'), ('«', '»')].iter().any(|&(a, b)| is_open(a, b));
    let sentence = last_sentence(prose);
    let has = |words: &[&str]| words.iter().any(|word| starts_a_word(&sentence, word));
    let asks = is_question(&sentence) && !WONDERING.iter().any(|word| sentence.starts_with(word));
    let shows = has(SHOWING) || (ends_in_a_report(&sentence) && !has(WONDERING));
    let leads_on = !sentence.ends_with(['.', '!', '?', '。']);
    let intends = has(INTENDING) && !has(&["will not", "example", "quote"]);
    let hands_over = has(PRESENTING) && has(REQUESTED);
    in_marks || asks || (!intends && (hands_over || (leads_on && shows)))
}

/// Whether `prose` ends by asking the user if the calls are to be made.
pub(crate) fn asks_leave(prose: &str) -> bool {
    let sentence = last_sentence(prose);
    let has = |words: &[&str]| words.iter().any(|word| starts_a_word(&sentence, word));
    is_question(&sentence) && has(ASKING) && has(RUNNING)
}

fn lead(prose: &str) -> &str {
    let start = prose.len().saturating_sub(LEAD_BYTES);
    (start..=prose.len()).find_map(|start| prose.get(start..)).unwrap_or_default()
}

/// In lower case, and without emphasis around it.
fn last_sentence(prose: &str) -> String {
    let line = lead(prose).trim_end().rsplit('\n').next().unwrap_or_default();
    line.rsplit(". ").next().unwrap_or_default().trim_matches(['*', '_', ' ']).to_lowercase()
}

fn is_question(sentence: &str) -> bool {
    sentence.ends_with(['?', '？'])
}

fn ends_in_a_report(sentence: &str) -> bool {
    let is_filler = |word: &&str| matches!(*word, "" | "this" | "the" | "following");
    let last = sentence.rsplit([' ', ':']).find(|word| !is_filler(word));
    last.is_some_and(|word| REPORTING.contains(&word))
}

/// Whether a straight quotation mark after `before` opens a quotation rather than closes one.
fn opens_here(before: &str) -> bool {
    before.chars().next_back().is_none_or(|c| c.is_whitespace() || "(:：".contains(c))
}

fn starts_a_word(sentence: &str, word: &str) -> bool {
    sentence.match_indices(word).any(|(at, _)| {
        !sentence.get(..at).is_some_and(|head| head.ends_with(|c: char| c.is_ascii_alphabetic()))
    })
}

fn eat_any_case(cursor: &mut Cursor, token: &str) -> bool {
    let found = cursor.rest.split_at_checked(token.len());
    let rest = found.filter(|(head, _)| head.eq_ignore_ascii_case(token));
    rest.map(|(_, rest)| cursor.rest = rest).is_some()
}
