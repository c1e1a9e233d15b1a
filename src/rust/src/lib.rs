//! The crossing between R and the core. R starts a job, waits for it and collects its result;
//! `ops` lists what a job can do.

mod checksum;
mod convert;
mod distinct;
mod guard;
mod ops;
mod poll;

use extendr_api::prelude::*;
use poll::Job;
use selfx_core::memory::Guarded;
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: Guarded = Guarded;

#[extendr]
fn job_start(operation: &str, args: Robj, threads: i32) -> ExternalPtr<Job> {
    ExternalPtr::new(Job::start(operation, args, threads.max(1) as usize))
}

#[extendr]
fn job_wait(job: ExternalPtr<Job>, seconds: f64) -> Vec<f64> {
    let mut job = job;
    let finished = job.wait(Duration::from_secs_f64(seconds));
    let (done, total) = job.progress();
    vec![f64::from(finished), done as f64, total as f64]
}

#[extendr]
fn job_finish(job: ExternalPtr<Job>) -> Robj {
    let mut job = job;
    guard::outcome_to_r(job.finish())
}

#[extendr]
fn checksums(parts: List) -> Vec<String> {
    parts.values().map(|part| checksum::of(&part)).collect()
}

#[extendr]
fn text_places(text: Strings) -> List {
    let (firsts, places) = distinct::places(&text);
    list!(firsts = firsts, places = places)
}

#[extendr]
fn available_cores() -> i32 {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() as i32)
}

extendr_module! {
    mod selfX;
    fn job_start;
    fn job_wait;
    fn job_finish;
    fn checksums;
    fn text_places;
    fn available_cores;
}
