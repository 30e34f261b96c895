//! An OpenAI-compatible endpoint for embeddings. It is the only place that notes are ever sent to.

use std::time::Duration;
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::index::Vector;
use super::note::MAX_PASSAGE_BYTES;
use super::settings::Timeout;
use crate::engine::secrets::{Credentials, dotenv};
use crate::engine::text;
use crate::home::Home;
use crate::{config, sys};

const MAX_ANSWER_BYTES: u64 = 8 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Endpoint {
    #[serde(alias = "url", alias = "base_url")]
    endpoint: Address,
    pub model: String,
    /// The variable that holds the key, in the environment or in the profile's `.env`.
    key_variable: Option<String>,
    #[serde(default, rename = "timeout_ms")]
    pub timeout: Timeout,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Address(Url);

impl TryFrom<String> for Address {
    type Error = anyhow::Error;

    /// From a server's address, the base of its API, or the whole address.
    fn try_from(written: String) -> Result<Self> {
        let url = Url::parse(&written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.context("the endpoint must be an http:// or https:// address")?;
        let base = url.path().trim_end_matches('/');
        let base = if base.is_empty() { "/v1" } else { base.trim_end_matches("/embeddings") };
        url.set_path(&format!("{base}/embeddings"));
        Ok(Self(url))
    }
}

/// The endpoint answered, and not with vectors.
#[derive(Debug)]
pub(super) struct Refusal {
    status: u16,
    message: String,
}

impl Refusal {
    /// llama.cpp answers 500 to a text that is too long for it.
    pub(super) fn may_be_about_a_text(error: &anyhow::Error) -> bool {
        error.downcast_ref().is_some_and(|it: &Self| matches!(it.status, 400 | 413 | 422 | 500))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "it answered {} {}", self.status, self.message)
    }
}

impl std::error::Error for Refusal {}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Endpoint {
    /// One vector for each text, which is masked before it is sent.
    pub(super) fn embed(
        &self,
        texts: &[&str],
        patience: Duration,
        home: &Home,
        credentials: &Credentials,
    ) -> Result<Vec<Vector>> {
        let masked = texts.iter().map(|text| credentials.redact_start(text, MAX_PASSAGE_BYTES));
        let body = json!({"model": self.model, "input": masked.collect::<Vec<_>>()});
        let ask = || {
            let (status, bytes) = self.post(&body.to_string(), patience, home)?;
            let message =
                || text::one_line(&credentials.redact(&String::from_utf8_lossy(&bytes)), 200);
            ensure!(status == 200, Refusal { status, message: message() });
            let Answer { mut data } = serde_json::from_slice(&bytes)?;
            let is_whole =
                data.len() == texts.len() && data.iter().all(|it| !it.embedding.is_empty());
            ensure!(is_whole, "it did not give one vector for each text");
            data.sort_by_key(|item| item.index);
            Ok(data.iter().map(|item| Vector::new(&item.embedding)).collect())
        };
        ask().with_context(|| {
            format!("no embeddings from {}", self.endpoint.0.origin().ascii_serialization())
        })
    }

    fn post(&self, body: &str, patience: Duration, home: &Home) -> Result<(u16, Vec<u8>)> {
        // Not through a proxy of the environment's, which the owner did not name for this.
        let agent: ureq::Agent = sys::http::client(patience).proxy(None).build().into();
        let mut request = agent.post(self.endpoint.0.as_str()).content_type("application/json");
        if let Some(name) = &self.key_variable {
            request = request.header("Authorization", format!("Bearer {}", key(name, home)?));
        }
        let mut response = request.send(body)?;
        let bytes = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        Ok((response.status().as_u16(), bytes))
    }
}

fn key(name: &str, home: &Home) -> Result<String> {
    let saved = sys::fs::read(&home.profile.join(".env"), config::MAX_BYTES)?.unwrap_or_default();
    let key = dotenv::value(&saved, name).or_else(|| env::var(name).ok());
    key.context("the variable that `key_variable` names is not set")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_completed() {
        for written in ["", "/", "/v1", "/v1/", "/v1/embeddings"] {
            let Address(url) = format!("http://box:11434{written}").try_into().unwrap();
            assert_eq!(url.as_str(), "http://box:11434/v1/embeddings");
        }
        assert!(Address::try_from("box:11434".to_owned()).is_err());
    }
}
