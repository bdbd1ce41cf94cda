package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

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
}

// SampledV1 is a run whose steps are a sampler's real batches, and the same on any number of ranks. Building it reads the data.
var SampledV1 = registry.Register(Registry, "sampled.v1", "A run that counts its steps from a sampler's real batches.",
	newSampled, registry.Pure(),
	registry.Example(`data = 50_000
sampler = { "@samplers" = "random.v1", batch_size = 32 }
epochs = 3`))

// Validate checks that there is exactly one length.
func (p SampledV1Params) Validate() error { return checkOneLength(p.lengths()) }

func (p SampledV1Params) lengths() []Point {
	return givenLengths(p.Steps, p.Samples, p.Tokens, p.Epochs)
}

// sampled is the part of a [Run] that only [SampledV1] has.
type sampled struct {
	p SampledV1Params
	// steps is 0 while the length needs data that has not been read.
	steps int64

	// The other fields are set when the data is read.
	sizes    *samplers.Sizes
	prepared func() (*samplers.Prepared, error)
	// uniform is nil unless the sampler has a fixed batch size. It spares laying the epochs out for the tally.
	uniform *uniformEpochs
	tally   *tally
	plans   recentPlans
}

// epochCounter converts between the steps of a sampled run and its other counts. It is safe for concurrent use.
type epochCounter interface {
	// count returns the samples, the tokens or the whole epochs before a step.
	count(unit Unit, step int64) (int64, error)
	// firstStepWith is the inverse of count. With Epochs it gives the step at which an epoch starts.
	firstStepWith(unit Unit, count int64) (int64, error)
}

func newSampled(p SampledV1Params) (*Run, error) {
	r := &Run{sampled: &sampled{p: p, steps: p.Steps}}
	if _, isAtHand := p.Data.(*samplers.Sizes); isAtHand {
		return r, r.ReadData(context.Background())
	}
	return r, nil
}

// IsSampled reports whether the run is one of [SampledV1].
func (r *Run) IsSampled() bool { return r.sampled != nil }

// NeedsData implements [registry.DataReader]. It is false for any run that a program gets.
func (r *Run) NeedsData() bool { return r.IsSampled() && r.sampled.sizes == nil }

// ReadData implements [registry.DataReader]. It reads the sizes, and counts the run's steps.
func (r *Run) ReadData(ctx context.Context) (err error) {
	if !r.NeedsData() {
		return nil
	}
	s := r.sampled
	sizes, err := s.p.Data.Sizes(ctx)
	if err == nil && sizes == nil {
		err = errors.New("the dataset has no samples")
	}
	if err != nil {
		return registry.ParamErrorf("data", "%w", err)
	}
	s.sizes = sizes
	s.prepared = sync.OnceValues(func() (*samplers.Prepared, error) {
		return samplers.Prepare(context.WithoutCancel(ctx), s.p.Sampler, sizes)
	})
	// Each planned rank gets a sample in every epoch, if only a repeat.
	s.tally = newTally(s.plan, max(sizes.Len(), s.p.BatchesPerStep))
	if s.uniform, err = uniformEpochsOf(s.p, sizes.Len()); err == nil && s.uniform == nil {
		_, err = s.tally.firstStepWith(Epochs, 1)
	}
	if err != nil {
		return registry.ParamErrorf("sampler", "%w", err)
	}
	length := s.p.lengths()[0]
	if err := r.findEnd(length); err != nil {
		return registry.ParamErrorf(string(length.Unit), "%w", err)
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
	if _, err := s.count(Samples, s.steps); err != nil {
		return err
	}
	epochs, err := s.count(Epochs, s.steps)
	s.tally.endRunAfter(epochs)
	return err
}

// plan lays out an epoch for the planned ranks.
func (s *sampled) plan(epoch int) (*samplers.Plan, error) {
	prepared, err := s.prepared()
	if err != nil {
		return nil, err
	}
	return prepared.Plan(samplers.Position{Epoch: epoch, WorldSize: s.p.BatchesPerStep})
}

// counter returns the quickest way to count a unit.
func (s *sampled) counter(unit Unit) (epochCounter, error) {
	switch {
	case s.sizes == nil:
		return nil, registry.ErrNeedsData
	case s.uniform != nil && (unit != Tokens || s.sizes.AreEqual()):
		return s.uniform, nil
	}
	return s.tally, nil
}

func (s *sampled) count(unit Unit, step int64) (int64, error) {
	counter, err := s.counter(unit)
	if err != nil {
		return 0, err
	}
	return counter.count(unit, step)
}

func (s *sampled) firstStepWith(unit Unit, count int64) (int64, error) {
	counter, err := s.counter(unit)
	if err != nil {
		return 0, err
	}
	return counter.firstStepWith(unit, count)
}

// epochOf returns the epoch that a step is in, and the step at which that starts.
func (s *sampled) epochOf(step int64) (epoch, start int64, err error) {
	if step < 0 {
		return 0, 0, stepcount.NegativeError(step)
	}
	if epoch, err = s.count(Epochs, step); err != nil {
		return 0, 0, err
	}
	start, err = s.firstStepWith(Epochs, epoch)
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
func uniformEpochsOf(p SampledV1Params, samples int) (*uniformEpochs, error) {
	fixed, ok := p.Sampler.(samplers.FixedSize)
	if !ok {
		return nil, nil
	}
	batchSize, dropsShort := fixed.FixedBatchSize()
	if batchSize < 1 {
		return nil, nil
	}
	size, ranks := int64(batchSize), int64(p.BatchesPerStep)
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
