package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/config"
)

// hundredEpochs has 100,000 steps.
const hundredEpochs = "\nrun = { '@runs' = 'run.v1', epochs = 100, epoch_samples = 64_000, batch_size = 64 }"

func summaryOf(t *testing.T, text string, options ...config.Option) string {
	t.Helper()
	return lintSummary(lintedText(t, text, options...))
}

func under(key, short string) string { return key + strings.TrimPrefix(expand(short), "x") }

func TestAKeyTellsWhatItsScheduleIsFor(t *testing.T) {
	const huge, spent = "constant(rate = 3e4)", "linear(start = 0.1, stop = 0, steps = 500)"
	for key, want := range map[string][2]bool{
		"lr": {true, true}, "opt.learn_rate": {true, true}, "headLearningRate": {true, true}, "lr.encoder": {true, true}, "kl-lr": {true, true},
		"lr_scale": {false, true}, "schedule": {false, true}, "color": {false, true},
		"dropout": {false, false}, "dropout.schedule": {false, false}, "lr.weight_decay": {false, false}, "log_std": {false, false},
	} {
		assert.Equal(t, want[0], summaryOf(t, under(key, huge)) != "", key)
		assert.Equal(t, want[1], summaryOf(t, under(key, spent)+hundredEpochs) != "", key)
	}
	assert.Equal(t, "implausible-size x.rate", summaryOf(t, expand(huge)+"\nlr = '${x}'"))
	assert.Empty(t, summaryOf(t, under("log_std", "linear(start = 0, stop = -2, steps = 100_000)")+hundredEpochs))
}

func TestRulesOfAWholeRate(t *testing.T) {
	const warmup, cosine = "linear(start = 0, stop = 1e-3, steps = 2000)", "warmup_cosine(max_rate = 1e-3, "
	for _, c := range []struct{ want, wrong, right string }{
		{"implausible-size lr.max_rate", "inverse_sqrt(max_rate = 2e-15, warmup_steps = 4000)", "inverse_sqrt(max_rate = 1e-8, warmup_steps = 4000)"},
		{"implausible-size lr.base_rate", "multi_step(base_rate = 1e3, milestones = [60_000])", "multi_step(base_rate = 30, milestones = [60_000])"},
		{"implausible-size lr.schedules", "product(schedules = [1e-3, " + warmup + "])", "product(schedules = [0.01, " + warmup + "])"},
		{"no-effect lr.min_rate", cosine + "warmup_steps = 2000, total_steps = 100_000, min_rate = 9e-4)", cosine + "warmup_steps = 2000, total_steps = 2000, min_rate = 1e-3)"},
		{"no-effect lr.max", "clamp(max = 1e-5, schedule = " + warmup + ")", "clamp(max = 5e-4, schedule = " + warmup + ")"},
		{"wrong-unit lr.warmup_steps", cosine + "warmup_steps = 5, total_steps = 100_000)", cosine + "warmup_steps = 1, total_steps = 100_000)"},
		{"wrong-unit lr.warmup_steps", cosine + "warmup_steps = 25, total_steps = 100_000)", cosine + "warmup_steps = 26, total_steps = 100_000)"},
		{"wrong-unit lr.schedule.period", "plateau.v2(schedule = cosine_restarts(max_rate = 0.1, period = 10))", "by_epochs(run = '${run}', schedule = cosine_restarts(max_rate = 0.1, period = 10))"},
		{"wrong-unit lr.decay_steps", "warmup_stable_decay(max_rate = 1e-3, warmup_steps = 2000, total_steps = 100_000, decay_steps = 10)",
			"warmup_stable_decay(max_rate = 1e-3, warmup_steps = 2000, total_steps = 100_000, decay_steps = 1000)"},
		{"rate-jump lr.schedules.1.rate", "sequence(boundaries = [2000], schedules = [" + warmup + ", constant(rate = 0.01)])", "sequence(boundaries = [2000], schedules = [1e-3, 0.01])"},
		{`ends-early lr."@schedules"`, "by_epochs(run = '${run}', schedule = " + cosine + "warmup_steps = 5, total_steps = 100))", "constant_then(rate = 0, steps = 1000, schedule = 1e-3)"},
		{`ends-early lr."@schedules"`, "by_epochs(run = '${run}', schedule = " + cosine + "warmup_steps = 1, total_steps = 100))",
			"by_epochs(run = '${run}', schedule = " + cosine + "warmup_steps = 0, total_steps = 100))"},
		{"ends-early lr.total_steps", cosine + "warmup_steps = 500, total_steps = 25_000, min_rate = 1e-4)", cosine + "warmup_steps = 500, total_steps = 87_000, min_rate = 1e-4)"},
		{"ends-early lr.compound", "compounding(start = 1e-3, stop = 1e-5, compound = 0.95)", "compounding(start = 1e-3, stop = 1e-5, compound = 0.9999)"},
		{"ends-early lr.decay", "decaying(base_rate = 0.1, decay = 0.1)", "decaying(base_rate = 0.1, decay = 1e-4)"},
		{"wrong-direction lr.phases.2.to", "phases(phases = [{ until = 2000, to = 3e-4 }, { until = 90_000 }, { until = 100_000, to = 3e-3 }])",
			"phases(phases = [{ until = 2000, to = 3e-4 }, { until = 5000, to = 3e-3 }])"},
		{"wrong-direction lr.stop", "linear(start = 1e-5, stop = 1e-3, steps = 100_000)", "linear(start = 1e-5, stop = 1e-3, steps = 10_000)"},
		{"warmup-too-long lr.warmup_steps", cosine + "warmup_steps = 80_000, total_steps = 100_000)", "one_cycle(max_rate = 1e-3, total_steps = 100_000, pct_start = 0.5)"},
		{"warmup-skipped lr.schedule.warmup_steps", "constant_then(rate = 1e-3, steps = 10_000, schedule = inverse_sqrt(max_rate = 0.01, warmup_steps = 10_000))",
			"constant_then(rate = 0.01, steps = 10_000, schedule = inverse_sqrt(max_rate = 0.01, warmup_steps = 10_000))"},
		// An older rule names the cause, so no rule of the whole speaks.
		{"ends-late lr.total_steps", "warmup_cosine(max_rate = 3e4, warmup_steps = 5, total_steps = 200_000)", "1e-3"},
	} {
		assert.Equal(t, c.want, summaryOf(t, under("lr", c.wrong)+hundredEpochs), c.wrong)
		assert.Empty(t, summaryOf(t, under("lr", c.right)+hundredEpochs), c.right)
	}
	assert.Empty(t, summaryOf(t, under("lr", "compounding(start = 1e-7, stop = 10, compound = 1.2)"), config.Steps(100)), "a range test")
}

func TestRulesOfSizesUnitsAndParts(t *testing.T) {
	const run, llm = "run = { '@runs' = 'run.v1', ", "tokens = 100e9, seq_length = 4096, batch_size = 1024"
	const mixture = run + llm + " }\n[m]\n'@mixtures' = 'mixture.v1'\nrun = '${run}'\n"
	const sources = mixture + "sources = { a.samples = 1e9, b.samples = 1e9, c.samples = 1e9"
	for _, c := range []struct{ want, text, wrong, right string }{
		{"implausible-size opt.head_lr", "opt.head_lr = ?\nmin_lr = 1e-12\nlr_decay_steps = 9000", "3e4", "3e-4"},
		{"implausible-size lr", "lr = ?", "-1e-4", "-1"},
		{"implausible-size run.batch_size", run + "tokens = 100e9, seq_length = 4096, batch_size = ? }", "4_194_304", "16_384"},
		{"implausible-size run.batch_size", run + "tokens = 10e9, seq_length = 1024, batch_size = ? }", "65_536", "4096"},
		{"implausible-size run.batch_size", run + "epochs = 900, epoch_samples = 500, batch_size = ? }", "4096", "500"},
		{"implausible-size run.steps", run + "steps = ?, seq_length = 4096, batch_size = 1024 }", "100e9", "1e6"},
		{"implausible-size run.tokens", run + "tokens = ?, seq_length = 4096, batch_size = 1024 }", "300", "300e9"},
		{"wrong-unit run.changes.0", run + llm + ", changes = [{ tokens = ?, batch_size = 2048 }] }", "21_000", "252e6"},
		{"wrong-unit run.changes.0", run + "epochs = 90, epoch_steps = 5000, batch_size = 8, changes = [{ steps = ?, batch_size = 16 }] }", "30", "500"},
		{"wrong-unit m.stages.0", sources + " }\nstages = [{ ? = 21_000, weights.a = 1 }]", "samples", "steps"},
		{"wrong-unit m.alpha", sources + " }\nalpha = ?", "5", "0.2"},
		{"weights-sum m.sources.b", sources + ", a.weight = 0.8, b.weight = ?, c.weight = 0.05 }", "15", "2"},
		{"weights-sum m.sources.b", sources + ", a.weight = 80, b.weight = ?, c.weight = 5 }", "0.15", "15"},
		{"batch-mismatch s.batch_size", run + llm + " }\nval.s = { '@samplers' = 'random.v1', batch_size = 7 }\ns = { '@samplers' = 'random.v1', batch_size = ? }", "48", "32"},
		{"batch-mismatch b.global_batch_size", run + llm + " }\nb = { '@microbatches' = 'constant.v1', micro_batch_size = 4, data_parallel_size = 8, global_batch_size = ? }", "256", "1024"},
		{"uniform-decades s.axes.x.uniform", "x = 1\ns = { '@sweeps' = 'random.v1', trials = 2, axes.x.uniform = ? }", "[1e-6, 1e-2]", "[0.01, 1]"},
	} {
		assert.Equal(t, c.want, summaryOf(t, strings.Replace(c.text, "?", c.wrong, 1)), c.wrong)
		assert.Empty(t, summaryOf(t, strings.Replace(c.text, "?", c.right, 1)), c.right)
	}
}
