//! Whether a disk is in use. Only Linux tells, and only of this machine.

use super::Facts;
use crate::engine::effects::Location;
use crate::engine::path::below;

const MAX_BYTES: u64 = 4 << 20;

impl Facts<'_> {
    /// Neither it nor a partition of it is mounted, swapped to, or part of a pool or an array.
    pub(super) fn is_idle_disk(&self, at: &Location) -> bool {
        let machine = self.machine();
        let text = |path: &str| {
            Some(String::from_utf8_lossy(&machine.read(path, MAX_BYTES).ok()?).into_owned())
        };
        let list = |folder: &str| machine.list(folder).unwrap_or_default();
        let name = at.local_path().and_then(|path| below(path, "/dev"));
        let Some((name, mounts)) = name.zip(text("/proc/self/mountinfo")) else { return false };
        let users = mounts + &text("/proc/swaps").unwrap_or_default();
        let is_named = |word: &str| below(word, "/dev").is_some_and(|it| it.starts_with(name));
        let is_held = |device: &str| {
            // The root's mount names no device but `/dev/root`, though it has the number.
            let number = text(&format!("/sys/class/block/{device}/dev")).unwrap_or_default();
            let found = text(&format!("/run/udev/data/b{}", number.trim())).unwrap_or_default();
            let has_it =
                |pool: &String| machine.exists(&format!("/sys/fs/btrfs/{pool}/devices/{device}"));
            users.split_whitespace().any(|word| word == number.trim())
                || !list(&format!("/sys/class/block/{device}/holders")).is_empty()
                || list("/sys/fs/btrfs").iter().any(has_it)
                || found.contains("zfs_member")
        };
        let parts = list(&format!("/sys/class/block/{name}"));
        let mut devices = parts.iter().map(String::as_str).filter(|it| it.starts_with(name));
        !(users.split_whitespace().any(is_named) || is_held(name) || devices.any(is_held))
    }
}
