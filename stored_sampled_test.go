package regimen_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
)

// storedSampled is rank 1 of 2 in testdata/stored/sampled/run.toml.
type storedSampled struct {
	graph   *config.Graph
	run     *runs.Cursor
	cursors map[string]*samplers.Cursor
}

func startStoredSampled(t *testing.T) storedSampled {
	t.Helper()
	cfg, err := config.Load("testdata/stored/sampled/run.toml")
	require.NoError(t, err)
	var parts struct {
		Run      *runs.Run
		Samplers map[string]samplers.Sampler
		Sizes    []float64
	}
	_, err = cfg.ResolveAt("sizes", &parts.Sizes)
	require.NoError(t, err)
	sizes, err := samplers.NewSizes(parts.Sizes)
	require.NoError(t, err)
	cfg, err = cfg.WithData(t.Context(), map[string]any{"run.data": sizes})
	require.NoError(t, err)
	stored := storedSampled{cursors: map[string]*samplers.Cursor{}}
	stored.graph, err = cfg.Resolve(&parts)
	require.NoError(t, err)
	stored.run, err = runs.NewCursor(parts.Run, 1, 2)
	require.NoError(t, err)
	require.NoError(t, stored.graph.Attach("run", stored.run))
	for name, sampler := range parts.Samplers {
		prepared, err := samplers.Prepare(t.Context(), sampler, sizes)
		require.NoError(t, err)
		stored.cursors[name], err = prepared.Cursor(samplers.Position{Rank: 1, WorldSize: 2})
		require.NoError(t, err)
		require.NoError(t, stored.graph.Attach(name, stored.cursors[name]))
	}
	return stored
}

// goOn returns the batches of the run's next three steps, and those of each sampler up to the end of its next epoch.
func (s storedSampled) goOn(t *testing.T) map[string][][]int {
	t.Helper()
	rest := map[string][][]int{}
	for range 3 {
		batches, err := s.run.Next()
		require.NoError(t, err)
		rest["run"] = append(rest["run"], batches...)
	}
	for name, cursor := range s.cursors {
		for range 2 {
			for batch, ok := cursor.Next(); ok; batch, ok = cursor.Next() {
				rest[name] = append(rest[name], batch)
			}
			require.NoError(t, cursor.NextEpoch())
		}
	}
	return rest
}

func TestAStoredSampledRunAndCountingCursorsGoOnAsTheyDid(t *testing.T) {
	var want map[string][][]int
	require.NoError(t, json.Unmarshal(readStored(t, "sampled/rest.json"), &want))
	stored := startStoredSampled(t)
	require.NoError(t, stored.graph.Restore(readStored(t, "sampled/state.json")))
	assert.Equal(t, want, stored.goOn(t))
}
