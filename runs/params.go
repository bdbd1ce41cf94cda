package runs

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/catalog/described"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

// Registry holds runs. A plugin's constructor builds its run with [V1], and the run then describes itself as run.v1.
var Registry = registry.New[*Run]("runs",
	"A run's length and batch sizes, which convert between steps, samples, tokens and epochs.")

// V1Params are the parameters of [V1]. A zero stands for a parameter that is not given.
type V1Params struct {
	Steps   int64   `toml:"steps,optional" validate:"gte=1" doc:"The run's length in steps. Exactly one of the four lengths is given."`
	Samples float64 `toml:"samples,optional" validate:"finite,gt=0" doc:"The run's length in samples."`
	Tokens  float64 `toml:"tokens,optional" validate:"finite,gt=0" doc:"The run's length in tokens."`
	Epochs  float64 `toml:"epochs,optional" validate:"finite,gt=0" doc:"The run's length in epochs."`
	Round   string  `toml:"round" default:"up" validate:"oneof=up down" doc:"Up takes the fewest steps that reach the length, and down the most that do not pass it."`

	BatchSize      schedules.Schedule      `toml:"batch_size,optional" validate:"whole,gte=1" doc:"The samples of one step, over all ranks: a number, or a stateless schedule, floored and at least 1."`
	Batch          microbatches.Calculator `toml:"batch,optional" doc:"A calculator, in place of batch_size."`
	MicroBatchSize int64                   `toml:"micro_batch_size,optional" validate:"gte=1" doc:"With batch_size: the samples of one forward pass on one rank. Without it, a rank takes its whole share at once."`
	SeqLength      int64                   `toml:"seq_length,optional" validate:"gte=1" doc:"The tokens of one sample."`

	EpochSamples int64 `toml:"epoch_samples,optional" validate:"gte=1" doc:"The length of an epoch in samples."`
	EpochSteps   int64 `toml:"epoch_steps,optional" validate:"gte=1" doc:"The length of an epoch in steps, in place of epoch_samples."`

	Changes []ChangeV1 `toml:"changes,optional" doc:"Later batch sizes and sequence lengths, in the order in which they happen."`
}

// ChangeV1 is a new batch size, a new sequence length or both, which hold from a point on.
type ChangeV1 struct {
	PointParams
	BatchSize int64 `toml:"batch_size,optional" validate:"gte=1" doc:"The new batch size."`
	SeqLength int64 `toml:"seq_length,optional" validate:"gte=1" doc:"The new sequence length."`
}

// V1 is a run. Rounding up is what OLMo-core does, and rounding down what Megatron-LM does.
var V1 = registry.Register(Registry, "run.v1", "A run's length, in any unit, with the batch sizes that lead there.",
	newRun, registry.Pure(),
	registry.Example("tokens = 2e9\nbatch_size = 512\nseq_length = 2048"))

// Validate checks the parameters that exclude or need each other.
func (p V1Params) Validate() error {
	if err := checkOneLength(p.lengths()); err != nil {
		return err
	}
	switch {
	case p.EpochSamples > 0 && p.EpochSteps > 0:
		return registry.ParamErrorf("epoch_steps", "give only one of epoch_samples and epoch_steps")
	case p.Batch != nil && p.BatchSize != nil:
		return registry.ParamErrorf("batch", "give only one of batch_size and batch")
	case p.Batch != nil && p.MicroBatchSize > 0:
		return registry.ParamErrorf("micro_batch_size", "it goes with batch_size; the calculator in batch has its own")
	}
	return nil
}

func checkOneLength(lengths []Point) error {
	switch {
	case len(lengths) == 0:
		return registry.ParamErrorf("steps", "the run needs a length: one of steps, samples, tokens and epochs")
	case len(lengths) > 1:
		return registry.ParamErrorf(string(lengths[1].Unit), "a run has exactly one length, but this has both %s and %s; "+
			`to unset an inherited one, write %[1]s = "${null}"`, lengths[0].Unit, lengths[1].Unit)
	}
	return nil
}

func (p V1Params) lengths() []Point { return givenLengths(p.Steps, p.Samples, p.Tokens, p.Epochs) }

// givenLengths returns each length that is not 0.
func givenLengths(steps int64, samples, tokens, epochs float64) []Point {
	all := []Point{{Steps, float64(steps)}, {Samples, samples}, {Tokens, tokens}, {Epochs, epochs}}
	return slices.DeleteFunc(all, func(length Point) bool { return length.Count == 0 })
}

// Validate checks that the change has one point, and changes something.
func (c ChangeV1) Validate() error {
	if _, err := c.Point(); err != nil {
		return err
	}
	if c.BatchSize == 0 && c.SeqLength == 0 {
		return errors.New("it needs a new batch_size, a new seq_length or both")
	}
	return nil
}

func newRun(p V1Params) (*Run, error) {
	sizes, err := p.sizer()
	if err != nil {
		return nil, err
	}
	r := &Run{p: p, timeline: newTimeline(sizes, p.SeqLength)}
	for i, change := range p.Changes {
		if err := r.addChange(change); err != nil {
			return nil, registry.ParamErrorf(fmt.Sprint("changes.", i), "%w", err)
		}
	}
	length := p.lengths()[0]
	r.steps, err = r.stepsOf(length)
	if err == nil && r.Knows(Samples) {
		_, err = r.Samples(r.steps) // The counts must not overflow on the way to the end.
	}
	if err != nil {
		return nil, registry.ParamErrorf(string(length.Unit), "%w", err)
	}
	return r, nil
}

// sizer returns what gives the batch sizes until a change sets one.
func (p V1Params) sizer() (sizer, error) {
	switch {
	case p.Batch != nil && described.IsSet(p.Batch, "decrease_batch_size_if_needed"):
		return nil, registry.ParamErrorf("batch.decrease_batch_size_if_needed", "%w", errDecreases)
	case p.Batch != nil:
		return calculatorSizer{p.Batch}, nil
	case registry.HasState(p.BatchSize):
		return nil, registry.ParamErrorf("batch_size", "the schedule must be stateless, so that the run's length is known, but a part of it follows scores")
	case p.BatchSize != nil:
		return scheduleSizer{p.BatchSize}, nil
	}
	return fixedSizer(0), nil
}

func (r *Run) addChange(change ChangeV1) error {
	switch {
	case change.BatchSize > 0 && r.p.Batch != nil:
		return errors.New("with batch, only seq_length may change")
	case change.BatchSize > 0 && r.p.BatchSize == nil:
		return fmt.Errorf("it changes batch_size, but %w", &unknownCount{Samples, "batch_size"})
	case change.SeqLength > 0 && r.p.SeqLength == 0:
		return fmt.Errorf("it changes seq_length, but %w", &unknownCount{Tokens, "seq_length"})
	}
	point, err := change.Point()
	if err != nil {
		return err
	}
	step, err := r.StepAt(point)
	if err != nil {
		return err
	}
	if previous := r.timeline.lastChange(); step < previous {
		return fmt.Errorf("the changes are out of order: this one, at %v, would happen at step %d, before the previous one at step %d",
			point, step, previous)
	}
	r.timeline.addChange(step, Batch{Size: change.BatchSize, SeqLength: change.SeqLength})
	return nil
}

// stepsOf returns the steps of a run of the given length.
func (r *Run) stepsOf(length Point) (int64, error) {
	if length.Unit == Steps {
		return r.p.Steps, nil
	}
	if r.p.Round == "up" {
		return r.StepAt(length)
	}
	unit, count, err := r.wholeCount(length, math.Floor)
	if err != nil {
		return 0, err
	}
	// The last step that does not pass the count is the one before the first that does.
	past, err := r.firstStepWith(unit, count+1)
	if err == nil && past <= 1 {
		err = fmt.Errorf(`with round = "down" the run has no steps, since its first step passes %v`, length)
	}
	return past - 1, err
}
