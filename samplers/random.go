package samplers

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/numeric/rng"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// RandomV1Params are the parameters of [RandomV1].
type RandomV1Params struct {
	BatchSize schedules.Schedule `toml:"batch_size" validate:"whole,gte=1" doc:"Samples in a batch of one rank: a number, or a stateless schedule of the rank's batch number across epochs, floored and at least 1."`
	Shuffle   bool               `toml:"shuffle" default:"true" doc:"Without it, samples keep the data's order."`
	DropLast  bool               `toml:"drop_last" default:"false" doc:"Drop a last batch that is short."`
	Seed      int64              `toml:"seed" default:"0" validate:"gte=0,lte=4294967295" doc:"Added to the epoch to seed its shuffle."`
}

// RandomV1 is torch's DistributedSampler under BatchSampler. DropLast is that of the BatchSampler.
// A batch-size schedule goes on from the batches that a cursor has counted. A plan that is made
// without that count takes the earlier epochs to have run on the same number of ranks.
var RandomV1 = registry.Register(Registry, "random.v1", "Samples in random order, in batches whose size can follow a schedule.",
	newRandom, registry.Pure(),
	registry.Example("batch_size = 32"))

type random struct {
	p RandomV1Params
	// continuesAt is the schedule's first step if the sampler lays out only the rest of an epoch, and otherwise nil.
	continuesAt *int64
}

func newRandom(p RandomV1Params) (Sampler, error) {
	if registry.HasState(p.BatchSize) {
		return nil, registry.ParamErrorf("batch_size",
			"the schedule must be stateless, so that every rank can plan alone, but a part of it follows scores")
	}
	return &random{p: p}, nil
}

func (s *random) Params() any { return s.p }

func (s *random) RankChangeWarning() string {
	if neverChanges(s.p.BatchSize) {
		return ""
	}
	return "the schedule of batch_size may jump in the next epoch, " +
		"because random.v1 counts the batches of all earlier epochs as if they had run on the new number of ranks"
}

func (s *random) FixedBatchSize() (int, bool) {
	size, err := s.p.BatchSize.At(schedules.Progress{})
	if err != nil || math.IsNaN(size) || !neverChanges(s.p.BatchSize) {
		return 0, false
	}
	return int(min(max(size, 1), maxSamples)), s.p.DropLast
}

// neverChanges reports whether a schedule is known to have one value at every step.
func neverChanges(s schedules.Schedule) bool {
	piecewise, ok := s.(schedules.Piecewise)
	return ok && piecewise.HoldsUntil(0) == math.MaxInt64
}

func (s *random) Prepare(_ context.Context, sizes *Sizes) (Planner, error) {
	return &randomPlanner{RandomV1Params: s.p, count: sizes.Len(), continuesAt: s.continuesAt}, nil
}

type randomPlanner struct {
	RandomV1Params
	count       int
	continuesAt *int64

	mu sync.Mutex
	// firstSteps has the schedule's step at the start of each epoch so far, on worldSize ranks.
	firstSteps []int64
	worldSize  int
}

func (p *randomPlanner) Layout(epoch Epoch) (Layout, error) {
	seed, err := epochSeed(p.Seed, epoch)
	if err != nil {
		return Layout{}, err
	}
	firstStep, err := p.startOf(epoch)
	if err != nil {
		return Layout{}, err
	}
	// The order is the largest slice, so an epoch that cannot fit the memory fails here at once.
	samples := padded{worldSize: epoch.WorldSize}
	if p.Shuffle {
		samples.order = rng.TorchPermutation(p.count, seed)
	} else {
		samples.order = rng.Identity(p.count)
	}
	starts, err := p.cut(nil, firstStep, epoch.WorldSize)
	if err != nil {
		return Layout{}, err
	}
	return samples.strided(len(starts)-1, func(step int) int { return int(starts[step]) }), nil
}

func (p *randomPlanner) BatchesBefore(epoch Epoch) (int64, bool, error) {
	count, err := p.startOf(epoch)
	return count, !neverChanges(p.BatchSize), err
}

// Continue lets the schedule of the batch size go on from where the run stands.
func (p *randomPlanner) Continue(epoch Epoch, taken int) (Sampler, error) {
	step, err := p.startOf(epoch)
	if err != nil {
		return nil, err
	}
	return &random{p: p.RandomV1Params, continuesAt: new(step + int64(taken))}, nil
}

// cut appends where each batch of an epoch starts among a rank's samples, and then where the last one ends.
func (p *randomPlanner) cut(starts []int32, step int64, worldSize int) ([]int32, error) {
	perRank := ceilDiv(p.count, worldSize)
	starts = append(starts, 0)
	for used := 0; used < perRank; step++ {
		size, err := p.BatchSize.At(schedules.Progress{Step: step})
		if err == nil && math.IsNaN(size) {
			err = errors.New("the value is NaN")
		}
		if err != nil {
			return nil, fmt.Errorf("batch_size: %w", err)
		}
		used += int(min(max(size, 1), maxSamples+1))
		if used > perRank && p.DropLast {
			break
		}
		starts = memory.Append(starts, int32(min(used, perRank)))
	}
	return starts, nil
}

// startOf returns the schedule's step at the start of an epoch, which is the number of batches in all earlier epochs.
func (p *randomPlanner) startOf(epoch Epoch) (step int64, err error) {
	if p.continuesAt != nil {
		return *p.continuesAt, nil
	}
	if neverChanges(p.BatchSize) {
		return 0, nil // The size never changes, so any step will do.
	}
	if epoch.BatchesBefore > 0 {
		return epoch.BatchesBefore, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.worldSize != epoch.WorldSize {
		p.worldSize = epoch.WorldSize
		p.firstSteps = []int64{0}
	}
	const (
		mostSteps = 1 << 28 // some seconds of counting
		mostKept  = 1 << 20
	)
	number := min(epoch.Number, len(p.firstSteps)-1)
	step = p.firstSteps[number]
	var starts []int32
	for ; number < epoch.Number && step <= mostSteps; number++ {
		starts, err = p.cut(starts[:0], step, epoch.WorldSize)
		if err != nil {
			return 0, err
		}
		if len(starts) == 1 {
			break // The step has not moved, so every later epoch is empty too.
		}
		step += int64(len(starts) - 1)
		if len(p.firstSteps) < mostKept {
			p.firstSteps = append(p.firstSteps, step)
		}
	}
	if step > mostSteps {
		return 0, fmt.Errorf("batch_size: epoch %d starts past the limit of %d batches", epoch.Number, mostSteps)
	}
	return step, nil
}

func (s *random) Lint(pass *registry.Pass) {
	if !s.p.Shuffle && s.p.Seed != 0 {
		overruled(pass, "seed", s.p.Seed, "shuffle is false")
	}
	schedules.LintBatchSize(pass, "batch_size", s.p.BatchSize)
}
