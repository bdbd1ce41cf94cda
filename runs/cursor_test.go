package runs_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
)

func cursorAt(t *testing.T, run *runs.Run, rank, worldSize int, step int64) *runs.Cursor {
	t.Helper()
	cursor, err := runs.NewCursor(run, rank, worldSize)
	require.NoError(t, err)
	require.NoError(t, cursor.MoveTo(step))
	return cursor
}

func stateOf(t *testing.T, cursor *runs.Cursor) []byte {
	t.Helper()
	state, err := cursor.SaveState()
	require.NoError(t, err)
	return state
}

func TestACursorResumesAtAnyStepOnOtherRanksAndInALongerRun(t *testing.T) {
	forEachWalk(t, func(t *testing.T, p runs.SampledV1Params, steps []walkedStep) {
		p.Epochs = 2
		before := sampledRun(t, p)
		p.Epochs = 4
		after := sampledRun(t, p)
		for step := range before.Steps() + 1 {
			state := stateOf(t, cursorAt(t, before, p.BatchesPerStep-1, p.BatchesPerStep, step))
			cursor := cursorAt(t, after, 0, 1, 0)
			commit, err := cursor.PrepareRestore(state)
			require.NoError(t, err)
			require.Zero(t, cursor.Step(), "nothing changes before the commit")
			commit()
			require.Equal(t, state, stateOf(t, cursor))
			batches, err := cursor.Next()
			require.NoError(t, err)
			require.Equal(t, steps[step].batches, batches)
		}
	})
}

func TestACursorRefusesAnotherRun(t *testing.T) {
	_, data := randomData(t, 1, false)
	_, other := randomData(t, 2, false)
	type params = runs.SampledV1Params
	saved := params{Data: data, Sampler: samplerOf(t, byBudget), BatchesPerStep: 2, Epochs: 2}
	state := string(stateOf(t, cursorAt(t, sampledRun(t, saved), 0, 1, 3)))
	restore := func(p params, state string) error {
		_, err := cursorAt(t, sampledRun(t, p), 0, 1, 0).PrepareRestore([]byte(state))
		return err
	}
	for want, change := range map[string]func(*params){
		"other data":                       func(p *params) { p.Data = other },
		"batches_per_step was 2, and is 4": func(p *params) { p.BatchesPerStep = 4 },
		"max_tokens was 100, and is 50":    func(p *params) { p.Sampler = samplerOf(t, `"token_budget.v1", max_tokens = 50`) },
		"and is random.v1":                 func(p *params) { p.Sampler = samplerOf(t, byFour) },
	} {
		p := saved
		change(&p)
		err := restore(p, state)
		require.ErrorContains(t, err, want)
		if p.Sampler != saved.Sampler {
			assert.ErrorIs(t, err, samplers.ErrOtherSampler)
		}
	}
	for _, damaged := range []string{
		"", "[]", "{}", `{"step":3}`,
		strings.Replace(state, `"step":3`, `"step":-3`, 1),
		strings.Replace(state, `"step":3`, `"step":4`, 1),
		strings.Replace(state, `"step":3`, `"step":9000000000000000000`, 1),
		strings.Replace(state, `"data"`, `"other"`, 1),
	} {
		assert.Error(t, restore(saved, damaged), damaged)
	}

	// These samplers do not tell their parameters.
	saved.Sampler = unpromising{saved.Sampler}
	state = string(stateOf(t, cursorAt(t, sampledRun(t, saved), 0, 1, 3)))
	require.NoError(t, restore(saved, state))
	saved.Sampler = unpromising{samplerOf(t, byFour)}
	assert.ErrorContains(t, restore(saved, state), "gave other batches")
}

func TestACursorPastTheEndIsOver(t *testing.T) {
	run := sampledRun(t, runs.SampledV1Params{Data: equalSizes(t, 10), Sampler: samplerOf(t, byFour), Steps: 4})
	cursor := cursorAt(t, run, 0, 1, 9)
	require.Error(t, cursor.MoveTo(-1))
	_, err := cursor.Next()
	require.ErrorIs(t, err, io.EOF)
	assert.EqualValues(t, 9, cursor.Step())
}
