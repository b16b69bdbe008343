// SPDX-License-Identifier: MIT

// As everyday.c, with a goroutine for each task.

package main

import (
	"fmt"
	"sync"
)

func sumOf(values []uint64) (sum uint64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

func post(seed uint64, count int) uint64 {
	var group sync.WaitGroup
	sums := make([]uint64, count)
	group.Add(count)
	for i := range sums {
		sum, own := &sums[i], seed+uint64(i)
		go func() {
			*sum += work(own)
			group.Done()
		}()
	}
	group.Wait()
	return sumOf(sums)
}

// Go's future is a channel with one place.
func submit(count int) (sum uint64) {
	futures := make([]chan uint64, count)
	for i := range futures {
		future, seed := make(chan uint64, 1), uint64(i+1)
		futures[i] = future
		go func() { future <- work(seed) }()
	}
	for _, future := range futures {
		sum += <-future
	}
	return sum
}

func subtree(node uint64, levels int) uint64 {
	own := work(node)
	if levels == 1 {
		return own
	}
	// One allocation for all that the child shares.
	var left struct {
		sync.WaitGroup
		sum uint64
	}
	left.Add(1)
	go func() {
		left.sum = subtree(2*node, levels-1)
		left.Done()
	}()
	right := subtree(2*node+1, levels-1)
	left.Wait()
	return own + left.sum + right
}

func timeTasks(run func() uint64, tasks, callers int, scale float64) {
	r := rounds{run: run, callers: callers}
	for seed := 1; seed <= tasks; seed++ {
		r.expected += work(uint64(seed))
	}
	fmt.Println("tasks_per_s", r.perSecond(scale)*float64(tasks))
}

func closures(given arguments, scale float64) {
	tasks := given.number("tasks")
	timeTasks(func() uint64 { return post(1, tasks) }, tasks, 1, scale)
}

func futures(given arguments, scale float64) {
	tasks := given.number("tasks")
	timeTasks(func() uint64 { return submit(tasks) }, tasks, 1, scale)
}

func fanOut(given arguments, scale float64) {
	tasks := given.number("tasks")
	timeTasks(func() uint64 { return post(1, tasks) }, tasks, given.number("callers"), scale)
}

func taskTree(given arguments, scale float64) {
	levels := given.number("levels")
	timeTasks(func() uint64 { return subtree(1, levels) }, 1<<levels-1, 1, scale)
}
