package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/runs"
)

// sampledConfig takes the data, the sampler and the number of epochs.
const sampledConfig = `[run]
"@runs" = "sampled.v1"
data = %s
sampler = %s
batches_per_step = 8
epochs = %d

[lr]
"@schedules" = "warmup_cosine.v1"
max_rate = 1e-3
warmup_steps = "${calc: steps(run, epochs=0.1)}"
total_steps = "${calc: steps(run)}"
`

func budgetConfig() []byte {
	sampler := fmt.Sprintf(`{ "@samplers" = "token_budget.v1", max_tokens = %v }`, samplerParams["token_budget.v1"]["max_tokens"])
	return fmt.Appendf(nil, sampledConfig, `{ "@datasets" = "given.v1" }`, sampler, 100)
}

// sampledRows returns the comparisons for runs over a sampler.
func (b *bench) sampledRows() []row {
	const epochPeer = "one epoch of that sampler"
	epoch := func() work { return anEpoch("token_budget.v1", lengths(million)) }
	return []row{
		{
			what: "A process that plans 100 epochs of `token_budget.v1`, on one core", peer: epochPeer, goal: "0.00833",
			ours: func() work { return b.planningBudget("GOMAXPROCS=1") }, yardstick: epoch,
		},
		{
			what: "The same on all cores", peer: epochPeer, goal: "0.00833",
			ours: func() work { return b.planningBudget() }, yardstick: epoch,
		},
		{
			what: "A process that plans 100 epochs of a fixed batch size", peer: "the same for 1 epoch", goal: "0.5",
			ours:      func() work { return b.planningFixed(100) },
			yardstick: func() work { return b.planningFixed(1) },
		},
		{
			what: "The first batch after a resume in epoch 100 of `token_budget.v1`", peer: epochPeer, goal: "0.333",
			ours: resumingSampled, yardstick: epoch,
		},
		blendRow("token_budget.v1"), blendRow("packed.v1"), blendRow("random.v1"),
	}
}

// planningBudget runs the plan command, with some more variables, on sizes that it reads from a file.
func (b *bench) planningBudget(env ...string) work {
	sizes := lengths(million)
	var lines []byte
	for sample := range sizes.Len() {
		lines = fmt.Appendln(lines, sizes.Size(sample, 0))
	}
	file, data := writeFile(b.dir, "budget.toml", budgetConfig()), writeFile(b.dir, "lengths.txt", lines)
	return func() error {
		plan := exec.Command(b.binary, "plan", file, "--data", data)
		plan.Env = append(os.Environ(), env...)
		return plan.Run()
	}
}

// planningFixed runs the plan command on so many epochs of random.v1, where the data is a number.
func (b *bench) planningFixed(epochs int) work {
	text := fmt.Appendf(nil, sampledConfig, fmt.Sprint(million), `{ "@samplers" = "random.v1", batch_size = 32 }`, epochs)
	return running(b.binary, "plan", writeFile(b.dir, fmt.Sprint("fixed-", epochs, ".toml"), text))
}

// resumingSampled restores a cursor at the first step of the last epoch, and takes its batch.
// That is the slowest place, since the check of the state lays out the epoch before too.
func resumingSampled() work {
	cfg := must(config.Parse("budget.toml", budgetConfig()))
	cfg = must(cfg.WithData(context.Background(), map[string]any{"run.data": lengths(million)}))
	var run *runs.Run
	must(cfg.ResolveAt("run", &run))
	// A run keeps its two latest epochs, so resumes at two places take turns.
	var states [2][]byte
	for i, epoch := range []float64{97, 99} {
		cursor := must(runs.NewCursor(run, 0, 8))
		check(cursor.MoveTo(must(run.StepAt(runs.Point{Unit: runs.Epochs, Count: epoch}))))
		states[i] = must(cursor.SaveState())
		must(cursor.Next())
	}
	return func() error {
		cursor := must(runs.NewCursor(run, 0, 8))
		commit := must(cursor.PrepareRestore(states[0]))
		commit()
		states[0], states[1] = states[1], states[0]
		_, err := cursor.Next()
		return err
	}
}

// blendSources is the number of sources among which a blend's samples are shared out.
const blendSources = 10

// drawingConfig returns a run that draws so many samples, from a blend or from plain data. All its sizes are given.
func drawingConfig(sampler string, isBlend bool, samples int) []byte {
	text := fmt.Appendf(nil, "[run]\n'@runs' = 'sampled.v1'\nbatches_per_step = 8\nsamples = %d\n[run.sampler]\n%s[run.data]\n", samples, samplerConfig(sampler))
	if !isBlend {
		return append(text, "'@datasets' = 'given.v1'\n"...)
	}
	text = append(text, "'@datasets' = 'blend.v1'\n"...)
	for source := range blendSources {
		text = fmt.Appendf(text, "sources.s%d = { weight = %d, data.'@datasets' = 'given.v1' }\n", source, 1+source)
	}
	return text
}

func blendRow(sampler string) row {
	return row{
		what: fmt.Sprintf("Ten million draws of `blend.v1` under `%s`", sampler), peer: "the same on plain data", goal: "0.5",
		ours: func() work { return countingDraws(sampler, true) }, yardstick: func() work { return countingDraws(sampler, false) },
	}
}

// countingDraws builds a run over a million samples on one core. Counting its tokens lays out every batch.
func countingDraws(sampler string, isBlend bool) work {
	given := map[string]any{"run.data": lengths(million)}
	if isBlend {
		clear(given)
		for source := range blendSources {
			given[fmt.Sprintf("run.data.sources.s%d.data", source)] = lengths(million / blendSources)
		}
	}
	cfg := must(config.Parse("drawing.toml", drawingConfig(sampler, isBlend, 10*million)))
	return func() error {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		var run *runs.Run
		must(must(cfg.WithData(context.Background(), given)).ResolveAt("run", &run))
		_, err := run.Tokens(run.Steps())
		return err
	}
}

func (b *bench) printBlendMemory() {
	whole, part := writeFile(b.dir, "whole.txt", sizesWithDecimals(million)), writeFile(b.dir, "part.txt", sizesWithDecimals(million/blendSources))
	var ofSources []string
	for source := range blendSources {
		ofSources = append(ofSources, "--data", fmt.Sprintf("run.data.sources.s%d.data=%s", source, part+fmt.Sprint(source)))
		check(os.Link(part, part+fmt.Sprint(source))) // One name would be read only once.
	}
	fmt.Print("\n| Peak MiB to plan a run of `token_budget.v1` over a million samples | Plain data | A blend |\n|---|---|---|\n")
	for _, millions := range []int{10, 100} {
		peak := func(isBlend bool, flags ...string) float64 {
			file := writeFile(b.dir, "drawing.toml", drawingConfig("token_budget.v1", isBlend, millions*million))
			return b.peakBytes(append([]string{b.binary, "plan", file}, flags...)...) / (1 << 20)
		}
		fmt.Printf("| %d million draws | %.0f | %.0f |\n", millions, peak(false, "--data", whole), peak(true, ofSources...))
	}
}
