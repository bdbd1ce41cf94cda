package microbatches_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules/microbatches"
)

// block names a calculator for 3 ranks with microbatches of 2, so that sizes must be multiples of 6.
type block struct {
	name   string
	params map[string]any
}

func constant(size int64) block {
	return block{"constant.v1", map[string]any{"global_batch_size": size}}
}

func rampup(start, increment, final, samples int64) block {
	return block{"rampup.v1", map[string]any{
		"start_global_batch_size": start, "batch_size_increment": increment, "global_batch_size": final, "rampup_samples": samples,
	}}
}

func stepwise(schedule string) block {
	return block{"stepwise.v1", map[string]any{"schedule": schedule}}
}

func (b block) with(key string, value any) block {
	b.params[key] = value
	return b
}

func (b block) decreasing() block { return b.with("decrease_batch_size_if_needed", true) }

func (b block) try() (microbatches.Calculator, error) {
	return microbatches.Registry.Build(registry.Default(), b.name, b.with("micro_batch_size", 2).with("data_parallel_size", 3).params)
}

func (b block) build(t *testing.T) microbatches.Calculator {
	t.Helper()
	c, err := b.try()
	require.NoError(t, err)
	return c
}

func batch(global, running, count int64) microbatches.Batch {
	return microbatches.Batch{GlobalSize: global, RunningSize: running, NumMicrobatches: count, MicroSize: 2, DataParallelSize: 3}
}

func TestBatches(t *testing.T) {
	for _, c := range []struct {
		block    block
		consumed int64
		want     microbatches.Batch
	}{
		{constant(18), 0, batch(18, 18, 3)},
		{constant(18), math.MaxInt64, batch(18, 18, 3)},
		{constant(18).decreasing(), 0, batch(18, 18, 3)},
		{constant(23).decreasing(), 0, batch(23, 18, 3)},
		{rampup(6, 6, 18, 100), 49, batch(6, 6, 1)},
		{rampup(6, 6, 18, 100), 50, batch(12, 12, 2)},
		{rampup(6, 6, 18, 100), 100, batch(18, 18, 3)},
		{rampup(6, 6, 18, 100), math.MaxInt64, batch(18, 18, 3)},
		{rampup(6, 4, 18, 90).decreasing(), 60, batch(14, 12, 2)},
		{rampup(6, 6, 18, 0), 0, batch(18, 18, 3)},
		{rampup(18, 6, 18, 100), 0, batch(18, 18, 3)},
		{stepwise("0:6 1K:12"), 999, batch(6, 6, 1)},
		{stepwise("1k:12,0:6"), 1000, batch(12, 12, 2)},
		{stepwise("0:6, 1.5m:12\n2B:18 1T:24"), 2e9 - 1, batch(12, 12, 2)},
		{stepwise("0:6, 1.5m:12\n2B:18 1T:24"), 1e12, batch(24, 24, 4)},
		{stepwise("0:6 1K:12").with("seq_length", 300), 2, batch(6, 6, 1)},
		{stepwise("0:6 1K:12").with("seq_length", 300), 3, batch(12, 12, 2)},
	} {
		calculator := c.block.build(t)
		got, err := calculator.At(c.consumed)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, "%v after %d", c.block, c.consumed)
		_, err = calculator.At(-1)
		assert.ErrorContains(t, err, "at least 0")
	}
}

func TestConfigErrors(t *testing.T) {
	for _, c := range []struct {
		block block
		want  string
	}{
		{constant(20), "global_batch_size: the batch size 20 is not divisible"},
		{constant(5).decreasing(), "global_batch_size: the batch size 5 is below"},
		{constant(0), "global_batch_size"},
		{rampup(6, 7, 20, 100), "global_batch_size: the batch size 20 is not divisible"},
		{rampup(24, 6, 18, 100), "start_global_batch_size"},
		{rampup(6, 5, 18, 100), "batch_size_increment: 5 does not divide the rise of 12"},
		{rampup(6, 0, 18, 100), "batch_size_increment"},
		{rampup(6, 6, 18, -1), "rampup_samples"},
		{stepwise("0:6 10:20"), "schedule: the batch size 20 is not divisible"},
		{stepwise("0:3"), "is below"},
		{stepwise("10:20 0:6"), "the batch size 20 is not divisible"},
		{stepwise("0:0 10:6"), "must be at least 1"},
		{stepwise(""), "one threshold must be 0"},
		{stepwise("10:6"), "one threshold must be 0"},
		{stepwise("0:6 1K:12 1000:18"), "same sample"},
		{stepwise("0:6 10:12").with("seq_length", 11), "same sample"},
		{stepwise("0:6").with("seq_length", 0), "seq_length"},
	} {
		_, err := c.block.try()
		if assert.ErrorContains(t, err, c.want, "%v", c.block) {
			assert.NotContains(t, err.Error(), "panicked")
		}
	}
	for _, pair := range []string{"12", "5:", ":12", "5:12:1", "-5:12", "1.5:12", "5G:12", "K:12", "nan:12", "inf:12", "1e30:12"} {
		_, err := stepwise("0:6 " + pair).try()
		assert.ErrorContains(t, err, "is not THRESHOLD:SIZE", pair)
	}
}

func TestParametersReadBack(t *testing.T) {
	for _, b := range []block{constant(18), rampup(6, 6, 18, 100), stepwise("0:6")} {
		entry, params, ok := registry.Default().Identify(b.build(t))
		require.True(t, ok)
		assert.Equal(t, b.name, entry.Name)
		for key, want := range b.params {
			assert.EqualValues(t, want, params[key], key)
		}
	}
}

func TestHoldsUntilFindsEachChange(t *testing.T) {
	for _, b := range []block{constant(18), rampup(6, 6, 48, 100), rampup(6, 6, 300, 1), rampup(6, 6, 48, 3), stepwise("0:6 7:18 90:12")} {
		c := b.build(t)
		want, later := int64(math.MaxInt64), microbatches.Batch{}
		for consumed := int64(120); consumed >= 0; consumed-- {
			now, err := c.At(consumed)
			require.NoError(t, err)
			if consumed < 120 && now != later {
				want = consumed + 1
			}
			later = now
			require.Equal(t, want, c.(microbatches.Piecewise).HoldsUntil(consumed), "%v after %d", b, consumed)
		}
	}
}

func TestHoldsUntilIsExactWhereFloatsRound(t *testing.T) {
	for _, b := range []block{rampup(1, 1, 6e8, 1<<53), rampup(1, 1, 6e17, 1<<53), rampup(1, 1, 12, 1<<53-1), rampup(1, 1, 6e9, 1000)} {
		c := b.build(t)
		sizeAt := func(consumed int64) int64 {
			got, err := c.At(consumed)
			if indivisible, ok := errors.AsType[*microbatches.IndivisibleError](err); ok {
				return indivisible.GlobalSize
			}
			require.NoError(t, err)
			return got.GlobalSize
		}
		random := rand.New(rand.NewPCG(1, 2))
		for range 1000 {
			consumed := random.Int64N(b.params["rampup_samples"].(int64) - 2)
			next := c.(microbatches.Piecewise).HoldsUntil(consumed)
			require.Equal(t, sizeAt(consumed), sizeAt(next-1), "%v after %d", b, consumed)
			require.Greater(t, sizeAt(next), sizeAt(consumed), "%v after %d", b, consumed)
		}
	}
}
