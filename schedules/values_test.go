package schedules_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/schedules"
)

func TestValues(t *testing.T) {
	line := build(t, "linear.v1", "start = 0, stop = 16, steps = 16")
	for _, c := range []struct {
		start, stride int64
		want          []float64
		wantErr       string
	}{
		{start: 0, stride: 1, want: []float64{0, 1, 2}},
		{start: 3, stride: 10, want: []float64{3, 13, 16}},
		{start: 5, stride: 0, want: []float64{5, 5, 5}},
		{start: -1, stride: 1, wantErr: "step must be at least 0"},
		{start: 5, stride: -1, wantErr: "stride must be at least 0"},
		{start: 0, stride: math.MaxInt64, want: []float64{0, 16}, wantErr: "overflows"},
	} {
		var got []float64
		var errs []error
		for value, err := range schedules.Values(line, c.start, c.stride) {
			if err != nil {
				errs = append(errs, err)
			} else {
				got = append(got, value)
			}
			if len(got) == 3 || len(errs) == 2 {
				break
			}
		}
		assert.Equal(t, c.want, got)
		if c.wantErr == "" {
			assert.Empty(t, errs)
		} else if assert.Len(t, errs, 1) {
			assert.ErrorContains(t, errs[0], c.wantErr)
		}
	}
}
