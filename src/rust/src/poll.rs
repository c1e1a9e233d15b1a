//! Work runs on its own threads while R polls it.
//!
//! R is in charge between polls, so Ctrl-C, time limits and the caller's message handlers all work
//! as they do for R code. No worker ever calls R.

use crate::convert::borrow_record;
use crate::guard::{Failure, Outcome, guarded};
use crate::ops;
use extendr_api::prelude::Robj;
use selfx_core::error::Error;
use selfx_core::memory;
use selfx_core::runtime::{Control, start_on_threads};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::JoinHandle;
use std::time::Duration;

/// How often a job that is being stopped is looked at.
const POLL: Duration = Duration::from_millis(50);
/// How long a job that is short of memory gets to wind down.
const GRACE: Duration = Duration::from_secs(2);

pub struct Job {
    control: Arc<Control>,
    threads: Vec<JoinHandle<()>>,
    /// It is there for as long as the work runs.
    running: Option<Receiver<Outcome>>,
    outcome: Option<Outcome>,
    /// Keeps the vectors that the work reads safe from R's garbage collector.
    args: Option<Robj>,
}

impl Job {
    pub fn start(operation: &str, args: Robj, threads: usize) -> Job {
        memory::supervise();
        let control = Arc::new(Control::default());
        let (sender, receiver) = channel();
        let start = || {
            let run = ops::find(operation)?;
            // SAFETY: the job holds `args` until `finish` has joined the threads, and `drop` calls
            // `finish`. R does not change a vector in place while a list refers to it.
            let record = unsafe { borrow_record(&args) }?;
            let control = Arc::clone(&control);
            // The result is dropped if nobody waits for it any more.
            start_on_threads(threads, move || drop(sender.send(guarded(|| run(&record, &control)))))
        };
        let (threads, running, outcome) = match start() {
            Ok(threads) => (threads, Some(receiver), None),
            Err(error) => (Vec::new(), None, Some(Err(error.into()))),
        };
        Job { control, threads, running, outcome, args: Some(args) }
    }

    fn ends_within(&mut self, time: Duration) -> bool {
        if let Some(receiver) = &self.running {
            match receiver.recv_timeout(time) {
                Err(RecvTimeoutError::Timeout) => return false,
                received => (self.running, self.outcome) = (None, received.ok()),
            }
        }
        true
    }

    /// Returns whether the work has ended, or cannot go on.
    pub fn wait(&mut self, at_most: Duration) -> bool {
        self.ends_within(at_most) || self.control.is_short_of_memory()
    }

    pub fn progress(&self) -> (usize, usize) {
        self.control.progress()
    }

    /// Stops the work if it is still running, and ends its threads. Only the first call has a
    /// result.
    pub fn finish(&mut self) -> Outcome {
        self.control.cancel();
        while !self.wait(POLL) {}
        if !self.threads.is_empty() && self.control.is_short_of_memory() {
            // A thread that still waits for memory may yet read its arguments, so they are leaked.
            if self.ends_within(GRACE) {
                // The next job may have room for its threads only once these have given up theirs.
                self.threads.drain(..).for_each(|thread| drop(thread.join()));
            } else {
                std::mem::forget(self.args.take());
            }
            (self.threads, self.running, self.outcome, self.args) = (Vec::new(), None, None, None);
            return Err(Failure::out_of_memory());
        }
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
        self.args = None;
        self.outcome.take().unwrap_or_else(|| Err(Error::Cancelled.into()))
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}
