//! `herma doctor`: whether a profile is really guarded, and what to do where it is not.

mod activity;
mod configs;
mod headroom;
mod host;
mod live;
mod recall;
mod trial;
mod undo;
mod wired;

use super::{Wiring, bridge};
use crate::home::Home;
use crate::install::Site;
use crate::install::report::{Check, Profile, Status};

pub(crate) fn is_present(home: &Home) -> bool {
    home.profile.exists() || host::executable().is_some()
}

/// Examines a named profile alone, and the default profile with all the others.
pub(crate) fn examine(home: &Home, live: bool) -> Vec<Profile> {
    let homes = if *home == home.root() { home.profiles() } else { vec![home.clone()] };
    let guards_none = homes.iter().all(|home| Wiring::of(home).is_none());
    let profile = |other: &Home| {
        let wiring = Wiring::of(other);
        let is_for_others =
            wiring.is_none() && !bridge::folder(other).exists() && !Site::wired(other).is_empty();
        let unguarded = |what| {
            Check::note("wiring", format!("{what} is unguarded")).fix(reinstall(other, None))
        };
        // Leaving a profile unguarded is a choice, unless it was made the active one, or all are.
        let checks = if is_for_others {
            let note = is_present(other).then(|| unguarded("Hermes"));
            note.into_iter().chain(shared_checks(other, None)).collect()
        } else if (guards_none && other == home)
            || wiring.is_some()
            || other.bin().exists()
            || host::is_active(other)
        {
            checks(other, wiring, live)
        } else {
            vec![unguarded("this profile")]
        };
        Profile {
            name: other.profile_name().into(),
            home: if is_for_others { &other.data } else { &other.profile }.display().to_string(),
            wiring,
            checks,
        }
    };
    homes.iter().map(profile).collect()
}

fn checks(home: &Home, wiring: Option<Wiring>, live: bool) -> Vec<Check> {
    let mut checks = wired::checks(home, wiring);
    if wiring.is_none() && !home.bin().exists() {
        return checks;
    }
    checks.extend(shared_checks(home, wiring));
    checks.extend(host::checks(home));
    checks.extend(headroom::check(home, wiring));
    checks.extend(activity::checks(home, wiring));
    checks.extend(live.then(|| live::check(home)));
    checks
}

/// What holds for every host that uses the profile's folder.
fn shared_checks(home: &Home, wiring: Option<Wiring>) -> Vec<Check> {
    let mut checks = trial::checks(home, wiring);
    checks.extend(configs::checks(home));
    checks.extend(recall::checks(home));
    checks.push(undo::check(home));
    checks
}

/// The command that puts this profile's install right.
fn reinstall(home: &Home, wiring: Option<Wiring>) -> String {
    let shell_hooks = if wiring == Some(Wiring::ShellHooks) { " --shell-hooks" } else { "" };
    home.command("install") + shell_hooks
}
