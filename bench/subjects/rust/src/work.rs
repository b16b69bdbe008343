// SPDX-License-Identifier: MIT
//! What a runner's tasks compute, from work.c.

pub const SKYNET_FAN_OUT: u64 = 10;
const MOST_QUEENS: usize = 14;

extern "C" {
    fn task_work(seed: u64) -> u64;
    fn queens_next(board: u64, rows: u32, size: u32, boards: *mut u64) -> u32;
}

pub fn work(seed: u64) -> u64 {
    // SAFETY: it only computes.
    unsafe { task_work(seed) }
}

/// The boards that have one more queen, and how many of them there are.
pub fn next_boards(board: u64, rows: u32, size: u32) -> ([u64; MOST_QUEENS], usize) {
    let mut boards = [0; MOST_QUEENS];
    assert!(size as usize <= MOST_QUEENS);
    // SAFETY: it writes at most `size` boards.
    let count = unsafe { queens_next(board, rows, size, boards.as_mut_ptr()) };
    (boards, count as usize)
}
