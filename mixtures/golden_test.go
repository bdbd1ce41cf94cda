package mixtures_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/mixtures"
)

// The orders were computed by a separate program, which follows docs/reference/compatibility.md in exact arithmetic. They never change.
func TestGoldenOrders(t *testing.T) {
	text, err := os.ReadFile("testdata/orders.json")
	require.NoError(t, err)
	var cases []struct {
		Name, Params string
		// First has the first draws, and Digest is the SHA-256 of a line for each of the 1,000 draws from each of Starts.
		First, Digest string
		Starts        []int64
	}
	require.NoError(t, json.Unmarshal(text, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		m := build(t, oneByOne, c.Params)
		assert.Equal(t, c.First, fmt.Sprint(samples(t, m, 0, 8)), c.Name)
		hash := sha256.New()
		for _, start := range c.Starts {
			for _, s := range samples(t, m, start, 1000) {
				fmt.Fprintln(hash, s.source, s.index)
			}
		}
		assert.Equal(t, c.Digest, fmt.Sprintf("%x", hash.Sum(nil)), c.Name)
	}
}

// The powers are correctly rounded, by Python's decimal module.
func TestGoldenPowers(t *testing.T) {
	text, err := os.ReadFile("testdata/powers.json")
	require.NoError(t, err)
	var cases [][3]float64
	require.NoError(t, json.Unmarshal(text, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		params := fmt.Sprintf("sources.a.samples = %d\nalpha = %v", int64(c[0]), c[1])
		saved, err := build(t, plainRun, params).(mixtures.Resumable).Past(1)
		require.NoError(t, err)
		var past struct {
			Stages []struct{ Weights map[string]float64 }
		}
		require.NoError(t, json.Unmarshal(saved, &past))
		assert.Equal(t, c[2], past.Stages[0].Weights["a"], params)
	}
}
