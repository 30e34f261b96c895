//! The network: GET, over HTTPS, to public names.

use super::{Checked, Confinement, Refusal, refuse};
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::{Effect, Target, Verb};
use crate::engine::net::Address;
use crate::engine::packs::Hazard;
use crate::engine::text::wildcard;
use crate::engine::value::Value;
use crate::engine::value::marks::Marked;

pub(crate) fn check(allowed: &Confinement, effect: &Effect, url: &str) -> Checked {
    // A sandbox may test the service that it has started itself.
    let stays_inside = || effect.verb == Verb::Mention || Address::of_marked(url).is_loopback();
    match effect.verb {
        _ if allowed.is_sandbox(&effect.site) && stays_inside() => Ok(()),
        Verb::Post => Err(Refusal(Hazard::SEND_DATA, effect.target.clone())),
        // `image:8` and `file.rs:12` are mentioned as addresses too.
        Verb::Mention if !url.contains("://") && Address::of_marked(url).ip.is_none() => Ok(()),
        _ => check_url(allowed, url),
    }
}

pub(crate) fn check_url(allowed: &Confinement, url: &str) -> Checked {
    let (address, rest) = (Address::of_marked(url), url.split_once("://").unwrap_or_default().1);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    // Programs disagree on where the host is once there is a user name, an escape or a curl range.
    let is_plain = authority.chars().all(|c| c.is_alphanumeric() || "-._:".contains(c))
        && Address::of_marked(authority).host == address.host;
    match address.scheme == "https"
        && is_plain
        && !url.has_unknown()
        && is_public(allowed, &address)
    {
        true => Ok(()),
        false => Err(Refusal(Hazard::REACH_PRIVATE_HOST, Target::Url(Value::from_marked(url)))),
    }
}

fn is_public(allowed: &Confinement, address: &Address) -> bool {
    let host = &address.host;
    let is_private = |name: &String| {
        let name = name.trim_matches('.').to_lowercase();
        wildcard(&name, host) || wildcard(&format!("*.{name}"), host)
    };
    address.has_public_name() && !allowed.private_hosts.iter().any(is_private)
}

pub(crate) fn check_curl(allowed: &Confinement, parsed: &Arguments) -> Checked {
    if let Some(name) = parsed.values("-o --output").into_iter().find(|name| name.contains('#')) {
        return refuse(Hazard::UNKNOWN_WORD, format!("{name}, in which curl replaces `#`"));
    }
    parsed.texts().into_iter().try_for_each(|url| check_url(allowed, &url.unglobbed()))
}

pub(crate) fn check_wget(allowed: &Confinement, parsed: &Arguments) -> Checked {
    if parsed.value("-O --output-document").is_none() && !parsed.has("--spider") {
        return refuse(Hazard::UNKNOWN_WORD, "the name of wget's file; give it with -O");
    }
    parsed.texts().into_iter().try_for_each(|url| check_url(allowed, &url.unglobbed()))
}

/// `gh` takes a host as part of a URL, of `git@HOST:OWNER/NAME` or of `HOST/OWNER/NAME`.
pub(crate) fn check_gh(allowed: &Confinement, entry: &str, parsed: &Arguments) -> Checked {
    if parsed.has("-f --raw-field") && parsed.values("-X --method").is_empty() {
        return refuse(
            Hazard::UNLISTED_OPTION,
            "a field without -X GET, with which gh sends a POST",
        );
    }
    let mut named = parsed.values("-R --repo");
    if !entry.starts_with("gh search") {
        named.extend(parsed.texts());
    }
    named.into_iter().try_for_each(|name| match name {
        _ if name.contains("://") || name.starts_with("git@") => check_url(allowed, name),
        _ if entry != "gh api" && name.matches('/').count() > 1 => {
            check_url(allowed, &format!("https://{name}"))
        }
        _ => Ok(()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(url: &str) -> bool {
        let private_hosts = vec!["Corp.example.com".into(), "nas-*.example.org".into()];
        check_url(&Confinement { private_hosts, ..Confinement::default() }, url).is_ok()
    }

    #[test]
    fn public_names_pass() {
        for rest in ["example.com", "EXAMPLE.com.:8443/a@b", "bücher.de?q=1", "notcorp.example.com"]
        {
            assert!(passes(&format!("https://{rest}")), "{rest}");
        }
    }

    #[test]
    fn no_spelling_of_an_address_or_a_private_name_passes() {
        let hosts = "192.0.2.1 3221225985 0xc0000201 0300.0.2.1 192.513 192.0.2.1. [2001:db8::1] \
            １９２.０.２.１ 192。0。2。1 %31%39%32.0.2.1 1.2.3.4.5 nas nas. a.LOCAL a.home.arpa a.localhost \
            corp.example.com a.corp.example.com. nas-1.example.org example.com@nas {a@example.com/,nas/} \
            example.com\\@nas /nas";
        for host in hosts.split(' ') {
            assert!(!passes(&format!("https://{host}/")), "{host}");
        }
        for url in ["http://example.com", "example.com", "ftp://example.com", "file:///a", ""] {
            assert!(!passes(url), "{url}");
        }
    }
}
