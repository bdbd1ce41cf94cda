package sweeps_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/config"
)

// The values come from a Python program that follows docs/reference/compatibility.md. They must never change.
func TestGoldenRandomValues(t *testing.T) {
	const axes = `
axes.count.uniform = [-0.3, 0.9]
axes."model.layers".integers = [-5, 24]
axes."model.width".choice = ["a", "b", "c"]
axes.peak.log_uniform = [1e-5, 3e-3]`
	tests := []struct {
		seed, trial int64
		want        string
	}{
		{0, 0, `count=0.6504413912458238 model.layers=6 model.width="a" peak=0.00014122928173349687`},
		{0, 1, `count=0.12250131934572145 model.layers=22 model.width="b" peak=1.729604752995206e-05`},
		{0, 2, `count=0.8466146608440102 model.layers=8 model.width="c" peak=0.0003901268607079865`},
		{0, 3, `count=0.7160999808778812 model.layers=23 model.width="a" peak=6.196011172330152e-05`},
		{7, 0, `count=0.7848582827028019 model.layers=3 model.width="c" peak=0.0008671087168198803`},
		{7, 5, `count=0.5398556036335918 model.layers=2 model.width="c" peak=0.0003641530025306194`},
		{-1, 41, `count=0.6833145245105294 model.layers=5 model.width="a" peak=0.0010348575738476618`},
		{0, 999999999999, `count=0.7504402470797136 model.layers=8 model.width="a" peak=0.00028703186922385195`},
	}
	for _, test := range tests {
		params := fmt.Sprintf("seed = %d\ntrials = %d%s", test.seed, test.trial+1, axes)
		assert.Equal(t, test.want, valuesOf(load(t, "random.v1", params, config.Trial(test.trial))))
	}
}
