//! The patterns with which a file of settings can be shown without its secrets.

use crate::engine::secrets::{is_plain_setting, is_secret_name};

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
