package main

import (
	"bytes"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
)

// row is one comparison in the table of speeds.
type row struct {
	what, peer string
	goal       string // how many times faster than the peer regimen should be
	ours       func() work
	// The peer is either a task of peers.py, with the file or folder that the task reads, or a yardstick.
	task, input string
	yardstick   func() work
	per         float64 // how many items one run does, if the time of one item is wanted
}

// writeThincConfig writes so many graphs as a .cfg file, and returns its path.
func (b *bench) writeThincConfig(count int) string {
	text := bytes.ReplaceAll(graphs(count), []byte(`"@schedules"`), []byte("@schedules"))
	return writeFile(b.dir, fmt.Sprint(count, ".cfg"), text)
}

// configRows returns the comparisons for configs and schedules.
func (b *bench) configRows() []row {
	oneCfg := b.writeThincConfig(1)
	hundredCfg := b.writeThincConfig(100)
	oneTOML := writeFile(b.dir, "1.toml", graphs(1))
	buildOne := func() work { return building(1) }
	buildHundred := func() work { return building(100) }
	return []row{
		{
			what: "Text to objects, 1 graph", peer: "confection", goal: "30",
			ours: buildOne, task: "confection", input: oneCfg,
		},
		{
			what: "Text to objects, 100 graphs", peer: "confection", goal: "30",
			ours: buildHundred, task: "confection", input: hundredCfg,
		},
		{
			what: "Text to objects, 1 graph", peer: "a bare decode", goal: "0.5",
			ours: buildOne, yardstick: func() work { return decoding(1) },
		},
		{
			what: "Text to objects, 100 graphs", peer: "a bare decode", goal: "0.5",
			ours: buildHundred, yardstick: func() work { return decoding(100) },
		},
		{
			what: "One value of a graph", peer: "Thinc", goal: "12",
			ours: evaluating, task: "values", input: oneCfg, per: valuesAtOnce,
		},
		{
			what: "A process that checks a config", peer: "Python with Thinc", goal: "100",
			ours: func() work { return running(b.binary, "lint", oneTOML) }, task: "process", input: oneCfg,
		},
		{
			what: "A process that plans 10¹² steps", peer: "the same for 10³ steps", goal: "0.5",
			ours: func() work { return b.planning(1e12) }, yardstick: func() work { return b.planning(1e3) },
		},
		b.plainRow(),
	}
}

// dataRows returns the comparisons for samplers and manifests.
func (b *bench) dataRows() []row {
	epoch := func(name string) func() work {
		return func() work { return anEpoch(name, lengths(million)) }
	}
	manifestFile := writeManifest(b.dir, million)
	return []row{
		{
			what: "`sortagrad.v1`, an epoch", peer: "the original", goal: "100",
			ours: epoch("sortagrad.v1"), task: "sortagrad", input: b.originals,
		},
		{
			what: "`bucket.v1`, set-up", peer: "the original", goal: "30",
			ours: func() work { return preparing("bucket.v1", images()) }, task: "bucket_setup", input: b.originals,
		},
		{
			what: "`bucket.v1`, an epoch", peer: "the original", goal: "20",
			ours: func() work { return anEpoch("bucket.v1", images()) }, task: "bucket_epoch", input: b.originals,
		},
		{
			what: "`random.v1`, an epoch", peer: "torch", goal: "3",
			ours: epoch("random.v1"), task: "random", input: "-", // The task reads nothing.
		},
		{
			what: "`token_budget.v1`, an epoch", peer: "`slices.Sort`", goal: "1.5",
			ours: epoch("token_budget.v1"), yardstick: sorting,
		},
		{
			what: "`packed.v1`, an epoch", peer: "`slices.Sort`", goal: "1",
			ours: epoch("packed.v1"), yardstick: sorting,
		},
		{
			what: "An epoch resumed after 1,000 legs", peer: "the same after one leg", goal: "0.5",
			ours: func() work { return resuming(1000) }, yardstick: func() work { return resuming(1) },
		},
		{
			what: "Reading a JSON Lines manifest", peer: "`json.loads`", goal: "5",
			ours: func() work { return reading(manifestFile) }, task: "manifest", input: manifestFile,
		},
		b.parquetRow(),
	}
}

func running(command ...string) work {
	return func() error { return exec.Command(command[0], command[1:]...).Run() }
}

func (b *bench) printSpeeds() {
	fmt.Print("| Work | regimen | Peer | Its time | Times faster | Goal |\n|---|---|---|---|---|---|\n")
	for _, r := range slices.Concat(b.configRows(), b.dataRows(), b.sampledRows(), mixingRows()) {
		fmt.Printf("| %s | ", r.what) // It comes first, to show which row a failure is in.
		ours, theirs := b.timeBoth(r)
		items := max(r.per, 1)
		peerTime := "skipped"
		ratio := ""
		if theirs > 0 {
			peerTime = formatSeconds(theirs / items)
			ratio = fmt.Sprintf("%.3g", theirs/ours)
		}
		fmt.Printf("%s | %s | %s | %s | %s |\n", formatSeconds(ours/items), r.peer, peerTime, ratio, r.goal)
	}
}

// timeBoth returns the best seconds of regimen and of its peer. The two sides take
// turns, so that a slow spell of a shared machine is less likely to hit only one.
func (b *bench) timeBoth(r row) (ours, theirs float64) {
	w := r.ours()
	ours, theirs = math.Inf(1), math.Inf(1)
	for range 2 {
		ours = min(ours, best(w))
		theirs = min(theirs, b.timePeer(r))
	}
	return ours, theirs
}

// timePeer returns the best seconds of a row's peer, or 0 if the peer is not at hand.
func (b *bench) timePeer(r row) float64 {
	if r.yardstick != nil {
		return best(r.yardstick())
	}
	if b.python == "" || r.input == "" {
		return 0
	}
	return must(strconv.ParseFloat(outputOf(b.script("peers.py", r.task, r.input)), 64))
}
