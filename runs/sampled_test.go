package runs_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/schedules"
)

const (
	byFour   = `"random.v1", batch_size = 4`
	byBudget = `"token_budget.v1", max_tokens = 100`
)

// everySampler has each built-in sampler, for sizes up to 50.
var everySampler = []string{
	byFour,
	`"random.v1", batch_size = 3, drop_last = true`,
	`"random.v1", batch_size = { "@schedules" = "constant.v1", rate = 2.5 }`,
	`"random.v1", batch_size = { "@schedules" = "linear.v1", start = 1, stop = 9, steps = 30 }`,
	`"random.v1", batch_size = { "@schedules" = "linear.v1", start = 5, stop = 1, steps = 30 }, drop_last = true`,
	`"sortagrad.v1", batch_size = 5`,
	`"sortagrad.v1", batch_size = 3, drop_last = true, shuffle_method = "instance_shuffle"`,
	`"length_grouped.v1", batch_size = 500`,
	`"length_grouped.v1", batch_size = 2, drop_last = true`,
	`"bucket.v1", max_pixel_nums = 200, seps = [10]`,
	byBudget,
	`"token_budget.v1", max_tokens = 45, oversize = "skip"`,
	`"packed.v1", max_tokens = 100`,
}

func samplerOf(t *testing.T, text string) (sampler samplers.Sampler) {
	t.Helper()
	cfg, err := config.Parse("sampler.toml", []byte(`s = { "@samplers" = `+text+` }`))
	require.NoError(t, err)
	_, err = cfg.ResolveAt("s", &sampler)
	require.NoError(t, err)
	return sampler
}

func equalSizes(t *testing.T, count int) *samplers.Sizes {
	t.Helper()
	sizes, err := samplers.EqualSizes(count)
	require.NoError(t, err)
	return sizes
}

// randomData returns sizes in tenths, few of which a float holds exactly, and the dataset of them. It may leave some samples out.
func randomData(t *testing.T, seed uint64, hasGaps bool) (tenths []int64, _ *samplers.Sizes) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	var builder samplers.SizesBuilder
	for i := range 60 + random.IntN(60) {
		tenths = append(tenths, 1+random.Int64N(500))
		if hasGaps && i%5 == 2 {
			builder.Skip("unwanted")
		} else {
			require.NoError(t, builder.Add(float64(tenths[i])/10))
		}
	}
	data, err := builder.Build()
	require.NoError(t, err)
	return tenths, data
}

func sampledRun(t *testing.T, p runs.SampledV1Params) *runs.Run {
	t.Helper()
	p.BatchesPerStep = max(p.BatchesPerStep, 1)
	run, err := runs.SampledV1.New(p)
	require.NoError(t, err)
	return run
}

// walkedStep is a step as a training loop meets it, with the counts before it.
type walkedStep struct {
	batches         [][]int
	samples, tenths int64
	epochs          float64
}

// walk goes through the sampler's own plans.
func walk(t *testing.T, p runs.SampledV1Params, tenths []int64, epochs int) (steps []walkedStep) {
	t.Helper()
	prepared, err := samplers.Prepare(t.Context(), p.Sampler, p.Data)
	require.NoError(t, err)
	var sum walkedStep
	for epoch := range epochs {
		plans := make([]*samplers.Plan, p.BatchesPerStep)
		for rank := range plans {
			plans[rank], err = prepared.Plan(samplers.Position{Epoch: epoch, Rank: rank, WorldSize: len(plans)})
			require.NoError(t, err)
		}
		for i := range plans[0].Len() {
			step := sum
			step.epochs = float64(epoch) + float64(i)/float64(plans[0].Len())
			for _, plan := range plans {
				step.batches = append(step.batches, plan.Batch(i))
			}
			for _, index := range slices.Concat(step.batches...) {
				sum.samples++
				sum.tenths += tenths[index]
			}
			steps = append(steps, step)
		}
	}
	return steps
}

// forEachWalk calls check for each sampler on several kinds of data, with parameters that lack a length.
func forEachWalk(t *testing.T, check func(t *testing.T, p runs.SampledV1Params, steps []walkedStep)) {
	t.Helper()
	for i, text := range everySampler {
		for kind, perStep := range []int{1, 6, 4} {
			t.Run(fmt.Sprint(text, "/", perStep), func(t *testing.T) {
				tenths, data := randomData(t, uint64(3*i+kind), kind == 1)
				if kind == 2 {
					tenths, data = slices.Repeat([]int64{10}, len(tenths)), equalSizes(t, len(tenths))
				}
				p := runs.SampledV1Params{Data: data, Sampler: samplerOf(t, text), BatchesPerStep: perStep}
				check(t, p, walk(t, p, tenths, 4))
			})
		}
	}
}

func TestASampledRunHasTheSamplersBatchesOnEveryDivisorOfRanks(t *testing.T) {
	forEachWalk(t, func(t *testing.T, p runs.SampledV1Params, steps []walkedStep) {
		p.Epochs = 4
		run := sampledRun(t, p)
		for ranks := 1; ranks <= p.BatchesPerStep+1; ranks++ {
			for rank := range ranks {
				cursor, err := runs.NewCursor(run, rank, ranks)
				if p.BatchesPerStep%ranks != 0 {
					require.ErrorContains(t, err, "cannot share batches_per_step")
					continue
				}
				for _, step := range steps {
					batches, err := cursor.Next()
					require.NoError(t, err)
					require.Len(t, batches, p.BatchesPerStep/ranks)
					for i, batch := range batches {
						require.Equal(t, step.batches[rank+i*ranks], batch)
					}
				}
				_, err = cursor.Next()
				require.ErrorIs(t, err, io.EOF)
			}
		}
	})
}

// unpromising hides a sampler's fixed batch size, so that a run has to lay its epochs out.
type unpromising struct{ samplers.Sampler }

func TestSampledCountsAgreeWithAWalk(t *testing.T) {
	forEachWalk(t, func(t *testing.T, p runs.SampledV1Params, steps []walkedStep) {
		p.Epochs = 2 // The other epochs are past the run's end.
		for _, p.Sampler = range []samplers.Sampler{p.Sampler, unpromising{p.Sampler}} {
			run := sampledRun(t, p)
			for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(steps)) {
				want, step := steps[i], int64(i)
				samples, _ := run.Samples(step)
				tokens, _ := run.Tokens(step)
				epochs, _ := run.Epochs(step)
				batch, _ := run.Batch(step)
				require.Equal(t, []any{want.samples, want.tenths / 10, want.epochs, int64(len(slices.Concat(want.batches...)))},
					[]any{samples, tokens, epochs, batch.Size}, "step %d", step)
			}
		}
	})
}

func TestSampledPointsAndLengthsAgreeWithAWalk(t *testing.T) {
	forEachWalk(t, func(t *testing.T, p runs.SampledV1Params, steps []walkedStep) {
		counts := map[runs.Unit]func(walkedStep) float64{
			runs.Samples: func(s walkedStep) float64 { return float64(s.samples) },
			runs.Tokens:  func(s walkedStep) float64 { return float64(s.tenths / 10) },
			runs.Epochs:  func(s walkedStep) float64 { return s.epochs },
		}
		p.Steps = 1
		short := sampledRun(t, p)
		for unit, count := range counts {
			for i := 1; i < len(steps); i++ {
				for _, point := range []float64{count(steps[i]), math.Nextafter(count(steps[i-1]), 1e9) + 0.001} {
					want := int64(slices.IndexFunc(steps, func(s walkedStep) bool { return count(s) >= point }))
					if want < 0 {
						continue
					}
					got, err := short.StepAt(runs.Point{Unit: unit, Count: point})
					require.NoError(t, err)
					require.Equal(t, want, got, "%v %s", point, unit)
					if i%10 == 1 && point > 0 {
						long := p
						long.Steps = 0
						*map[runs.Unit]*float64{runs.Samples: &long.Samples, runs.Tokens: &long.Tokens, runs.Epochs: &long.Epochs}[unit] = point
						require.Equal(t, want, sampledRun(t, long).Steps(), "%v %s", point, unit)
					}
				}
			}
		}
	})
}

func TestASampledRunCountsForSeveralGoroutines(t *testing.T) {
	tenths, data := randomData(t, 1, false)
	p := runs.SampledV1Params{Data: data, Sampler: samplerOf(t, byBudget), BatchesPerStep: 2, Steps: 1}
	run, steps := sampledRun(t, p), walk(t, p, tenths, 6)
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			for _, i := range rand.New(rand.NewPCG(seed, 1)).Perm(len(steps)) {
				samples, _ := run.Samples(int64(i))
				batches, _ := run.Batches(int64(i), 0, 1)
				assert.Equal(t, []any{steps[i].samples, steps[i].batches}, []any{samples, batches})
			}
		})
	}
	group.Wait()
}

func parseSampled(t *testing.T, params, sampler, more string) *config.Config {
	t.Helper()
	text := fmt.Sprintf("run = { '@runs' = 'sampled.v1', %s, sampler = { '@samplers' = %s } }\n%s", params, sampler, more)
	cfg, err := config.Parse("run.toml", []byte(text))
	require.NoError(t, err)
	return cfg
}

func TestFunctionsOfASampledRun(t *testing.T) {
	// An epoch has steps of 8, 8 and 6 samples, of which one is a repeat.
	for call, want := range map[string]any{
		"steps(run)":                  int64(8),
		"samples(run)":                int64(60),
		"tokens(run)":                 int64(60),
		"epochs(run)":                 2 + 2.0/3,
		"steps(run, epochs=0)":        int64(0),
		"steps(run, epochs=0.1)":      int64(1),
		"steps(run, epochs=1e12)":     int64(3e12),
		"steps(run, samples=22)":      int64(3),
		"steps(run, tokens=22.5)":     int64(4),
		"samples(run, epochs=1.5)":    int64(38),
		"epochs(run, steps=3000000)":  1e6,
		"tokens(run, samples=22e9+1)": int64(22e9 + 8),
	} {
		var got any
		_, err := parseSampled(t, "data = 21, batches_per_step = 2, epochs = 2.5", byFour, `n = "${calc: `+call+`}"`).ResolveAt("n", &got)
		require.NoError(t, err)
		assert.Equal(t, want, got, call)
	}
}

func TestSchedulesCountASampledRun(t *testing.T) {
	for name, want := range map[string][]float64{
		"by_samples.v1": {0, 8, 16, 22, 30},
		"by_tokens.v1":  {0, 8, 16, 22, 30},
		"by_epochs.v1":  {0, 0, 0, 1, 1},
	} {
		block := `s = { "@schedules" = "` + name + `", run = "${run}", schedule = { "@schedules" = "linear.v1", start = 0, stop = 64, steps = 64 } }`
		var counting schedules.Schedule
		_, err := parseSampled(t, "data = 21, batches_per_step = 2, epochs = 2", byFour, block).ResolveAt("s", &counting)
		require.NoError(t, err)
		for step := range want {
			got, err := counting.At(schedules.Progress{Step: int64(step)})
			require.NoError(t, err)
			assert.Equal(t, want[step], got, "%s at step %d", name, step)
		}
	}
}

const outgrowing = `"random.v1", drop_last = true, batch_size = { "@schedules" = "linear.v1", start = 10, stop = 30, steps = 4 }`

func TestSampledRunsThatAreRefused(t *testing.T) {
	for _, test := range []struct{ params, sampler, want string }{
		{"data = 10", byFour, "needs a length"},
		{"data = 10, epochs = 1, steps = 1", byFour, "exactly one length"},
		{"data = 0, epochs = 1", byFour, "run.data must be at least 1"},
		{"data = 10, epochs = 1, batches_per_step = 0", byFour, "batches_per_step must be at least 1"},
		{"data = 10, epochs = 1e30", byFour, "overflows"},
		{"data = 10, epochs = 4e18", byFour, "overflows"},
		{"data = 10, steps = 9e18", byFour, "overflows"},
		{"data = 10, epochs = 1e15", byBudget, "too many to count"},
		{"data = 10, steps = 1e15", byBudget, "too many to count"},
		{"data = 10, tokens = 1e18", byBudget, "too many to count"},
		{"data = 10, epochs = 900_000, batches_per_step = 50_000", byBudget, "too many to count"},
		{"data = 3, epochs = 1", byFour + ", drop_last = true", "epoch 0 has no steps"},
		{"data = 20, epochs = 4", outgrowing, "epoch 3 has no steps"},
		{"data = 20, steps = 4", outgrowing, "epoch 3 has no steps"},
		{"data = 3, epochs = 1", `"packed.v1", max_tokens = 0.5`, "over max_tokens"},
	} {
		assert.ErrorContains(t, parseSampled(t, test.params, test.sampler, "").Check(), test.want, test.params)
	}
	assert.NoError(t, parseSampled(t, "data = 20, epochs = 3", outgrowing, "").Check(), "the empty epoch is past the end")

	nothing, err := samplers.NewSizes([]float64{0, 0})
	require.NoError(t, err)
	_, err = runs.SampledV1.New(runs.SampledV1Params{Data: nothing, Sampler: samplerOf(t, byFour), BatchesPerStep: 1, Tokens: 1})
	assert.ErrorContains(t, err, "too many to count")
}

func TestQuestionsThatASampledRunRefuses(t *testing.T) {
	run := sampledRun(t, runs.SampledV1Params{Data: equalSizes(t, 900), Sampler: samplerOf(t, byBudget), BatchesPerStep: 6, Epochs: 2})
	errorOf := func(_ any, err error) error { return err }
	for want, errs := range map[string][]error{
		"too far past the run's end": {
			errorOf(run.Samples(1e12)), errorOf(run.Epochs(math.MaxInt64)), errorOf(run.Batches(1e12, 0, 1)),
			errorOf(run.StepAt(runs.Point{Unit: runs.Epochs, Count: 1e5})), errorOf(run.StepAt(runs.Point{Unit: runs.Tokens, Count: 1e15})),
		},
		"at least 0": {
			errorOf(run.Samples(-1)), errorOf(run.Epochs(-1)), errorOf(run.Batches(-1, 0, 1)), errorOf(run.Plan(-1)),
			errorOf(run.StepAt(runs.Point{Unit: runs.Epochs, Count: -1})), errorOf(run.StepAt(runs.Point{Unit: runs.Epochs, Count: math.NaN()})),
		},
		"no microbatches":            {errorOf(run.Split(0, 1))},
		"there is no rank":           {errorOf(run.Batches(0, 2, 2)), errorOf(runs.NewCursor(run, 0, 0))},
		"ranks must be 1, 2, 3 or 6": {errorOf(runs.NewCursor(run, 0, 4))},
		"has no sampler":             {errorOf(runs.NewCursor(build(t, "steps = 1"), 0, 1)), errorOf(runs.NewCursor(nil, 0, 1))},
	} {
		for _, err := range errs {
			assert.ErrorContains(t, err, want)
		}
	}
}

// misbehaving is a plugin's sampler. It panics in its second epoch, or else breaks the promise of a fixed size.
type misbehaving struct{ size int }

func (m misbehaving) FixedBatchSize() (int, bool) { return m.size, false }

func (m misbehaving) Prepare(context.Context, *samplers.Sizes) (samplers.Planner, error) {
	return m, nil
}

func (misbehaving) Layout(epoch samplers.Epoch) (samplers.Layout, error) {
	if epoch.Number == 1 {
		panic("oops")
	}
	return samplers.Layout{Steps: 1, Batch: func(dst []int, _, _ int) []int { return append(dst, 0) }}, nil
}

func TestAFaultySamplerIsAnError(t *testing.T) {
	p := runs.SampledV1Params{Data: equalSizes(t, 4), Sampler: misbehaving{}, BatchesPerStep: 1, Epochs: 5}
	_, err := runs.SampledV1.New(p)
	require.ErrorContains(t, err, "epoch 1 cannot be laid out: oops")
	p.Sampler = misbehaving{size: 2}
	_, err = sampledRun(t, p).Batches(0, 0, 1)
	assert.ErrorContains(t, err, "promises 2 steps, but epoch 0 has 1")
}
