package runs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/scheduletest"
)

func by(unit, inner string) string {
	return fmt.Sprintf(`{ "@schedules" = "by_%s.v1", run = "${run}", schedule = %s }`, unit, inner)
}

func cosine(warmup, total string) string {
	return fmt.Sprintf(`{ "@schedules" = "warmup_cosine.v1", max_rate = 0.1, warmup_steps = %s, total_steps = %s }`, warmup, total)
}

func TestLint(t *testing.T) {
	const run = "tokens = 1e9\nbatch_size = 48\nseq_length = 1000\nepoch_samples = 100_000\n"
	for _, c := range []struct{ params, lr, want string }{
		{run, cosine("100", `"${calc: steps(run)}"`), ""},
		{run, cosine("100", "10_000"), "ends-early"},
		{run, by("tokens", cosine("1e7", "1e9")), ""},
		{run + "round = 'down'", by("tokens", cosine("1e7", "1e9")), ""},
		{run, by("tokens", cosine("1e7", "2e9")), "ends-late.*2,000,000,000 tokens"},
		{run, by("samples", cosine("1000", "20_834")), "ends-early.*samples"},
		{run, by("epochs", cosine("0", "10")), ""},
		{"epochs = 10\nepoch_steps = 100", by("epochs", cosine("2", "10")), "ends-early.*whole first epoch"},
		{run, by("epochs", `{ "@schedules" = "multi_step.v1", base_rate = 1, milestones = [3, 30] }`), "never-reached.*epochs"},
		{run, `{ "@schedules" = "shift.v1", by = 1, schedule = ` + by("tokens", cosine("1e7", "1e9")) + " }", ""},
		{run, by("epochs", by("tokens", "1")), "shifted-clock"},
		{run, `{ "@schedules" = "sequence.v1", boundaries = [9], schedules = [` + by("tokens", "1") + ", 1] }", ""},
		{run, `{ "@schedules" = "sequence.v1", boundaries = [9], schedules = [1, ` + by("tokens", "1") + "] }", "shifted-clock"},
		{run + "changes = [{ tokens = 2e9, batch_size = 8 }, { tokens = 3e9, batch_size = 9 }]", "1", "never-reached.*2,000,000,000 tokens"},
		{run, by("tokens", cosine("2000", "1e9")), "warmup-skipped.*2,000 tokens"},
		{run + "changes = [{ tokens = 500_000_001, batch_size = 8 }, { tokens = 500_000_002, batch_size = 9 }]", "1", "no-effect.*same step"},
		{run + "changes = [{ tokens = 500_000_001, batch_size = 8 }, { tokens = 500_000_002, seq_length = 9 }]", "1", ""},
		{"steps = 1000\nbatch_size = 8\nchanges = [{ steps = 0.9, batch_size = 2 }]", "1", "ends-early.*not a share"},
		{run + "micro_batch_size = 5", "1", "indivisible-stage"},
		{"steps = 5\nround = 'down'", "1", "no-effect"},
		{"steps = 1000\nbatch_size = " + cosine("10", "1000"), "1", "no-effect.*one sample"},
		{"steps = 100\nbatch_size = { '@schedules' = 'batch_size_warmup.v1', final_batch_size = 512 }", "1", "warmup-too-long"},
	} {
		diagnostics := load(t, c.params, "lr = "+c.lr).Lint()
		if c.want == "" {
			assert.Empty(t, diagnostics, c.lr)
		} else if assert.Len(t, diagnostics, 1, c) {
			assert.Regexp(t, c.want, diagnostics[0].Code+" "+diagnostics[0].Message)
		}
	}
}

func TestTheLengthComesFromTheRunUnlessItIsGiven(t *testing.T) {
	const one = "limit = 0\nother = 7\na = { '@runs' = 'run.v1', steps = 5 }\n"
	for _, c := range []struct {
		text     string
		options  engine.Options
		steps    int64
		mismatch bool
	}{
		{text: one, steps: 5},
		{text: one, options: engine.Options{Steps: 5}, steps: 5},
		{text: one, options: engine.Options{StepsPath: "limit"}, steps: 5},
		{text: one, options: engine.Options{Steps: 9}, steps: 9, mismatch: true},
		{text: one, options: engine.Options{StepsPath: "other"}, steps: 7, mismatch: true},
		{text: one + "b = { '@runs' = 'run.v1', steps = 6 }"},
	} {
		c.options.Set = catalog.Default
		cfg := workspace.Parse("run.toml", []byte(c.text), workspace.Options{Options: c.options}).Check()
		steps, err := cfg.RunLength()
		require.NoError(t, err)
		assert.Equal(t, c.steps, steps)
		assert.Equal(t, c.mismatch, strings.Contains(cfg.Lint().Error(), "length-mismatch"))
	}
}

func TestABaseMayLeaveOutWhatACountNeeds(t *testing.T) {
	assert.Empty(t, load(t, "tokens = 1e9\nbatch_size = 8", "# regimen:partial").Lint())
	assert.Empty(t, load(t, "steps = 9", "# regimen:partial", `n = "${calc: tokens(run)}"`, "lr = "+by("samples", "1")).Lint())
}

func TestClocksPassTheTestKit(t *testing.T) {
	const plateau = `{ "@schedules" = "plateau.v1", max_patience = 1, scale = 0.5, schedule = 1 }`
	for _, lr := range []string{by("tokens", cosine("1e3", "1e5")), by("epochs", cosine("2", "9")), by("samples", plateau)} {
		cfg := load(t, "steps = 500\nseq_length = 2\nepoch_steps = 40\nbatch_size = 1\nchanges = [{ steps = 9, seq_length = 1 }]", "lr = "+lr)
		assert.NoError(t, scheduletest.Check(func() (s schedules.Schedule, err error) {
			_, err = cfg.ResolveAt("lr", &s)
			return s, err
		}), lr)
	}
}

func TestTheNameOfASpansUnitIsAUnitOfRuns(t *testing.T) {
	assert.Equal(t, runs.Steps, runs.Unit(registry.Span{}.UnitName()))
	assert.Equal(t, runs.Tokens, runs.Unit(registry.Span{Unit: "tokens"}.UnitName()))
}
