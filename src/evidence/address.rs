//! Addresses on a private network, which a report can know only from the facts.

use std::net::{IpAddr, Ipv4Addr};

use crate::engine::net::{self, Scope};
use crate::engine::value::Value;

const LONGEST: usize = 253;
/// `.local` and `.internal` also end file names, so they count only as the host of a URL.
const PRIVATE_DOMAINS: [&str; 3] = [".lan", ".home.arpa", ".localdomain"];
/// Naming one of these says nothing about the owner's network.
const WHOLE_BLOCKS: [([u8; 4], u32); 5] = [
    ([10, 0, 0, 0], 8),
    ([172, 16, 0, 0], 12),
    ([192, 168, 0, 0], 16),
    ([100, 64, 0, 0], 10),
    ([169, 254, 0, 0], 16),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Address {
    Ip(IpAddr),
    /// With the length of its prefix.
    Network(Ipv4Addr, u32),
    Name(String),
}

impl Address {
    /// The address that `text` starts with, and what follows it and its port.
    pub(crate) fn read(text: &str) -> Option<(Self, &str)> {
        let split = |marks: &str| {
            let is_part = |c: &char| c.is_ascii_alphanumeric() || marks.contains(*c);
            let length = text.chars().take(LONGEST).take_while(is_part).count();
            text.split_at(text[..length].trim_end_matches(['.', '-']).len())
        };
        let ((v4, after_v4), (v6, after_v6), (name, after_name)) =
            (split("."), split(":"), split(".-"));
        if let Ok(ip) = v4.parse() {
            let prefix = after_v4.strip_prefix('/').and_then(leading_number);
            return Some(match prefix.filter(|(length, _)| *length <= 32) {
                Some((length, rest)) if length < 32 && u32::from(ip) << length == 0 => {
                    (Self::Network(ip, length), rest)
                }
                Some((_, rest)) => (Self::Ip(ip.into()), rest),
                None => (Self::Ip(ip.into()), after_v4),
            });
        }
        if let Ok(ip) = v6.parse() {
            let prefix = after_v6.strip_prefix('/').and_then(leading_number);
            return Some((Self::Ip(IpAddr::V6(ip)), prefix.map_or(after_v6, |(_, rest)| rest)));
        }
        let is_private =
            PRIVATE_DOMAINS.iter().any(|domain| name.ends_with(domain) && !name.starts_with('.'));
        is_private.then(|| (Self::Name(name.to_lowercase()), after_name))
    }

    /// The host of a URL that leads to this machine or its network, and so is no public source.
    pub(crate) fn of_local_url(url: &str) -> Option<Self> {
        let address = net::Address::of(&Value::literal(url));
        match address.ip {
            Some(ip) => (Scope::of(ip) != Scope::Public).then_some(Self::Ip(ip)),
            None if address.is_loopback() => Some(Self::Ip(Ipv4Addr::LOCALHOST.into())),
            None => address.is_private().then_some(Self::Name(address.host)),
        }
    }

    pub(crate) fn is_private(&self) -> bool {
        let is_near = |ip| matches!(Scope::of(ip), Scope::Private | Scope::LinkLocal);
        match *self {
            Self::Ip(ip) => is_near(ip),
            Self::Network(ip, length) => {
                is_near(ip.into()) && !WHOLE_BLOCKS.contains(&(ip.octets(), length))
            }
            Self::Name(_) => true,
        }
    }

    /// Whether this is `other`, or a network that holds it.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Network(network, length), Self::Ip(IpAddr::V4(ip))) => {
                covers(*network, *length, *ip)
            }
            _ => self == other,
        }
    }
}

fn covers(network: Ipv4Addr, length: u32, ip: Ipv4Addr) -> bool {
    (u32::from(network) ^ u32::from(ip)).leading_zeros() >= length
}

fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}
