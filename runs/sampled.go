package runs

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

// SampledV1Params are the parameters of [SampledV1]. A zero stands for a length that is not given.
type SampledV1Params struct {
	Data           samplers.Dataset `toml:"data" doc:"The sizes of the samples, or a number for so many samples of size 1."`
	Sampler        samplers.Sampler `toml:"sampler" doc:"What cuts the data into batches."`
	BatchesPerStep int              `toml:"batches_per_step" default:"1" validate:"gte=1,lte=16777216" doc:"The sampler's batches in one optimizer step, over all ranks. The number of ranks must divide it."`

	Epochs  float64 `toml:"epochs,optional" validate:"finite,gt=0" doc:"The run's length in epochs. Exactly one of the four lengths is given."`
	Steps   int64   `toml:"steps,optional" validate:"gte=1" doc:"The run's length in steps."`
	Samples float64 `toml:"samples,optional" validate:"finite,gt=0" doc:"The run's length in samples, with repeats."`
	Tokens  float64 `toml:"tokens,optional" validate:"finite,gt=0" doc:"The run's length as the sum of the samples' first sizes, without padding."`

	Skips []SkipV1 `toml:"skips,optional" doc:"Steps at which the job passes over the batches of some steps, as after a loss spike."`
}

// SkipV1 is one of the skips of a sampled run or a mixture. From the step At on, each step gets the data that would have come
// Steps steps later. The run's length and all its counts stay as they are.
type SkipV1 = mixing.Skip

// SampledV1 is a run whose steps are a sampler's real batches, and the same on any number of ranks. Building it reads the data.
var SampledV1 = registry.Register(Registry, "sampled.v1", "A run that counts its steps from a sampler's real batches.",
	newSampled, registry.Pure(),
	registry.Example(`data = 50_000
sampler = { "@samplers" = "random.v1", batch_size = 32 }
epochs = 3`))

// Validate checks that there is exactly one length, in a unit that the data has.
func (p SampledV1Params) Validate() error {
	if p.Epochs > 0 && hasWeights(p.Data) {
		return registry.ParamErrorf("epochs", "weighted data has no epochs; give the length in steps, samples or tokens")
	}
	return checkOneLength(p.lengths())
}

func (p SampledV1Params) lengths() []Point {
	return givenLengths(p.Steps, p.Samples, p.Tokens, p.Epochs)
}

// sampled is the part of a [Run] that only [SampledV1] has.
//
// The sampler lays out one epoch, or one round of weighted data, at a time. Both are called epochs here. An epoch is
// some rows, each of which has a batch for each rank that it was laid out for. A step takes one row or, where a round is
// laid out for a single rank, batches_per_step rows.
type sampled struct {
	p SampledV1Params
	// steps is 0 while the length needs data that has not been read.
	steps int64

	// The other fields are set when the data is read.
	layOut func(epoch int) (layout, error)
	// prepared is the sampler on all the data, or on the first source that is drawn.
	prepared    func() (*samplers.Prepared, error)
	rowsPerStep int64
	areEqual    bool
	// batcher is nil unless the data has weights.
	batcher *batcher
	// uniform is nil unless the sampler has a fixed batch size. It spares laying the epochs out for the tally.
	uniform *uniformEpochs
	tally   *tally
	layouts recentLayouts
}

// layout is an epoch's batches. With weighted data they hold places in positions.
type layout struct {
	*samplers.Plan
	positions []int32
}

func (l layout) batch(row, rank int) []int {
	batch := l.OfRank(rank).Batch(row)
	if l.positions != nil {
		for i, place := range batch {
			batch[i] = int(l.positions[place])
		}
	}
	return batch
}

// epochCounter converts between the rows of a sampled run, which it calls steps, and its other counts. It is safe for concurrent use.
type epochCounter interface {
	// count returns the samples, the tokens or the whole epochs before a step.
	count(unit Unit, step int64) (int64, error)
	// firstStepWith is the inverse of count. With Epochs it gives the step at which an epoch starts.
	firstStepWith(unit Unit, count int64) (int64, error)
}

func newSampled(p SampledV1Params) (*Run, error) {
	r := &Run{sampled: &sampled{p: p, steps: p.Steps}}
	if isAtHand(p.Data) {
		return r, r.ReadData(context.Background())
	}
	return r, nil
}

// IsSampled reports whether the run is one of [SampledV1].
func (r *Run) IsSampled() bool { return r.sampled != nil }

// NeedsData implements [registry.DataReader]. It is false for any run that a program gets.
func (r *Run) NeedsData() bool { return r.IsSampled() && r.sampled.tally == nil }

// ReadData implements [registry.DataReader]. It reads the sizes, and counts the run's steps.
func (r *Run) ReadData(ctx context.Context) (err error) {
	if !r.NeedsData() {
		return nil
	}
	defer memory.Catch(&err)
	s := r.sampled
	read := s.readPlain
	if hasWeights(s.p.Data) {
		read = s.readWeighted
	}
	if err := read(ctx); err != nil {
		return err
	}
	length := s.p.lengths()[0]
	if err := r.findEnd(length); err != nil {
		return registry.ParamErrorf(string(length.Unit), "%w", err)
	}
	return nil
}

func (s *sampled) readPlain(ctx context.Context) error {
	sizes, err := sizesOf(ctx, s.p.Data)
	if err != nil {
		return registry.ParamErrorf("data", "%w", err)
	}
	s.layOut = func(epoch int) (layout, error) {
		prepared, err := s.prepared()
		if err != nil {
			return layout{}, err
		}
		plan, err := prepared.Plan(samplers.Position{Epoch: epoch, WorldSize: s.p.BatchesPerStep})
		return layout{Plan: plan}, err
	}
	s.areEqual = sizes.AreEqual()
	return s.startCounting(ctx, sizes, sizes.Len(), s.p.BatchesPerStep)
}

func (s *sampled) readWeighted(ctx context.Context) error {
	p, err := readPool(ctx, s.p.Data, s.p.Sampler)
	if err != nil {
		return registry.ParamErrorf("data", "%w", err)
	}
	if s.batcher, err = newBatcher(context.WithoutCancel(ctx), p, s.p.BatchesPerStep); err != nil {
		return registry.ParamErrorf("sampler", "%w", err)
	}
	s.layOut, s.areEqual = s.batcher.layOut, p.sizes == nil
	return s.startCounting(ctx, p.firstDrawn().sizes, s.batcher.stream.Size(), s.batcher.width)
}

// startCounting takes the number of samples in an epoch, and that of the ranks for which it is laid out.
func (s *sampled) startCounting(ctx context.Context, sizes *samplers.Sizes, samples, ranks int) (err error) {
	s.prepared = sync.OnceValues(func() (*samplers.Prepared, error) {
		return samplers.Prepare(context.WithoutCancel(ctx), s.p.Sampler, sizes)
	})
	s.rowsPerStep = int64(s.p.BatchesPerStep / ranks)
	// Each of those ranks gets a sample in every epoch, if only a repeat.
	s.tally = newTally(s.layOut, max(samples, ranks))
	if s.uniform, err = uniformEpochsOf(s.p.Sampler, samples, int64(ranks)); err == nil && s.uniform == nil {
		_, err = s.tally.firstStepWith(Epochs, 1)
	}
	if err != nil {
		return registry.ParamErrorf("sampler", "%w", err)
	}
	return nil
}

// findEnd counts the epochs up to the run's end, so that no job meets an epoch that cannot be laid out.
func (r *Run) findEnd(length Point) (err error) {
	s := r.sampled
	if length.Unit != Steps {
		if s.steps, err = r.StepAt(length); err != nil {
			return err
		}
	}
	end := s.dataStep(s.steps-1) + 1
	if _, err := s.count(Samples, end); err != nil {
		return err
	}
	epochs, err := s.count(Epochs, end)
	s.tally.endRunAfter(epochs)
	return err
}

// dataStep returns the step of the run without skips whose data a step gets.
func (s *sampled) dataStep(step int64) int64 {
	lead := mixing.Skips(s.p.Skips).Lead(step)
	return min(step, math.MaxInt64-1-lead) + lead
}

// counter returns the quickest way to count a unit.
func (s *sampled) counter(unit Unit) (epochCounter, error) {
	switch {
	case s.tally == nil:
		return nil, registry.ErrNeedsData
	case s.uniform != nil && (unit != Tokens || s.areEqual):
		return s.uniform, nil
	}
	return s.tally, nil
}

func (s *sampled) count(unit Unit, step int64) (int64, error) {
	counter, err := s.counter(unit)
	if err != nil {
		return 0, err
	}
	if step > math.MaxInt64/s.rowsPerStep {
		return 0, overflow(unit)
	}
	return counter.count(unit, step*s.rowsPerStep)
}

func (s *sampled) firstStepWith(unit Unit, count int64) (int64, error) {
	counter, err := s.counter(unit)
	if err != nil {
		return 0, err
	}
	row, err := counter.firstStepWith(unit, count)
	return stepcount.ToReach(row, 0, s.rowsPerStep), err
}

// epochOf returns the epoch that a row is in, and the row at which that starts.
func (s *sampled) epochOf(row int64) (epoch, start int64, err error) {
	if row < 0 {
		return 0, 0, stepcount.NegativeError(row)
	}
	counter, err := s.counter(Epochs)
	if err != nil {
		return 0, 0, err
	}
	if epoch, err = counter.count(Epochs, row); err != nil {
		return 0, 0, err
	}
	start, err = counter.firstStepWith(Epochs, epoch)
	return epoch, start, err
}

func (s *sampled) epochsAt(step int64) (float64, error) {
	epoch, start, err := s.epochOf(step)
	if err != nil || step == start {
		return float64(epoch), err
	}
	end, err := s.firstStepWith(Epochs, epoch+1)
	return float64(epoch) + float64(step-start)/float64(end-start), err
}

// stepAtEpochs takes a fraction of an epoch as that share of its steps, rounded up.
func (s *sampled) stepAtEpochs(epochs float64) (int64, error) {
	epoch, fits := whole(epochs, math.Floor)
	if !fits {
		return 0, overflow(Epochs)
	}
	start, err := s.firstStepWith(Epochs, epoch)
	if begun, _ := whole(epochs, math.Ceil); err != nil || begun == epoch {
		return start, err
	}
	end, err := s.firstStepWith(Epochs, epoch+1)
	if err != nil {
		return 0, err
	}
	// Taking the whole epochs off first would magnify the rounding error of a number such as 99.1.
	steps, _ := whole(float64(epochs*float64(end-start)), math.Ceil)
	return start + steps - epoch*(end-start), nil
}

func (s *sampled) batch(step int64) (Batch, error) {
	before, errBefore := s.count(Samples, step)
	after, errAfter := s.count(Samples, nextCount(step))
	return Batch{Size: after - before}, cmp.Or(errBefore, errAfter)
}

// uniformEpochs is the [epochCounter] of a sampler with a fixed batch size. Its tokens are those of samples of size 1.
type uniformEpochs struct {
	// steps and samples are those of one epoch. Each step but an epoch's last has perStep samples.
	steps, samples, perStep int64
}

// uniformEpochsOf returns nil unless the sampler has a fixed batch size.
func uniformEpochsOf(sampler samplers.Sampler, samples int, ranks int64) (*uniformEpochs, error) {
	batchSize, dropsShort := fixedBatchSize(sampler)
	if batchSize < 1 {
		return nil, nil
	}
	size := int64(batchSize)
	perRank := stepcount.ToReach(int64(samples), 0, ranks)
	if dropsShort {
		perRank -= perRank % size
	}
	if perRank == 0 {
		return nil, emptyEpoch(0)
	}
	return &uniformEpochs{steps: stepcount.ToReach(perRank, 0, size), samples: perRank * ranks, perStep: size * ranks}, nil
}

func emptyEpoch(epoch int) error {
	return fmt.Errorf("epoch %d has no steps, since the sampler drops every sample; make the batches smaller, or lower batches_per_step", epoch)
}

func (u *uniformEpochs) count(unit Unit, step int64) (int64, error) {
	epochs := step / u.steps
	switch {
	case unit == Epochs:
		return epochs, nil
	case epochs >= math.MaxInt64/u.samples:
		return 0, overflow(unit)
	}
	return epochs*u.samples + step%u.steps*u.perStep, nil
}

func (u *uniformEpochs) firstStepWith(unit Unit, count int64) (int64, error) {
	if unit != Epochs {
		return count/u.samples*u.steps + stepcount.ToReach(count%u.samples, 0, u.perStep), nil
	}
	if count > math.MaxInt64/u.steps {
		return 0, overflow(Steps)
	}
	return count * u.steps, nil
}
