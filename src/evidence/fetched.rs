//! The URLs that web tools fetched or returned, kept for each session.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::engine::text;
use crate::home::Home;

/// Digests only, because a URL may hold a secret.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Fetched {
    pages: BTreeSet<String>,
}

impl Fetched {
    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    pub fn add(&mut self, more: Self) {
        self.pages.extend(more.pages);
    }

    pub fn has(&self, url: &str) -> bool {
        // Chinese may run straight on after a URL that ends in a slash.
        let ascii = url.split(|c: char| !c.is_ascii()).next().unwrap_or(url);
        let is_run_on = ascii.len() < url.len() && ascii.ends_with('/');
        let has = |url| page(url).is_some_and(|page| self.pages.contains(&page));
        has(url) || (is_run_on && has(ascii))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Fetched {
    fn from_iter<I: IntoIterator<Item = S>>(urls: I) -> Self {
        Self { pages: urls.into_iter().filter_map(|url| page(url.as_ref())).collect() }
    }
}

pub(crate) fn folder(home: &Home) -> PathBuf {
    home.state().join("fetched")
}

/// The same for every spelling of one page: the scheme, `www.`, a last slash, the fragment and
/// tracking parameters do not count.
fn page(url: &str) -> Option<String> {
    let url = Url::parse(url).or_else(|_| Url::parse(&format!("https://{url}"))).ok()?;
    let host = url.host_str()?.trim_start_matches("www.");
    let path = url.path().trim_end_matches('/').replace("%28", "(").replace("%29", ")");
    let query = url.query_pairs().filter(|(key, _)| !key.starts_with("utm_"));
    let query: String = query.map(|(key, value)| format!("&{key}={value}")).collect();
    Some(text::digest(format!("{host}:{}{path}?{query}", url.port().unwrap_or(0))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_the_same_however_it_is_spelt() {
        let fetched =
            Fetched::from_iter(["https://www.a.io/docs/?utm_source=x", "https://b.io/%E4%BB%A3"]);
        for url in
            ["http://A.io/docs#top", "www.a.io/docs", "https://a.io/docs/显示", "https://b.io/代"]
        {
            assert!(fetched.has(url), "{url}");
        }
        for url in [
            "https://a.io",
            "https://a.io/docs/more",
            "https://a.io/docs?v=2",
            "https://a.io:81/docs",
        ] {
            assert!(!fetched.has(url), "{url}");
        }
    }
}
