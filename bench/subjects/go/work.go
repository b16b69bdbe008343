// SPDX-License-Identifier: MIT

// As work.c.

package main

const mostQueens = 14

func work(seed uint64) uint64 {
	for i := 0; i < 64; i++ {
		seed = (seed ^ seed>>29) * 0x5851f42d4c957f2d
	}
	return seed
}

func isSafe(board uint64, rows, column int) bool {
	for distance := 1; distance <= rows; distance, board = distance+1, board>>4 {
		other := int(board & 15)
		if other == column || other+distance == column || column+distance == other {
			return false
		}
	}
	return true
}

func nextBoards(board uint64, rows, size int) (boards [mostQueens]uint64, count int) {
	for column := 0; column < size; column++ {
		if isSafe(board, rows, column) {
			boards[count] = board<<4 | uint64(column)
			count++
		}
	}
	return boards, count
}
