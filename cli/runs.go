package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

// runBlock is a run, with the key path that defines it.
type runBlock struct {
	path string
	*runs.Run
}

// fileRuns is the runs of one config, in the order in which they are written.
type fileRuns struct {
	cfg    *engine.Checked
	blocks []runBlock
}

// findRuns builds the runs of a config that has passed its checks. It fails if one of them lacks its sizes.
func findRuns(cfg *engine.Checked) (fileRuns, error) {
	found := fileRuns{cfg: cfg}
	for _, path := range outermost(cfg, runs.Registry.Name()) {
		// A user's own registry or declaration may be named "runs" too. Its blocks do not resolve to a run.
		if run, err := engine.Build[*runs.Run](cfg, path); err == nil {
			found.blocks = append(found.blocks, runBlock{path: path, Run: run})
		} else if hasCause(err) {
			return found, err
		}
	}
	return found, nil
}

// at returns the run that a key path defines or refers to, or nil.
func (f fileRuns) at(path string) *runs.Run {
	block, isBlock := f.cfg.BlockAt(path)
	i := slices.IndexFunc(f.blocks, func(run runBlock) bool { return run.path == block.Path })
	if !isBlock || i < 0 {
		return nil
	}
	return f.blocks[i].Run
}

// only returns the config's run if there is exactly one, and otherwise nil.
func (f fileRuns) only() *runs.Run {
	if len(f.blocks) != 1 {
		return nil
	}
	return f.blocks[0].Run
}

// choose returns the run that the user named or, if they named none, the only one.
func (f fileRuns) choose(named string) (runBlock, error) {
	path, err := chooseBlock(f.cfg, named, runs.Registry.Name())
	if err != nil {
		return runBlock{}, err
	}
	run := f.at(path)
	if run == nil {
		return runBlock{}, usagef("%s is no run, such as a block of run.v1 builds", wording.Shorten(blockName(path)))
	}
	block, _ := f.cfg.BlockAt(path)
	return runBlock{path: block.Path, Run: run}, nil
}

// valueRegistries returns the names of the registries whose blocks have a value at each step.
func (f fileRuns) valueRegistries() []string {
	names := []string{schedules.Registry.Name(), microbatches.Registry.Name()}
	if len(f.blocks) > 0 {
		names = append(names, runs.Registry.Name())
	}
	return names
}

// owner returns the run that has the block at path as a parameter, whether written inside it or referred to, or nil.
func (f fileRuns) owner(path string) *runs.Run {
	for _, run := range f.blocks {
		isInside := strings.HasPrefix(path, childPath(run.path, ""))
		if isInside || refersTo(f.cfg, childPath(run.path, "batch_size"), path) || refersTo(f.cfg, childPath(run.path, "batch"), path) {
			return run.Run
		}
	}
	return nil
}

// withoutParameters returns those of paths that are no parameter of a run.
func (f fileRuns) withoutParameters(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return f.owner(path) != nil })
}

// runOf returns the run that the block at path belongs to: the one inside its object,
// or the one that it is a parameter of, or else the config's only run. It is nil if there is none.
func (f fileRuns) runOf(path string, object any) *runs.Run {
	if run := runInside(object); run != nil {
		return run
	}
	if run := f.owner(path); run != nil {
		return run
	}
	return f.only()
}

// runInside returns the first run among an object's components, at any depth, or nil.
func runInside(object any) *runs.Run {
	for part := range registry.Walk(object) {
		if run, ok := part.(*runs.Run); ok {
			return run
		}
	}
	return nil
}

// countAt returns how much of a unit the steps before step consume.
func countAt(run *runs.Run, unit runs.Unit, step int64) (float64, error) {
	switch unit {
	case runs.Steps:
		return float64(step), nil
	case runs.Samples:
		samples, err := run.Samples(step)
		return float64(samples), err
	case runs.Tokens:
		tokens, err := run.Tokens(step)
		return float64(tokens), err
	case runs.Epochs:
		return run.Epochs(step)
	}
	return 0, fmt.Errorf("%q is no unit of a run", unit)
}

// moment is the state of a run at the start of one step. A figure that cannot be known is nil.
type moment struct {
	step                 int64
	samples, tokens      *int64
	epochs               *float64
	batchSize, seqLength *int64
}

// countsAt is [momentAt] without the batch, for a step that is never taken and so need not have one.
func countsAt(run *runs.Run, step int64) (moment, error) {
	m := moment{step: step}
	if run == nil {
		return m, nil
	}
	var err error
	m.samples, err = ifKnown(run.Knows(runs.Samples), run.Samples, step)
	if err != nil {
		return m, err
	}
	m.tokens, err = ifKnown(run.Knows(runs.Tokens), run.Tokens, step)
	if err != nil {
		return m, err
	}
	m.epochs, err = ifKnown(run.Knows(runs.Epochs), run.Epochs, step)
	return m, err
}

// momentAt returns what is known of a run at a step. Of a nil run, only the step is known.
func momentAt(run *runs.Run, step int64) (moment, error) {
	m, err := countsAt(run, step)
	if err != nil || run == nil {
		return m, err
	}
	batch, err := run.Batch(step)
	if batch.Size > 0 {
		m.batchSize = &batch.Size
	}
	if batch.SeqLength > 0 {
		m.seqLength = &batch.SeqLength
	}
	return m, err
}

// ifKnown returns the count at a step, or nil if the count cannot be known.
func ifKnown[T any](known bool, count func(step int64) (T, error), step int64) (*T, error) {
	if !known {
		return nil, nil
	}
	value, err := count(step)
	return &value, err
}

// eventSteps returns the steps at which a run's batch changes.
func eventSteps(run *runs.Run) (steps []int64) {
	for _, event := range run.Events() {
		steps = append(steps, event.Step)
	}
	return steps
}
