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
use selfx_core::runtime::{Control, with_threads};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

pub struct Job {
    control: Arc<Control>,
    worker: Option<JoinHandle<Outcome>>,
    /// Nothing is ever sent: the worker hangs up when it is done.
    working: Receiver<()>,
    failed_start: Option<Error>,
    /// Keeps the vectors that the worker reads safe from R's garbage collector.
    args: Option<Robj>,
}

impl Job {
    pub fn start(operation: &str, args: Robj, threads: usize) -> Job {
        memory::watch();
        let control = Arc::new(Control::default());
        let (hang_up, working) = channel();
        let spawn = || {
            let run = ops::find(operation)?;
            // SAFETY: the job holds `args` until `finish` has joined the worker, and `drop` calls
            // `finish`. R does not change a vector in place while a list refers to it.
            let record = unsafe { borrow_record(&args) }?;
            let control = Arc::clone(&control);
            let work = move || {
                let _hang_up = hang_up;
                guarded(|| with_threads(threads, || run(&record, &control)))
            };
            let no_thread = |cause| Error::Input(format!("Could not start a thread: {cause}."));
            Builder::new().spawn(work).map_err(no_thread)
        };
        let (worker, failed_start) = match spawn() {
            Ok(worker) => (Some(worker), None),
            Err(error) => (None, Some(error)),
        };
        Job { control, worker, working, failed_start, args: Some(args) }
    }

    fn ends_within(&self, time: Duration) -> bool {
        self.working.recv_timeout(time) == Err(RecvTimeoutError::Disconnected)
    }

    /// Returns whether the work has ended, or cannot go on.
    pub fn wait(&mut self, at_most: Duration) -> bool {
        self.ends_within(at_most) || self.control.is_short_of_memory()
    }

    pub fn progress(&self) -> (usize, usize) {
        self.control.progress()
    }

    /// Stops the work if it is still running, and ends its threads. Only the first call has a result.
    pub fn finish(&mut self) -> Outcome {
        self.control.cancel();
        while self.worker.is_some() && !self.wait(Duration::from_millis(50)) {}
        if self.worker.is_some() && self.control.is_short_of_memory() {
            // A worker that still waits for memory may yet read its arguments, so they are leaked.
            if !self.ends_within(Duration::from_secs(2)) {
                std::mem::forget(self.args.take());
            }
            (self.worker, self.args) = (None, None);
            return Err(Failure::out_of_memory());
        }
        let outcome = self.worker.take().and_then(|worker| worker.join().ok());
        self.args = None;
        outcome.unwrap_or_else(|| Err(self.failed_start.take().unwrap_or(Error::Cancelled).into()))
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}
