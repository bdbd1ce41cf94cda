package samplertest_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/samplertest"
)

// flawed gives one sample a batch, in order, and then has its layout spoiled.
type flawed struct {
	spoil func(layout *samplers.Layout, p *planner) error
}

type planner struct {
	flawed
	count, layouts int
}

func (f flawed) Prepare(_ context.Context, sizes *samplers.Sizes) (samplers.Planner, error) {
	if f.spoil == nil {
		return nil, errors.New("no luck")
	}
	return &planner{flawed: f, count: sizes.Len()}, nil
}

func (p *planner) Layout(epoch samplers.Epoch) (samplers.Layout, error) {
	layout := samplers.Layout{
		Steps:   p.count / epoch.WorldSize,
		Batch:   func(dst []int, step, rank int) []int { return append(dst, step*epoch.WorldSize+rank) },
		Dropped: []samplers.Group{{Reason: "left over"}},
	}
	for sample := layout.Steps * epoch.WorldSize; sample < p.count; sample++ {
		layout.Dropped[0].Samples = append(layout.Dropped[0].Samples, sample)
	}
	p.layouts++
	err := p.spoil(&layout, p)
	return layout, err
}

func withLayout(spoil func(*samplers.Layout)) flawed {
	return flawed{func(layout *samplers.Layout, _ *planner) error {
		spoil(layout)
		return nil
	}}
}

func withBatches(spoil func(dst []int, sample int) []int) flawed {
	return withLayout(func(layout *samplers.Layout) {
		sound := layout.Batch
		layout.Batch = func(dst []int, step, rank int) []int { return spoil(dst, sound(nil, step, rank)[0]) }
	})
}

func TestCheckPassesASoundSampler(t *testing.T) {
	assert.NoError(t, samplertest.Check(withLayout(func(*samplers.Layout) {})))
}

func TestCheckFindsTheBrokenPromise(t *testing.T) {
	report := func(samples ...int) []samplers.Group { return []samplers.Group{{Reason: "why not", Samples: samples}} }
	remembering := flawed{func(layout *samplers.Layout, p *planner) error {
		sound, shift := layout.Batch, p.layouts
		layout.Batch = func(dst []int, step, rank int) []int { return sound(dst, (step+shift)%layout.Steps, rank) }
		return nil
	}}
	for want, sampler := range map[string]flawed{
		"cannot be prepared: no luck":    {},
		"ranks fails: no layout":         {func(*samplers.Layout, *planner) error { return errors.New("no layout") }},
		"not deterministic":              remembering,
		"panicked: oops":                 withLayout(func(*samplers.Layout) { panic("oops") }),
		"it has -1 steps":                withLayout(func(l *samplers.Layout) { l.Steps = -1 }),
		"is used 0 times":                withLayout(func(l *samplers.Layout) { l.Dropped = nil }),
		"with no reason":                 withLayout(func(l *samplers.Layout) { l.Dropped[0].Reason = "" }),
		"repeated makes that 0":          withLayout(func(l *samplers.Layout) { l.Dropped = report(0) }),
		"repeated makes that 2":          withLayout(func(l *samplers.Layout) { l.Repeated = report(0) }),
		"and then reported again":        withLayout(func(l *samplers.Layout) { l.Dropped, l.Repeated = report(0), report(0) }),
		"reports the sample 9999":        withLayout(func(l *samplers.Layout) { l.Repeated = report(9999) }),
		"a collective would hang":        withBatches(func(dst []int, _ int) []int { return dst }),
		"sample 1, which does not exist": withBatches(func(dst []int, sample int) []int { return append(dst, sample+1) }),
		"does not append":                withBatches(func(_ []int, sample int) []int { return []int{sample} }),
		"is used 2 times":                withBatches(func(dst []int, sample int) []int { return append(dst, sample, sample) }),
	} {
		assert.ErrorContains(t, samplertest.Check(sampler), want)
	}
}

// promising is a sampler with another's batches, and a promise of its own.
type promising struct {
	samplers.Sampler
	size       int
	dropsShort bool
}

func (p promising) FixedBatchSize() (int, bool) { return p.size, p.dropsShort }

func TestCheckHoldsASamplerToItsFixedSize(t *testing.T) {
	byFour, err := samplers.LengthGroupedV1.New(samplers.LengthGroupedV1Params{BatchSize: 4})
	require.NoError(t, err)
	assert.NoError(t, samplertest.Check(promising{byFour, 4, false}))
	assert.NoError(t, samplertest.Check(promising{byFour, 0, true}))
	assert.ErrorContains(t, samplertest.Check(promising{byFour, 4, true}), "promises 0 steps, but there are 1")
	assert.ErrorContains(t, samplertest.Check(promising{byFour, 3, false}), "promises rank 0 a batch of 3 at step 0, but that has 4")
}
