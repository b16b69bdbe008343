// SPDX-License-Identifier: MIT

// The workloads again, for Go: calling the C ones through cgo would charge it for each crossing.
// Given a scale and a case, it prints lines of "name value". Given nothing, it prints its version, a
// note and its workloads.
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

const batchTime = 60 * time.Millisecond

// No channel is unbounded. These stand in for one, and the faster counts.
var roomy = []int{1024, 65536}

type arguments map[string]string

func (a arguments) number(key string) int {
	value, err := strconv.Atoi(a[key])
	if err != nil {
		log.Fatalf("%s: %v", key, err)
	}
	return value
}

// batch returns the time from the first send until the last task is taken, as producers_run() does.
func batch(p *pool, producers, tasks uint64) time.Duration {
	var senders sync.WaitGroup
	last := make(chan struct{})
	start := time.Now()
	senders.Add(int(producers))
	for i := uint64(0); i < producers; i++ {
		go func(i uint64) {
			defer senders.Done()
			p.send(tasks*i/producers, tasks*(i+1)/producers)
		}(i)
	}
	senders.Wait()
	p.tasks <- task{run: func(*tally, uint64) { close(last) }}
	<-last
	return time.Since(start)
}

// measure returns tasks a second, after the same warm-up as batch_measure().
func measure(producers, workers, capacity int, wanted time.Duration) float64 {
	p := open(workers, capacity)
	defer p.close()
	tasks := uint64(producers + workers)
	run := func() time.Duration { return batch(p, uint64(producers), tasks) }

	took := run()
	for before := time.Duration(0); took < wanted/4 || before < wanted/8; took = run() {
		before = took
		tasks *= 2
	}
	if took < wanted {
		tasks = uint64(float64(tasks)*float64(wanted)/float64(took)) + 1
	}
	for took = run(); took < wanted/2; took = run() {
		tasks *= 2
	}
	return float64(tasks) / took.Seconds()
}

// restartOn runs this program again, since the runtime counts its CPUs only at the start.
func restartOn(cpus int) {
	var mask [16]uint64
	affinity := func(call uintptr) {
		_, _, errno := syscall.RawSyscall(call, 0, unsafe.Sizeof(mask), uintptr(unsafe.Pointer(&mask)))
		if errno != 0 {
			log.Fatal("affinity: ", errno)
		}
	}

	runtime.LockOSThread()
	affinity(syscall.SYS_SCHED_GETAFFINITY)
	for i, word := range mask {
		for mask[i] = 0; word != 0 && cpus > 0; word &= word - 1 {
			mask[i] |= word & -word
			cpus--
		}
	}
	affinity(syscall.SYS_SCHED_SETAFFINITY)
	log.Fatal(syscall.Exec("/proc/self/exe", os.Args, os.Environ()))
}

func throughput(given arguments, scale float64) {
	if given["task_ns"] != "0" {
		fmt.Println("cannot: only empty tasks")
		return
	}
	capacities := roomy
	if given["capacity"] != "" {
		capacities = []int{given.number("capacity")}
	}
	wanted := time.Duration(scale * float64(batchTime))
	best := 0.0
	for _, capacity := range capacities {
		best = math.Max(best, measure(given.number("producers"), given.number("workers"), capacity, wanted))
	}
	fmt.Println("tasks_per_s", best)
}

var workloads = map[string]func(arguments, float64){
	"throughput": throughput, "closures": closures, "futures": futures, "fan_out": fanOut,
	"task_tree": taskTree, "skynet": skynet, "queens": queens,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) == 1 {
		fmt.Println(strings.TrimPrefix(runtime.Version(), "go"))
		fmt.Println("goroutines on a channel; for an unbounded queue, the faster of 1,024 and 65,536 places; " +
			"where tasks are waited for, a goroutine for each")
		for name := range workloads {
			fmt.Println(name)
		}
		return
	}
	scale, err := strconv.ParseFloat(os.Args[1], 64)
	parts := strings.Split(os.Args[len(os.Args)-1], "/")
	workload := workloads[parts[0]]
	if err != nil || len(os.Args) != 3 || workload == nil {
		log.Fatal("usage: bench-go [SCALE WORKLOAD/KEY:VALUE...]")
	}
	given := arguments{}
	for _, part := range parts[1:] {
		key, value, _ := strings.Cut(part, ":")
		given[key] = value
	}
	if given["cpus"] != "" && runtime.NumCPU() > given.number("cpus") {
		restartOn(given.number("cpus"))
	}
	workload(given, scale)
}
