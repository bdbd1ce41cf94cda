package config_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

var shortBlock = regexp.MustCompile(`([a-z_]+)(\.v2)?\(`)

// expand turns "linear(start = 1)" into a config whose key x is that block.
func expand(short string) string {
	text := shortBlock.ReplaceAllStringFunc(short, func(call string) string {
		name := strings.TrimSuffix(call, "(")
		if name == "random" {
			return `{ "@samplers" = "random.v1", `
		}
		if !strings.HasSuffix(name, ".v2") {
			name += ".v1"
		}
		return fmt.Sprintf(`{ "@schedules" = %q, `, name)
	})
	return "x = " + strings.ReplaceAll(text, ")", " }")
}

func TestLintLeavesRealRecipesAlone(t *testing.T) {
	for _, c := range []struct {
		name  string
		steps int64
		text  string
	}{
		{"GPT-3", 95_000, "warmup_cosine(max_rate = 6e-5, warmup_steps = 120, total_steps = 82_000, min_rate = 6e-6)"},
		{"Chinchilla", 500_000, "warmup_cosine(max_rate = 1e-4, warmup_steps = 1500, total_steps = 500_000, min_rate = 1e-5)"},
		{"Llama 3", 1_200_000, "warmup_cosine(max_rate = 8e-5, warmup_steps = 8000, total_steps = 1_200_000, min_rate = 8e-7)"},
		{"cosine to zero", 10_000, "warmup_cosine(max_rate = 2e-5, warmup_steps = 300, total_steps = 10_000)"},
		{"timm's cooldown", 310_000, "warmup_cosine(max_rate = 1e-3, warmup_steps = 5000, total_steps = 300_000, min_rate = 1e-5)"},
		{"a cosine that does not fall", 100_000, "warmup_cosine(max_rate = 1e-3, warmup_steps = 500, total_steps = 500, min_rate = 1e-3)"},
		{"WSD", 100_000, `warmup_stable_decay(max_rate = 0.01, warmup_steps = 2000, total_steps = 100_000, decay_steps = 10_000, decay_shape = "1-sqrt")`},
		{"WSD's stable phase", 100_000, "warmup_stable_decay(max_rate = 0.01, warmup_steps = 2000, total_steps = 100_000, decay_steps = 0)"},
		{"Noam", 100_000, "inverse_sqrt(max_rate = 7e-4, warmup_steps = 4000)"},
		{"T5", 1_000_000, "constant_then(rate = 0.01, steps = 10_000, schedule = inverse_sqrt(max_rate = 1, warmup_steps = 0, timescale = 1))"},
		{"BERT", 1_000_000, "warmup_linear(initial_rate = 1e-4, warmup_steps = 10_000, total_steps = 1_000_000)"},
		{"RoBERTa", 500_000, "warmup_polynomial(max_rate = 6e-4, warmup_steps = 24_000, total_steps = 500_000)"},
		{"DeepLab", 30_000, "warmup_polynomial(max_rate = 0.007, warmup_steps = 0, total_steps = 30_000, power = 0.9)"},
		{"LARS", 14_000, "warmup_polynomial(max_rate = 10, warmup_steps = 800, total_steps = 14_000, power = 2)"},
		{"ImageNet", 450_000, "multi_step(base_rate = 0.1, milestones = [150_000, 300_000, 400_000])"},
		{"ImageNet in an hour", 14_000, "product(schedules = [linear(start = 0.03, stop = 1, steps = 780), multi_step(base_rate = 3.2, milestones = [4700, 9400, 12_500])])"},
		{"Detectron", 90_000, "sequence(boundaries = [1000], schedules = [linear(start = 2e-5, stop = 0.02, steps = 1000), multi_step(base_rate = 0.02, milestones = [59_000, 79_000])])"},
		{"ResNet-110", 64_000, "sequence(boundaries = [400, 32_000, 48_000], schedules = [0.01, 0.1, 0.01, 0.001])"},
		{"DeepSeek LLM", 100_000, "product(schedules = [linear(start = 0, stop = 1, steps = 2000), multi_step(base_rate = 4e-4, milestones = [80_000, 90_000], gamma = 0.316)])"},
		{"one cycle", 10_000, "one_cycle(max_rate = 0.01, total_steps = 10_000)"},
		{"one cycle's momentum", 10_000, "one_cycle(max_rate = 0.85, total_steps = 10_000, div_factor = 0.895, final_div_factor = 1)"},
		{"ULMFiT", 10_000, "slanted_triangular(max_rate = 0.01, num_steps = 10_000)"},
		{"SGDR", 63_000, "cosine_restarts(max_rate = 0.05, period = 1000, period_mult = 2)"},
		{"short restarts", 100_000, "cosine_restarts(max_rate = 0.05, period = 100)"},
		{"CLR", 64_000, "cyclic_triangular(min_lr = 0, max_lr = 0.006, period = 250)"},
		{"CLR's exp_range", 70_000, "product(schedules = [cyclic_triangular(min_lr = 1e-3, max_lr = 6e-3, period = 2000), compounding(start = 1, stop = 0, compound = 0.99994)])"},
		{"NeRF", 200_000, "compounding(start = 5e-4, stop = 0, compound = 0.99999)"},
		{"inverse time", 1_000_000, "decaying(base_rate = 0.005, decay = 1e-4)"},
		{"wav2vec's three stages", 80_000, "sequence(boundaries = [8000, 40_000], schedules = [linear(start = 3e-7, stop = 3e-5, steps = 8000), 3e-5, compounding(start = 3e-5, stop = 1.5e-6, compound = 0.999925)])"},
		{"a part that only warms up", 100_000, "sequence(boundaries = [1000], schedules = [warmup_linear(initial_rate = 1e-3, warmup_steps = 1000, total_steps = 1000), 1e-3])"},
		{"a cosine with a floor", 100_000, "clamp(min = 1e-5, schedule = warmup_cosine(max_rate = 1e-3, warmup_steps = 1000, total_steps = 100_000))"},
		{"a plateau", 100_000, "plateau.v2(schedule = 1e-3, min_rate = 1e-6)"},
		{"a plateau that drops to its floor", 100_000, "plateau.v2(schedule = linear(start = 0, stop = 1e-3, steps = 500), factor = 0, min_rate = 1e-4)"},
		{"DQN", 50_000_000, "linear(start = 1, stop = 0.01, steps = 250_000)"},
		{"Rainbow's random start", 50_000_000, "sequence(boundaries = [20_000], schedules = [1, linear(start = 1, stop = 0.01, steps = 250_000)])"},
		{"random play first", 1_000_000, "constant_then(rate = 1, steps = 1000, schedule = 0.1)"},
		{"CartPole", 1_000_000, "compounding(start = 1, stop = 0.01, compound = 0.995)"},
		{"a KL weight", 100_000, "sequence(boundaries = [1000], schedules = [0, linear(start = 0, stop = 1, steps = 500)])"},
		{"spaCy's batches", 100, "random(batch_size = compounding(start = 1, stop = 32, compound = 1.001))"},
		{"batches of one", 100_000, "random(batch_size = 1)"},
		{"a batch that doubles", 100_000, "random(batch_size = multi_step(base_rate = 1, milestones = [100, 200], gamma = 2))"},
		{"a batch in place of a decay", 100_000, "multi_step(base_rate = 128, milestones = [30_000, 60_000], gamma = 5)"},
	} {
		assert.Empty(t, lintedText(t, expand(c.text), config.Steps(c.steps)), c.name)
		assert.Empty(t, lintedText(t, expand(c.text)), c.name+", in a run of unknown length")
	}
}

// wastedRuns each have one fault in a run of 100,000 steps. The pattern is for the message and the hint.
var wastedRuns = []struct{ want, pattern, text string }{
	{"ends-early x.compound", "from step 270 on", "compounding(start = 1e-3, stop = 0, compound = 0.95)"},
	{"ends-early x.steps", "millionth", "linear(start = 1, stop = 1e-9, steps = 94_999)"},
	{"", "", "linear(start = 1, stop = 1e-9, steps = 95_000)"},
	{"ends-early x.decay", "millionth", "decaying(base_rate = 1, decay = 100)"},
	{"ends-early x.gamma", "step 50000", "multi_step(base_rate = 1, milestones = [30_000, 50_000], gamma = 1e-4)"},
	{"ends-early x.power", "millionth", "warmup_polynomial(max_rate = 1, warmup_steps = 10, total_steps = 100_000, power = 20)"},
	{"ends-early x.schedule.compound", "millionth", "plateau.v2(schedule = compounding(start = 1, stop = 0, compound = 0.9))"},
	{"ends-early x", "step 50000", "sequence(boundaries = [50_000], schedules = [1e-3, 1e-12])"},
	{"ends-early x", "step 50000", "constant_then(rate = 1e-3, steps = 50_000, schedule = 1e-12)"},
	{"ends-early x", "millionth", "clamp(min = 1e-12, schedule = linear(start = 1, stop = 0, steps = 50_000))"},
	{"ends-early x", "millionth", "product(schedules = [linear(start = 1, stop = 1e-4, steps = 9000), linear(start = 1, stop = 1e-4, steps = 9000)])"},
	{"", "", "sequence(boundaries = [50_000], schedules = [compounding(start = 1, stop = 0, compound = 0.9), 1])"},

	{"ends-early x.total_steps", "1% of its peak", "warmup_cosine(max_rate = 3e-4, warmup_steps = 10, total_steps = 94_999, min_rate = 3e-6)"},
	{"", "", "warmup_cosine(max_rate = 3e-4, warmup_steps = 10, total_steps = 95_000, min_rate = 3e-6)"},
	{"ends-early x.total_steps", "0.1%", "warmup_polynomial(max_rate = 1, warmup_steps = 10, total_steps = 9000, min_rate = 1e-3)"},
	{"ends-early x.total_steps", "0.1%", "warmup_stable_decay(max_rate = 1, warmup_steps = 10, total_steps = 9000, decay_steps = 90, min_rate = 1e-3)"},
	{"ends-early x.total_steps", "0.4%", "one_cycle(max_rate = 1, total_steps = 9000, final_div_factor = 10)"},
	{"ends-early x", "by step 9100", "sequence(boundaries = [100], schedules = [linear(start = 0, stop = 1, steps = 100), linear(start = 1, stop = 1e-3, steps = 9000)])"},
	{"ends-early x", "0.1%", "clamp(min = 1e-3, schedule = warmup_linear(initial_rate = 1, warmup_steps = 10, total_steps = 9000))"},

	{"ends-early x.milestones", "epochs", "multi_step(base_rate = 1, milestones = [2000])"},
	{"", "", "multi_step(base_rate = 1, milestones = [30, 2001])"},
	{"ends-early x.total_steps", "epochs", "warmup_cosine(max_rate = 1, warmup_steps = 5, total_steps = 90, min_rate = 0.1)"},
	{"ends-early x.total_steps", "epochs", "warmup_linear(initial_rate = 1, warmup_steps = 5, total_steps = 90)"},
	{"ends-early x.total_steps", "epochs", "one_cycle(max_rate = 1, total_steps = 90)"},
	{"negative-value x.num_steps", "epochs", "slanted_triangular(max_rate = 1, num_steps = 90)"},
	{"ends-early x", "epochs", "sequence(boundaries = [30, 60], schedules = [0.1, 0.01, 0.001])"},
	{"ends-early x", "epochs", "sequence(boundaries = [5], schedules = [linear(start = 0, stop = 1, steps = 5), linear(start = 1, stop = 0.1, steps = 85)])"},
	{"ends-early x", "epochs", "clamp(min = 1e-5, schedule = multi_step(base_rate = 0.1, milestones = [30]))"},
	{"ends-early x.schedules.1.milestones", "epochs", "sequence(boundaries = [5000], schedules = [0.01, multi_step(base_rate = 0.1, milestones = [30, 60])])"},

	{"warmup-too-long x.warmup_steps", "never decays", "warmup_linear(initial_rate = 1, warmup_steps = 99_999, total_steps = 100_000)"},
	{"warmup-too-long x.warmup_steps", "never decays", "warmup_polynomial(max_rate = 1, warmup_steps = 100_000, total_steps = 100_000, power = 2)"},
	{"warmup-too-long x.warmup_steps", "never decays", "warmup_cosine(max_rate = 1, warmup_steps = 100_000, total_steps = 200_000)"},
	{"warmup-too-long x.warmup_steps", "never decays", "warmup_stable_decay(max_rate = 1, warmup_steps = 100_000, total_steps = 100_000, decay_steps = 0)"},
	{"warmup-too-long x.warmup_steps", "never decays", "inverse_sqrt(max_rate = 1, warmup_steps = 100_000)"},
	{"warmup-too-long x.pct_start", "never decays", "one_cycle(max_rate = 1, total_steps = 100_000, pct_start = 1)"},

	{"wrong-direction x.gamma", "raises", "multi_step(base_rate = 0.1, milestones = [30_000], gamma = 10)"},
	{"wrong-direction x.min_lr", "swap", "cyclic_triangular(min_lr = 0.1, max_lr = 0.01, period = 100)"},
	{"wrong-direction x.div_factor", "starts at 25", "one_cycle(max_rate = 1, total_steps = 100_000, div_factor = 0.04)"},
	{"wrong-direction x.final_div_factor", "ends at 400", "one_cycle(max_rate = 1, total_steps = 100_000, final_div_factor = 1e-4)"},
	{"wrong-direction x.ratio", "above", "slanted_triangular(max_rate = 1, num_steps = 100_000, ratio = 0.03)"},
	{"wrong-direction x.min_batch_size_multiplier", "starts at 256", "batch_size_warmup(final_batch_size = 64, min_batch_size_multiplier = 4)"},

	{"no-effect x.min_rate", "no cut", "plateau.v2(schedule = 1e-3, min_rate = 1e-3)"},
	{"no-effect x.min", "always min", "clamp(min = 1e-3, schedule = warmup_cosine(max_rate = 3e-4, warmup_steps = 10, total_steps = 100_000))"},
	{"no-effect x.batch_size", "one sample", "random(batch_size = warmup_cosine(max_rate = 3e-4, warmup_steps = 10, total_steps = 500_000))"},
	{"no-effect x.batch_size", "one sample", "random(batch_size = decaying(base_rate = 1, decay = 0.1))"},

	{"ends-early x.factor", "first cut", "plateau.v2(schedule = 1e-3, factor = 0)"},
	{"ends-early x.scale", "first cut", "plateau(schedule = 1e-3, scale = 1e-9, max_patience = 1)"},
	{"ends-early x.gamma", "zero", "multi_step(base_rate = 1, milestones = [30], gamma = 0)"},
	{"ends-early x.initial_rate", "zero for all", "warmup_linear(initial_rate = 0, warmup_steps = 10, total_steps = 500)"},
	{"ends-early x.max_rate", "zero for all", "slanted_triangular(max_rate = 0, num_steps = 100_000)"},
	{"ends-early x.base_rate", "zero for all", "multi_step(base_rate = 0, milestones = [30])"},
	{"ends-early x.base_rate", "zero for all", "decaying(base_rate = 0, decay = 1)"},
	{"ends-early x.start", "zero for all", "compounding(start = 0, stop = 1, compound = 1.1)"},
	{"ends-early x.start", "zero for all", "linear(start = 0, stop = 0, steps = 10)"},
	{"ends-early x.max_lr", "zero for all", "cyclic_triangular(min_lr = 0, max_lr = 0, period = 10)"},
	{"ends-early x.max", "zero for all", "clamp(max = 0, schedule = 1)"},
	{"ends-early x", "zero for all", "plateau.v2(schedule = 0)"},
	{"ends-early x", "zero for all", "product(schedules = [0, inverse_sqrt(max_rate = 1, warmup_steps = 10)])"},

	{"ends-late x.num_steps", "to 100500", "slanted_triangular(max_rate = 1, num_steps = 200_000, t = 500)"},
	{"ends-late x.total_steps", "decay_steps", "warmup_stable_decay(max_rate = 1, warmup_steps = 10, total_steps = 900_000, decay_steps = 200_000)"},
	{"ends-late x.period", "to 100000", "cosine_restarts(max_rate = 1, period = 200_000)"},
	{"ends-early x.schedules.1.total_steps", "to 90000", "sequence(boundaries = [10_000], schedules = [0, one_cycle(max_rate = 1, total_steps = 5000)])"},
}

func TestLintFindsWastedRuns(t *testing.T) {
	for _, c := range wastedRuns {
		ds := lintedText(t, expand(c.text), config.Steps(100_000))
		// A warning about a whole block points at its "@" key.
		summary := strings.TrimSuffix(lintSummary(ds), `."@schedules"`)
		if assert.Equal(t, c.want, summary, c.text) && c.want != "" {
			assert.Contains(t, ds[0].Message+" "+ds[0].Hint, c.pattern, c.text)
		}
		assert.False(t, lintedText(t, expand(c.text), config.Steps(1e18)).HasErrors(), "a rule that walked the steps would not end")
	}
}

func TestHintsThatNameAValueMendTheConfig(t *testing.T) {
	named := regexp.MustCompile(`set (\w+) to ([\d.e+-]*\d)`)
	followed := 0
	follow := func(text string, steps int64) {
		for _, d := range lintedText(t, text, config.Steps(steps)) {
			var overrides []string
			block := d.Path[:max(0, strings.LastIndex(d.Path, "."))]
			for _, match := range named.FindAllStringSubmatch(d.Hint, -1) {
				overrides = append(overrides, block+"."+match[1]+"="+match[2])
			}
			if len(overrides) > 0 {
				followed++
				// A longer schedule may show a second mistake, in a decay that is now a tiny part of it.
				left := slices.DeleteFunc(lintedText(t, text, config.Steps(steps), config.Override(overrides...)), func(d config.Diagnostic) bool {
					return d.Code == "wrong-unit" && strings.HasSuffix(d.Path, "decay_steps")
				})
				assert.Empty(t, left, "%s after %q", text, d.Hint)
			}
		}
	}
	for _, c := range wastedRuns {
		follow(expand(c.text), 100_000)
	}
	for _, r := range lintRules {
		follow(r.text(r.bad), 1000)
	}
	for _, shape := range []string{
		"warmup_linear(initial_rate = 1, warmup_steps = 5, total_steps = %d)",
		"warmup_cosine(max_rate = 1, min_rate = 1e-3, warmup_steps = 5, total_steps = %d)",
		"warmup_polynomial(max_rate = 1, power = 2, warmup_steps = 5, total_steps = %d)",
		"warmup_stable_decay(max_rate = 1, warmup_steps = 5, decay_steps = 25, total_steps = %d)",
		"one_cycle(max_rate = 1, total_steps = %d)",
		"slanted_triangular(max_rate = 1, t = 3, num_steps = %d)",
		"linear(start = 1, stop = 1e-9, steps = %d)",
		"cosine_restarts(max_rate = 1, period = %d)",
	} {
		for _, around := range []string{
			"%s",
			"sequence(boundaries = [7], schedules = [1, %s])",
			"product(schedules = [2, %s])",
			"clamp(min = 0, schedule = %s)",
			"plateau.v2(schedule = %s)",
		} {
			for _, steps := range []int64{19, 57, 999, 12_345} {
				follow(expand(fmt.Sprintf(around, fmt.Sprintf(shape, 30))), steps)
				follow(expand(fmt.Sprintf(around, fmt.Sprintf(shape, 2000))), steps)
			}
		}
	}
	require.Greater(t, followed, 200)
}

// cliff is a plugin's schedule that has no lint rules, and is zero from step 100 on.
type cliff struct{}

func (cliff) At(p schedules.Progress) (float64, error) { return float64(max(0, 100-p.Step)), nil }

type eventfulCliff struct{ cliff }

func (eventfulCliff) Events() []schedules.Event { return []schedules.Event{{Step: 100}} }

func TestLintJudgesAPluginThatNamesItsEvents(t *testing.T) {
	for plugin, warnings := range map[schedules.Schedule]int{eventfulCliff{}: 1, cliff{}: 0} {
		set := registry.Default().Clone()
		registry.Register(schedules.Registry, "cliff.v1", "", func(struct{ Level int }) (schedules.Schedule, error) {
			return plugin, nil
		}, registry.Pure(), registry.Into(set))
		ds := lintedText(t, expand("cliff(level = 1)"), config.Components(set), config.Steps(1000))
		require.Len(t, ds, warnings)
		for _, d := range ds {
			assert.Contains(t, d.Message, "from step 100 on")
		}
	}
}
