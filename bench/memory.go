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

// peakBytes returns the peak memory of a command. It asks GNU time, because the
// figure that Go gets for a child process includes the parent's own memory.
func (b *bench) peakBytes(command ...string) (float64, error) {
	report := filepath.Join(b.dir, "peak")
	arguments := append([]string{"-f", "%M", "-o", report}, command...)
	if err := exec.Command("time", arguments...).Run(); err != nil {
		return 0, fmt.Errorf("%s: %w", command, err)
	}
	text := string(must(os.ReadFile(report)))
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return 1024 * kibibytes, err
}

func (b *bench) printMemory() error {
	if _, err := exec.LookPath("time"); err != nil {
		fmt.Println("Peak memory is skipped: it needs GNU time.")
		return nil
	}
	const mebibyte = 1 << 20
	// The table of speeds has written the two configs.
	ours, err := b.peakBytes(b.binary, "lint", filepath.Join(b.dir, "1.toml"))
	fmt.Printf("| Peak memory of a process that checks a config | MiB |\n|---|---|\n| regimen | %.1f |\n", ours/mebibyte)
	if b.python != "" && err == nil {
		var theirs float64
		theirs, err = b.peakBytes(b.python, "-c", peersScript, "check", filepath.Join(b.dir, "1.cfg"))
		fmt.Printf("| Python with Thinc | %.1f, which is %.1f times as much |\n", theirs/mebibyte, theirs/ours)
	}
	if err != nil {
		return err
	}
	return b.printSampleMemory()
}

func (b *bench) printSampleMemory() error {
	const count = 10 * million
	data := filepath.Join(b.dir, "sizes.txt")
	if err := writeSizes(data, count); err != nil {
		return err
	}
	fmt.Print("\n| Peak bytes a sample, for ten million | 8 ranks | 4,096 ranks |\n|---|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(samplerParams)) {
		config := writeFile(b.dir, "sampler.toml", samplerConfig(name))
		fmt.Printf("| `%s` |", name)
		for _, ranks := range []string{"8", "4096"} {
			peak, err := b.peakBytes(b.binary, "batches", config, "--data", data,
				"--epoch", "1", "--rank", "0", "--world-size", ranks)
			if err != nil {
				return err
			}
			fmt.Printf(" %.1f |", peak/count)
		}
		fmt.Println()
	}
	return nil
}

// writeSizes writes a file of count sizes with two decimals, one a line.
func writeSizes(path string, count int) error {
	sizes := lengths(count)
	file := must(os.Create(path))
	buffered := bufio.NewWriter(file)
	for i := range count {
		fmt.Fprintf(buffered, "%.2f\n", sizes.Size(i, 0)+float64(i%100)/100)
	}
	return errors.Join(buffered.Flush(), file.Close())
}

// samplerConfig returns a config of the named sampler, for samples that have one size each.
func samplerConfig(name string) []byte {
	text := fmt.Appendf(nil, "\"@samplers\" = %q\n", name)
	for key, value := range samplerParams[name] {
		text = fmt.Appendf(text, "%s = %v\n", key, value)
	}
	if name == "bucket.v1" {
		text = append(text, "seps = [100]\n"...)
	}
	return text
}
