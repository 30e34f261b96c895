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

use super::Wiring;
use crate::home::Home;
use crate::install::report::{Check, Profile, Report, Status};

/// Examines a named profile alone, and the default profile with all the others.
pub(crate) fn examine(home: &Home, live: bool) -> Report {
    let homes = if *home == home.root() { home.profiles() } else { vec![home.clone()] };
    let profile = |other: &Home| {
        let wiring = Wiring::of(other);
        // Leaving a profile unguarded is a choice, unless it is the one that gets used.
        let checks = if other == home
            || wiring.is_some()
            || other.bin().exists()
            || host::is_active(other)
        {
            checks(other, wiring, live)
        } else {
            vec![Check::note("wiring", "this profile is unguarded").fix(reinstall(other, None))]
        };
        Profile {
            name: other.profile_name().into(),
            home: other.profile.display().to_string(),
            wiring,
            checks,
        }
    };
    Report::new(homes.iter().map(profile).collect())
}

fn checks(home: &Home, wiring: Option<Wiring>, live: bool) -> Vec<Check> {
    let mut checks = wired::checks(home, wiring);
    if wiring.is_none() && !home.bin().exists() {
        return checks;
    }
    checks.extend(trial::checks(home, wiring));
    checks.extend(configs::checks(home));
    checks.extend(recall::checks(home));
    checks.push(undo::check(home));
    checks.extend(host::checks(home));
    checks.extend(headroom::check(home, wiring));
    checks.extend(activity::checks(home, wiring));
    checks.extend(live.then(|| live::check(home)));
    checks
}

/// The command that puts this profile's install right.
fn reinstall(home: &Home, wiring: Option<Wiring>) -> String {
    let shell_hooks = if wiring == Some(Wiring::ShellHooks) { " --shell-hooks" } else { "" };
    home.command("install") + shell_hooks
}
