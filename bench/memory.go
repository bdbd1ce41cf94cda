package main

import (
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
func (b *bench) peakBytes(command ...string) float64 {
	report := filepath.Join(b.dir, "peak")
	timed := exec.Command("time", append([]string{"-f", "%M", "-o", report}, command...)...)
	var complaints strings.Builder
	timed.Stderr = &complaints
	if err := timed.Run(); err != nil {
		panic(fmt.Sprintf("%v: %v\n%s", timed, err, &complaints))
	}
	kibibytes := strings.TrimSpace(string(must(os.ReadFile(report))))
	return 1024 * must(strconv.ParseFloat(kibibytes, 64))
}

func (b *bench) printMemory() {
	if _, err := exec.LookPath("time"); err != nil {
		fmt.Println("Peak memory is skipped: it needs GNU time.")
		return
	}
	const mebibyte = 1 << 20
	// The table of speeds has written the two configs.
	ours := b.peakBytes(b.binary, "lint", filepath.Join(b.dir, "1.toml"))
	fmt.Printf("| Peak memory of a process that checks a config | MiB |\n|---|---|\n| regimen | %.1f |\n", ours/mebibyte)
	if b.python != "" {
		theirs := b.peakBytes(b.script("peers.py", "check", filepath.Join(b.dir, "1.cfg")).Args...)
		fmt.Printf("| Python with Thinc | %.1f, which is %.1f times as much |\n", theirs/mebibyte, theirs/ours)
	}
	b.printSampleMemory()
	b.printBlendMemory()
}

func (b *bench) printSampleMemory() {
	const count = 10 * million
	data := writeFile(b.dir, "sizes.txt", sizesWithDecimals(count))
	fmt.Print("\n| Peak bytes a sample, for ten million | 8 ranks | 4,096 ranks |\n|---|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(samplerParams)) {
		config := writeFile(b.dir, "sampler.toml", samplerConfig(name))
		fmt.Printf("| `%s` |", name)
		for _, ranks := range []string{"8", "4096"} {
			peak := b.peakBytes(b.binary, "batches", config, "--data", data,
				"--epoch", "1", "--rank", "0", "--world-size", ranks)
			fmt.Printf(" %.1f |", peak/count)
		}
		fmt.Println()
	}
}

// sizesWithDecimals returns count sizes with two decimals, one a line.
func sizesWithDecimals(count int) (text []byte) {
	sizes := lengths(count)
	for i := range count {
		text = fmt.Appendf(text, "%.2f\n", sizes.Size(i, 0)+float64(i%100)/100)
	}
	return text
}

// samplerConfig returns a config of the named sampler, for samples that have one size each.
func samplerConfig(name string) []byte {
	text := fmt.Appendf(nil, "\"@samplers\" = %q\n", name)
	for key, value := range samplerParams[name] {
		text = fmt.Appendf(text, "%s = %#v\n", key, value)
	}
	if name == "bucket.v1" {
		text = append(text, "seps = [100]\n"...)
	}
	return text
}
