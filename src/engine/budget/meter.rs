//! What this thread has used so far. The allocator keeps the count, so no code can forget to.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// What the system's allocator adds to a block.
const OVERHEAD: i64 = 16;
const BLOCK_COST: i64 = 2;
/// Memory that was asked for is also filled, and then read.
const BYTES_PER_STEP: i64 = 32;

thread_local! {
    /// In steps of some 20 nanoseconds.
    pub(super) static WORK: Cell<i64> = const { Cell::new(0) };
    /// The bytes in use. Only differences count, since another thread may free a block.
    pub(super) static BYTES: Cell<i64> = const { Cell::new(0) };
    /// Past this many [`BYTES`], no more are given out.
    pub(super) static WALL: Cell<i64> = const { Cell::new(i64::MAX) };
}

struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

fn size_of_block(size: usize) -> i64 {
    (size as i64).saturating_add(OVERHEAD)
}

/// Counts the block of `more` bytes that `allocate` gives.
#[inline]
fn counted(more: i64, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let bytes = BYTES.get().saturating_add(more);
    let block = if more > 0 && bytes > WALL.get() { ptr::null_mut() } else { allocate() };
    if !block.is_null() {
        BYTES.set(bytes);
        WORK.set(WORK.get().wrapping_add(BLOCK_COST + more.max(0) / BYTES_PER_STEP));
    }
    block
}

// SAFETY: Each block comes from `System` and goes back to it unchanged, and any allocation may fail.
// Counting neither allocates nor unwinds: the cells need no set-up and have no destructor.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's promises are passed on.
        counted(size_of_block(layout.size()), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's promises are passed on.
        counted(size_of_block(layout.size()), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let more = size as i64 - layout.size() as i64;
        // SAFETY: The caller's promises are passed on.
        counted(more, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get().wrapping_sub(size_of_block(layout.size())));
        // SAFETY: The caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}
