package sweeps_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/sweeps"
)

func TestATrialOutOfRangePanics(t *testing.T) {
	one, two := registry.ValueOf(1), registry.ValueOf(2)
	grid, err := sweeps.GridV1.New(sweeps.GridV1Params{Axes: map[string][]registry.Value{"a": {one, two}}})
	require.NoError(t, err)
	list, err := sweeps.ListV1.New(sweeps.ListV1Params{Points: []map[string]registry.Value{{"a": one}, {"a": two}}})
	require.NoError(t, err)
	random, err := sweeps.RandomV1.New(sweeps.RandomV1Params{Trials: 2, Axes: map[string]sweeps.AxisV1{"a": {Choice: []registry.Value{two}}}})
	require.NoError(t, err)
	product, err := sweeps.ProductV1.New(sweeps.ProductV1Params{Sweeps: []sweeps.Sweep{grid}})
	require.NoError(t, err)

	for name, sweep := range map[string]sweeps.Sweep{"grid": grid, "list": list, "random": random, "product": product} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, "2", sweep.Trial(1)["a"].String())
			for _, n := range []int64{-1, 2} {
				want := fmt.Sprintf("sweeps: trial %d is out of range: the trials are 0 to 1", n)
				assert.PanicsWithValue(t, want, func() { sweep.Trial(n) })
			}
		})
	}
}
