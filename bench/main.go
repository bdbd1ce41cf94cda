// Command bench times regimen beside its Python peers, in one run, and prints the ratios as Markdown.
//
//	go run ./bench -python PYTHON -originals FOLDER
//
// PYTHON has thinc, hydra, torch and pyarrow; without it only regimen is timed. FOLDER has
// paddlespeech_sortagrad_sampler.py and bucket_sampler.py; without it their rows have no peer.
//
// A peer is another program that does the same work, and peers.py times those. Where no such program
// exists, the peer is a yardstick: plain Go work of a like size, such as sorting a million numbers.
// The tables are speed beside the peers (speeds.go, components.go), how costs grow with ten times the input
// (growth.go), and peak memory (memory.go). The Go benchmarks share their work (workloads.go).
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

type bench struct {
	python, originals string
	// dir holds the inputs, which both sides read.
	dir, binary string
}

func main() {
	var b bench
	flag.StringVar(&b.python, "python", "", "a Python that has thinc, hydra, torch and pyarrow")
	flag.StringVar(&b.originals, "originals", "", "the folder of the original samplers' sources")
	flag.Parse()
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() (err error) {
	b.dir, err = os.MkdirTemp("", "regimen-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir) //nolint:errcheck // It is scratch.
	if b.originals != "" {
		b.originals = must(filepath.Abs(b.originals))
	}
	b.binary = filepath.Join(b.dir, "regimen")
	goBuild := exec.Command("go", "build", "-o", b.binary, "github.com/regimen/regimen/cmd/regimen")
	if out, err := goBuild.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	for _, table := range []func() error{b.printSpeeds, b.printPythonBuilds, b.printSweep, b.printKeystroke, b.printSchedulerStep, b.printLoader, b.printGrowth, b.printMemory} {
		if err := table(); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

// must is for setting up inputs of our own making, where an error is a bug in the benchmark.
func must[T any](value T, err error) T {
	check(err)
	return value
}

// check is [must] for a call that returns only an error.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// writeFile writes an input into dir, and returns its path.
func writeFile(dir, name string, text []byte) string {
	path := filepath.Join(dir, name)
	check(os.WriteFile(path, text, 0o600))
	return path
}
