//! What every HTTP client of Herma's has in common.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::TlsConfig;
use ureq::typestate::AgentScope;

/// Ends each call after `patience`, takes any status for an answer, and follows no redirect.
pub(crate) fn client(patience: Duration) -> ConfigBuilder<AgentScope> {
    #[expect(deprecated, reason = "the other provider takes minutes to build")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
        .timeout_global(Some(patience))
        .http_status_as_error(false)
        .max_redirects(0)
}
