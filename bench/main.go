// Command bench times regimen beside its Python peers, in one run, and prints the ratios as Markdown.
//
//	go run ./bench -python PYTHON -originals FOLDER
//
// PYTHON has thinc, hydra, torch and pyarrow; without it only regimen is timed. FOLDER has
// paddlespeech_sortagrad_sampler.py and bucket_sampler.py; without it their rows have no peer.
//
// A peer is another program that does the same work, and peers.py times those. Where no such program
// exists, the peer is a yardstick: plain Go work of a like size, such as sorting a million numbers.
// The tables are speed beside the peers (speeds.go, python.go), how costs grow with ten times the input
// (growth.go), and peak memory (memory.go). The Go benchmarks share their work (workloads.go).
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type bench struct {
	python, originals string
	// dir holds the inputs, which both sides read.
	dir, binary string
	// checkout is the top folder of regimen's source.
	checkout string
}

func main() {
	var b bench
	flag.StringVar(&b.python, "python", "", "a Python that has thinc, hydra, torch and pyarrow")
	flag.StringVar(&b.originals, "originals", "", "the folder of the original samplers' sources")
	flag.Parse()
	if b.originals != "" {
		b.originals = must(filepath.Abs(b.originals))
	}
	b.checkout = outputOf(exec.Command("go", "list", "-m", "-f", "{{.Dir}}"))
	b.dir = must(os.MkdirTemp("", "regimen-bench"))
	defer os.RemoveAll(b.dir) //nolint:errcheck // It is scratch.
	b.binary = filepath.Join(b.dir, "regimen")
	outputOf(exec.Command("go", "build", "-o", b.binary, "github.com/regimen/regimen/cmd/regimen"))

	for _, printTable := range []func(){
		b.printSpeeds,
		b.scriptTable("components.py", writeFile(b.dir, "graphs.toml", graphs(100)), b.writeThincConfig(100)),
		b.scriptTable("scripts.py"),
		b.scriptTable("sweep.py"),
		b.printKeystroke,
		b.scriptTable("scheduler.py"),
		b.scriptTable("loader.py"),
		printGrowth,
		b.scriptTable("replace.py"),
		b.printMemory,
	} {
		printTable()
		fmt.Println()
	}
}

// outputOf runs a command that must succeed, and returns what it prints. Its errors go to the user.
func outputOf(command *exec.Cmd) string {
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		panic(fmt.Sprintf("%v: %v\n%s", command, err, out))
	}
	return strings.TrimSpace(string(out))
}

// must ends the benchmark at an error, since no figure after one could be trusted.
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
