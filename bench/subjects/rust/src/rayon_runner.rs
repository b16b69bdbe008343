// SPDX-License-Identifier: MIT
//! The rounds of runner.h and recursion.hpp, on Rayon. It has no futures.
use crate::work::{next_boards, work, SKYNET_FAN_OUT};
use rayon::ThreadPool;

/// # Safety
/// `sums` points to `count` sums, which nothing else uses during the call.
#[no_mangle]
unsafe extern "C" fn rayon_post(pool: &ThreadPool, sums: *mut u64, seed: u64, count: usize) {
    let sums = std::slice::from_raw_parts_mut(sums, count);
    pool.scope(|scope| {
        for (i, sum) in (0..).zip(sums) {
            scope.spawn(move |_| *sum = sum.wrapping_add(work(seed + i)));
        }
    });
}

/// Rayon's manual prefers join() to a scope. Halving makes a job for every child but one.
fn sum_of(first: u64, count: u64, child: &(impl Fn(u64) -> u64 + Sync)) -> u64 {
    if count == 1 {
        return child(first);
    }
    let half = count / 2;
    let (left, right) = rayon::join(
        || sum_of(first, half, child),
        || sum_of(first + half, count - half, child),
    );
    left.wrapping_add(right)
}

fn subtree(node: u64, levels: usize) -> u64 {
    let own = work(node);
    if levels == 1 {
        return own;
    }
    let (left, right) = rayon::join(
        || subtree(2 * node, levels - 1),
        || subtree(2 * node + 1, levels - 1),
    );
    own.wrapping_add(left).wrapping_add(right)
}

fn subnet(first: u64, leaves: u64) -> u64 {
    if leaves == 1 {
        return first;
    }
    let each = leaves / SKYNET_FAN_OUT;
    sum_of(0, SKYNET_FAN_OUT, &|i| subnet(first + i * each, each))
}

fn solutions(board: u64, rows: u32, size: u32) -> u64 {
    if rows == size {
        return 1;
    }
    let (boards, count) = next_boards(board, rows, size);
    if count == 0 {
        return 0;
    }
    let child = |i| solutions(boards[i as usize], rows + 1, size);
    sum_of(0, count as u64, &child)
}

#[no_mangle]
extern "C" fn rayon_tree(pool: &ThreadPool, levels: usize) -> u64 {
    pool.install(|| subtree(1, levels))
}

#[no_mangle]
extern "C" fn rayon_skynet(pool: &ThreadPool, leaves: usize) -> u64 {
    pool.install(|| subnet(0, leaves as u64))
}

#[no_mangle]
extern "C" fn rayon_queens(pool: &ThreadPool, size: usize) -> u64 {
    pool.install(|| solutions(0, 0, size as u32))
}
