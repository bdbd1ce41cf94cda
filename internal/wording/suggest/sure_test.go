package suggest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/internal/wording/suggest"
)

func TestOnlyASlipWithOneReadingIsSure(t *testing.T) {
	known := []string{"base_rate", "min_rate", "max_rate", "steps", "step", "beta1", "decaying.v1", "bfloat16", "top_k"}
	for _, c := range []struct {
		name, meant string
		isSure      bool
	}{
		{"base_rte", "base_rate", true},
		{"abse_rate", "base_rate", true},
		{"Base-Rate", "base_rate", true},
		{"Steps", "steps", true},
		{"decayng.v1", "decaying.v1", true},
		{"mix_rate", "min_rate", false},
		{"all_timesteps", "steps", false},
		{"decaying.v2", "decaying.v1", false},
		{"beta2", "beta1", false},
		{"beta", "beta1", false},
		{"top_p", "top_k", false},
		{"float16", "bfloat16", false},
	} {
		assert.Equal(t, c.isSure, suggest.IsSure(c.name, c.meant, known), c.name)
	}
}
