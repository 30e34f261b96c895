//! The patterns with which a file of settings can be shown without its secrets.

use crate::engine::secrets::{Layout, holds_credential, is_plain_setting, is_secret_name};
use crate::engine::value::marks::{Marked, MarkedText};

/// Whether a regular expression cannot match past the first `=` of a line.
pub(crate) fn stops_at_equals(pattern: &str) -> bool {
    let name = pattern
        .trim_end_matches("(?==)")
        .trim_end_matches('=')
        .replace("[^=]", "")
        .replace("[^=#]", "")
        .replace("[^#=]", "");
    name.starts_with('^')
        && !name.contains(['.', '=', '|'])
        && !name.contains("[^")
        && !name.contains("\\S")
}

/// Whether a sed script replaces all that follows each line's first `=` with fixed text.
pub(crate) fn masks_values(script: &str) -> bool {
    let Some(rest) = script.trim().strip_prefix('s') else { return false };
    let mut fields = rest.split(rest.chars().next().unwrap_or('/')).skip(1);
    let (Some(pattern), Some(replacement)) = (fields.next(), fields.next()) else { return false };
    let pattern = pattern.trim_end_matches('$');
    // A group can only bring back what stands in front of the value.
    let name = ["..*", ".*", ".+", ".\\+"].iter().find_map(|value| pattern.strip_suffix(value));
    let name = name.map(|name| name.replace(['\\', '(', ')'], ""));
    let takes_every_name =
        |name: String| matches!(name.trim_start_matches('^'), "[^=]*=" | "[^=]+=") || name == "=";
    name.is_some_and(takes_every_name) && !replacement.contains('&') && !replacement.contains("\\0")
}

/// The variables whose lines a search finds, if it can find no line that holds a secret.
pub(crate) fn plain_settings(pattern: &str) -> Option<Vec<&str>> {
    let (starts, pattern) = peel(pattern, |text| text.strip_prefix('^'));
    let (ends, pattern) = peel(pattern, |text| text.strip_suffix('='));
    let group = pattern.trim_start_matches('\\').strip_prefix('(');
    match group.and_then(|group| group.strip_suffix(')')) {
        Some(group) => choices(group).map(|name| plain_setting(name, starts, ends)).collect(),
        None if pattern.contains('|') => {
            let last = pattern.matches('|').count();
            let choice = |(at, choice)| {
                let (own_start, choice) = peel(choice, |text| text.strip_prefix('^'));
                let (own_end, name) = peel(choice, |text| text.strip_suffix('='));
                plain_setting(name, own_start || starts && at == 0, own_end || ends && at == last)
            };
            choices(pattern).enumerate().map(choice).collect()
        }
        None => plain_setting(pattern, starts, ends).map(|name| vec![name]),
    }
}

/// The names of the settings whose lines in `text` a search may find, if all those are harmless.
pub(crate) fn harmless_lines(text: &str, patterns: &[&str]) -> Option<Vec<MarkedText>> {
    let wanted = patterns.iter().flat_map(|pattern| choices(pattern)).map(plain_part);
    let wanted = wanted.collect::<Option<Vec<_>>>().filter(|wanted| wanted.len() <= 16)?;
    let is_found = |line: &&str| wanted.iter().any(|part| line.to_lowercase().contains(part));
    let harmless = |line: &str| {
        let setting = line.trim_start_matches(['#', ' ']).trim_start_matches("export ");
        let (name, value) = match setting.split_once('=') {
            Some((name, value)) => (name.trim(), value),
            None => line.starts_with('#').then_some(("", setting))?,
        };
        let has_login = value.contains("://") && value.contains(['@', '?']);
        let is_secret = is_secret_name(name)
            || has_login
            || holds_credential(setting.as_bytes(), Layout::Other);
        // A line of a key that runs over several may end in `=` as well.
        let is_name =
            name.len() <= 48 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (is_name && !is_secret && !value.trim_matches('=').is_empty()).then(|| name.to_owned())
    };
    text.lines().filter(is_found).map(harmless).collect()
}

/// The text, in lower case, that a line must hold to match one choice of a pattern.
fn plain_part(choice: &str) -> Option<String> {
    let choice = choice.unglobbed().replace(".*", "*");
    let part =
        choice.trim_start_matches(['^', '\\', '(', '*']).trim_end_matches(['$', '=', ')', '\\']);
    let part = part
        .strip_suffix('*')
        .filter(|_| choice.ends_with("=*"))
        .unwrap_or(part)
        .trim_end_matches('=');
    let is_plain = part.len() >= 2 && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_plain.then(|| part.to_lowercase())
}

/// The pattern of a sed or awk script that does one thing, to the lines that match it.
pub(crate) fn only_address(script: &str) -> Option<&str> {
    let script = script.trim();
    let (pattern, rest) =
        script.strip_prefix("s/").or(script.strip_prefix('/'))?.split_once('/')?;
    let is_one_action = match rest.trim().strip_prefix('{') {
        Some(action) => action.strip_suffix('}').is_some_and(|action| {
            action.trim().starts_with("print")
                && !action.contains([';', '}', '\n'])
                && !action.contains("getline")
        }),
        None => matches!(rest.trim(), "" | "p" | "/p"),
    };
    is_one_action.then_some(pattern)
}

fn peel<'a>(text: &'a str, strip: fn(&'a str) -> Option<&'a str>) -> (bool, &'a str) {
    strip(text).map_or((false, text), |rest| (true, rest))
}

fn choices(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split('|').map(|choice| choice.trim_end_matches('\\'))
}

/// `starts` and `ends` say whether the line's name must begin and end where `name` does.
fn plain_setting(name: &str, starts: bool, ends: bool) -> Option<&str> {
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // An address may have a password in it.
    let is_address = ["URL", "URI"].iter().any(|word| name.to_uppercase().contains(word));
    let is_plain = match (starts, ends) {
        (true, true) => !is_secret_name(name),
        (false, true) => is_plain_setting(name),
        // A lone `PORT` is also in `SUPPORT_TOKEN`, and `DB_USER` begins `DB_USER_PASSWORD`.
        (_, false) => is_plain_setting(name) && name.contains('_') && !name.ends_with("USER"),
    };
    Some(name).filter(|_| is_name && is_plain && !is_address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_for_settings_names_them() {
        for (pattern, names) in [
            ("^DEBUG=", "DEBUG"),
            ("PORT=", "PORT"),
            ("NODE_ENV", "NODE_ENV"),
            ("^(PORT|LOG_LEVEL)=", "PORT LOG_LEVEL"),
            (r"^PORT=\|^DEBUG=", "PORT DEBUG"),
            (r"DB_HOST\|DB_NAME", "DB_HOST DB_NAME"),
        ] {
            assert_eq!(plain_settings(pattern).map(|found| found.join(" ")).unwrap(), names);
        }
    }

    #[test]
    fn a_search_that_may_find_a_secret_names_nothing() {
        let patterns = r"PORT ^REDIS = ^ . ^API_KEY= ^REDIS_URL= DB_USER ^DEBUG|B= ^PORT=|  ^PORT=.* DB_HOST\|DB_PASS";
        for pattern in patterns.split(' ') {
            assert_eq!(plain_settings(pattern), None, "{pattern}");
        }
    }

    #[test]
    fn a_mask_must_cover_every_value_whole() {
        for script in ["s/=.*/=x/", r"s/(=).+/\1x/", r"s|^\([^=]*\)=.*$|\1|g"] {
            assert!(masks_values(script), "{script}");
        }
        for script in [r"s/=(.*)/\1/", r"s/(.*)=.*/\1/", r"s/(KEY=).*/\1x/", "s/=.*/&/", "s/=./x/"]
        {
            assert!(!masks_values(script), "{script}");
        }
    }
}
