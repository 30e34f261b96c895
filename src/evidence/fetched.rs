//! The pages that web tools fetched or returned, kept for each session.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use super::figures::Figures;
use super::read::Quantity;
use crate::engine::text;
use crate::event::FetchedPage;
use crate::home::Home;

/// Pages go by the digests of their URLs, because a URL may hold a secret.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Fetched {
    pages: BTreeSet<String>,
    /// Of a page's text only the numbers are kept. Older records have none.
    #[serde(default)]
    figures: BTreeMap<String, Figures>,
    /// The page that the browser shows, under each of its addresses.
    #[serde(default)]
    open: Vec<String>,
}

impl Fetched {
    pub fn add(&mut self, fetched: &FetchedPage) {
        let mut pages: Vec<_> = fetched.urls.iter().filter_map(|url| page(url)).collect();
        match (fetched.in_browser, pages.is_empty()) {
            (true, true) => pages.clone_from(&self.open),
            (true, false) => self.open.clone_from(&pages),
            (false, _) => {}
        }
        let figures = Figures::of(&fetched.text);
        for page in pages {
            self.figures.entry(page.clone()).or_default().add(&figures);
            self.pages.insert(page);
        }
    }

    pub fn has(&self, url: &str) -> bool {
        self.find(url).is_some()
    }

    /// Whether `url` was fetched, and has this number or was stored without its numbers.
    pub(super) fn may_hold(&self, url: &str, claimed: Quantity) -> bool {
        let holds = |page| self.figures.get(&page).is_none_or(|figures| figures.hold(claimed));
        self.find(url).is_some_and(holds)
    }

    fn find(&self, url: &str) -> Option<String> {
        // Chinese may run straight on after a URL that ends in a slash.
        let ascii = url.split(|c: char| !c.is_ascii()).next().unwrap_or(url);
        let is_run_on = ascii.len() < url.len() && ascii.ends_with('/');
        let find = |url| page(url).filter(|page| self.pages.contains(page));
        find(url).or_else(|| find(ascii).filter(|_| is_run_on))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Fetched {
    fn from_iter<I: IntoIterator<Item = S>>(urls: I) -> Self {
        let pages = urls.into_iter().filter_map(|url| page(url.as_ref())).collect();
        Self { pages, ..Self::default() }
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
