//! Running out of memory without ending the process, which is R's.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// What [`buffer`] unwinds with.
pub struct OutOfMemory;

static SHORTAGES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static MAY_WAIT: Cell<bool> = const { Cell::new(true) };
}

/// Room for `len` numbers. If there is none, the job unwinds and frees all that it holds.
pub fn buffer(len: usize) -> Vec<f64> {
    let (mut room, before) = (Vec::new(), MAY_WAIT.replace(false));
    let reserved = room.try_reserve_exact(len);
    MAY_WAIT.set(before);
    if reserved.is_err() {
        std::panic::resume_unwind(Box::new(OutOfMemory));
    }
    room
}

/// For the thread that watches [`shortages`].
pub fn never_wait() {
    MAY_WAIT.set(false);
}

/// How often a thread has had to wait for memory.
pub fn shortages() -> usize {
    SHORTAGES.load(Relaxed)
}

/// The system's allocator, for all that does not go through [`buffer`]. Rust aborts the process when
/// such a request fails. Here the thread reports a shortage and waits instead: its job is then
/// cancelled, and the memory that the other threads free lets it end too.
pub struct Patient;

#[inline]
fn patiently(mut request: impl FnMut() -> *mut u8) -> *mut u8 {
    let mut block = request();
    if block.is_null() && MAY_WAIT.get() {
        SHORTAGES.fetch_add(1, Relaxed);
        while block.is_null() {
            std::thread::sleep(Duration::from_millis(100));
            block = request();
        }
    }
    block
}

// SAFETY: every call is passed on to the system's allocator, and a failed one changes nothing.
unsafe impl GlobalAlloc for Patient {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        patiently(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        patiently(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        patiently(|| unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
