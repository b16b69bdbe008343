// SPDX-License-Identifier: MIT

package main

import (
	"fmt"
	"log"
	"sync"
	"time"
)

// treeWork is tree_work() of tree.c.
func treeWork(node uint64) uint64 {
	for i := 0; i < 64; i++ {
		node = (node ^ node>>29) * 0x5851f42d4c957f2d
	}
	return node
}

func grow(node uint64, levels int) uint64 {
	own := treeWork(node)
	if levels == 1 {
		return own
	}
	// One allocation for all that the children share.
	var halves struct {
		sync.WaitGroup
		left, right uint64
	}
	halves.Add(2)
	go func() {
		halves.left = grow(2*node, levels-1)
		halves.Done()
	}()
	go func() {
		halves.right = grow(2*node+1, levels-1)
		halves.Done()
	}()
	halves.Wait()
	return own + halves.left + halves.right
}

// tree measures as tree_measure() does.
func tree(given arguments, scale float64) {
	levels := given.number("levels")
	tasks, sum := uint64(1)<<levels-1, uint64(0)
	for node := uint64(1); node <= tasks; node++ {
		sum += treeWork(node)
	}
	rate := func(span time.Duration) float64 {
		start := time.Now()
		for trees := uint64(1); ; trees++ {
			if grow(1, levels) != sum {
				log.Fatal("the sum of the tree is wrong")
			}
			if took := time.Since(start).Seconds(); took >= scale*span.Seconds() {
				return float64(trees*tasks) / took
			}
		}
	}
	rate(30 * time.Millisecond)
	fmt.Println("tasks_per_s", rate(120*time.Millisecond))
}
