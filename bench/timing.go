package main

import (
	"fmt"
	"math"
	"runtime"
	"time"
)

// work is something to time. It is set up once, and run many times.
type work func() error

// best returns the shortest time of w in seconds. It takes five rounds or a second,
// whichever is longer, but starts no round after a minute.
func best(w work) float64 {
	shortest := math.Inf(1)
	began := time.Now()
	for rounds := 0; time.Since(began) < time.Minute; rounds++ {
		if rounds >= 5 && time.Since(began) >= time.Second {
			break
		}
		shortest = min(shortest, timeRound(w))
	}
	return shortest
}

// timeRound returns the mean time of w in seconds. Quick work is repeated, so that it pays for its garbage.
func timeRound(w work) float64 {
	const shortestRound = 20 * time.Millisecond
	runtime.GC()
	runs := 0
	start := time.Now()
	for time.Since(start) < shortestRound {
		check(w())
		runs++
	}
	return time.Since(start).Seconds() / float64(runs)
}

func formatSeconds(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 1 {
			return fmt.Sprintf("%.3g %s", seconds, unit)
		}
		seconds *= 1000
	}
	return fmt.Sprintf("%.3g ns", seconds)
}
