//! A thread pool for one call, with its cancel flag and progress count.

use crate::error::{Error, Result};
use crate::memory::shortages;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::JoinHandle;
use std::time::Duration;

/// What the caller and the workers share while a job runs.
#[derive(Debug)]
pub struct Control {
    shortages_before: usize,
    cancelled: AtomicBool,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Default for Control {
    fn default() -> Self {
        Control {
            shortages_before: shortages(),
            cancelled: false.into(),
            done: 0.into(),
            total: 0.into(),
        }
    }
}

impl Control {
    pub fn is_short_of_memory(&self) -> bool {
        shortages() > self.shortages_before
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Long loops call this at least a few times a second.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) || self.is_short_of_memory() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Announces more tasks.
    pub fn expect(&self, tasks: usize) {
        self.total.fetch_add(tasks, Relaxed);
    }

    /// Counts one step as done, and checks for cancellation.
    pub fn step(&self) -> Result<()> {
        self.done.fetch_add(1, Relaxed);
        self.check()
    }

    /// Runs `work` on the numbers below `n` in parallel, each as one step.
    pub fn try_map<T: Send>(
        &self,
        n: usize,
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        (0..n)
            .into_par_iter()
            .map(|i| work(i).and_then(|done| self.step().map(|()| done)))
            .collect()
    }

    /// [`Self::try_map`] for the parts of one step.
    pub fn each<T: Send>(
        &self,
        n: usize,
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        (0..n).into_par_iter().map(|i| self.check().and_then(|()| work(i))).collect()
    }

    /// [`Self::try_map`] for work that cannot fail.
    pub fn map<T: Send>(&self, n: usize, work: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
        self.try_map(n, |i| Ok(work(i)))
    }

    /// Runs a long library call that cannot be stopped. On cancellation it is left to finish on its
    /// own thread, and its result is dropped.
    pub fn abandonable<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = channel();
        std::thread::spawn(move || sender.send(work()).is_ok());
        loop {
            self.check()?;
            match receiver.recv_timeout(Duration::from_millis(20)) {
                Err(RecvTimeoutError::Timeout) => {}
                result => {
                    return result.map_err(|_| Error::Numeric("a library call failed".into()));
                }
            }
        }
    }

    /// Tasks done, and tasks announced.
    pub fn progress(&self) -> (usize, usize) {
        let total = self.total.load(Relaxed);
        (self.done.load(Relaxed).min(total), total)
    }
}

/// Starts `work` on a pool of its own, and returns the pool's threads, which end when the work
/// does. rayon's global pool would hang a forked child.
pub fn start_on_threads(
    count: usize,
    work: impl FnOnce() + Send + 'static,
) -> Result<Vec<JoinHandle<()>>> {
    let mut threads = Vec::new();
    let start = |thread: rayon::ThreadBuilder| {
        threads.push(std::thread::Builder::new().spawn(|| thread.run())?);
        Ok(())
    };
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(count.max(1)).spawn_handler(start).build();
    let no_threads = |cause| Error::Input(format!("Could not start {count} threads: {cause}."));
    pool.map_err(no_threads)?.spawn(work);
    Ok(threads)
}
