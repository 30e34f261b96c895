//! The file headers of a V4A patch, read as loosely as any host reads them.

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Header<'a> {
    Add(&'a str),
    Update(&'a str),
    Delete(&'a str),
    Move { from: &'a str, to: &'a str },
}

/// Every header in `patch`. The begin and end markers are optional, so they are not consulted.
pub(crate) fn headers(patch: &str) -> impl Iterator<Item = Header<'_>> {
    patch.split('\n').filter_map(header)
}

pub(crate) fn header(line: &str) -> Option<Header<'_>> {
    let (verb, rest) =
        line.strip_prefix("***")?.trim_start_matches(is_space).split_once(is_space)?;
    let path = rest.trim_start_matches(is_space).strip_prefix("File:")?.trim_matches(is_space);
    match verb {
        _ if path.is_empty() => None,
        "Add" => Some(Header::Add(path)),
        "Update" => Some(Header::Update(path)),
        "Delete" => Some(Header::Delete(path)),
        "Move" => {
            // The source takes at least one character, even if that begins an arrow.
            let first = path.chars().next()?.len_utf8();
            let (from, to) = path.split_at(first + path[first..].find("->")?);
            Some(Header::Move {
                from: from.trim_matches(is_space),
                to: to[2..].trim_matches(is_space),
            })
        }
        _ => None,
    }
}

/// Python's idea of white space, which takes in the four ASCII separators.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loose_spellings_are_headers_and_content_is_not() {
        let patch = "***Add   File:a b\r\n+*** Delete File: x\n*** Move File: c->d \n*** delete File: y\n\
                     ***\x1fDelete\u{a0}File: e";
        let expected =
            [Header::Add("a b"), Header::Move { from: "c", to: "d" }, Header::Delete("e")];
        assert_eq!(headers(patch).collect::<Vec<_>>(), expected);
    }
}
