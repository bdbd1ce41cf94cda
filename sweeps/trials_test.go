package sweeps_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/registry"
	_ "github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/sweeps"
)

const base = `rates = [0.1, "${peak}"]
peak = 0.5
count = 3
model = { width = 512, layers = 6 }
lr = { "@schedules" = "warmup_linear.v1", initial_rate = "${peak}", warmup_steps = 10, total_steps = 100 }
`

// files has a sweep whose block's name is on line 3, so that the first line of params is line 4.
func files(kind, params string) fstest.MapFS {
	return fstest.MapFS{
		"base.toml":        {Data: []byte(base)},
		"exp/sweep.toml":   {Data: fmt.Appendf(nil, "\"@extends\" = \"../base.toml\"\n[sweep]\n\"@sweeps\" = %q\n%s\n", kind, params)},
		"exp/narrow.toml":  {Data: []byte("width = 8")},
		"exp/lr/flat.toml": {Data: []byte(`"@schedules" = "constant.v1"` + "\n" + `rate = "${peak}"`)},
	}
}

func load(t testing.TB, kind, params string, options ...config.Option) *config.Config {
	t.Helper()
	c, err := config.Load("exp/sweep.toml", append(options, config.FS(files(kind, params)))...)
	require.NoError(t, err)
	return c
}

func trialOf(t testing.TB, c *config.Config, n int64) *config.Config {
	t.Helper()
	trial, err := c.Trial(n)
	require.NoError(t, err)
	return trial
}

func valuesOf(trial *config.Config) string {
	var values []string
	for _, setting := range trial.TrialValues() {
		values = append(values, setting.Path+"="+setting.TOML)
	}
	return strings.Join(values, " ")
}

func TestTrialsAreInOrder(t *testing.T) {
	tests := []struct {
		name, kind, params string
		want               []string
	}{
		{"grid", "grid.v1", "axes.peak = [1, 2.0]\naxes.count = ['a', true]",
			[]string{`count="a" peak=1`, `count="a" peak=2.0`, "count=true peak=1", "count=true peak=2.0"}},
		{"list", "list.v1", `points = [{}, { "model.width" = 1, count = "${peak}" }]`, []string{"", `count="${peak}" model.width=1`}},
		{"product", "product.v1", `sweeps = [{ "@sweeps" = "grid.v1", axes.peak = [1, 2] }, { "@sweeps" = "list.v1", points = [{ count = 3 }, { count = 4 }] }]`,
			[]string{"count=3 peak=1", "count=4 peak=1", "count=3 peak=2", "count=4 peak=2"}},
		{"an axis by reference", "grid.v1", `axes.count = "${rates}"`, []string{"count=0.1", `count="${peak}"`}},
		{"a parameter by reference", "random.v1", "trials = '${count}'\naxes.peak.integers = [7, 7]", []string{"peak=7", "peak=7", "peak=7"}},
		{"tables on purpose", "grid.v1", `axes.model = [{ "@extends" = { only = [] }, width = 1 }, { "@extends" = "narrow.toml" }, { width = 1, layers = 2 }]`,
			[]string{"model={ width = 1 }", "model={ width = 8 }", "model={ width = 1, layers = 2 }"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := load(t, test.kind, test.params)
			require.NoError(t, c.Check())
			count, err := c.Trials()
			require.NoError(t, err)
			var got []string
			for n := range count {
				got = append(got, valuesOf(trialOf(t, c, n)))
			}
			assert.Equal(t, test.want, got)
		})
	}
}

func TestMistakesAreReportedOnceAtTheirLine(t *testing.T) {
	tests := []struct {
		name, kind, params string
		line               int
		code, says         string
	}{
		{"a bad value", "grid.v1", "axes.count = [1, 2]\naxes.'lr.warmup_steps' = [\n1,\n'x']", 7, "wrong-type", "(in trial 1)"},
		{"through a reference", "grid.v1", "axes.count = [1, 2]\naxes.peak = [\n1,\n'x']", 7, "wrong-type", "(in trial 1)"},
		{"a drawn value", "random.v1", "trials = 9\naxes.'lr.warmup_steps'.uniform = [1.1, 1.9]", 5, "wrong-type", "(in trial 0)"},
		{"no such key", "grid.v1", "axes.'model.widht' = [\n1,\n2]", 4, "bad-override", "did you mean model.width?"},
		{"a dangling reference", "list.v1", "points = [{},\n{ count = '${nope}' }]", 5, "dangling-reference", "(in trial 1)"},
		{"a point without quotes", "list.v1", "points = [{ model.width = 1 }]", 4, "bad-override", `"model.width"`},
		{"an axis without quotes", "grid.v1", "axes.model.width = [1]", 4, "wrong-type", `"model.width"`},
		{"a random axis without quotes", "random.v1", "trials = 1\naxes.model.width.choice = [1]", 5, "unknown-parameter", `"model.width"`},
		{"an empty axis", "grid.v1", "axes.peak = []", 4, "bad-value", "peak"},
		{"no path", "grid.v1", "axes.'a..b' = [1]", 4, "bad-value", "not a key path"},
		{"two spellings", "grid.v1", "axes.'\"peak\"' = [1]\naxes.peak = [1]", 5, "bad-value", "same key path"},
		{"two distributions", "random.v1", "trials = 1\naxes.peak = { uniform = [0, 1], choice = [1] }", 5, "bad-value", "exactly one"},
		{"ends out of order", "random.v1", "trials = 1\naxes.peak.integers = [2, 1]", 5, "bad-value", "low end"},
		{"a logarithm of 0", "random.v1", "trials = 1\naxes.peak.log_uniform = [0, 1]", 5, "bad-value", "log_uniform"},
		{"parts with one path", "product.v1", "sweeps = [{ '@sweeps' = 'grid.v1', axes.peak = [1] },\n{ '@sweeps' = 'list.v1', points = [{ peak = 2 }] }]", 5, "bad-value", "sets peak"},
		{"too many trials", "product.v1", "sweeps = [" + huge("peak") + ", " + huge("count") + "]", 4, "bad-value", "more than"},
		{"two sweeps", "grid.v1", "axes.peak = [1]\n[other]\n'@sweeps' = 'grid.v1'", 6, "bad-block", "second sweep"},
		{"an unknown kind", "gird.v1", "axes.peak = ['${nope}']", 3, "unknown-name", "grid.v1"},
		{"a kind by reference", "${sweep.axes.count.0}", "axes.count = ['grid.v1']", 3, "bad-block", "reference"},
		{"equal trials", "grid.v1", "axes.count = [1, 2]\naxes.'lr.warmup_steps' = [5,\n5.0]", 6, "no-effect", "trial 1 is the same config as trial 0"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := load(t, test.kind, test.params)
			found := c.Lint()
			require.Len(t, found, 1)
			assert.Equal(t, fmt.Sprint("exp/sweep.toml:", test.line, " ", test.code), fmt.Sprint(found[0].File, ":", found[0].Line, " ", found[0].Code))
			assert.Contains(t, found[0].Error(), test.says)
			if found.HasErrors() {
				assert.EqualError(t, c.Check(), found.Error())
			}
		})
	}
}

func huge(path string) string {
	return fmt.Sprintf("{ '@sweeps' = 'random.v1', trials = 1_000_000_000_000, axes.%s.uniform = [0.1, 1] }", path)
}

func TestOverridesComeBeforeTheValues(t *testing.T) {
	const params = "trials = 2\naxes.model.choice = [{ width = '${count}', layers = 1 }]"
	var width int
	_, err := load(t, "random.v1", params, config.Override("count=9", "sweep.trials=5"), config.Trial(4)).ResolveAt("model.width", &width)
	require.NoError(t, err)
	assert.Equal(t, 9, width)

	for _, override := range []string{"model={}", "model.width=1"} {
		assert.ErrorContains(t, load(t, "random.v1", params, config.Override(override)).Check(), "the sweep sets model")
	}
}

func TestASweepIsUsedThroughItsTrials(t *testing.T) {
	c := load(t, "grid.v1", "axes.peak = [1, 2]")
	_, err := c.Fingerprint("")
	require.ErrorIs(t, err, config.ErrTrialNotChosen)
	_, err = c.Resolve(&struct{}{})
	require.ErrorIs(t, err, config.ErrTrialNotChosen)
	_, err = config.Diff(c, c)
	require.ErrorIs(t, err, config.ErrTrialNotChosen)
	assert.Nil(t, c.TrialValues())
	for _, n := range []int64{-1, 2} {
		_, err = c.Trial(n)
		require.ErrorContains(t, err, "0 to 1")
	}

	trial := trialOf(t, c, 1)
	_, err = trial.Fingerprint("sweep")
	require.ErrorContains(t, err, "has no key sweep")
	assert.Equal(t, []config.TrialValue{{Path: "peak", TOML: "2", JSON: []byte("2")}}, trial.TrialValues())
	_, err = trial.Trial(0)
	assert.ErrorContains(t, err, "no sweep")
}

func TestALargeSweepIsRefusedOrSampled(t *testing.T) {
	// Only the middle one of the grid's values is wrong, which a sample with an even stride would miss.
	params := "sweeps = [" + huge("count") + ", { '@sweeps' = 'grid.v1', axes.peak = [1, 'x', 2] }]"
	assert.Contains(t, valuesOf(load(t, "product.v1", params, config.Trial(3e12-1))), "peak=2")
	assert.ErrorContains(t, load(t, "product.v1", params).Check(), "too many to check")
	assert.NotContains(t, load(t, "product.v1", params, config.Sample()).Check().Error(), "too many")
	options := optionsFor("product.v1", params)
	options.Sample = true
	result := workspace.Lint([]string{"exp/sweep.toml"}, options)
	assert.Equal(t, []string{"exp/sweep.toml has 3000000000000 trials, of which a sample of 10000 was checked"}, result.Notes)
	require.Len(t, result.Diagnostics, 1)
	assert.Equal(t, "wrong-type", result.Diagnostics[0].Code)
}

func TestATrialHasTheFingerprintOfTheConfigWrittenByHand(t *testing.T) {
	pool := []struct {
		path   string
		values []string
	}{
		{"count", []string{"1", "1.0", `"1"`, `"$${x}"`, "1979-05-27", `[1, "${peak}"]`, `"${calc: model.width * 2}"`}},
		{"lr", []string{"0.5", `{ "@extends" = "lr/flat.toml" }`, `{ "@schedules" = "constant.v1", rate = "${model.width}" }`}},
		{"model.width", []string{"8", "16", `"${peak}"`}},
		{"peak", []string{"0.25", "2", "1e-3"}},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var axes string
		for _, axis := range pool {
			random.Shuffle(len(axis.values), func(i, j int) { axis.values[i], axis.values[j] = axis.values[j], axis.values[i] })
			axes += fmt.Sprintf("axes.%q = [%s, %s]\n", axis.path, axis.values[0], axis.values[1])
		}
		n := random.Int64N(16)
		byHand := "rates = [0.1, '${peak}']\nmodel.layers = 6\n"
		for i, axis := range pool {
			byHand += fmt.Sprintf("%s = %s\n", axis.path, axis.values[n>>(len(pool)-1-i)&1])
		}
		written, err := config.Parse("exp/hand.toml", []byte(byHand), config.FS(files("", "")))
		require.NoError(t, err)
		want, err := written.Fingerprint("")
		require.NoError(t, err)
		got, err := load(t, "grid.v1", axes, config.Trial(n)).Fingerprint("")
		require.NoError(t, err)
		require.Equal(t, want, got, byHand)
	}
}

func TestAValuesPathStartsAtTheFileThatWroteIt(t *testing.T) {
	var path registry.Path
	_, err := load(t, "grid.v1", "axes.count = ['data.csv']", config.Trial(0)).ResolveAt("count", &path)
	require.NoError(t, err)
	assert.Equal(t, "exp/data.csv", path.String())
}

func TestAUsersOwnSweepsBlocksStayOrdinary(t *testing.T) {
	declared := registry.Default().Clone()
	require.NoError(t, config.Declare(declared, "own.toml", []byte("[sweeps.'grid.v1']\nparams.size = { type = 'int' }")))
	registered := registry.Default().Clone()
	type own struct{ Size int }
	registry.Register(registry.New[*own]("sweeps", "Ours."), "grid.v1", "Ours.", func(p struct{ Size int }) (*own, error) { return &own{p.Size}, nil },
		registry.Into(registered))

	for _, set := range []*registry.Set{declared, registered} {
		c := load(t, "grid.v1", "size = '${count}'", config.Components(set))
		count, err := c.Trials()
		require.NoError(t, err)
		assert.Zero(t, count)
		text, err := c.TOML(config.ExportOptions{})
		require.NoError(t, err)
		assert.Contains(t, string(text), "size = 3")
	}
}

// faulty has a first trial that sets no key path, and a second that panics.
type faulty struct{}

func (faulty) Trials() int64   { return 2 }
func (faulty) Paths() []string { return nil }

func (faulty) Trial(n int64) map[string]registry.Value {
	return []map[string]registry.Value{{"a..b": registry.ValueOf(true)}}[n]
}

func TestAPluginsFaultsAreDiagnostics(t *testing.T) {
	set := registry.Default().Clone()
	construct := func(struct{}) (sweeps.Sweep, error) { return faulty{}, nil }
	registry.Register(sweeps.Registry, "faulty.v1", "Faulty.", construct, registry.Into(set), registry.Pure())
	registry.Register(sweeps.Registry, "impure.v1", "Impure.", construct, registry.Into(set))

	err := load(t, "faulty.v1", "", config.Components(set)).Check()
	require.ErrorContains(t, err, "not a key path (in trial 0)")
	require.ErrorContains(t, err, "panicked")
	assert.ErrorContains(t, load(t, "impure.v1", "", config.Components(set)).Check(), "not pure")
}

func BenchmarkLintOf1000Trials(b *testing.B) {
	c := load(b, "random.v1", "trials = 1000\naxes.peak.log_uniform = [1e-4, 1]\naxes.'model.width'.choice = [1, 2]", config.Steps(100))
	for b.Loop() {
		require.Empty(b, c.Lint())
	}
}

func TestOnlyABrokenSweepHasAnErrorForItsCount(t *testing.T) {
	count, err := load(t, "grid.v1", "axes.peak = []").Trials()
	require.Error(t, err)
	assert.Zero(t, count)

	count, err = trialOf(t, load(t, "grid.v1", "axes.peak = ['${nowhere}']"), 0).Trials()
	require.NoError(t, err, "a trial is no sweep, whatever its mistakes")
	assert.Zero(t, count)
}

func optionsFor(name, params string) workspace.Options {
	return workspace.Options{Options: engine.Options{Set: catalog.Default, Files: compose.Files{FS: files(name, params)}}}
}

func TestASweepHasNoRunLength(t *testing.T) {
	options := optionsFor("grid.v1", "axes.peak = [1, 2]")
	options.Steps = 7
	_, err := workspace.Load("exp/sweep.toml", options).Check().RunLength()
	assert.ErrorIs(t, err, config.ErrTrialNotChosen)
}

func TestFixingPointsAllocatesInProportion(t *testing.T) {
	for _, point := range []string{"{ 'cuont' = %d },", "{ 'other.count' = { a.b = '${calc: cuont + %d}' } },"} {
		allocations := func(count int) float64 {
			text := "count = 1\nother.count = 1\n[sweep]\n'@sweeps' = 'list.v1'\npoints = [\n"
			for i := range count {
				text += fmt.Sprintf(point, i) + "\n"
			}
			folder := fstest.MapFS{"s.toml": {Data: []byte(text + "]")}}
			return testing.AllocsPerRun(1, func() {
				fixed := config.FixAll([]string{"s.toml"}, config.FS(folder)).Files
				require.Len(t, fixed, 1, point)
				require.Len(t, fixed[0].Mended, count)
			})
		}
		assert.Less(t, allocations(200), 13*allocations(20), point)
	}
}
