// SPDX-License-Identifier: MIT
//! Rayon and Tokio, for the adapters rayon.c and tokio.c. The work itself stays in C.

mod rayon_peer;
mod rayon_runner;
mod tokio_peer;
mod work;

use std::ffi::c_void;

/// A pointer that only C follows, from whichever thread.
#[repr(transparent)]
#[derive(Clone, Copy)]
struct Opaque(*mut c_void);

// SAFETY: Rust only passes it on, and the workloads expect calls from any thread.
unsafe impl Send for Opaque {}
unsafe impl Sync for Opaque {}

extern "C" {
    fn task_run(token: Opaque);
}

fn run(token: Opaque) {
    // SAFETY: every token comes from a workload's submit.
    unsafe { task_run(token) }
}
