//! Running out of memory without ending the process, which is R's.
//!
//! Large matrices come from [`buffer`], which can fail cleanly. When any other request fails, Rust
//! would abort. [`Guarded`] instead counts a shortage, which cancels the running job, and gives up
//! a reserve so that the job can wind down and R can go on.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::time::Duration;

/// What [`buffer`] unwinds with.
pub struct OutOfMemory;

/// The reserve is never touched, so it costs address space only.
const RESERVE_SIZE: Layout = Layout::new::<[u8; 48 << 20]>();
static RESERVE: AtomicPtr<u8> = AtomicPtr::new(null_mut());
static SHORTAGES: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Waits for memory if the reserve is not enough.
    Worker,
    /// Must not wait, for it is the one that reports the shortage.
    Supervisor,
    /// Can handle a refusal.
    Asker,
}

thread_local! {
    static ROLE: Cell<Role> = const { Cell::new(Role::Worker) };
}

/// Room for `len` numbers. If there is none, the job unwinds and frees all that it holds.
pub fn buffer(len: usize) -> Vec<f64> {
    let (mut room, before) = (Vec::new(), ROLE.replace(Role::Asker));
    let reserved = room.try_reserve_exact(len);
    ROLE.set(before);
    if reserved.is_err() {
        std::panic::resume_unwind(Box::new(OutOfMemory));
    }
    room
}

/// For the one thread that starts jobs, before each.
pub fn supervise() {
    if ROLE.replace(Role::Supervisor) != Role::Supervisor && cfg!(target_os = "linux") {
        grow_stack();
    }
    if RESERVE.load(Relaxed).is_null() {
        // SAFETY: the size is not 0.
        RESERVE.swap(unsafe { System.alloc(RESERVE_SIZE) }, AcqRel);
    }
}

/// Under a limit on address space, workers can take the last of it before a request of theirs
/// fails. R survives that, unless its stack has to grow just then.
#[inline(never)]
fn grow_stack() {
    std::hint::black_box(&mut [0_u8; 2 << 20]);
}

fn report_shortage() {
    SHORTAGES.fetch_add(1, Relaxed);
    let reserve = RESERVE.swap(null_mut(), AcqRel);
    if !reserve.is_null() {
        // SAFETY: `supervise` allocated it, and the swap made it ours alone.
        unsafe { System.dealloc(reserve, RESERVE_SIZE) };
    }
}

pub fn shortages() -> usize {
    SHORTAGES.load(Relaxed)
}

/// The system's allocator, with a second chance.
pub struct Guarded;

#[inline]
fn insist(request: impl Fn() -> *mut u8) -> *mut u8 {
    let mut block = request();
    if block.is_null() && ROLE.get() != Role::Asker {
        report_shortage();
        block = request();
        while block.is_null() && ROLE.get() == Role::Worker {
            std::thread::sleep(Duration::from_millis(100));
            block = request();
        }
    }
    block
}

// SAFETY: every call is passed on to the system's allocator, and a failed one changes nothing.
unsafe impl GlobalAlloc for Guarded {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        insist(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        insist(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        insist(|| unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
