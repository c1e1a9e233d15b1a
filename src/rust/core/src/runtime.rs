//! A thread pool for one call, with its cancel flag and progress count.

use crate::error::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// What the caller and the workers share while a job runs.
#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Control {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Long loops call this at least a few times a second.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Announces more steps of work.
    pub fn expect(&self, steps: usize) {
        self.total.fetch_add(steps, Relaxed);
    }

    /// Counts one step as done, and checks for cancellation.
    pub fn step(&self) -> Result<()> {
        self.done.fetch_add(1, Relaxed);
        self.check()
    }

    /// Steps done, and steps announced.
    pub fn progress(&self) -> (usize, usize) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }
}

/// Runs `work` on a pool that ends with the call. rayon's global pool would hang a forked child.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.max(1))
        .build_scoped(|thread| thread.run(), |pool| pool.install(work))
        .map_err(|cause| Error::Input(format!("Could not start {threads} threads: {cause}.")))?
}
