package schedules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

func TestTheLimitOnProductsSeesThroughAPluginsWrapper(t *testing.T) {
	s := build(t, "constant.v1", "rate = 1")
	for range 27 {
		wrapped := silentAround(s)
		var err error
		s, err = schedules.ProductV1.New(schedules.ProductV1Params{Schedules: []schedules.Schedule{wrapped, wrapped}})
		require.NoError(t, err)
	}
	_, err := s.At(schedules.Progress{})
	assert.ErrorContains(t, err, "limit")
}

// lintClamp lints a floor of zero over a run of 100 steps. It returns the warnings, and the codes that the floor mutes.
func lintClamp(t *testing.T, inner schedules.Schedule) (messages, muted []string) {
	t.Helper()
	clamp, err := schedules.ClampV1.New(schedules.ClampV1Params{Schedule: inner, Min: new(0.0)})
	require.NoError(t, err)
	clamp.(registry.Linter).Lint(&registry.Pass{
		Span:    registry.Span{End: 100},
		Report:  func(w registry.Warning) { messages = append(messages, w.Message) },
		Descend: func(_ string, span registry.Span) { muted = span.Muted },
	})
	return messages, muted
}

func TestAClampJudgesAPluginAsItDoesABuiltIn(t *testing.T) {
	line := scheduleFunc(func(p schedules.Progress) (float64, error) { return float64(40 - p.Step), nil })
	for _, inner := range []schedules.Schedule{line, build(t, "linear.v1", "start = 40, stop = -160, steps = 200")} {
		messages, muted := lintClamp(t, inner)
		assert.Equal(t, []string{"the rate has fallen to zero by step 41, and the next 59 steps learn nothing"}, messages)
		assert.Contains(t, muted, "ends-late")
	}

	comesBack := &silent{params: struct{ Bump int }{90}, scheduleFunc: func(p schedules.Progress) (float64, error) {
		if p.Step == 90 {
			return 1, nil
		}
		return line(p)
	}}
	for _, inner := range []schedules.Schedule{comesBack, &stated{silent: silent{scheduleFunc: line}, wave: true}} {
		messages, _ := lintClamp(t, inner)
		assert.Empty(t, messages)
	}
}
