//! One bounded request to the Humon service on this machine.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use ureq::config::AutoHeaderValue;
use ureq::{Agent, Error};

use crate::hook::PERCEPTION_PORT as PORT;
use crate::sys;

pub(crate) const MAX_TIMEOUT: Duration = Duration::from_secs(1);
pub(crate) const MAX_BODY_BYTES: u64 = 128 << 10;
const PATH: &str = "/api/perception";

/// A loopback address. Scheme, port and path are fixed, and there is no name to resolve.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Endpoint(IpAddr);

impl Endpoint {
    pub(crate) fn parse(url: &str) -> Option<Self> {
        let address: SocketAddr = url.strip_prefix("http://")?.strip_suffix(PATH)?.parse().ok()?;
        (address.ip().is_loopback() && address.port() == PORT).then_some(Self(address.ip()))
    }

    /// The body of the answer. `timeout` covers everything from connecting to its last byte.
    pub(crate) fn fetch(self, timeout: Duration) -> Result<Vec<u8>> {
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(timeout))
            .accept("application/json")
            .accept_encoding(AutoHeaderValue::None)
            .user_agent("herma")
            .build();
        let failure = |error| match error {
            Error::Timeout(_) => anyhow!("it took longer than {} ms", timeout.as_millis()),
            Error::Io(error) => anyhow!(error),
            error => anyhow!(error),
        };
        let response = config.new_agent().get(self.to_string()).call().map_err(failure)?;
        let status = response.status().as_u16();
        ensure!(status == 200, "its status is {status}, not 200");
        sys::fs::read_bounded(response.into_body().into_reader(), MAX_BODY_BYTES)
            .map_err(|error| failure(error.into()))
    }
}

impl Default for Endpoint {
    fn default() -> Self {
        Self(Ipv4Addr::LOCALHOST.into())
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "http://{}{PATH}", SocketAddr::new(self.0, PORT))
    }
}
