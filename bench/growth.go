package main

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing/fstest"

	"github.com/regimen/regimen/config"
)

func lines(count int, format string) (text string) {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format+"\n", i, i+1)
	}
	return b.String()
}

// linting lints files, and expects so many diagnostics.
func linting(files fstest.MapFS, diagnostics int) work {
	return func() error {
		if len(config.Lint([]string{"top.toml"}, config.FS(files))) != diagnostics {
			return errors.New("the config does not have the diagnostics that it was made to have")
		}
		return nil
	}
}

func top(text string) fstest.MapFS { return fstest.MapFS{"top.toml": {Data: []byte(text)}} }

var growths = []struct {
	what  string
	small int
	work  func(count int) work
}{
	{"Graphs of three blocks", 1000, building},
	{"References, in one chain", 10_000, func(count int) work {
		return linting(top(lines(count, `k%d = "${k%d}"`)+fmt.Sprintf("k%d = 1", count)), 0)
	}},
	{"Errors", 10_000, func(count int) work { return linting(top(lines(count, `k%d = "${missing%d}"`)), count) }},
	{"Files, all with one base", 300, func(count int) work {
		files := top("\"@extends\" = [\n" + lines(count, `"%[2]d.toml",`) + "]")
		for i := range count + 1 {
			files[fmt.Sprint(i, ".toml")] = &fstest.MapFile{Data: fmt.Appendf(nil, "\"@extends\" = \"base.toml\"\n[t%d]\nk = 1", i)}
		}
		files["base.toml"] = &fstest.MapFile{Data: []byte("seed = 1")}
		return linting(files, 0)
	}},
	{"Samples: set-up and an epoch of `sortagrad.v1`", million, func(count int) work {
		sizes := lengths(count)
		return func() error { return anEpoch("sortagrad.v1", sizes)() }
	}},
}

func allocated(w work) (float64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := w()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc), err
}

func (b *bench) printGrowth() error {
	fmt.Print("| Ten times the | From | Times the time | Times the memory |\n|---|---|---|---|\n")
	for _, g := range growths {
		var seconds, bytes [2]float64
		for i, count := range []int{g.small, 10 * g.small} {
			w := g.work(count)
			var errTime, errMemory error
			seconds[i], errTime = best(w)
			if bytes[i], errMemory = allocated(w); errTime != nil || errMemory != nil {
				return fmt.Errorf("%s: %w", g.what, errors.Join(errTime, errMemory))
			}
		}
		fmt.Printf("| %s | %d | %.1f | %.1f |\n", g.what, g.small, seconds[1]/seconds[0], bytes[1]/bytes[0])
	}
	return nil
}
