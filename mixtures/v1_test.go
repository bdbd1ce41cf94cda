package mixtures_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/schedules"
)

func TestBadParameters(t *testing.T) {
	for params, want := range map[string]string{
		"sources = {}":                              "at least one source",
		"sources.a.samples = 0":                     "sources.a.samples must be at least 1",
		"sources.a.samples = 9007199254740993":      "sources.a.samples must be at most",
		"sources.a = { samples = 1, weight = 0 }":   "at least one weight must be above 0",
		"sources.a = { samples = 1, weight = -1 }":  "sources.a.weight must be at least 0",
		"sources.a = { samples = 1, weight = inf }": "sources.a.weight must be",
		"sources.a.samples = 2\nalpha = 1e300":      "overflows",
		"sources.a.samples = 2\nalpha = -1":         "alpha must be at least 0",

		twoSources + "sources.'a.b'.samples = 1":                           `sources."a.b": it has no weight`,
		twoSources + stages("{ steps = 1, weights.wbe = 1 }"):              `stages.0.weights.wbe: there is no source "wbe"; did you mean "web"?`,
		twoSources + stages("{ steps = 1, weights = {} }"):                 "stages.0.weights: at least one weight",
		twoSources + stages("{ steps = 1, weights.web = nan }"):            "stages.0.weights.web must be",
		twoSources + stages("{ weights.web = 1 }"):                         "it needs a point",
		twoSources + stages("{ tokens = 1, weights.web = 1 }"):             "no seq_length",
		twoSources + stages("{ steps = 9e18, weights.web = 1 }"):           "overflows",
		twoSources + stages(early, "{ samples = 8, weights = {web = 1} }"): "stages.1: the stages are out of order",
	} {
		_, err := tryBuild(plainRun, params)
		assert.ErrorContains(t, err, want, params)
	}
	_, err := tryBuild("steps = 5", twoSources)
	assert.ErrorContains(t, err, "the run has no batch_size")
}

func TestAlphaWeighsBySize(t *testing.T) {
	for alpha, want := range map[string][]int64{"0": {3000, 3000}, "0.5": {1000, 5000}, "1": {231, 5769}} {
		m := build(t, plainRun, "sources = { a.samples = 100, b.samples = 2500 }\nalpha = "+alpha)
		assert.Equal(t, want, countsAt(t, m, 6000), alpha)
	}
}

func TestEvents(t *testing.T) {
	m := build(t, plainRun, twoSources+stages(early, early, "{ samples = 801, weights.web = 1 }"))
	assert.Equal(t, []schedules.Event{
		{Step: 10, What: "the weights become those of stages.1"},
		{Step: 101, What: "the weights become those of stages.2"},
	}, m.(schedules.Eventful).Events())
}

func TestLint(t *testing.T) {
	for params, want := range map[string][]string{
		"sources.a.samples = 1":                                                      nil,
		"sources = { a.samples = 100, b.samples = 100 }":                             nil,
		"sources = { a.samples = 99, b.samples = 100 }\nalpha = 0":                   {"source-repeated"},
		"sources = { a.samples = 1e9, 'b.c'.samples = 1 }":                           {"no-effect"},
		twoSources + "alpha = 0.3":                                                   {"no-effect"},
		twoSources + stages(early, early):                                            {"no-effect"},
		twoSources + stages("{ steps = 99, weights.web = 0.98 }"):                    nil,
		twoSources + stages("{ steps = 99, weights.web = 0.97 }"):                    {"weights-sum"},
		twoSources + stages("{ steps = 9, weights = { web = 1, 'co de' = 0.5 } }"):   nil,
		twoSources + stages("{ steps = 0.9, weights = { web = 1, 'co de' = 0.5 } }"): {"ends-early"},
		twoSources + stages("{ steps = 100, weights = { web = 1, 'co de' = 0.5 } }"): {"never-reached"},
	} {
		cfg, err := parse(plainRun, params)
		require.NoError(t, err)
		var codes []string
		for _, diagnostic := range cfg.Lint() {
			codes = append(codes, diagnostic.Code)
		}
		assert.Equal(t, want, codes, params)
	}
}
