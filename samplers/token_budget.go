package samplers

import (
	"context"
	"slices"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/numeric/bysize"
	"github.com/regimen/regimen/internal/numeric/rng"
	"github.com/regimen/regimen/registry"
)

// TokenBudgetV1Params are the parameters of [TokenBudgetV1].
type TokenBudgetV1Params struct {
	MaxTokens    float64 `toml:"max_tokens" validate:"finite,gt=0" doc:"The most that a batch's count times its longest size may be, in the data's own unit."`
	MaxBatchSize *int    `toml:"max_batch_size" validate:"gte=1" doc:"The most samples in a batch."`
	Oversize     string  `toml:"oversize" default:"error" validate:"oneof=error skip alone" doc:"What becomes of a sample that is over the budget by itself."`
	Seed         int64   `toml:"seed" default:"0" doc:"Hashed with the epoch to seed it."`
}

// TokenBudgetV1 fills a budget of padded size. Every sample is used once an epoch,
// batches differ between epochs, and the ranks get like work at each step.
var TokenBudgetV1 = registry.Register(Registry, "token_budget.v1", "Batches of like sizes that fill a budget, padding included.",
	newTokenBudget, registry.Pure(),
	registry.Example("max_tokens = 4096"))

type tokenBudget struct{ p TokenBudgetV1Params }

func newTokenBudget(p TokenBudgetV1Params) (Sampler, error) { return &tokenBudget{p}, nil }

func (s *tokenBudget) Params() any { return s.p }

func (s *tokenBudget) Prepare(_ context.Context, sizes *Sizes) (Planner, error) {
	kept, dropped, err := withinBudget(sizes, s.p.MaxTokens, s.p.Oversize)
	if err != nil {
		return nil, err
	}
	p := &tokenBudgetPlanner{
		TokenBudgetV1Params: s.p, maxCount: sizes.Len(), sizes: sizes, kept: kept, dropped: dropped,
	}
	if s.p.MaxBatchSize != nil {
		p.maxCount = *s.p.MaxBatchSize
	}
	return p, nil
}

type tokenBudgetPlanner struct {
	TokenBudgetV1Params
	maxCount int
	sizes    *Sizes
	kept     []int32
	dropped  []Group
}

func (p *tokenBudgetPlanner) TooLarge() []int { return samplesIn(p.dropped) }

func (p *tokenBudgetPlanner) Layout(epoch Epoch) (Layout, error) {
	random := rng.NewOwn(p.Seed, epoch.Number)
	g := &grouping{samples: p.roughlySorted(random), work: p.paddedSize}
	sizes := memory.Make[float64](len(g.samples))
	for i, sample := range g.samples {
		sizes[i] = p.sizes.first(int(sample))
	}
	// The full budget decides how many steps there are. The lowest budget
	// that needs no more steps then spreads the samples evenly over them.
	fewest := p.count(sizes, p.MaxTokens, len(sizes))
	allowed := ceilDiv(fewest, epoch.WorldSize) * epoch.WorldSize
	budget := p.lowestBudget(sizes, fewest, allowed)
	g.reserve(allowed)
	for start := 0; start < len(sizes); {
		end := start + p.fit(sizes[start:], budget)
		g.addBatch(newStretch(start, end), slices.Max(sizes[start:end])*float64(end-start))
		start = end
	}
	return g.layout(epoch.WorldSize, random, p.dropped), nil
}

// lowestBudget finds by bisection about the lowest budget that makes no more batches than are allowed.
// The full budget makes the fewest.
func (p *tokenBudgetPlanner) lowestBudget(sizes []float64, fewest, allowed int) float64 {
	const halvings = 12
	// A lower budget never makes fewer batches, so each count also settles all the budgets on one side of it.
	knownTooLow, knownEnough := -1.0, p.MaxTokens
	isTooLow := func(budget float64) bool {
		if knownTooLow < budget && budget < knownEnough {
			if p.count(sizes, budget, allowed+1) > allowed {
				knownTooLow = budget
			} else {
				knownEnough = budget
			}
		}
		return budget <= knownTooLow
	}
	// Few batches of many are spare, so the answer is usually just below the full budget.
	// Trying there first saves the bisection most of its counts.
	for cut := 4 * float64(allowed+1-fewest) / float64(allowed); cut < 0.25; cut *= 4 {
		if isTooLow(p.MaxTokens * (1 - cut)) {
			break
		}
	}
	low, high := 0.0, p.MaxTokens
	for range halvings {
		middle := (low + high) / 2
		if isTooLow(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// roughlySorted orders the samples from long to short, with enough noise to make other
// batches each epoch: by size where sizes lie close, and by place where they lie far apart.
func (p *tokenBudgetPlanner) roughlySorted(random *rng.Own) []int32 {
	const jitter = 0.008
	noise := random.Noise()
	samples := bysize.Ascending(len(p.kept), func(i int) float64 {
		return p.sizes.first(int(p.kept[i])) * (1 + float64(jitter*noise(i)))
	})
	for i, place := range samples {
		samples[i] = p.kept[place]
	}
	slices.Reverse(samples)
	for i := 1; i < len(samples); {
		// Half of the samples swap with themselves, which is faster than a branch that cannot be predicted.
		back := 1 - random.Below(2)
		samples[i-back], samples[i] = samples[i], samples[i-back]
		i += 1 + back // No sample moves by more than one place.
	}
	return samples
}

// count returns how many batches a budget makes, but stops counting once it has reached most.
func (p *tokenBudgetPlanner) count(sizes []float64, budget float64, most int) (batches int) {
	for len(sizes) > 0 && batches < most {
		sizes = sizes[p.fit(sizes, budget):]
		batches++
	}
	return batches
}

// fit returns how many of the first sizes a batch takes, which is at least one.
func (p *tokenBudgetPlanner) fit(sizes []float64, budget float64) int {
	taken := 1
	longest := sizes[0]
	for ; taken < min(len(sizes), p.maxCount); taken++ {
		if sizes[taken] > longest {
			longest = sizes[taken]
		}
		if longest*float64(taken+1) > budget {
			break
		}
	}
	return taken
}

func (p *tokenBudgetPlanner) paddedSize(samples []int32) float64 {
	var longest float64
	for _, sample := range samples {
		longest = max(longest, p.sizes.first(int(sample)))
	}
	return longest * float64(len(samples))
}
