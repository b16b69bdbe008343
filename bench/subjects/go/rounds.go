// SPDX-License-Identifier: MIT

// As rounds.c.

package main

import (
	"log"
	"time"
)

type rounds struct {
	run      func() uint64
	expected uint64
	callers  int
}

func (r rounds) repeat(start time.Time, span time.Duration) int {
	for count := 1; ; count++ {
		if r.run() != r.expected {
			log.Fatal("the result of a round is wrong")
		}
		if time.Since(start) >= span {
			return count
		}
	}
}

func (r rounds) rateOver(span time.Duration) float64 {
	counts, total, start := make(chan int), 0, time.Now()
	for i := 0; i < r.callers; i++ {
		go func() { counts <- r.repeat(start, span) }()
	}
	for i := 0; i < r.callers; i++ {
		total += <-counts
	}
	return float64(total) / time.Since(start).Seconds()
}

func (r rounds) perSecond(scale float64) float64 {
	r.rateOver(time.Duration(scale * float64(30*time.Millisecond)))
	return r.rateOver(time.Duration(scale * float64(120*time.Millisecond)))
}
