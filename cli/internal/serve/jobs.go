package serve

import (
	"context"
	"math"
	"strings"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
)

// This file tells the client what it needs to check a job against its config.

// runFacts is what a run asks of a job. A zero stands for what the run does not say.
type runFacts struct {
	Path  string `json:"path"`
	Steps int64  `json:"steps"`
	// Epochs is set only if the length is given in epochs.
	Epochs         float64 `json:"epochs"`
	EpochSamples   int64   `json:"epoch_samples"`
	BatchesPerStep int     `json:"batches_per_step"`
	HasBatchSize   bool    `json:"has_batch_size"`
	HasSeqLength   bool    `json:"has_seq_length"`
	HasMixture     bool    `json:"has_mixture"`
	// ChangesSeqLength is set if the steps before the run's end have more than one length.
	ChangesSeqLength bool `json:"changes_seq_length"`
	// Changes has steps at which the batch changes. Of a long ramp it has the first and the last.
	Changes []int64 `json:"changes"`
}

// runBlocks returns the config's runs that have their data, by key path.
func (c *loaded) runBlocks() map[string]*runs.Run {
	found := map[string]*runs.Run{}
	for _, block := range c.checked.Blocks() {
		if run, ok := block.Object.(*runs.Run); ok && !run.NeedsData() {
			found[block.Node.Path()] = run
		}
	}
	return found
}

func listRuns(c *loaded, _ nothing) (map[string]*runFacts, error) {
	facts := map[string]*runFacts{}
	for path, run := range c.runBlocks() {
		facts[path] = c.factsOf(run)
	}
	return facts, nil
}

func (c *loaded) factsOf(run *runs.Run) *runFacts {
	facts := &runFacts{Steps: run.Steps(), Changes: []int64{}}
	for _, block := range c.checked.Blocks() {
		if block.Object == run {
			facts.Path = block.Node.Path()
		}
		if mixture, ok := block.Object.(mixtures.Mixture); ok && mixture.Run() == run {
			facts.HasMixture = true
		}
	}
	switch params := run.Params().(type) {
	case runs.SampledV1Params:
		facts.Epochs = params.Epochs
		facts.BatchesPerStep = params.BatchesPerStep
		if sizes, err := params.Data.Sizes(context.Background()); err == nil {
			facts.EpochSamples = int64(sizes.SourceLen())
		}
	case runs.V1Params:
		facts.Epochs = params.Epochs
		facts.EpochSamples = params.EpochSamples
		facts.HasBatchSize = run.Knows(runs.Samples)
		facts.HasSeqLength = params.SeqLength > 0
		first, _ := run.Batch(0) // The run was counted to its end when it was built.
		for _, event := range run.Events() {
			batch, _ := run.Batch(event.Step)
			facts.ChangesSeqLength = facts.ChangesSeqLength || batch.SeqLength != first.SeqLength
			facts.Changes = append(facts.Changes, event.Step)
		}
	}
	return facts
}

// reachedFrom returns the key paths of the blocks that the values at some paths hold or refer to, at any remove.
// It stops at a run, whose own parts count something else than the job's steps.
func (c *loaded) reachedFrom(paths ...string) map[string]bool {
	runBlocks := c.runBlocks()
	blocks := map[string]bool{}
	seen := map[*tree.Node]bool{}
	unvisited := make([]*tree.Node, len(paths))
	for i, path := range paths {
		unvisited[i], _ = c.checked.Find(path)
	}
	for ; len(unvisited) > 0; unvisited = unvisited[1:] {
		n := unvisited[0]
		if n == nil || seen[n] {
			continue
		}
		seen[n] = true
		run := n
		for run != nil && (run.Marker() == nil || runBlocks[run.Path()] == nil) {
			run = run.Parent
		}
		if run != nil {
			blocks[run.Path()] = true
			continue
		}
		if n.Marker() != nil {
			blocks[n.Path()] = true
		}
		unvisited = append(append(unvisited, n.Def()), n.Items...)
		if n.Ref == nil {
			continue
		}
		holder, _ := tree.ParsePath(n.Path())
		for _, mention := range expr.Mentions(n.Ref.Written) {
			if key, ok := mention.From(holder); ok && mention.Kind == expr.OfKey {
				unvisited = append(unvisited, n.Root().Find(key))
			}
		}
	}
	return blocks
}

type jobLintParams struct {
	Paths []string `json:"paths"`
	Steps int64    `json:"steps"`
}

// lintForJob returns the warnings of some schedules for a job of so many steps.
func lintForJob(c *loaded, p jobLintParams) (reported, error) {
	reached := c.reachedFrom(p.Paths...)
	isElsewhere := func(problem *diag.Diagnostic) bool {
		for block := range reached {
			if block == "" || strings.HasPrefix(problem.Path+".", block+".") {
				return false
			}
		}
		return true
	}
	return reported(c.unscored().LintSpanning(p.Steps).Without(isElsewhere)), nil
}

// unscored returns the config's blocks as they are before any score, so that no plateau among them has cut its rate.
func (c *loaded) unscored() *engine.Checked {
	if c.unscoredBlocks == nil {
		c.unscoredBlocks = c.checked.Config().Check()
	}
	return c.unscoredBlocks
}

// uncutScheduleAt returns the schedule at a path, in a form that no score ever reaches.
func uncutScheduleAt(c *loaded, path string) (schedules.Schedule, error) {
	served, err := scheduleAt(c, path)
	if err != nil {
		return nil, err
	}
	if !served.followsScores() {
		return served.Schedule, nil
	}
	return engine.Build[schedules.Schedule](c.unscored(), path)
}

// uncutValue returns a schedule's value at a step, without the cuts of its plateaus.
func uncutValue(schedule schedules.Schedule, p stepParams) (float, error) {
	value, err := schedule.At(schedules.Progress{Step: p.Step})
	return float(value), err
}

// peakValue returns a schedule's greatest value at its events and at evenly spaced steps before a given one.
func peakValue(schedule schedules.Schedule, p stepParams) (float, error) {
	const spaced = 1000
	var steps []int64
	for i := range int64(spaced) {
		steps = append(steps, int64(float64(p.Step)*float64(i)/spaced))
	}
	for _, event := range schedules.Events(schedule) {
		steps = append(steps, event.Step-1, event.Step)
	}
	peak := math.Inf(-1)
	for _, step := range steps {
		if value, err := schedule.At(schedules.Progress{Step: step}); err == nil {
			peak = max(peak, value)
		}
	}
	return float(peak), nil
}
