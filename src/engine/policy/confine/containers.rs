//! Sandboxes: throwaway containers within the owner's caps, and the listed Proxmox guests.

use serde::Deserialize;

use super::{Checked, Confinement, network, refuse};
use crate::engine::effects::arguments::Arguments;
use crate::engine::packs::Hazard;
use crate::engine::text::size_in_bytes;
use crate::engine::value::marks::{Marked, MarkedText};

/// The most that one container may ask for. Without a cap, none may start.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Caps {
    memory: Option<Size>,
    cpus: Option<f64>,
    pids: Option<u32>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Size {
    written: String,
    bytes: f64,
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let bytes = bytes(&written).ok_or(format!("`{written}` is no size such as 512m or 2g"))?;
        Ok(Self { written, bytes })
    }
}

impl Caps {
    pub(crate) fn extend(&mut self, preset: Self) {
        self.memory = self.memory.take().or(preset.memory);
        self.cpus = self.cpus.or(preset.cpus);
        self.pids = self.pids.or(preset.pids);
    }

    pub(crate) fn as_options(&self) -> Vec<String> {
        let memory = self.memory.iter().map(|size| format!("--memory {}", size.written));
        let cpus = self.cpus.map(|cpus| format!("--cpus {cpus}"));
        memory.chain(cpus).chain(self.pids.map(|pids| format!("--pids-limit {pids}"))).collect()
    }
}

/// Whether an entry of `programs` is `docker run`, or the same in other words.
pub(crate) fn starts_one(entry: &str) -> bool {
    let words: Vec<&str> = entry.split_ascii_whitespace().filter(|it| *it != "container").collect();
    matches!(words[..], ["docker" | "podman" | "nerdctl", "run" | "create", ..])
}

pub(crate) fn check(allowed: &Confinement, parsed: &Arguments) -> Checked {
    let caps = &allowed.containers;
    let memory = caps.memory.as_ref().map(|size| size.bytes);
    limit(parsed, "--memory -m", bytes, memory)?;
    limit(parsed, "--cpus", number, caps.cpus)?;
    limit(parsed, "--pids-limit", count, caps.pids.map(f64::from))?;
    if !parsed.values("--memory-swap").is_empty() {
        limit(parsed, "--memory-swap", bytes, memory)?;
    }
    if !parsed.has("--rm") {
        return refuse(Hazard::EXCEED_CAPS, "--rm is missing");
    }
    parsed.texts().into_iter().take(1).try_for_each(|image| check_image(allowed, image))
}

/// One of `names` must be given, and each value must lie above zero, which means no limit.
fn limit(
    parsed: &Arguments,
    names: &str,
    read: fn(&str) -> Option<f64>,
    cap: Option<f64>,
) -> Checked {
    let (name, values) = (names.split(' ').next().unwrap_or(names), parsed.values(names));
    let fits = |value: &str| read(value).zip(cap).is_some_and(|(it, cap)| it >= 0.01 && it <= cap);
    match values.iter().find(|value| !fits(value)) {
        Some(value) => refuse(Hazard::EXCEED_CAPS, format!("{name} {value}")),
        None if values.is_empty() => refuse(Hazard::EXCEED_CAPS, format!("{name} is missing")),
        None => Ok(()),
    }
}

/// Pulling an image is a request to its registry, and Podman can also take one from a file.
fn check_image(allowed: &Confinement, image: &str) -> Checked {
    let first = image.split('/').next().unwrap_or(image);
    let has_registry = first != image && (first.contains(['.', ':']) || first == "localhost");
    let from_file = ["dir:", "oci:", "oci-archive:", "docker-archive:"];
    match image {
        _ if from_file.iter().any(|it| image.starts_with(it)) || !image.is_exact() => {
            refuse(Hazard::EXCEED_CAPS, format!("{image} is not from a registry"))
        }
        _ if has_registry => network::check_url(allowed, &format!("https://{image}")),
        _ => Ok(()),
    }
}

/// `arguments` are those of `pct` or `qm`: a verb, and then the guest that it is about.
pub(crate) fn check_guests(allowed: &Confinement, arguments: &[MarkedText]) -> Checked {
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let named = match words[..] {
        ["list", ..] => return Ok(()),
        ["clone", from, to, ..] => vec![from, to],
        ["guest", _, id, ..] | [_, id, ..] => vec![id],
        _ => vec!["no guest"],
    };
    let stranger = named.into_iter().find(|id| !allowed.is_guest(id));
    stranger.map_or(Ok(()), |id| refuse(Hazard::UNLISTED_GUEST, id))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|_| text.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

fn count(text: &str) -> Option<f64> {
    text.parse::<u32>().ok().map(f64::from)
}

/// As Docker reads a size: `512m`, `1.5G`, `2gb` and `2GiB` are all in powers of 1024.
fn bytes(text: &str) -> Option<f64> {
    size_in_bytes(text).map(|bytes| bytes as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_docker_reads_them() {
        for text in ["1610612736", "1536m", "1.5G", "1.5gb", "1.5 GiB", "1572864k"] {
            assert_eq!(bytes(text), Some(1_610_612_736.0), "{text}");
        }
        for text in ["", "g", "-1", "1e9", "inf", "2x"] {
            assert_eq!(bytes(text), None, "{text}");
        }
    }
}
