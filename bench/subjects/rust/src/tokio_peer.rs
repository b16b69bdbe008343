// SPDX-License-Identifier: MIT
use crate::work::work;
use crate::{run, Opaque};
use std::future::Future;
use std::pin::Pin;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

#[no_mangle]
extern "C" fn tokio_create(threads: usize) -> Box<Runtime> {
    let runtime = Builder::new_multi_thread().worker_threads(threads).build();
    Box::new(runtime.expect("Tokio could not start its threads"))
}

#[no_mangle]
extern "C" fn tokio_destroy(runtime: Box<Runtime>) {
    drop(runtime);
}

#[no_mangle]
extern "C" fn tokio_spawn(runtime: &Runtime, token: Opaque) {
    runtime.spawn(async move { run(token) });
}

/// A task may not borrow from its caller, so these return what other subjects' closures store.
fn spawn_all(runtime: &Runtime, first: u64, count: usize) -> Vec<JoinHandle<u64>> {
    (first..first + count as u64)
        .map(|seed| runtime.spawn(async move { work(seed) }))
        .collect()
}

/// # Safety
/// `sums` points to `count` sums, which nothing else uses during the call.
#[no_mangle]
unsafe extern "C" fn tokio_post(runtime: &Runtime, sums: *mut u64, seed: u64, count: usize) {
    let sums = std::slice::from_raw_parts_mut(sums, count);
    runtime.block_on(async {
        for (sum, task) in sums.iter_mut().zip(spawn_all(runtime, seed, count)) {
            *sum = sum.wrapping_add(task.await.expect("a task failed"));
        }
    });
}

#[no_mangle]
extern "C" fn tokio_submit(runtime: &Runtime, count: usize) -> u64 {
    runtime.block_on(async {
        let mut sum = 0u64;
        for task in spawn_all(runtime, 1, count) {
            sum = sum.wrapping_add(task.await.expect("a task failed"));
        }
        sum
    })
}

/// An async function can call itself only through a box.
fn subtree(node: u64, levels: usize) -> Pin<Box<dyn Future<Output = u64> + Send>> {
    Box::pin(async move {
        let own = work(node);
        if levels == 1 {
            return own;
        }
        let left = tokio::spawn(subtree(2 * node, levels - 1));
        let right = subtree(2 * node + 1, levels - 1).await;
        let left = left.await.expect("a task failed");
        own.wrapping_add(left).wrapping_add(right)
    })
}

#[no_mangle]
extern "C" fn tokio_tree(runtime: &Runtime, levels: usize) -> u64 {
    let root = runtime.spawn(subtree(1, levels));
    runtime.block_on(root).expect("a task failed")
}
