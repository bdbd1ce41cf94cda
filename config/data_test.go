package config_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/schedules"
)

// overData is a run of 6 steps and 20 samples, if the block "data" has 10.
const overData = `
run = { "@runs" = "sampled.v1", data = "${data}", sampler = { "@samplers" = "random.v1", batch_size = 4 }, epochs = 2 }
total = "${calc: steps(run)}"
`

const (
	givenData   = `data = { "@datasets" = "given.v1" }` + overData
	watchedData = `data = { "@datasets" = "watched.v1" }` + overData
)

// watcher counts the datasets that have been read.
type watcher struct{ reads int }

// watched is a dataset of 10 samples. Like a manifest, it reads them once.
type watched struct{ read func() }

func (w watched) Sizes(context.Context) (*samplers.Sizes, error) {
	w.read()
	return samplers.EqualSizes(10)
}

// loadWatched loads a config that may name the dataset watched.v1, and the declared component fit.v1.
func loadWatched(t *testing.T, text string, options ...config.Option) (*config.Config, *watcher) {
	t.Helper()
	set, data := registry.Default().Clone(), &watcher{}
	construct := func(struct{}) (samplers.Dataset, error) { return watched{sync.OnceFunc(func() { data.reads++ })}, nil }
	registry.Register(samplers.Datasets, "watched.v1", "Watched.", construct, registry.Into(set), registry.Pure())
	registry.Register(samplers.Datasets, "impure.v1", "Not pure.", construct, registry.Into(set))
	require.NoError(t, config.Declare(set, "components.toml", []byte(`[trainers."fit.v1".params]
steps = { type = "int", validate = "lte=5" }
seed = { type = "int", default = 0 }`)))
	return mainOnly(text).mustLoad(t, append([]config.Option{config.Components(set)}, options...)...), data
}

func tenSamples(t *testing.T, paths ...string) map[string]any {
	t.Helper()
	sizes := map[string]any{}
	for _, path := range paths {
		var err error
		sizes[path], err = samplers.EqualSizes(10)
		require.NoError(t, err)
	}
	return sizes
}

func TestAValueWaitsForTheDataWhereverItGoes(t *testing.T) {
	for value, want := range map[string]any{
		`"${total}"`:                                   int64(6),
		`"${absent:-${total}}"`:                        int64(6),
		`"${total:-3}"`:                                int64(6),
		`"${env:UNSET:-${total}}"`:                     int64(6),
		`"${calc: total * ${env:TWO}}"`:                int64(12),
		`"${calc: ${calc: total + 1} * 2}"`:            int64(14),
		`"${calc: samples(run, steps=total // 2)}"`:    int64(10),
		`"${calc: samples(other)}"`:                    int64(18),
		`"run-${total}-${env:TWO}"`:                    "run-6-2",
		`[1, "${total}"]`:                              []any{int64(1), int64(6)},
		`{ a = "${.b}", b = "${calc: ${..total}+1}" }`: map[string]any{"a": int64(7), "b": int64(7)},
	} {
		t.Run(value, func(t *testing.T) {
			more := "other = { '@runs' = 'run.v1', steps = '${total}', batch_size = 3 }\nvalue = " + value
			vars := withVars(map[string]string{"TWO": "2"})
			cfg, data := loadWatched(t, watchedData+more, vars)
			assert.Empty(t, cfg.Lint())
			fingerprint, err := cfg.Fingerprint("")
			require.NoError(t, err)
			_, err = cfg.Fill()
			require.NoError(t, err)
			text, err := cfg.TOML(config.ExportOptions{})
			require.NoError(t, err)
			require.Zero(t, data.reads)

			exported, _ := loadWatched(t, string(text), vars)
			for _, cfg := range []*config.Config{cfg, exported} {
				var got any
				_, err = cfg.ResolveAt("value", &got)
				require.NoError(t, err)
				assert.Equal(t, want, got)
				read, err := cfg.WithData(t.Context(), nil)
				require.NoError(t, err)
				after, err := read.Fingerprint("")
				require.NoError(t, err)
				assert.Equal(t, fingerprint, after)
			}

			ungiven, _ := loadWatched(t, givenData+more, vars)
			_, err = ungiven.ResolveAt("value", new(any))
			assert.ErrorIs(t, err, registry.ErrNeedsData)
		})
	}
}

func TestAWaitingValueKeepsItsVariables(t *testing.T) {
	for _, value := range []string{"${env:N:-${total}}", "${env:N:-${calc: steps(run)}}", "${calc: total + ${env:N:-1} - 6}"} {
		text, err := mainOnly(givenData + `n = "` + value + `"`).mustLoad(t).TOML(config.ExportOptions{KeepEnv: true})
		require.NoError(t, err)
		assert.Contains(t, string(text), `n = "`+value+`"`)
	}
	with := func(n string) *config.Config {
		return mainOnly(givenData+`n = "${calc: total * ${env:N}}"`).mustLoad(t, withVars(map[string]string{"N": n}))
	}
	for other, want := range map[string]int{"1234": 0, "5678": 1} {
		changes, err := config.Diff(with("1234"), with(other))
		require.NoError(t, err)
		require.Len(t, changes, want)
		for _, change := range changes {
			assert.NotContains(t, change.Old+change.New, other)
		}
	}
}

func TestWhatNeedsNoDataIsCheckedAndBuiltWithoutIt(t *testing.T) {
	const lr = `lr = { "@schedules" = "warmup_cosine.v1", warmup_steps = 1, total_steps = "${total}", `
	for more, want := range map[string]string{
		lr + `max_rate = -1 }`:                                            "lr.max_rate must be greater than 0",
		lr + `max_rate = 1, speed = "${total}" }`:                         "lr.speed is not a parameter",
		`n = "${calc: total + absent}"`:                                   "there is no key absent",
		`n = "${calc: steps(run, epoch=1)}"`:                              "epoch is not a known key",
		`fit = { "@trainers" = "fit.v1", steps = "${total}", seed = "" }`: "fit.seed must be an integer",
	} {
		cfg, data := loadWatched(t, watchedData+more)
		diagnostics := cfg.Lint()
		require.Len(t, diagnostics, 1, more)
		assert.Contains(t, diagnostics[0].Message, want)
		_, err := cfg.WithData(t.Context(), nil)
		require.ErrorContains(t, err, want)
		assert.Zero(t, data.reads)
	}

	cfg, data := loadWatched(t, watchedData+`seed = 1`+"\n"+`rate = 0.1`)
	var settings struct {
		Seed int
		Rate schedules.Schedule
	}
	_, err := cfg.Resolve(&settings)
	require.NoError(t, err)
	assert.Zero(t, data.reads)
}

func TestTheDataIsReadOnceAndThenJudgesTheConfig(t *testing.T) {
	cfg, data := loadWatched(t, watchedData+`again = { "@runs" = "sampled.v1", data = "${data}", sampler = "${run.sampler}", steps = 6 }
lr = { "@schedules" = "linear.v1", start = 1, stop = 0, steps = "${calc: total * 5}" }`, config.StepsAt("total"))
	require.Empty(t, cfg.Lint())
	read, err := cfg.WithData(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, read.Lint(), 1)
	assert.Equal(t, "ends-late", read.Lint()[0].Code)
	for range 2 {
		var parts struct {
			Run  *runs.Run
			Data samplers.Dataset
		}
		_, err := read.Resolve(&parts)
		require.NoError(t, err)
		assert.EqualValues(t, 6, parts.Run.Steps())
		_, err = parts.Data.Sizes(t.Context())
		require.NoError(t, err)
	}
	assert.Equal(t, 1, data.reads)

	cfg, _ = loadWatched(t, watchedData+`fit = { "@trainers" = "fit.v1", steps = "${total}" }`)
	require.NoError(t, cfg.Check())
	_, err = cfg.WithData(t.Context(), nil)
	assert.ErrorContains(t, err, "fit.steps must be at most 5, but is 6")
}

func TestARunOverADatasetThatIsNotPureHasItsData(t *testing.T) {
	cfg, data := loadWatched(t, `data = { "@datasets" = "impure.v1" }`+overData, config.Override("~total"))
	require.Empty(t, cfg.Lint())
	require.Zero(t, data.reads)
	var run *runs.Run
	_, err := cfg.ResolveAt("run", &run)
	require.NoError(t, err)
	assert.EqualValues(t, 6, run.RunSteps())
}

func TestGivingSizes(t *testing.T) {
	cfg := mainOnly(givenData + `later = { "@datasets" = "given.v1" }`).mustLoad(t)
	for _, path := range []string{"data", "run.data"} {
		given, err := cfg.WithData(t.Context(), tenSamples(t, path))
		require.NoError(t, err)
		var total int
		_, err = given.ResolveAt("total", &total)
		require.NoError(t, err)
		assert.Equal(t, 6, total)
		_, err = given.ResolveAt("later", new(samplers.Dataset))
		require.ErrorIs(t, err, registry.ErrNeedsData)

		replaced, err := given.WithData(t.Context(), tenSamples(t, "later"))
		require.NoError(t, err)
		_, err = replaced.ResolveAt("total", &total)
		diagnostics, _ := errors.AsType[config.Diagnostics](err)
		require.Len(t, diagnostics, 1)
		assert.Equal(t, "needs-data", diagnostics[0].Code)
	}
	for want, sizes := range map[string]map[string]any{
		"no key dta":                 tenSamples(t, "dta"),
		"cannot give sizes":          tenSamples(t, "data..x"),
		"run takes no sizes":         tenSamples(t, "run"),
		"total takes no sizes":       tenSamples(t, "total"),
		"takes no sizes":             tenSamples(t, ""),
		"given sizes twice":          tenSamples(t, "data", "run.data"),
		"must be a samplers.Dataset": {"data": []int{1}},
		"no samples":                 {"data": (*samplers.Sizes)(nil)},
	} {
		_, err := cfg.WithData(t.Context(), sizes)
		assert.ErrorContains(t, err, want)
	}
}
