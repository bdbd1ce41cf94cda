package mixtures_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/mixtures"
)

// plainRun has 8 samples in a step.
const plainRun = "steps = 100, batch_size = 8"

// tryBuild builds a mixture from its parameters, and those of its run as the inside of an inline table.
func tryBuild(run, params string) (m mixtures.Mixture, err error) {
	cfg, err := parse(run, params)
	if err == nil {
		_, err = cfg.ResolveAt("data", &m)
	}
	return m, err
}

func parse(run, params string) (*config.Config, error) {
	return config.Parse("run.toml", []byte("[data]\n'@mixtures' = 'mixture.v1'\nrun = { '@runs' = 'run.v1', "+run+" }\n"+params))
}

func build(t *testing.T, run, params string) mixtures.Mixture {
	t.Helper()
	m, err := tryBuild(run, params)
	require.NoError(t, err)
	return m
}

// sample is a draw that can be compared between mixtures that have different sources.
type sample struct {
	source string
	index  int64
}

func named(m mixtures.Mixture, draw mixtures.Draw) sample {
	return sample{m.Sources()[draw.Source].Name, draw.Index}
}

func samples(t *testing.T, m mixtures.Mixture, start, count int64) (all []sample) {
	t.Helper()
	sources := m.Sources()
	for i := range count {
		draw, err := m.At(start + i)
		require.NoError(t, err)
		all = append(all, sample{sources[draw.Source].Name, draw.Index})
	}
	return all
}

func countsAt(t *testing.T, m mixtures.Mixture, position int64) []int64 {
	t.Helper()
	counts, err := m.Counts(position)
	require.NoError(t, err)
	return counts
}

func cursorAt(t *testing.T, m mixtures.Mixture, step int64, rank, worldSize int) *mixtures.Cursor {
	t.Helper()
	cursor, err := mixtures.NewCursor(m, rank, worldSize)
	require.NoError(t, err)
	require.NoError(t, cursor.MoveTo(step))
	return cursor
}

func save(t *testing.T, cursor *mixtures.Cursor) []byte {
	t.Helper()
	state, err := cursor.SaveState()
	require.NoError(t, err)
	return state
}
