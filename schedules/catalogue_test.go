package schedules_test

import (
	"math"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/scheduletest"
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	params := map[string]any{}
	require.NoError(t, toml.Unmarshal([]byte(text), &params))
	return params
}

// build takes the parameters as the inside of an inline table.
func build(t *testing.T, name, params string) schedules.Schedule {
	t.Helper()
	s, err := tryBuild(t, name, params)
	require.NoError(t, err)
	return s
}

func tryBuild(t *testing.T, name, params string) (schedules.Schedule, error) {
	t.Helper()
	return schedules.Registry.Build(registry.Default(), name, parse(t, "p = {"+params+"}")["p"].(map[string]any))
}

func valueAt(t *testing.T, s schedules.Schedule, p schedules.Progress) float64 {
	t.Helper()
	value, err := s.At(p)
	require.NoError(t, err)
	return value
}

// forEachBuiltIn runs a test on every registered schedule, so that a new one is tested with no further word.
func forEachBuiltIn(t *testing.T, test func(t *testing.T, entry registry.Entry, example schedules.Schedule)) {
	entries := registry.Default().Entries()
	require.GreaterOrEqual(t, len(entries), 21)
	for _, entry := range entries {
		t.Run(entry.Name, func(t *testing.T) {
			example, err := schedules.Registry.Build(registry.Default(), entry.Name, parse(t, entry.Example))
			require.NoError(t, err)
			test(t, entry, example)
		})
	}
}

func TestBuiltInsPassTheKit(t *testing.T) {
	forEachBuiltIn(t, func(t *testing.T, entry registry.Entry, _ schedules.Schedule) {
		assert.NoError(t, scheduletest.Check(func() (schedules.Schedule, error) {
			return schedules.Registry.Build(registry.Default(), entry.Name, parse(t, entry.Example))
		}))
	})
}

func TestBuiltInsAllocateNothing(t *testing.T) {
	forEachBuiltIn(t, func(t *testing.T, _ registry.Entry, s schedules.Schedule) {
		// One run of many steps, since the average over many runs is rounded down.
		var step int64
		var err error
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			for end := step + 1500; step < end && err == nil; step++ {
				_, err = s.At(schedules.Progress{Step: step % 1500}.WithScore(step/100, 1))
			}
		}))
		assert.NoError(t, err)
	})
}

func TestBuiltInsRefuseNaNAndInfinity(t *testing.T) {
	forEachBuiltIn(t, func(t *testing.T, entry registry.Entry, _ schedules.Schedule) {
		for _, param := range entry.Params {
			for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
				params := parse(t, entry.Example)
				switch param.Type {
				case "float", "int", "@schedules":
					params[param.Name] = bad
				case "[]int", "[]@schedules":
					params[param.Name] = []any{bad}
				default:
					continue
				}
				_, err := schedules.Registry.Build(registry.Default(), entry.Name, params)
				assert.ErrorContains(t, err, param.Name, "with %v", bad)
			}
		}
	})
}

func TestBuiltInsStayFiniteAtTheLimitsOfTheirParameters(t *testing.T) {
	limits := map[string][]any{
		"float": {0, 1, -1, math.SmallestNonzeroFloat64, math.MaxFloat64, -math.MaxFloat64},
		"int":   {0, 1, 2, int64(math.MaxInt64)},
	}
	forEachBuiltIn(t, func(t *testing.T, entry registry.Entry, _ schedules.Schedule) {
		for _, param := range entry.Params {
			for _, limit := range limits[param.Type] {
				params := parse(t, entry.Example)
				params[param.Name] = limit
				s, err := schedules.Registry.Build(registry.Default(), entry.Name, params)
				if err != nil {
					assert.NotContains(t, err.Error(), "panicked")
					continue
				}
				for _, step := range []int64{0, 1, 999, 1000, 1 << 53, math.MaxInt64} {
					value, _ := s.At(schedules.Progress{Step: step})
					assert.False(t, math.IsNaN(value) || math.IsInf(value, 0), "%s = %v, step %d", param.Name, limit, step)
				}
			}
		}
	})
}

func TestBuiltInsReadBackAndBuildAgain(t *testing.T) {
	forEachBuiltIn(t, func(t *testing.T, entry registry.Entry, s schedules.Schedule) {
		found, params, ok := registry.Default().Identify(s)
		require.True(t, ok)
		assert.Equal(t, entry, found)
		assert.Len(t, params, len(entry.Params))
		again, err := schedules.Registry.Build(registry.Default(), found.Name, params)
		require.NoError(t, err)
		for step := int64(0); step < 1200; step += 50 {
			assert.Equal(t, valueAt(t, s, schedules.Progress{Step: step}), valueAt(t, again, schedules.Progress{Step: step}))
		}
	})
}

func TestBuiltInsAreDocumentedAndLinted(t *testing.T) {
	forEachBuiltIn(t, func(t *testing.T, entry registry.Entry, s schedules.Schedule) {
		assert.True(t, entry.Pure)
		assert.Implements(t, (*registry.Linter)(nil), s)
		assert.NotEmpty(t, entry.Doc)
		for _, param := range entry.Params {
			assert.NotEmpty(t, param.Doc, param.Name)
		}
	})
}
