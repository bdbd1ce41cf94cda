// Command bench times regimen beside its Python peers, in one run, and prints the ratios as Markdown.
//
//	go run ./bench -python PYTHON -originals FOLDER
//
// PYTHON has thinc and torch; without it only regimen is timed. FOLDER has
// paddlespeech_sortagrad_sampler.py and bucket_sampler.py; without it their rows have no peer.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

type bench struct {
	python, originals string
	// dir holds the inputs, which both sides read.
	dir, binary string
}

func main() {
	var b bench
	flag.StringVar(&b.python, "python", "", "a Python that has thinc and torch")
	flag.StringVar(&b.originals, "originals", "", "the folder of the original samplers' sources")
	flag.Parse()
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() (err error) {
	if b.dir, err = os.MkdirTemp("", "regimen-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir) //nolint:errcheck // It is scratch.
	if b.originals != "" {
		b.originals = must(filepath.Abs(b.originals))
	}
	b.binary = filepath.Join(b.dir, "regimen")
	if out, err := exec.Command("go", "build", "-o", b.binary, "github.com/regimen/regimen/cmd/regimen").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	for _, table := range []func() error{b.printSpeeds, b.printGrowth, b.printMemory} {
		if err := table(); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

// work is something to time. It is set up once, and run many times.
type work func() error

// best returns the shortest time of w in seconds, over five rounds or a second, whichever is longer, and about a minute at most.
func best(w work) (seconds float64, err error) {
	const round = 20 * time.Millisecond // Quick work is repeated for so long, so that it pays for its garbage.
	for i, began := 0, time.Now(); i < 5 && time.Since(began) < time.Minute || time.Since(began) < time.Second; i++ {
		runtime.GC()
		runs, start := 0, time.Now()
		for ; time.Since(start) < round; runs++ {
			if err := w(); err != nil {
				return 0, err
			}
		}
		if each := time.Since(start).Seconds() / float64(runs); i == 0 || each < seconds {
			seconds = each
		}
	}
	return seconds, nil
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

// must is for setting up inputs of our own making.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
