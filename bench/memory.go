package main

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// peakBytes asks GNU time, because the figure that Go gets for a child includes the parent's own.
func (b *bench) peakBytes(command ...string) (float64, error) {
	report := filepath.Join(b.dir, "peak")
	if err := running(append([]string{"time", "-f", "%M", "-o", report}, command...)...)(); err != nil {
		return 0, fmt.Errorf("%s: %w", command, err)
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(report)))), 64)
	return 1024 * kibibytes, err
}

func (b *bench) printMemory() error {
	if _, err := exec.LookPath("time"); err != nil {
		fmt.Println("Peak memory is skipped: it needs GNU time.")
		return nil
	}
	ours, err := b.peakBytes(b.binary, "lint", filepath.Join(b.dir, "1.toml"))
	fmt.Printf("| Peak memory of a process that checks a config | MiB |\n|---|---|\n| regimen | %.1f |\n", ours/(1<<20))
	if b.python != "" && err == nil {
		var theirs float64
		theirs, err = b.peakBytes(b.python, "-c", peersScript, "check", filepath.Join(b.dir, "1.cfg"))
		fmt.Printf("| Python with Thinc | %.1f, which is %.1f times as much |\n", theirs/(1<<20), theirs/ours)
	}
	if err != nil {
		return err
	}
	return b.printSampleMemory()
}

func (b *bench) printSampleMemory() error {
	const count = 10 * million
	data, config := filepath.Join(b.dir, "sizes.txt"), filepath.Join(b.dir, "sampler.toml")
	file, sizes := must(os.Create(data)), lengths(count)
	buffered := bufio.NewWriter(file)
	for i := range count {
		fmt.Fprintf(buffered, "%.2f\n", sizes.Size(i, 0)+float64(i%100)/100)
	}
	if err := errors.Join(buffered.Flush(), file.Close()); err != nil {
		return err
	}
	fmt.Print("\n| Peak bytes a sample, for ten million | 8 ranks | 4,096 ranks |\n|---|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(samplerParams)) {
		text := fmt.Sprintf("\"@samplers\" = %q\n", name)
		for key, value := range samplerParams[name] {
			text += fmt.Sprintf("%s = %v\n", key, value)
		}
		if name == "bucket.v1" {
			text += "seps = [100]\n"
		}
		must(0, os.WriteFile(config, []byte(text), 0o600))
		fmt.Printf("| `%s` |", name)
		for _, ranks := range []string{"8", "4096"} {
			peak, err := b.peakBytes(b.binary, "batches", config, "--data", data, "--epoch", "1", "--rank", "0", "--world-size", ranks)
			if err != nil {
				return err
			}
			fmt.Printf(" %.1f |", peak/count)
		}
		fmt.Println()
	}
	return nil
}
