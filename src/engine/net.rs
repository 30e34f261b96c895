//! Where a URL leads, however its host is spelt. No name is ever resolved.

use std::net::IpAddr;

use url::{Host, Url};

use crate::engine::value::Value;
use crate::engine::value::marks::{Marked, is_mark};

/// The top-level names that are reserved, or that no registry will ever hand out.
const LOCAL_ENDINGS: &str = "localhost localdomain local internal intranet private lan home corp arpa test invalid onion alt";

/// How far an address is from this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Loopback,
    /// The cable's own addresses. A cloud's metadata service is among them, and is nobody's friend.
    LinkLocal,
    /// The owner's own network, a tailnet included.
    Private,
    Public,
}

impl Scope {
    pub(crate) fn of(ip: IpAddr) -> Self {
        match ip.to_canonical() {
            ip if ip.is_loopback() || ip.is_unspecified() => Self::Loopback,
            IpAddr::V4(ip) if ip.is_link_local() => Self::LinkLocal,
            IpAddr::V6(ip) if ip.is_unicast_link_local() => Self::LinkLocal,
            IpAddr::V4(ip) if ip.is_private() || matches!(ip.octets(), [100, 64..128, ..]) => {
                Self::Private
            }
            IpAddr::V6(ip) if ip.is_unique_local() => Self::Private,
            _ => Self::Public,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Address {
    pub scheme: String,
    /// In lower case, without a final dot. Empty if it is not known.
    pub host: String,
    pub ip: Option<IpAddr>,
    /// As written, so it may be unknown or one of curl's ranges.
    port: String,
}

impl Address {
    pub(crate) fn of(url: &Value) -> Self {
        Self::of_marked(url.marked())
    }

    pub(in crate::engine) fn of_marked(url: &str) -> Self {
        let url: String = url.trim().chars().filter(|c| !matches!(c, '\t' | '\n' | '\r')).collect();
        let (scheme, rest) = url
            .split_once(":/")
            .filter(|(scheme, _)| !scheme.contains(['/', '?', '.']))
            .unwrap_or(("http", &url));
        let authority =
            rest.trim_start_matches('/').split(['/', '?', '#']).next().unwrap_or_default();
        // Browsers end the authority at a backslash and curl does not, so the host is anyone's guess.
        let ambiguous = authority.contains('\\');
        let authority = authority.rsplit('@').next().unwrap_or(authority);
        let (host, port) = authority
            .rsplit_once(':')
            .filter(|(host, _)| !host.starts_with('[') || host.ends_with(']'))
            .unwrap_or((authority, ""));
        let host = if host.contains(':') && !host.starts_with('[') {
            format!("[{host}]")
        } else {
            host.into()
        };
        let parsed =
            Url::parse(&format!("http://{host}/")).ok().filter(|_| host.is_exact() && !ambiguous);
        let ip = match parsed.as_ref().and_then(Url::host) {
            Some(Host::Ipv4(ip)) => Some(IpAddr::V4(ip)),
            Some(Host::Ipv6(ip)) => Some(ip.to_canonical()),
            _ => None,
        };
        let host = ip
            .map(|ip| ip.to_string())
            .or_else(|| Some(parsed?.host_str()?.trim_end_matches('.').into()));
        Self {
            scheme: scheme.to_lowercase(),
            host: host.unwrap_or_default(),
            ip,
            port: if ambiguous { rest.into() } else { port.into() },
        }
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.ip.is_some_and(|ip| Scope::of(ip) == Scope::Loopback)
            || self.host.rsplit('.').next() == Some("localhost")
    }

    pub(crate) fn has_public_name(&self) -> bool {
        let is_public = |(_, ending): (&str, &str)| {
            ending.starts_with(char::is_alphabetic)
                && !LOCAL_ENDINGS.split(' ').any(|it| it == ending)
        };
        self.ip.is_none() && self.host.rsplit_once('.').is_some_and(is_public)
    }

    /// Whether it is on the owner's own network, a tailnet included.
    pub(crate) fn is_private(&self) -> bool {
        match self.ip {
            Some(ip) => Scope::of(ip) == Scope::Private,
            None => {
                !self.host.is_empty() && !self.has_public_name() && !self.host.ends_with(".onion")
            }
        }
    }

    /// Whether `url` names no host of its own, but takes it from a setting.
    pub(crate) fn is_configured(url: &Value) -> bool {
        let has_name = url.marked().split('/').take(3).any(|part| part.contains('.'));
        !has_name && url.has_unknown() && Self::of(url).host.is_empty()
    }

    /// Any name can be made to resolve to this machine, so the port alone decides.
    pub(crate) fn may_be_local_port(&self, port: u16) -> bool {
        let number = |text: &str| text.parse::<u16>().ok();
        let range = self
            .port
            .trim_matches(['[', ']'])
            .split_once('-')
            .and_then(|(low, high)| number(low).zip(number(high)));
        number(&self.port) == Some(port)
            || range.is_some_and(|(low, high)| (low..=high).contains(&port))
            || number(&self.port).is_none()
                && self.port.replace(is_mark, "").contains(&port.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_this_machine_is_loopback() {
        for url in [
            "localhost:80",
            "http://2130706433/",
            "http://0x7f.1",
            "HTTP://u:p@LOCALHOST./",
            "http://[::ffff:127.0.0.1]:1",
            "tcp://::1:9",
            "0:80",
        ] {
            assert!(Address::of_marked(url).is_loopback(), "{url}");
        }
        assert_eq!(
            Address::of_marked("https://localhost@Example.com./?u=http://localhost").host,
            "example.com"
        );
    }

    #[test]
    fn a_port_is_found_in_ranges_and_behind_zeros() {
        for url in
            ["localhost:08657", "http://a:[8000-9000]/", "http://a:{1,8657}/", "http://a:8657\\@b/"]
        {
            assert!(Address::of_marked(url).may_be_local_port(8657), "{url}");
        }
        assert!(!Address::of_marked("http://localhost:18657/8657").may_be_local_port(8657));
    }
}
