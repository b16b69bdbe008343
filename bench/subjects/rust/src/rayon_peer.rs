// SPDX-License-Identifier: MIT
use crate::{run, Opaque};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

type Job = extern "C" fn(Opaque);
type Range = extern "C" fn(Opaque, usize, usize);
type Sum = extern "C" fn(Opaque, usize, usize) -> f64;

#[no_mangle]
extern "C" fn rayon_create(threads: usize) -> Box<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    Box::new(pool.expect("Rayon could not start its threads"))
}

#[no_mangle]
extern "C" fn rayon_destroy(pool: Box<ThreadPool>) {
    drop(pool);
}

#[no_mangle]
extern "C" fn rayon_threads(pool: &ThreadPool) -> usize {
    pool.current_num_threads()
}

#[no_mangle]
extern "C" fn rayon_spawn(pool: &ThreadPool, token: Opaque) {
    pool.spawn(move || run(token));
}

#[no_mangle]
extern "C" fn rayon_install(pool: &ThreadPool, job: Job, arg: Opaque) {
    pool.install(|| job(arg));
}

#[no_mangle]
extern "C" fn rayon_for(
    pool: &ThreadPool,
    count: usize,
    shortest: usize,
    longest: usize,
    body: Range,
    arg: Opaque,
) {
    pool.install(|| {
        (0..count)
            .into_par_iter()
            .with_min_len(shortest)
            .with_max_len(longest)
            .for_each(|i| body(arg, i, i + 1));
    });
}

#[no_mangle]
extern "C" fn rayon_join(pool: &ThreadPool, job: Job, left: Opaque, right: Opaque) {
    pool.join(|| job(left), || job(right));
}

fn fibonacci(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (left, right) = rayon::join(|| fibonacci(n - 1), || fibonacci(n - 2));
    left + right
}

#[no_mangle]
extern "C" fn rayon_fibonacci(pool: &ThreadPool, n: u32) -> u64 {
    pool.install(|| fibonacci(n))
}

#[no_mangle]
extern "C" fn rayon_sum(
    pool: &ThreadPool,
    count: usize,
    chunk: usize,
    body: Sum,
    arg: Opaque,
) -> f64 {
    pool.install(|| {
        (0..count)
            .into_par_iter()
            .step_by(chunk)
            .map(|begin| body(arg, begin, count.min(begin + chunk)))
            .sum()
    })
}

/// # Safety
/// `keys` points to `count` keys, which nothing else uses during the call.
#[no_mangle]
unsafe extern "C" fn rayon_sort(pool: &ThreadPool, keys: *mut u32, count: usize) {
    let keys = std::slice::from_raw_parts_mut(keys, count);
    pool.install(|| keys.par_sort_unstable());
}
