package main

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"testing/fstest"

	"github.com/regimen/regimen/config"
	_ "github.com/regimen/regimen/sweeps"
)

// lines returns count lines. It formats each with its number from 0, and the number after that.
func lines(count int, format string) string {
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

// top returns a folder with the one file that [linting] starts from.
func top(text string) fstest.MapFS { return fstest.MapFS{"top.toml": {Data: []byte(text)}} }

// growths lists the work whose cost must grow in step with its size. Each is measured at small, and at ten times that.
var growths = []struct {
	what  string
	small int
	work  func(count int) work
}{
	{what: "Graphs of three blocks", small: 1000, work: building},
	{what: "Graphs of three blocks, only checked", small: 1000, work: checking},
	{what: "Warnings under one block", small: 200, work: lintingWarnings},
	{what: "References, in one chain", small: 10_000, work: lintingChain},
	{what: "Errors", small: 10_000, work: lintingErrors},
	{what: "Files, all with one base", small: 300, work: lintingFiles},
	{what: "Parts of a group", small: 50, work: lintingParts},
	{what: "Points of a sweep, each with a typo for `--fix`", small: 200, work: fixingPoints},
	{what: "Samples: set-up and an epoch of `sortagrad.v1`", small: million, work: preparingAndPlanning},
}

func lintingChain(count int) work {
	chain := lines(count, `k%d = "${k%d}"`)
	end := fmt.Sprintf("k%d = 1", count)
	return linting(top(chain+end), 0)
}

func checking(count int) work {
	text := graphs(count)
	return func() error { return must(config.Parse("run.toml", text)).Check() }
}

// lintingWarnings lints a product of count factors, each of which warms up for longer than it lasts.
func lintingWarnings(count int) work {
	factor := `{ "@schedules" = "warmup_linear.v1", initial_rate = 1, warmup_steps = 9%[2]d, total_steps = 1%[1]d },`
	return linting(top("\"@schedules\" = \"product.v1\"\nschedules = [\n"+lines(count, factor)+"]"), count)
}

func lintingErrors(count int) work {
	return linting(top(lines(count, `k%d = "${missing%d}"`)), count)
}

// lintingFiles lints a file that extends count others, each of which extends the same base.
func lintingFiles(count int) work {
	files := top("\"@extends\" = [\n" + lines(count, `"%[2]d.toml",`) + "]")
	for i := range count + 1 {
		text := fmt.Appendf(nil, "\"@extends\" = \"base.toml\"\n[t%d]\nk = 1", i)
		files[fmt.Sprint(i, ".toml")] = &fstest.MapFile{Data: text}
	}
	files["base.toml"] = &fstest.MapFile{Data: []byte("seed = 1")}
	return linting(files, 0)
}

// listedFS is a folder whose map lists its subfolders too. To learn that a name is
// absent, a plain [fstest.MapFS] goes through all its files, which a disk does not.
type listedFS struct{ fstest.MapFS }

func (f listedFS) Lstat(name string) (fs.FileInfo, error) {
	if f.MapFS[name] == nil && name != "." {
		return nil, fs.ErrNotExist
	}
	return f.MapFS.Lstat(name)
}

// lintingParts lints a config and the count parts of its group. Each part has a typo that shows only when it is chosen.
func lintingParts(count int) work {
	files := top("\"@groups\".model = \"0\"\nsteps = 1000\nmodel.lr.\"@schedules\" = \"warmup_cosine.v1\"")
	files["model"] = &fstest.MapFile{Mode: fs.ModeDir}
	names := []string{"top.toml"}
	for i := range count {
		name := fmt.Sprintf("model/%d.toml", i)
		text := fmt.Appendf(nil, "width = %d\n[lr]\nmax_rate = 0.1\nmin_raet = 0\nwarmup_steps = 10\ntotal_steps = \"${steps}\"", i)
		files[name] = &fstest.MapFile{Data: text}
		names = append(names, name)
	}
	return func() error {
		if len(config.Lint(names, config.FS(listedFS{files}))) != count {
			return errors.New("not every part has its one diagnostic")
		}
		return nil
	}
}

func fixingPoints(count int) work {
	points := lines(count, `{ "lr.raet" = %[2]d },`)
	files := top(`lr = { "@schedules" = "constant.v1", rate = 1 }` +
		"\n[sweep]\n\"@sweeps\" = \"list.v1\"\npoints = [\n" + points + "]")
	return func() error {
		fixed := config.FixAll([]string{"top.toml"}, config.FS(files)).Files
		if len(fixed) != 1 || len(fixed[0].Mended) != count {
			return errors.New("not every point was mended")
		}
		return nil
	}
}

func preparingAndPlanning(count int) work {
	sizes := lengths(count)
	return func() error {
		epoch := anEpoch("sortagrad.v1", sizes) // This does the set-up.
		return epoch()
	}
}

// allocated returns the bytes that one run of w allocates.
func allocated(w work) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	check(w())
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func printGrowth() {
	fmt.Print("| Ten times the | From | Times the time | Times the memory |\n|---|---|---|---|\n")
	for _, g := range growths {
		fmt.Printf("| %s | ", g.what)
		var seconds, bytes [2]float64
		for i, count := range []int{g.small, 10 * g.small} {
			w := g.work(count)
			seconds[i], bytes[i] = best(w), allocated(w)
		}
		fmt.Printf("%d | %.1f | %.1f |\n", g.small, seconds[1]/seconds[0], bytes[1]/bytes[0])
	}
}
