package regimen_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/samplers"
)

// The files in testdata/stored stand for users' checkpoints. If a test here fails, the code must change and not the files.

// storedRun is rank 1 of 2 in the run of testdata/stored/run.toml.
type storedRun struct {
	graph   *config.Graph
	stream  mixtures.Mixture
	mixture *mixtures.Cursor
	cursors map[string]*samplers.Cursor
}

// restOfRun is what a storedRun is given in the mixture's next three steps, and in the rest of each sampler's epoch.
type restOfRun struct {
	Steps   [][][]mixtures.Draw
	Batches map[string][][]int
}

func startStoredRun(t *testing.T, overrides ...string) storedRun {
	t.Helper()
	cfg, err := config.Load("testdata/stored/run.toml", config.Override(overrides...))
	require.NoError(t, err)
	var parts struct {
		Mixture  mixtures.Mixture
		Samplers map[string]samplers.Sampler
		Sizes    []float64
	}
	run := storedRun{cursors: map[string]*samplers.Cursor{}}
	run.graph, err = cfg.Resolve(&parts)
	require.NoError(t, err)
	run.stream = parts.Mixture
	run.mixture, err = mixtures.NewCursor(parts.Mixture, 1, 2)
	require.NoError(t, err)
	require.NoError(t, run.graph.Attach("mixture", run.mixture))
	sizes, err := samplers.NewSizes(parts.Sizes)
	require.NoError(t, err)
	for name, sampler := range parts.Samplers {
		prepared, err := samplers.Prepare(t.Context(), sampler, sizes)
		require.NoError(t, err)
		run.cursors[name], err = prepared.Cursor(samplers.Position{Rank: 1, WorldSize: 2})
		require.NoError(t, err)
		require.NoError(t, run.graph.Attach(name, run.cursors[name]))
	}
	return run
}

func (r storedRun) goOn(t *testing.T) restOfRun {
	t.Helper()
	rest := restOfRun{Batches: map[string][][]int{}}
	for range 3 {
		// The files have each step in the order of the stream, which hiding the mixture's Deal brings back.
		step, err := mixtures.Microbatches(struct{ mixtures.Mixture }{r.stream}, r.mixture.Step(), 1, 2)
		require.NoError(t, err)
		_, err = r.mixture.Next()
		require.NoError(t, err)
		rest.Steps = append(rest.Steps, step)
	}
	for name, cursor := range r.cursors {
		for batch, ok := cursor.Next(); ok; batch, ok = cursor.Next() {
			rest.Batches[name] = append(rest.Batches[name], slices.Clone(batch))
		}
	}
	return rest
}

func readStored(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/stored/" + name)
	require.NoError(t, err)
	return data
}

func TestStoredCursorsGoOnAsTheirRunDid(t *testing.T) {
	var want restOfRun
	require.NoError(t, json.Unmarshal(readStored(t, "rest.json"), &want))
	run := startStoredRun(t)
	require.NoError(t, run.graph.Restore(readStored(t, "state.json")))
	assert.Equal(t, want, run.goOn(t))
}

// Only the parameters in the state can tell which samples the earlier batches had.
func TestStoredParametersLetACursorGoOnWithOtherBatches(t *testing.T) {
	const other = `{ "@samplers" = "random.v1", batch_size = 1, shuffle = false }`
	var want restOfRun
	require.NoError(t, json.Unmarshal(readStored(t, "rest_rebatched.json"), &want))
	run := startStoredRun(t, "samplers.budget="+other, "samplers.rebatched="+other, "samplers.growing="+other)
	require.ErrorIs(t, run.graph.Restore(readStored(t, "state.json")), samplers.ErrOtherSampler)
	for _, cursor := range run.cursors {
		cursor.AllowRebatch(nil)
	}
	require.NoError(t, run.graph.Restore(readStored(t, "state.json")))
	assert.Equal(t, want, run.goOn(t))
}
