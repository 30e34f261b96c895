//! Replacing secrets in text that is stored or shown.

use std::ops::Range;

use super::values::is_random;
use super::{Credentials, shapes};

/// What stands in a secret's place.
pub(crate) const MASK: &str = "[redacted]";

/// How far past a cut the search goes on, so that the cut leaves no first half of a secret.
const LOOKAHEAD_BYTES: usize = 8 << 10;

impl Credentials {
    /// `text` without these credentials in any encoding that [`Self::find_in`] knows, well-known
    /// token shapes, passwords in URLs and options, auth headers, `SECRET_NAME=value` and the
    /// bodies of private keys.
    pub fn redact(&self, text: &str) -> String {
        self.redact_start(text, text.len())
    }

    /// The first `most` bytes of `text`, redacted, and an ellipsis if there was more. The cost
    /// does not depend on how much more.
    pub(crate) fn redact_start(&self, text: &str, most: usize) -> String {
        let window = &text[..text.floor_char_boundary(most.saturating_add(LOOKAHEAD_BYTES))];
        let kept = &text[..text.floor_char_boundary(most)];
        let spans = [self.search(window).0, shapes::find(window)].concat();
        mask(kept, spans) + if kept.len() < text.len() { "…" } else { "" }
    }

    /// Like [`Self::redact`], for a call that the owner is to approve. Only single words are
    /// masked, and no address, so that `TOKEN="x$(rm -r ~/work)"` hides nothing from them.
    pub(crate) fn redact_words(&self, text: &str) -> String {
        let mut spans = Vec::new();
        for span in [self.search(text).0, shapes::find(text)].concat() {
            let Some(secret) = text.get(span.clone()) else { continue };
            let mut start = span.start;
            for word in secret.split(|c: char| c.is_ascii_whitespace() || "$`;|&<>()\\".contains(c))
            {
                let is_place = word.contains('/') && word.contains('.');
                if !is_place && (word.len() == secret.len() || is_random(word)) {
                    spans.push(start..start + word.len());
                }
                start += word.len() + 1;
            }
        }
        // A credential that is written out is data, whatever characters it holds.
        spans.extend(self.written_out(text));
        mask(text, spans)
    }
}

fn mask(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.sort_by_key(|span| span.start);
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for span in spans.into_iter().take_while(|span| span.start < text.len()) {
        let start = text.floor_char_boundary(span.start);
        if start > done || masked.is_empty() {
            masked.push_str(&text[done..start]);
            masked.push_str(MASK);
        }
        done = done.max(text.floor_char_boundary(span.end));
    }
    masked + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The secret is what stands between `«` and `»`.
    #[track_caller]
    fn masks(case: &str) {
        let case = case.replace('§', "a1B2c3D4e5F6g7H8i9J0");
        let pieces = case.split(['«', '»']).enumerate();
        let expected: String =
            pieces.map(|(n, text)| if n % 2 == 1 { MASK } else { text }).collect();
        assert_eq!(Credentials::default().redact(&case.replace(['«', '»'], "")), expected);
    }

    #[test]
    fn shapes_are_masked() {
        masks("echo «ghp_§» «sk-proj-§» «eyJ§.§.§»");
        masks("psql postgres://app:«p@ss»@db/app");
        masks("curl -H 'Authorization: Bearer «abc»' -H \"X-Api-Key: «k1»\" -u me:«pw» x");
        masks("curl -H 'Cookie: «a=1; b=2»' 'https://x/?token=«t»&page=2'");
        masks("DB_PASSWORD='«two words»' API_KEY=«k» run --token «t» --password=«p»");
        masks(r#"{"api_key": "«k»", "user": "me"} os.environ["GH_TOKEN"] = "«t»""#);
        masks("password: «hunter»\nuser: me");
        masks("mysql -uroot -p«pw» -e \"CREATE USER u IDENTIFIED BY '«pw»'\"");
        masks("-----BEGIN RSA PRIVATE KEY-----«\n§\n§\n»-----END RSA PRIVATE KEY-----\nls");
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        masks("git checkout 3f786850e387550fdab836ed7e6dc881de23001b && mkdir -p a/b");
        masks("curl -H \"Authorization: Bearer $TOKEN\" https://example.com:8443/a@b");
        masks("MAX_TOKENS=100 TOKEN=$(cat f) SSH_KEY=~/.ssh/id API_KEY= run --password-stdin x");
        masks("mysql db < dump.sql && mkdir -p out && find . -print");
        masks("docker run -u 1000:1000 sk-learn-tutorial-notebooks");
        masks("it prints a secret: the file is private, if token == other");
    }

    #[test]
    fn a_cut_leaves_no_half_of_a_secret() {
        let credentials = Credentials::parse(["API_KEY=a1B2c3D4e5F6g7H8"]);
        assert_eq!(credentials.redact_start("é a1B2c3D4e5F6g7H8 b", 9), "é [redacted]…");
        assert_eq!(credentials.redact_start("éé", 3), "é…");
    }

    #[test]
    fn nothing_that_runs_is_hidden_from_the_owner() {
        let credentials = Credentials::parse(["DB_PASSWORD='Tr0ub 4dor&3'"]);
        let call = "TOKEN=\"x$(rm -r ~/work)\" PASSWORD='a; rm b' SECRET=example.com/run";
        assert_eq!(credentials.redact_words(call), call);
        assert_eq!(
            credentials.redact_words("TOKEN=abc x 'Tr0ub 4dor&3'"),
            "TOKEN=[redacted] x '[redacted]'"
        );
    }

    proptest::proptest! {
        #[test]
        fn any_text_can_be_redacted(text in "(TOKEN|-u|-p|mysql|://|PRIVATE KEY-----|%4|[ =:@'\"\\\\é修a1]|a1B2c3D4){0,30}") {
            let credentials = Credentials::parse(["API_KEY=a1B2c3D4é"]);
            for redacted in [credentials.redact(&text), credentials.redact_words(&text)] {
                proptest::prop_assert!(!redacted.contains("a1B2c3D4é"));
            }
        }
    }
}
