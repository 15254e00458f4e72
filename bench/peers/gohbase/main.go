// The gohbase contestant. harness/process.py describes the arguments and the dialogue.
package main

import (
	"bufio"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// A caller belongs to one goroutine.
type caller struct {
	call  func() int // Gives the rows that it moved, or 0 when its work has run out.
	check func()     // If set, reads the last write back once the clock has stopped.
}

type form struct {
	callers   int
	newCaller func() caller
}

func require(condition bool, complaint any) {
	if !condition {
		fmt.Fprintln(os.Stderr, "gohbase:", complaint)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	require(err == nil, err)
	return value
}

func inParallel(count int, work func(i int)) {
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { work(i) })
	}
	group.Wait()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	require(err == nil, err)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func timeCallers(callers []caller, length time.Duration) {
	type meter struct {
		rows      int
		latencies []float64
	}
	meters := make([]meter, len(callers))
	cpuStart, start := cpuTime(), time.Now()
	inParallel(len(callers), func(i int) {
		var own meter
		for started := time.Since(start); own.rows == 0 || started < length; {
			moved := callers[i].call()
			if moved == 0 {
				break
			}
			now := time.Since(start)
			own = meter{own.rows + moved, append(own.latencies, (now - started).Seconds())}
			started = now
		}
		meters[i] = own
	})
	elapsed, cpu := time.Since(start), cpuTime()-cpuStart

	var all meter
	for _, own := range meters {
		all = meter{all.rows + own.rows, append(all.latencies, own.latencies...)}
	}
	slices.Sort(all.latencies)
	fmt.Println(all.rows, elapsed.Seconds(), cpu.Seconds(), all.latencies[len(all.latencies)*99/100])
}

func main() {
	require(len(os.Args) == 6, "expected URL PREFIX ROWS REGIONS ROW_BYTES; use ./dev bench")
	// It allocates for every cell, so trade memory for fewer collections, as the JVM's heap does.
	debug.SetGCPercent(400)
	number := func(i int) int { return must(strconv.Atoi(os.Args[i])) }
	forms := newPeer(os.Args[1], os.Args[2], newSamples(number(3), number(4), number(5))).forms()
	for name := range forms {
		fmt.Print(name, " ")
	}
	fmt.Println()

	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		form := forms[input.Text()]
		callers := make([]caller, form.callers)
		for i := range callers {
			callers[i] = form.newCaller()
		}
		fmt.Println("ready")

		if !input.Scan() {
			return
		}
		timeCallers(callers, must(time.ParseDuration(input.Text()+"s")))
		for _, caller := range callers {
			if caller.check != nil {
				caller.check()
			}
		}
		fmt.Println("checked")
	}
}
