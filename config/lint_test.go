package config_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
	_ "github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/schedules"
	_ "github.com/regimen/regimen/schedules/microbatches"
)

func lintedText(t *testing.T, text string, options ...config.Option) config.Diagnostics {
	t.Helper()
	cfg, err := config.Parse("run.toml", []byte(text), options...)
	require.NoError(t, err)
	return cfg.Lint()
}

// lintSummary is "CODE PATH" for each diagnostic, with "error" before one that is no warning.
func lintSummary(ds config.Diagnostics) string {
	var lines []string
	for _, d := range ds {
		line := d.Code + " " + d.Path
		if d.Severity != config.SeverityWarning {
			line = "error " + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

// lintBlock returns an inline block. The name is a schedule's, or REGISTRY/NAME.
func lintBlock(name, params string) string {
	kind, rest, found := strings.Cut(name, "/")
	if !found {
		kind, rest = "schedules", name
	}
	return fmt.Sprintf(`{ "@%s" = %q, %s }`, kind, rest, params)
}

// lintRule is a block that has one fault in a run of 1,000 steps if param is bad, and none if it is sound.
type lintRule struct{ code, name, others, param, bad, sound string }

const (
	lintRamp  = "micro_batch_size = 2, data_parallel_size = 4, start_global_batch_size = 8, global_batch_size = 32"
	lintRanks = "micro_batch_size = 2, data_parallel_size = 4"
)

var lintRules = []lintRule{
	{"warmup-too-long", "warmup_linear.v1", "initial_rate = 1, total_steps = 1000", "warmup_steps", "1001", "998"},
	{"warmup-too-long", "warmup_cosine.v1", "max_rate = 1, total_steps = 1000", "warmup_steps", "1001", "100"},
	{"warmup-too-long", "warmup_polynomial.v1", "max_rate = 1, total_steps = 1000", "warmup_steps", "1001", "100"},
	{"warmup-too-long", "warmup_stable_decay.v1", "max_rate = 1, total_steps = 1000, decay_steps = 200", "warmup_steps", "801", "800"},
	{"warmup-too-long", "warmup_stable_decay.v1", "max_rate = 1, total_steps = 5000, decay_steps = 0", "warmup_steps", "1001", "100"},
	{"warmup-too-long", "inverse_sqrt.v1", "max_rate = 1", "warmup_steps", "1001", "998"},
	{"warmup-too-long", "linear.v1", "start = 0, stop = 1", "steps", "1001", "100"},
	{"warmup-too-long", "batch_size_warmup.v1", "final_batch_size = 512", "warmup_num_steps", "1001", "500"},
	{"warmup-too-long", "microbatches/rampup.v1", lintRamp + ", batch_size_increment = 8", "rampup_samples", "20000", "9000"},

	{"ends-early", "warmup_linear.v1", "initial_rate = 1, warmup_steps = 10", "total_steps", "998", "999"},
	{"ends-early", "warmup_cosine.v1", "max_rate = 1, warmup_steps = 10", "total_steps", "500", "500, min_rate = 0.1"},
	{"ends-early", "warmup_polynomial.v1", "max_rate = 1, warmup_steps = 10", "total_steps", "500", "500, min_rate = 0.1"},
	{"ends-early", "warmup_stable_decay.v1", "max_rate = 1, warmup_steps = 10, decay_steps = 10", "total_steps", "500", "1000"},
	{"ends-early", "one_cycle.v1", "max_rate = 1", "total_steps", "500", "500, final_div_factor = 1"},
	{"ends-early", "linear.v1", "start = 1, stop = 0", "steps", "500", "1000"},
	{"ends-early", "multi_step.v1", "base_rate = 1, milestones = [500]", "gamma", "0", "0.5"},

	{"ends-late", "warmup_linear.v1", "initial_rate = 1, warmup_steps = 10", "total_steps", "1002", "1001"},
	{"ends-late", "warmup_cosine.v1", "max_rate = 1, warmup_steps = 10", "total_steps", "2000", "1000"},
	{"ends-late", "warmup_polynomial.v1", "max_rate = 1, warmup_steps = 10", "total_steps", "2000", "1000"},
	{"ends-late", "warmup_stable_decay.v1", "max_rate = 1, warmup_steps = 10, decay_steps = 10", "total_steps", "2000", "1000"},
	{"ends-late", "one_cycle.v1", "max_rate = 1", "total_steps", "2000", "1000"},
	{"ends-late", "linear.v1", "start = 1, stop = 0.5", "steps", "2000", "500"},
	{"ends-late", "cosine_restarts.v1", "max_rate = 1", "period", "2000", "300"},
	{"ends-late", "slanted_triangular.v1", "max_rate = 1", "num_steps", "2000", "1000"},

	{"never-reached", "constant_then.v1", "rate = 1, schedule = 0.5", "steps", "1000", "999"},
	{"never-reached", "sequence.v1", "schedules = [1, 2, 3]", "boundaries", "[1000, 2000]", "[10, 999]"},
	{"never-reached", "multi_step.v1", "base_rate = 1", "milestones", "[3000, 10, 1000]", "[999, 10]"},
	{"never-reached", "cyclic_triangular.v1", "min_lr = 0, max_lr = 1", "period", "1001", "1000"},
	{"never-reached", "microbatches/stepwise.v1", lintRanks, "schedule", `"0:8 7993:16 1B:32"`, `"0:8 7992:16"`},

	{"negative-value", "constant.v1", "", "rate", "-1", "0"},
	{"negative-value", "constant_then.v1", "steps = 10, schedule = 1", "rate", "-1", "1"},
	{"negative-value", "decaying.v1", "decay = 0.1", "base_rate", "-1", "1"},
	{"negative-value", "decaying.v1", "base_rate = 1, decay = 0.1", "t", "-20", "-5"},
	{"negative-value", "compounding.v1", "stop = 1, compound = 0.5", "start", "-1", "2"},
	{"negative-value", "slanted_triangular.v1", "max_rate = 1", "num_steps", "900", "990"},
	{"negative-value", "slanted_triangular.v1", "num_steps = 1000", "max_rate", "-1", "1"},
	{"negative-value", "slanted_triangular.v1", "max_rate = 1, num_steps = 1000", "t", "-50", "-1"},
	{"negative-value", "warmup_linear.v1", "warmup_steps = 10, total_steps = 1000", "initial_rate", "-1", "1"},
	{"negative-value", "cyclic_triangular.v1", "max_lr = 1, period = 10", "min_lr", "-0.01", "0"},
	{"negative-value", "cyclic_triangular.v1", "min_lr = 0.5, period = 10", "max_lr", "-0.01", "1"},
	{"negative-value", "linear.v1", "stop = 1, steps = 100", "start", "-1", "0"},
	{"negative-value", "linear.v1", "start = 1, steps = 100", "stop", "-1", "0.1"},
	{"negative-value", "clamp.v1", "schedule = 1", "max", "-1", "0.5"},

	{"wrong-direction", "compounding.v1", "start = 1, stop = 8", "compound", "0.9", "1.1"},
	{"wrong-direction", "compounding.v1", "start = 8, stop = 1", "compound", "1.1", "0.9"},
	{"wrong-direction", "plateau.v1", "max_patience = 1, schedule = 1", "scale", "2", "0.5"},

	{"indivisible-stage", "microbatches/rampup.v1", lintRamp + ", rampup_samples = 900", "batch_size_increment", "4", "4, decrease_batch_size_if_needed = true"},
	// With so few samples, the first step leaps over the stages that cannot be split.
	{"indivisible-stage", "microbatches/rampup.v1", lintRamp + ", rampup_samples = 12", "batch_size_increment", "6", "4"},

	{"no-effect", "decaying.v1", "base_rate = 1, decay = 0", "t", "5", "0"},
	{"no-effect", "compounding.v1", "start = 1, stop = 2, compound = 1", "t", "5", "0"},
	{"no-effect", "multi_step.v1", "base_rate = 1, milestones = []", "gamma", "0", "0.1"},
	{"no-effect", "warmup_stable_decay.v1", "max_rate = 1, warmup_steps = 1, total_steps = 1000, decay_steps = 0", "decay_shape", `"linear"`, `"cosine"`},
	{"no-effect", "batch_size_warmup.v1", "final_batch_size = 64, num_intervals = 1", "warmup_num_steps", "50", "1000"},
	{"no-effect", "batch_size_warmup.v1", "final_batch_size = 64, min_batch_size_multiplier = 1", "warmup_num_steps", "50", "1000"},
	{"no-effect", "batch_size_warmup.v1", "final_batch_size = 64, min_batch_size_multiplier = 1", "num_intervals", "8", "4"},
	{"no-effect", "batch_size_warmup.v1", "final_batch_size = 64, warmup_num_steps = 0", "num_intervals", "8", "4"},
	{"no-effect", "batch_size_warmup.v1", "final_batch_size = 64, warmup_num_steps = 0", "min_batch_size_multiplier", "0.5", "0.01"},
	{"no-effect", "samplers/sortagrad.v1", "batch_size = 8, shuffle = false", "shuffle_method", `"instance_shuffle"`, `"batch_shuffle"`},
	{"no-effect", "samplers/random.v1", "batch_size = 8, shuffle = false", "seed", "1", "0"},
	{"no-effect", "samplers/bucket.v1", "fix_batch_size = 4", "max_batch_size", "16", "8"},
}

func (r lintRule) text(value string) string {
	return "x = " + lintBlock(r.name, strings.TrimSuffix(r.param+" = "+value+", "+r.others, ", "))
}

func TestLintRulesAndTheirSoundTwins(t *testing.T) {
	for _, r := range lintRules {
		t.Run(r.code+" "+r.name+" "+r.param, func(t *testing.T) {
			ds := lintedText(t, r.text(r.bad), config.Steps(1000))
			require.Equal(t, r.code+" x."+r.param, lintSummary(ds))
			assert.NotEmpty(t, ds[0].Hint)
			assert.Empty(t, lintSummary(lintedText(t, r.text(r.sound), config.Steps(1000))))
			assert.Empty(t, lintSummary(lintedText(t, r.text(r.sound))), "in a run of unknown length")
		})
	}
}

func TestLintOfAShapeThatIsSetByAShare(t *testing.T) {
	for name, params := range map[string]string{
		"one_cycle.v1":          "max_rate = 1, total_steps = 5000, pct_start = 0.5",
		"slanted_triangular.v1": "max_rate = 1, num_steps = 5000, cut_frac = 0.5",
	} {
		assert.Regexp(t, `^warmup-too-long x\.(pct_start|cut_frac)$`, lintSummary(lintedText(t, "x = "+lintBlock(name, params), config.Steps(1000))))
	}
}

func TestLintFindsWarmUpsThatConstantThenHides(t *testing.T) {
	for _, c := range []struct{ name, params, param string }{
		{"warmup_linear.v1", "initial_rate = 1, warmup_steps = 100, total_steps = 1000", "warmup_steps"},
		{"warmup_cosine.v1", "max_rate = 1, warmup_steps = 100, total_steps = 1000", "warmup_steps"},
		{"warmup_polynomial.v1", "max_rate = 1, warmup_steps = 100, total_steps = 1000", "warmup_steps"},
		{"warmup_stable_decay.v1", "max_rate = 1, warmup_steps = 100, total_steps = 1000, decay_steps = 10", "warmup_steps"},
		{"inverse_sqrt.v1", "max_rate = 1, warmup_steps = 100", "warmup_steps"},
		{"linear.v1", "start = 0, stop = 1, steps = 100", "steps"},
		{"one_cycle.v1", "max_rate = 1, total_steps = 1000, pct_start = 0.1", "pct_start"},
		{"slanted_triangular.v1", "max_rate = 1, num_steps = 1000, cut_frac = 0.1", "cut_frac"},
		{"batch_size_warmup.v1", "final_batch_size = 64, warmup_num_steps = 100", "warmup_num_steps"},
	} {
		inner := lintBlock(c.name, c.params)
		ds := lintedText(t, "x = "+lintBlock("constant_then.v1", "rate = 1, steps = 30, schedule = "+inner))
		require.Equal(t, "warmup-skipped x.schedule."+c.param, lintSummary(ds), c.name)
		assert.Contains(t, ds[0].Message, "the first 30 of the 100")
		assert.Empty(t, lintedText(t, "x = "+lintBlock("sequence.v1", "boundaries = [30], schedules = [1, "+inner+"]"), config.Steps(1030)), c.name)
	}
}

func TestLintJudgesStepsAsTheyArePassedOn(t *testing.T) {
	var (
		fall     = lintBlock("linear.v1", "start = 1, stop = 0, steps = 400")
		slow     = lintBlock("linear.v1", "start = 1, stop = 0, steps = 2000")
		dive     = lintBlock("linear.v1", "start = 1, stop = -1, steps = 400")
		sequence = func(boundary int, a, b string) string {
			return lintBlock("sequence.v1", fmt.Sprintf("boundaries = [%d], schedules = [%s, %s]", boundary, a, b))
		}
		then = func(steps int, inner string) string {
			return lintBlock("constant_then.v1", fmt.Sprintf("rate = 1, steps = %d, schedule = %s", steps, inner))
		}
		clamp = func(bound, inner string) string { return lintBlock("clamp.v1", bound+", schedule = "+inner) }
	)
	for _, c := range []struct{ name, text, want, message string }{
		{"a first part that fits", sequence(400, fall, "1"), "", ""},
		{"a last part that fits", sequence(600, "1", fall), "", ""},
		{"a part that is cut short", sequence(100, fall, "1"), "ends-late x.schedules.0.steps", "used for 100 steps"},
		{"a part that ends early", sequence(100, "1", fall), "ends-early x.schedules.1.steps", "by step 500, and the next 500"},
		{"a part that is zero", sequence(600, "1", "0"), "ends-early x.schedules.1.rate", "by step 600, and the next 400"},
		{"a part that the run ends in", sequence(5000, slow, "1"), "never-reached x.boundaries", ""},
		{"offsets add up", sequence(100, "1", sequence(50, "1", dive)), "negative-value x.schedules.1.schedules.1.stop", "at step 351"},
		{"a part that is left before it is negative", sequence(1, dive, "1"), "ends-late x.schedules.0.steps", ""},
		{"an unreached part is not judged", sequence(1000, "1", dive), "never-reached x.boundaries", ""},
		{"an unreached phase is not judged", then(1000, dive), "never-reached x.steps", ""},
		{"the absolute step", then(700, dive), "negative-value x.schedule.stop", "at step 700"},
		{"a part that the constant hides", then(500, sequence(400, dive, "1")), "", ""},
		{"a positive floor", clamp("min = 0.1", dive), "", ""},
		{"a positive floor, far above", clamp("min = 0.1", sequence(100, "-1", fall)), "", ""},
		{"a floor that a long decay gets down to", clamp("min = 0.6", slow), "", ""},
		{"a floor that a long decay stays above", clamp("min = 0.4", slow), "ends-late x.schedule.steps", ""},
		{"a floor of zero", clamp("min = 0", dive), "ends-early x.min", "by step 201"},
		{"a ceiling alone", clamp("max = 2", dive), "negative-value x.schedule.stop", ""},
		{"a factor", lintBlock("product.v1", "schedules = [2, "+fall+"]"), "ends-early x.schedules.1.steps", ""},
		{"under plateau.v1", lintBlock("plateau.v1", "max_patience = 1, scale = 0.5, schedule = "+fall), "ends-early x.schedule.steps", ""},
		{"under plateau.v2", lintBlock("plateau.v2", "schedule = "+fall), "ends-early x.schedule.steps", ""},
		{"a number for a schedule", then(10, "-1"), "negative-value x.schedule.rate", ""},
		{"in a sampler", lintBlock("samplers/random.v1", "batch_size = "+lintBlock("batch_size_warmup.v1", "final_batch_size = 8, warmup_num_steps = 2000")),
			"warmup-too-long x.batch_size.warmup_num_steps", ""},
		{"a shared block, only where it is used", sequence(400, `"${fall}"`, "1") + "\nfall = " + fall, "", ""},
		{"a shared block that the program gets too", sequence(400, `"${fall}"`, "1") + "\nother = \"${fall}\"\nfall = " + fall, "ends-early fall.steps", ""},
		{"a shared block in two spans", sequence(100, `"${fall}"`, sequence(200, `"${fall}"`, "1")) + "\nfall = " + fall, "ends-late fall.steps", ""},
		{"an error, and no guesses below it", lintBlock("clamp.v1", "min = true, schedule = "+fall), "error wrong-type x.min", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			ds := lintedText(t, "x = "+c.text, config.Steps(1000))
			require.Equal(t, c.want, lintSummary(ds))
			assert.Contains(t, ds.Error(), c.message)
		})
	}
}

func TestLintOfARunOfUnknownLength(t *testing.T) {
	for _, r := range lintRules {
		if r.code == "ends-early" || r.code == "ends-late" || r.code == "never-reached" {
			assert.Empty(t, lintedText(t, r.text(r.bad)), r.text(r.bad))
		}
	}
	for text, want := range map[string]string{
		lintBlock("constant.v1", "rate = -1"):                                              "negative-value x.rate",
		lintBlock("slanted_triangular.v1", "max_rate = 1, num_steps = 100"):                "",
		lintBlock("sequence.v1", "boundaries = [5], schedules = [1, -1]"):                  "",
		lintBlock("warmup_cosine.v1", "max_rate = 1, warmup_steps = 20, total_steps = 10"): "warmup-too-long x.warmup_steps",
	} {
		assert.Equal(t, want, lintSummary(lintedText(t, "x = "+text)), text)
	}
}

func TestLintKnowsABoundaryInARunOfUnknownLength(t *testing.T) {
	for part, want := range map[string]string{
		lintBlock("linear.v1", "start = 0, stop = 1, steps = 100"):  "",
		lintBlock("linear.v1", "start = 0, stop = 1, steps = 200"):  "warmup-too-long x.schedules.0.steps",
		lintBlock("linear.v1", "start = 1, stop = 0, steps = 200"):  "ends-late x.schedules.0.steps",
		lintBlock("linear.v1", "start = -1, stop = 1, steps = 100"): "negative-value x.schedules.0.start",
		// The run may be over before these go wrong.
		lintBlock("linear.v1", "start = 1, stop = 0, steps = 50"):   "",
		lintBlock("linear.v1", "start = 1, stop = -1, steps = 100"): "",
	} {
		assert.Equal(t, want, lintSummary(lintedText(t, "x = "+lintBlock("sequence.v1", "boundaries = [100], schedules = ["+part+", 1]"))), part)
	}
}

// A rule that walked the steps would not end.
func TestLintOfAVastRun(t *testing.T) {
	for _, r := range lintRules {
		assert.False(t, lintedText(t, r.text(r.bad), config.Steps(1e15)).HasErrors(), r.text(r.bad))
	}
	ds := lintedText(t, "steps = 1_000_000_000_000_000\nx = "+lintBlock("linear.v1", "start = 1, stop = -1, steps = 800_000_000_000_000"), config.StepsAt("steps"))
	require.Equal(t, "negative-value x.stop", lintSummary(ds))
	assert.Contains(t, ds[0].Message, "at step 400000000000001,")
}

// Each of the 65,536 paths hands the innermost block a span of its own.
func TestLintOfBlocksThatAreSharedManyTimesOver(t *testing.T) {
	text := "s0 = " + lintBlock("compounding.v1", "start = 1, stop = 2, compound = 0.5")
	for i := range 16 {
		text += fmt.Sprintf("\ns%d = ", i+1) + lintBlock("sequence.v1", fmt.Sprintf(`boundaries = [%d], schedules = ["${s%d}", "${s%[2]d}"]`, 1<<i, i))
	}
	assert.Equal(t, "wrong-direction s0.compound", lintSummary(lintedText(t, text, config.Steps(1<<16))))
}

func TestLintNeedsAUsableKeyForTheRunsLength(t *testing.T) {
	for _, text := range []string{"", "steps = 0.5", `steps = "many"`} {
		assert.True(t, lintedText(t, text, config.StepsAt("steps")).HasErrors(), text)
	}
}

func TestLintIgnoreComments(t *testing.T) {
	const head = "[x]\n\"@schedules\" = \"constant.v1\"\n"
	for text, want := range map[string]int{
		"rate = -1 # regimen:ignore negative-value":                            0,
		"# regimen:ignore negative-value\nrate = -1":                           0,
		"# regimen:ignore negative-value\r\nrate = -1\r\n":                     0,
		"rate = -1 # on purpose # regimen:ignore ends-late, negative-value":    0,
		"rate = -1 # regimen:ignore ends-late # regimen:ignore negative-value": 0,
		"# regimen:ignore negative-value\n\nrate = -1":                         1,
		"rate = -1\n# regimen:ignore negative-value":                           1,
		"rate = -1 # regimen:ignore ends-late":                                 1,
		"rate = -1 # regimen:ignore":                                           1,
		"rate = true # regimen:ignore wrong-type":                              1,
		"rate = -1\n[y]\nnote = \"# regimen:ignore negative-value\"":           1,
	} {
		assert.Len(t, lintedText(t, head+text, config.Steps(10)), want, text)
	}
}

// lintProbe is a plugin's schedule, whose rules the test supplies.
type lintProbe struct{ rules func(*registry.Pass) }

func (lintProbe) At(schedules.Progress) (float64, error) { return 1, nil }
func (p lintProbe) Lint(pass *registry.Pass)             { p.rules(pass) }

func TestLintOfPlugins(t *testing.T) {
	warn := func(pass *registry.Pass) {
		pass.Report(registry.Warning{Code: "acme-rule", Param: "level", Message: fmt.Sprint(pass.Span.End)})
	}
	for _, c := range []struct {
		name    string
		rules   func(*registry.Pass)
		options []registry.Option
		want    string
	}{
		{"a rule", warn, []registry.Option{registry.Pure()}, `^acme-rule x.level$`},
		{"one that is not pure is not built", warn, nil, `^$`},
		{"a rule that panics", func(*registry.Pass) { panic("oops") }, []registry.Option{registry.Pure()}, `^error build-failed x[^;]*$`},
		{"deprecated", warn, []registry.Option{registry.Deprecated("acme.v2")}, `^deprecated x[^;]*$`},
	} {
		set := registry.Default().Clone()
		registry.Register(schedules.Registry, "acme.v1", "", func(struct{ Level int }) (schedules.Schedule, error) {
			return lintProbe{c.rules}, nil
		}, append(c.options, registry.Into(set))...)
		assert.Regexp(t, c.want, lintSummary(lintedText(t, "x = "+lintBlock("acme.v1", "level = 1"), config.Components(set))), c.name)
	}
}

func TestLintWarnsOfAnUnsetVariable(t *testing.T) {
	const text = `x = { "@schedules" = "constant.v1", rate = "${env:RATE}" }`
	env := func(set bool) config.Option { return config.Env(func(string) (string, bool) { return "1", set }) }
	assert.Equal(t, "unset-env x.rate", lintSummary(lintedText(t, text, env(false))))
	assert.Empty(t, lintedText(t, text, env(true)))
}

func lintedFolder(files map[string]string, paths ...string) config.Diagnostics {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return config.Lint(paths, config.FS(fsys))
}

func TestLintNearMissKeys(t *testing.T) {
	for text, want := range map[string]string{
		"lrr = 2":                     "near-miss lrr",
		"weightDecay = 2":             "near-miss weightDecay",
		"lr = 2":                      "",
		"beta2 = 2":                   "",
		"lr = 2\nlrr = 3":             "",
		"lrr = 2\nother = \"${lrr}\"": "",
	} {
		files := map[string]string{"base.toml": "lr = 1\nbeta1 = 1\nweight_decay = 1", "run.toml": "\"@extends\" = \"base.toml\"\n" + text}
		assert.Equal(t, want, lintSummary(lintedFolder(files, "run.toml")), text)
	}
}

func TestLintNearMissNames(t *testing.T) {
	for name, want := range map[string]string{
		"warmup_linaer.v1":     `^near-miss [^;]*$`,
		"schedule/constant.v1": `^near-miss [^;]*$`,
		"warmup_linear.v9":     `^$`,
		"optimizers/Adam.v1":   `^$`,
		"acme.own_schedule.v1": `^$`,
	} {
		assert.Regexp(t, want, lintSummary(lintedText(t, "x = "+lintBlock(name, "rate = 1"), config.AllowUnknown())), name)
	}
}

func TestLintFoldersWithPartialBases(t *testing.T) {
	const incomplete = "name = \"${title}\"\n[x]\n\"@schedules\" = \"compounding.v1\"\nstart = 1\nstop = 2\n"
	const extends = "\"@extends\" = \"base.toml\"\ntitle = \"a\"\n"
	files := map[string]string{
		"runs/base.toml":        incomplete,
		"runs/a.toml":           extends + "x.compound = 2",
		"runs/marked.toml":      "# regimen:partial\n" + incomplete,
		"runs/pyproject.toml":   `name = "${not.ours}"`,
		"runs/notes.txt":        incomplete,
		"runs/.cache/copy.toml": incomplete,
	}
	assert.Empty(t, lintedFolder(files, "runs"))
	assert.Empty(t, lintedFolder(files, "runs/base.toml", "runs/a.toml"))
	assert.Len(t, lintedFolder(files, "runs/base.toml"), 2, "alone, a base must be whole")

	files["runs/b.toml"] = extends
	assert.Regexp(t, `^error missing-parameter [^;]*$`, lintSummary(lintedFolder(files, "runs")), "the file that extends it must be whole")

	files["runs/b.toml"] = files["runs/a.toml"]
	files["runs/base.toml"] += "t = true"
	assert.Equal(t, "error wrong-type x.t", lintSummary(lintedFolder(files, "runs", "runs/a.toml")), "once, however many files inherit it")
}
