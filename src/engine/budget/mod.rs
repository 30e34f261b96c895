//! One budget of work and bytes, so that a small call cannot be a large job.
//!
//! Nearly all work allocates, and the [`meter`] counts that by itself. Code has two duties: a loop
//! that a call can make long stops when [`spend`] fails, and one that allocates nothing says what
//! it costs. No clock is read, so a slow machine gives the same verdict as a fast one.
//!
//! A budget that has run out stays so. A function that cannot fail may then give any answer, and
//! whoever set the budget throws away what was found from there on.

mod meter;

use std::cell::Cell;

use meter::{BYTES, WALL, WORK};

/// What a plain command costs, beside what it allocates.
pub(crate) const COMMAND_COST: usize = 64;
/// What it costs to ask the system about a file.
pub(crate) const FILE_COST: usize = 32;

/// What any call gets, and what it gets for each of its own bytes beyond the first [`SMALL_CALL`].
const WORK_ALLOWED: (i64, i64) = (20_000_000, 256);
const BYTES_ALLOWED: (i64, i64) = (80 << 20, 256);
const VALUE_ALLOWED: (i64, i64) = (2 << 20, 32);
/// What a side job gets, and what it gets for each byte of its text.
const WORK_ASIDE: (i64, i64) = (2_000_000, 256);
const SMALL_CALL: usize = 64 << 10;
const MAX_VALUE_BYTES: i64 = 32 << 20;
/// One step may overshoot the bytes. Should it need this many more, the process ends.
const OVERSHOOT: i64 = 144 << 20;
/// Walking a real folder is the owner's cost and not the call's, up to so many entries.
const FREE_ENTRIES: usize = 200_000;
const ENTRY_COST: i64 = 512;

/// Why a call could not be followed to its end.
#[derive(Debug)]
pub(crate) struct Limit(pub String);

pub(crate) type Step<T = ()> = Result<T, Limit>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Resource {
    Work,
    Bytes,
}

#[derive(Clone, Copy)]
struct Budget {
    /// The readings of the meter at which it runs out.
    work: i64,
    bytes: i64,
    largest_value: i64,
    free_entries: usize,
    /// It is a side job's, which is neither renewed nor divided.
    is_aside: bool,
    lacking: Option<Resource>,
}

thread_local! {
    static CURRENT: Cell<Option<Budget>> = const { Cell::new(None) };
}

/// Runs `body` on the budget for a call of `size` bytes.
pub(crate) fn within<T>(size: usize, body: impl FnOnce() -> T) -> T {
    if is_aside() {
        return body();
    }
    let beyond = size.saturating_sub(SMALL_CALL) as i64;
    let allowed = |(base, per_byte)| base + per_byte * beyond;
    let budget = Budget {
        work: WORK.get() + allowed(WORK_ALLOWED),
        bytes: BYTES.get() + allowed(BYTES_ALLOWED),
        largest_value: allowed(VALUE_ALLOWED).min(MAX_VALUE_BYTES),
        free_entries: FREE_ENTRIES,
        is_aside: false,
        lacking: None,
    };
    let wall = WALL.replace(budget.bytes + allowed((OVERSHOOT, BYTES_ALLOWED.1)));
    let outcome = on(Some(budget), body);
    WALL.set(wall);
    outcome
}

/// Runs `body` on half of what is left, so that the rest of the call is judged whatever it costs.
pub(crate) fn within_half<T>(body: impl FnOnce() -> Step<T>) -> Step<T> {
    if is_aside() {
        return body();
    }
    let half = CURRENT.get().map(|whole| Budget {
        work: whole.work.midpoint(WORK.get()),
        bytes: whole.bytes.midpoint(BYTES.get()),
        ..whole
    });
    on(half, || body().and_then(|outcome| spend(0).map(|()| outcome)))
}

/// Runs `body`, a side job on a text of `size` bytes, on one small budget for all that it follows.
pub(crate) fn aside<T>(size: usize, body: impl FnOnce() -> T) -> T {
    if is_aside() {
        return body();
    }
    let work = WORK.get() + WORK_ASIDE.0 + WORK_ASIDE.1 * size as i64;
    within(size, || on(CURRENT.get().map(|whole| Budget { work, is_aside: true, ..whole }), body))
}

fn is_aside() -> bool {
    CURRENT.get().is_some_and(|budget| budget.is_aside)
}

/// Runs `body`, which serves more than the present call, at no cost to its work.
pub(crate) fn apart<T>(body: impl FnOnce() -> T) -> T {
    let (work, wall) = (WORK.get(), WALL.replace(i64::MAX));
    let outcome = on(None, body);
    WORK.set(work);
    WALL.set(wall);
    outcome
}

fn on<T>(budget: Option<Budget>, body: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(budget);
    let outcome = body();
    CURRENT.set(outer);
    outcome
}

/// Pays for `work` steps of some 20 nanoseconds, and fails if the budget has run out.
pub(crate) fn spend(work: usize) -> Step {
    match lacking_after(work) {
        None => Ok(()),
        Some(Resource::Work) => Err(Limit("it takes as much work as 100,000 commands".into())),
        Some(Resource::Bytes) => {
            Err(Limit(format!("following it takes more than {} MiB", BYTES_ALLOWED.0 >> 20)))
        }
    }
}

/// Like [`spend`], for a function that cannot fail.
#[must_use]
pub(crate) fn affords(work: usize) -> bool {
    lacking_after(work).is_none()
}

/// Pays for a step that has to end anyway. The next [`spend`] fails if it was too much.
pub(crate) fn charge(work: usize) {
    lacking_after(work);
}

/// `items`, at one step each, for as long as the budget lasts.
pub(crate) fn affordable<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    items.into_iter().take_while(|_| affords(1))
}

fn lacking_after(work: usize) -> Option<Resource> {
    let budget = CURRENT.get()?;
    if budget.lacking.is_some() {
        return budget.lacking;
    }
    let left = usize::try_from(budget.work - WORK.get());
    let lacking = if !left.is_ok_and(|left| work <= left) {
        Some(Resource::Work)
    } else if BYTES.get() > budget.bytes {
        Some(Resource::Bytes)
    } else {
        WORK.set(WORK.get() + work as i64);
        return None;
    };
    CURRENT.set(Some(Budget { lacking, ..budget }));
    lacking
}

/// Fails if one value may not have `size` bytes. That bounds what a single step can make of it.
pub(crate) fn hold(size: usize) -> Step {
    let largest = CURRENT.get().map_or(MAX_VALUE_BYTES, |budget| budget.largest_value);
    if size <= largest as usize {
        return Ok(());
    }
    Err(Limit(format!("it expands to more than {} MiB of text", largest >> 20)))
}

/// Whether a walk through a real folder may look at one more entry.
#[must_use]
pub(crate) fn affords_entry() -> bool {
    if let Some(budget) = CURRENT.get()
        && let Some(free_entries) = budget.free_entries.checked_sub(1)
    {
        CURRENT.set(Some(Budget { work: budget.work + ENTRY_COST, free_entries, ..budget }));
    }
    affords(0)
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn copying_is_work_though_nobody_says_so() {
        let copy = |_: &u32| affords(0) && !black_box("a".repeat(1 << 20)).is_empty();
        let copies = within(0, || (0..10_000).take_while(copy).count());
        assert!((100..1000).contains(&copies), "{copies}");
    }

    #[test]
    fn memory_that_ran_out_stays_so_once_it_is_freed() {
        within(0, || {
            let held = black_box(Vec::<u8>::with_capacity(100 << 20));
            assert!(!affords(0));
            drop(held);
            assert!(spend(0).unwrap_err().0.contains("80 MiB"));
        });
        assert!(affords(usize::MAX));
    }

    #[test]
    fn one_step_cannot_take_the_machines_memory() {
        let gets = || black_box(&mut Vec::<u8>::new()).try_reserve(256 << 20).is_ok();
        assert!(!within(0, gets) && gets());
    }

    #[test]
    fn a_side_job_cannot_renew_its_budget() {
        let part = |_: &u32| within(0, || within_half(|| spend(600_000))).is_ok();
        assert_eq!(aside(0, || (0..100).take_while(part).count()), 3);
        let inner_job = |_: &u32| aside(1 << 20, || affords(600_000));
        assert_eq!(aside(0, || (0..100).take_while(inner_job).count()), 3);
    }

    #[test]
    fn a_part_that_never_ends_leaves_half() {
        let endless = || (0..).try_for_each(|_: u64| spend(1000));
        within(0, || {
            assert!(within_half(endless).is_err());
            assert!(affords(9_000_000) && !affords(2_000_000));
        });
    }
}
