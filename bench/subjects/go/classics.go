// SPDX-License-Identifier: MIT

// As classics.c, with a goroutine for each child but the last.

package main

import (
	"fmt"
	"log"
	"sync"
	"sync/atomic"
)

const skynetFanOut = 10

var queensSolutions = [mostQueens]uint64{1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596}

// family is one allocation for all that a task's children share.
type family struct {
	sync.WaitGroup
	sum atomic.Uint64
}

func (f *family) end(sum uint64) {
	f.sum.Add(sum)
	f.Done()
}

func (f *family) total(last uint64) uint64 {
	f.Wait()
	return f.sum.Load() + last
}

func subnet(first, leaves uint64) uint64 {
	if leaves == 1 {
		return first
	}
	var children family
	each := leaves / skynetFanOut
	children.Add(skynetFanOut - 1)
	for i := uint64(0); i < skynetFanOut-1; i++ {
		own := first + i*each
		go func() { children.end(subnet(own, each)) }()
	}
	return children.total(subnet(first+leaves-each, each))
}

func solutions(board uint64, rows, size int) uint64 {
	if rows == size {
		return 1
	}
	boards, count := nextBoards(board, rows, size)
	if count == 0 {
		return 0
	}
	var children family
	children.Add(count - 1)
	for _, next := range boards[:count-1] {
		own := next
		go func() { children.end(solutions(own, rows+1, size)) }()
	}
	return children.total(solutions(boards[count-1], rows+1, size))
}

func timeCalls(run func() uint64, expected uint64, scale float64) {
	fmt.Println("call_ns", 1e9/rounds{run, expected, 1}.perSecond(scale))
}

func skynet(given arguments, scale float64) {
	wanted, leaves := float64(given.number("leaves")), uint64(1)
	if scale < 0.1 { // as bench_sized()
		wanted *= scale
	}
	for leaves*skynetFanOut <= uint64(wanted) {
		leaves *= skynetFanOut
	}
	timeCalls(func() uint64 { return subnet(0, leaves) }, leaves*(leaves-1)/2, scale)
}

func queens(given arguments, scale float64) {
	size := given.number("n")
	if size < 1 || size > mostQueens {
		log.Fatal("n must be from 1 to ", mostQueens)
	}
	timeCalls(func() uint64 { return solutions(0, 0, size) }, queensSolutions[size-1], scale)
}
