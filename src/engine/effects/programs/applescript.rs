//! The shell commands inside an AppleScript.

use crate::engine::value::marks::{MarkedText, UNKNOWN};

/// The command of each `do shell script`, and of Terminal's `do script`.
pub(crate) fn shell_commands(script: &str) -> Vec<MarkedText> {
    let pieces = pieces(script);
    let starts = |(code, _): &(&str, _)| {
        let code = code.trim_end_matches([' ', '(']).to_lowercase();
        code.ends_with("do shell script") || code.ends_with("do script")
    };
    let command = |(at, (_, text)): (usize, &(&str, MarkedText))| {
        let is_continued =
            pieces.get(at + 1).is_some_and(|(code, _)| code.trim_start().starts_with('&'));
        if is_continued { format!("{text}{UNKNOWN}") } else { text.clone() }
    };
    pieces.iter().enumerate().filter(|(_, piece)| starts(piece)).map(command).collect()
}

/// Each stretch of code, with the text of the string that follows it.
fn pieces(mut script: &str) -> Vec<(&str, MarkedText)> {
    let mut pieces = Vec::new();
    while let Some((code, rest)) = script.split_once('"') {
        let (mut text, mut characters) = (MarkedText::new(), rest.chars());
        while let Some(c) = characters.next().filter(|c| *c != '"') {
            text.extend(match c {
                '\\' => characters.next().map(|c| if c == 'n' { '\n' } else { c }),
                _ => Some(c),
            });
        }
        pieces.push((code, text));
        script = characters.as_str();
    }
    pieces.push((script, MarkedText::new()));
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_strings_that_are_run_are_commands() {
        let script = r#"display dialog "do shell script \"a\""
            Do Shell Script "b \"c d\"" with administrator privileges
            tell app "Terminal" to do script "e " & quoted form of f"#;
        assert_eq!(shell_commands(script), ["b \"c d\"".into(), format!("e {UNKNOWN}")]);
    }
}
