package runs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules/microbatches"
)

// Run is the timeline of a training run. It is safe for concurrent use.
//
// The time that a method takes grows with the number of times that the batch changes, and not with the number
// of steps. Where a batch size does not tell how long it holds, each step counts as a change.
// A method fails if it would have to go through more than ten million changes.
//
// The zero Run is not usable; build one from a config, or with [V1] or [SampledV1].
type Run struct {
	p        V1Params
	steps    int64
	timeline *timeline
	// sampled is set, in place of the other fields, in a run of [SampledV1].
	sampled *sampled
}

// Batch is what one step consumes, over all ranks. A field is 0 if the run does not tell it.
type Batch struct {
	// Size is the number of samples.
	Size int64
	// SeqLength is the number of tokens in each sample.
	SeqLength int64
}

// Params implements [registry.Described]. Its type depends on the component that built the run, so check any type assertion.
func (r *Run) Params() any {
	if r.IsSampled() {
		return r.sampled.p
	}
	return r.p
}

// Steps returns the run's length. Its last step is one less.
//
// While a config is linted, a sampled run may not know that. Steps then panics with [registry.ErrNeedsData], which the engine expects.
func (r *Run) Steps() int64 {
	if r.RunSteps() == 0 && r.NeedsData() {
		panic(registry.ErrNeedsData)
	}
	return r.RunSteps()
}

// RunSteps implements [registry.Timeline], through which lint and the commands learn the length.
func (r *Run) RunSteps() int64 {
	if r.IsSampled() {
		return r.sampled.steps
	}
	return r.steps
}

// Knows reports whether the run's parameters determine the count of a unit.
func (r *Run) Knows(unit Unit) bool { return r.require(unit) == nil }

// require returns an error that names the missing parameter, unless the run can count the unit.
func (r *Run) require(unit Unit) error {
	hasBatch := r.p.BatchSize != nil || r.p.Batch != nil
	switch {
	case !slices.Contains([]Unit{Steps, Samples, Tokens, Epochs}, unit):
		return fmt.Errorf("%q is no unit: those are steps, samples, tokens and epochs", unit)
	case unit == Epochs && r.IsSampled() && hasWeights(r.sampled.p.Data):
		return errors.New("the run's data has weights, so it has no epochs; count in steps, samples or tokens")
	case unit == Steps, r.IsSampled(), unit == Epochs && r.p.EpochSteps > 0:
		return nil
	case unit == Epochs && r.p.EpochSamples == 0:
		return &unknownCount{unit, "epoch_samples or epoch_steps"}
	case unit == Tokens && r.p.SeqLength == 0 && !hasBatch:
		return &unknownCount{unit, "batch_size and no seq_length"}
	case unit == Tokens && r.p.SeqLength == 0:
		return &unknownCount{unit, "seq_length"}
	case !hasBatch:
		return &unknownCount{unit, "batch_size"}
	}
	return nil
}

// Samples returns the samples that the steps before the given one consumed.
func (r *Run) Samples(step int64) (int64, error) { return r.count(Samples, step) }

// Tokens returns the tokens that the steps before the given one consumed.
func (r *Run) Tokens(step int64) (int64, error) { return r.count(Tokens, step) }

// Epochs returns the epochs, with their fraction, that the steps before the given one went through.
func (r *Run) Epochs(step int64) (float64, error) {
	if err := r.require(Epochs); err != nil {
		return 0, err
	}
	if r.IsSampled() {
		return r.sampled.epochsAt(step)
	}
	unit, perEpoch := r.epoch()
	done, err := r.count(unit, step)
	if err != nil {
		return 0, err
	}
	return float64(done) / float64(perEpoch), nil
}

// epoch returns the unit that epochs are measured in, and the length of an epoch.
func (r *Run) epoch() (unit Unit, length int64) {
	if r.p.EpochSteps > 0 {
		return Steps, r.p.EpochSteps
	}
	return Samples, r.p.EpochSamples
}

// count returns the count of a unit at a step. Of epochs it returns the whole ones.
func (r *Run) count(unit Unit, step int64) (int64, error) {
	if err := r.require(unit); err != nil {
		return 0, err
	}
	if step < 0 {
		return 0, stepcount.NegativeError(step)
	}
	switch {
	case unit == Steps:
		return step, nil
	case r.IsSampled():
		return r.sampled.count(unit, step)
	case unit == Epochs:
		unit, perEpoch := r.epoch()
		done, err := r.count(unit, step)
		return done / perEpoch, err
	}
	counts, err := r.timeline.countsAt(step)
	return counts.of(unit), err
}

// StepAt returns the step that a point belongs to: the first whose count is at or past the point.
func (r *Run) StepAt(p Point) (int64, error) {
	if r.IsSampled() && p.Unit == Epochs && p.Count >= 0 && r.Knows(Epochs) {
		return r.sampled.stepAtEpochs(p.Count)
	}
	unit, count, err := r.wholeCount(p, math.Ceil)
	if err != nil {
		return 0, err
	}
	return r.firstStepWith(unit, count)
}

// wholeCount returns a point as a whole number of steps, samples or tokens.
func (r *Run) wholeCount(p Point, round func(float64) float64) (Unit, int64, error) {
	if err := r.require(p.Unit); err != nil {
		return "", 0, err
	}
	if math.IsNaN(p.Count) || p.Count < 0 {
		return "", 0, fmt.Errorf("a point must be at least 0, but is %v", p)
	}
	unit, count := p.Unit, p.Count
	if unit == Epochs {
		var perEpoch int64
		unit, perEpoch = r.epoch()
		count = float64(count * float64(perEpoch)) // The conversion keeps arm64 from fusing this with what follows.
	}
	rounded, fits := whole(count, round)
	if !fits {
		return "", 0, overflow(unit)
	}
	return unit, rounded, nil
}

// firstStepWith returns the first step at which the count of a unit, which the run knows, is at least count.
func (r *Run) firstStepWith(unit Unit, count int64) (int64, error) {
	switch {
	case unit == Steps:
		return count, nil
	case r.IsSampled():
		return r.sampled.firstStepWith(unit, count)
	case unit == Epochs:
		unit, perEpoch := r.epoch()
		if count > math.MaxInt64/perEpoch {
			return 0, overflow(unit)
		}
		return r.firstStepWith(unit, count*perEpoch)
	}
	return r.timeline.firstStepWith(unit, count)
}

// Batch returns what a step consumes. A stage of a calculator that cannot be split over its ranks still has its own size.
func (r *Run) Batch(step int64) (Batch, error) {
	if step < 0 {
		return Batch{}, stepcount.NegativeError(step)
	}
	if r.IsSampled() {
		return r.sampled.batch(step)
	}
	s, err := r.timeline.segmentOf(step)
	return s.batch, err
}

// Split returns a step's batch as microbatches, for worldSize data-parallel ranks. If the batch cannot be split
// evenly, the error wraps a [*microbatches.IndivisibleError]. A run that has a calculator must be given that one's number of ranks.
func (r *Run) Split(step int64, worldSize int) (microbatches.Batch, error) {
	if r.IsSampled() {
		return microbatches.Batch{}, errors.New("a sampled run has no microbatches of one size: its sampler makes the batches, and a step has batches_per_step of them")
	}
	if worldSize < 1 {
		return microbatches.Batch{}, fmt.Errorf("the number of ranks must be at least 1, but is %d", worldSize)
	}
	if err := r.require(Samples); err != nil {
		return microbatches.Batch{}, err
	}
	split := r.splitBatchSize
	if r.p.Batch != nil {
		split = r.splitByCalculator
	}
	batch, err := split(step, int64(worldSize))
	if err != nil {
		return microbatches.Batch{}, fmt.Errorf("at step %d: %w", step, err)
	}
	return batch, nil
}

func (r *Run) splitBatchSize(step, worldSize int64) (microbatches.Batch, error) {
	batch, err := r.Batch(step)
	if err != nil {
		return microbatches.Batch{}, err
	}
	perRank := batch.Size / worldSize
	micro := cmp.Or(r.p.MicroBatchSize, perRank, 1)
	if batch.Size%worldSize != 0 || perRank%micro != 0 {
		return microbatches.Batch{}, &microbatches.IndivisibleError{GlobalSize: batch.Size, MicroSize: micro, DataParallelSize: worldSize}
	}
	return microbatches.Batch{
		GlobalSize:       batch.Size,
		RunningSize:      batch.Size,
		NumMicrobatches:  perRank / micro,
		MicroSize:        micro,
		DataParallelSize: worldSize,
	}, nil
}

func (r *Run) splitByCalculator(step, worldSize int64) (microbatches.Batch, error) {
	consumed, err := r.Samples(step)
	if err != nil {
		return microbatches.Batch{}, err
	}
	batch, err := r.p.Batch.At(consumed)
	if err == nil && batch.DataParallelSize != worldSize {
		err = fmt.Errorf("the run's batch has data_parallel_size = %d, but the number of ranks is %d", batch.DataParallelSize, worldSize)
	}
	return batch, err
}

func overflow(unit Unit) error {
	return fmt.Errorf("the count of %s overflows: it would pass %.3g", unit, float64(math.MaxInt64))
}
