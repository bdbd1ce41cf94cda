package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

//go:embed peers.py
var peersScript string

// row is one comparison. The peer is a task of peers.py, or else other Go work.
type row struct {
	what, peer, goal string
	ours             func() work
	task             []string
	yardstick        func() work
	per              float64 // how many items one run does, if the time of one is wanted
}

func (b *bench) rows() []row {
	write := func(name string, text []byte) string {
		return must(filepath.Join(b.dir, name), os.WriteFile(filepath.Join(b.dir, name), text, 0o600))
	}
	cfg := func(count int) string {
		return write(fmt.Sprint(count, ".cfg"), bytes.ReplaceAll(graphs(count), []byte(`"@schedules"`), []byte("@schedules")))
	}
	one, hundred := func() work { return building(1) }, func() work { return building(100) }
	epoch := func(name string) func() work { return func() work { return anEpoch(name, lengths(million)) } }
	file := writeManifest(b.dir, million)
	return []row{
		{what: "Text to objects, 1 graph", peer: "confection", goal: "30", ours: one, task: []string{"confection", cfg(1)}},
		{what: "Text to objects, 100 graphs", peer: "confection", goal: "30", ours: hundred, task: []string{"confection", cfg(100)}},
		{what: "Text to objects, 1 graph", peer: "a bare decode", goal: "0.5", ours: one, yardstick: func() work { return decoding(1) }},
		{what: "Text to objects, 100 graphs", peer: "a bare decode", goal: "0.5", ours: hundred, yardstick: func() work { return decoding(100) }},
		{what: "One value of a graph", peer: "Thinc", goal: "12", ours: evaluating, task: []string{"values", cfg(1)}, per: valuesAtOnce},
		{
			what: "A process that checks a config", peer: "Python with Thinc", goal: "100", task: []string{"process", cfg(1)},
			ours: func() work { return running(b.binary, "lint", write("1.toml", graphs(1))) },
		},
		{what: "`sortagrad.v1`, an epoch", peer: "the original", goal: "100", ours: epoch("sortagrad.v1"), task: []string{"sortagrad", b.originals}},
		{
			what: "`bucket.v1`, set-up", peer: "the original", goal: "30", task: []string{"bucket_setup", b.originals},
			ours: func() work { return preparing("bucket.v1", images()) },
		},
		{
			what: "`bucket.v1`, an epoch", peer: "the original", goal: "20", task: []string{"bucket_epoch", b.originals},
			ours: func() work { return anEpoch("bucket.v1", images()) },
		},
		{what: "`random.v1`, an epoch", peer: "torch", goal: "3", ours: epoch("random.v1"), task: []string{"random", "-"}},
		{what: "`token_budget.v1`, an epoch", peer: "`slices.Sort`", goal: "0.25", ours: epoch("token_budget.v1"), yardstick: sorting},
		{what: "`packed.v1`, an epoch", peer: "`slices.Sort`", goal: "0.25", ours: epoch("packed.v1"), yardstick: sorting},
		{what: "Reading a JSON Lines manifest", peer: "`json.loads`", goal: "5", ours: func() work { return reading(file) }, task: []string{"manifest", file}},
	}
}

func running(command ...string) work {
	return func() error { return exec.Command(command[0], command[1:]...).Run() }
}

func (b *bench) printSpeeds() error {
	fmt.Print("| Work | regimen | Peer | Its time | Times faster | Goal |\n|---|---|---|---|---|---|\n")
	for _, r := range b.rows() {
		// The two sides take turns, so that a slow spell of a shared machine is less likely to hit only one.
		ours, theirs, w := math.Inf(1), math.Inf(1), r.ours()
		for range 2 {
			own, errOwn := best(w)
			peer, errPeer := b.timePeer(r)
			if err := errors.Join(errOwn, errPeer); err != nil {
				return fmt.Errorf("%s, beside %s: %w", r.what, r.peer, err)
			}
			ours, theirs = min(ours, own), min(theirs, peer)
		}
		peerTime, ratio := "skipped", ""
		if theirs > 0 {
			peerTime, ratio = formatSeconds(theirs/max(r.per, 1)), fmt.Sprintf("%.3g", theirs/ours)
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", r.what, formatSeconds(ours/max(r.per, 1)), r.peer, peerTime, ratio, r.goal)
	}
	return nil
}

// timePeer returns 0 if the peer is not at hand.
func (b *bench) timePeer(r row) (float64, error) {
	if r.yardstick != nil {
		return best(r.yardstick())
	}
	if b.python == "" || r.task[1] == "" {
		return 0, nil
	}
	peer := exec.Command(b.python, append([]string{"-c", peersScript}, r.task...)...)
	peer.Dir, peer.Stderr = b.dir, os.Stderr
	out, err := peer.Output()
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
}
