package schedules_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/registry"
)

func TestRulesSpeakInTheSpansUnit(t *testing.T) {
	samples := registry.Span{End: 1_000_000, Unit: "samples", Stride: 512}
	epochs := registry.Span{End: 90, Unit: "epochs"}
	for _, c := range []struct {
		span               registry.Span
		name, params, want string
	}{
		{samples, "linear.v1", "start = 1, stop = 0, steps = 200_000_000",
			"^the decay ends at 200,000,000 samples but the schedule is used for 1,000,000 samples.*set steps to 1000000$"},
		{samples, "linear.v1", "start = 1, stop = 0, steps = 999_488", "^$"},
		{samples, "linear.v1", "start = 1, stop = 0, steps = 1_000_512", "^$"},
		{samples, "linear.v1", "start = 1, stop = 0, steps = 998_976", "the next 1,024 samples"},
		{samples, "multi_step.v1", "base_rate = 1, milestones = [1000]", "if these numbers are steps, multiply them by the samples of a step"},
		{samples, "inverse_sqrt.v1", "max_rate = 1, warmup_steps = 2_000_000", "takes 2,000,000 samples but the schedule is used for 1,000,000,"},
		{epochs, "multi_step.v1", "base_rate = 0.1, milestones = [30, 60, 80]", "^$"},
		{epochs, "warmup_cosine.v1", "max_rate = 1, warmup_steps = 5, total_steps = 90", "^$"},
		{epochs, "linear.v1", "start = 1, stop = 0, steps = 1", "by 1 epoch, and the next 89 epochs.*set steps to 90$"},
	} {
		got := ""
		build(t, c.name, c.params).(registry.Linter).Lint(&registry.Pass{
			Span:   c.span,
			Report: func(w registry.Warning) { got += fmt.Sprintf("%s | %s", w.Message, w.Hint) },
		})
		assert.Regexp(t, c.want, got, "%s: %s", c.name, c.params)
	}
}

func TestWrappersHandTheUnitDown(t *testing.T) {
	checkAll := func(span registry.Span) {
		for name, params := range map[string]string{
			"clamp.v1":         "schedule = 1, max = 2",
			"constant_then.v1": "schedule = 1, rate = 1, steps = 50",
			"plateau.v1":       "schedule = 1, max_patience = 1, scale = 0.5",
			"plateau.v2":       "schedule = 1",
			"product.v1":       "schedules = [1]",
			"sequence.v1":      "schedules = [1, 2], boundaries = [50]",
			"shift.v1":         "schedule = 1, by = 3",
		} {
			descents := 0
			build(t, name, params).(registry.Linter).Lint(&registry.Pass{
				Span:   span,
				Report: func(registry.Warning) {},
				Descend: func(_ string, inner registry.Span) {
					descents++
					assert.Equal(t, "tokens", inner.Unit, name)
					assert.EqualValues(t, 7, inner.Stride, name)
				},
			})
			assert.Positive(t, descents, name)
		}
	}
	for _, end := range []int64{0, 10, 100, registry.Endless} {
		checkAll(registry.Span{End: end, Unit: "tokens", Stride: 7})
	}
}
