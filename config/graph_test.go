package config_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

// resumableRun is a training loop over testdata/state/run.toml, with every built-in kind of state.
type resumableRun struct {
	graph         *config.Graph
	encoder, head *schedules.Stepper
	tracker       microbatches.Tracker
	cursor        *samplers.Cursor
}

// resumableStep is all that one step of a resumableRun is given.
type resumableStep struct {
	Encoder, Head float64
	GlobalSize    int64
	Epoch         int
	Batch         []int
}

func loadResumable(t testing.TB, overrides ...string) *config.Config {
	t.Helper()
	cfg, err := config.Load("testdata/state/run.toml", config.Override(overrides...))
	require.NoError(t, err)
	return cfg
}

func startResumable(t testing.TB, cfg *config.Config) *resumableRun {
	t.Helper()
	var parts struct {
		Encoder, Head schedules.Schedule
		Batch         microbatches.Calculator
		Sampler       samplers.Sampler
		Sizes         []float64
	}
	graph, err := cfg.Resolve(&parts)
	require.NoError(t, err)
	sizes, err := samplers.NewSizes(parts.Sizes)
	require.NoError(t, err)
	prepared, err := samplers.Prepare(context.Background(), parts.Sampler, sizes)
	require.NoError(t, err)
	r := &resumableRun{graph: graph, encoder: schedules.NewStepper(parts.Encoder), head: schedules.NewStepper(parts.Head)}
	r.cursor, err = prepared.Cursor(samplers.Position{Rank: 1, WorldSize: 2})
	require.NoError(t, errors.Join(err, r.tracker.Init(parts.Batch)))
	require.NoError(t, errors.Join(graph.Attach("encoder", r.encoder), graph.Attach("head", r.head),
		graph.Attach("samples", &r.tracker), graph.Attach("data", r.cursor)))
	return r
}

func (r *resumableRun) observe(t testing.TB, score float64) {
	t.Helper()
	require.NoError(t, errors.Join(r.encoder.Observe(score), r.head.Observe(score)))
}

func (r *resumableRun) step(t testing.TB) resumableStep {
	t.Helper()
	if r.cursor.Remaining() == 0 {
		require.NoError(t, r.cursor.NextEpoch())
	}
	batch, _ := r.cursor.Next()
	encoder, encoderErr := r.encoder.Next()
	head, headErr := r.head.Next()
	size := r.tracker.Batch().GlobalSize
	require.NoError(t, errors.Join(encoderErr, headErr, r.tracker.Advance()))
	return resumableStep{encoder, head, size, r.cursor.Epoch(), batch}
}

// train takes a step after each score.
func (r *resumableRun) train(t testing.TB, scores ...float64) (steps []resumableStep) {
	t.Helper()
	for _, score := range scores {
		r.observe(t, score)
		steps = append(steps, r.step(t))
	}
	return steps
}

func (r *resumableRun) save(t testing.TB) string {
	t.Helper()
	state, err := r.graph.Save()
	require.NoError(t, err)
	return string(state)
}

// readFormat1 returns a state that a release has written. Neither it nor its config may ever be regenerated.
func readFormat1(t testing.TB) string {
	t.Helper()
	state, err := os.ReadFile("testdata/state/format1.json")
	require.NoError(t, err)
	return string(state)
}

func TestGraphResumesAsIfItHadNotStopped(t *testing.T) {
	cfg := loadResumable(t)
	scores := []float64{-1, 0, 0.1, 0.1 + 1e-16, 0.5, 0.5, 0.7, 2, 3, 1e300, math.Inf(1), math.Inf(-1)}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		steady, stopped := startResumable(t, cfg), startResumable(t, cfg)
		mayStop := func() {
			if random.IntN(12) == 0 {
				state := stopped.save(t)
				stopped = startResumable(t, cfg)
				require.NoError(t, stopped.graph.Restore([]byte(state)), "seed %d", seed)
			}
		}
		for step := range 60 {
			mayStop()
			if random.IntN(2) == 0 {
				score := scores[random.IntN(len(scores))]
				steady.observe(t, score)
				stopped.observe(t, score)
				mayStop() // The steppers now hold a score that no schedule has seen.
			}
			require.Equal(t, steady.step(t), stopped.step(t), "seed %d, step %d", seed, step)
		}
		require.Equal(t, steady.save(t), stopped.save(t), "seed %d", seed)
	}
}

func TestGraphRollsBackToAnEarlierState(t *testing.T) {
	run := startResumable(t, loadResumable(t))
	run.train(t, 1, 2, 3)
	state := run.save(t)
	want := run.train(t, 3, 3, 3, 3, 3, 3, 3, 3)
	require.NoError(t, run.graph.Restore([]byte(state)))
	assert.Equal(t, want, run.train(t, 3, 3, 3, 3, 3, 3, 3, 3))
}

func TestGraphKeysStateByTheDefiningPath(t *testing.T) {
	var saved struct{ Blocks map[string]any }
	require.NoError(t, json.Unmarshal([]byte(startResumable(t, loadResumable(t)).save(t)), &saved))
	assert.Len(t, saved.Blocks, 3, "the shared block is saved once")
	for _, path := range []string{"shared.rate", "head.schedules.0", "head.schedules.0.schedule"} {
		assert.Contains(t, saved.Blocks, path)
	}
}

func TestGraphRestoresFormat1(t *testing.T) {
	run := startResumable(t, loadResumable(t))
	require.NoError(t, run.graph.Restore([]byte(readFormat1(t))))
	assert.Equal(t, []resumableStep{
		{0.1162109375, 7.4375, 8, 1, []int{11, 18}},
		{0.0576171875, 3.6875, 8, 1, []int{14, 1}},
		{0.05712890625, 1.828125, 8, 1, []int{9, 15}},
		{0.0283203125, 0.90625, 8, 2, []int{22, 13}},
		{0.028076171875, 0.8984375, 16, 2, []int{21, 0}},
		{0.013916015625, 0.111328125, 16, 2, []int{17, 2}},
	}, append([]resumableStep{run.step(t)}, run.train(t, 1, 1, 1, 1, 1)...))
}

func TestGraphRestoresAllOrNothing(t *testing.T) {
	state := readFormat1(t)
	edit := func(from, to string) string {
		require.Contains(t, state, from)
		return strings.Replace(state, from, to, 1)
	}
	for _, c := range []struct {
		name, state, override, want string
	}{
		{name: "empty", want: "not a JSON object"},
		{name: "cut short", state: state[:len(state)/2], want: "not a JSON object"},
		{name: "null", state: "null", want: "another kind"},
		{name: "a newer format", state: edit(`"format": 1`, `"format": 2`), want: "newer"},
		{name: "a newer format of another shape", state: `{"format": 7, "blocks": []}`, want: "newer"},
		{name: "format 0", state: edit(`"format": 1`, `"format": 0`), want: "never existed"},
		{name: "another component", state: edit("plateau.v1", "plateau.v2"), want: "its state is of a schedules/plateau.v2"},
		{name: "a block that has moved", state: edit(`"shared.rate"`, `"rate"`), want: `nothing for the block "shared.rate"`},
		{name: "an attachment that has gone", state: edit(`"attached": {`, `"attached": {"optimizer": {},`), want: `"optimizer", which the graph lacks`},
		{name: "an attachment that is new", state: edit(`"samples"`, `"tokens"`), want: `nothing for the attachment "samples"`},
		{name: "a key of another kind", state: edit(`"plateaus"`, `"cuts"`), want: "another kind"},
		{name: "a negative count", state: edit(`"plateaus": `, `"plateaus": -`), want: "damaged"},
		{name: "a NaN score", state: edit(`"+Inf"`, `"NaN"`), want: "not a number"},
		{name: "a null score", state: edit(`"+Inf"`, `null`), want: "is null"},
		{name: "a negative step", state: edit(`"step": `, `"step": -`), want: "damaged"},
		{name: "the last part to be checked", state: edit(`"consumed_samples": `, `"consumed_samples": -`), want: `"samples"`},
		{name: "another mode", state: state, override: "head.schedules.0.mode=max", want: "other parameters"},
		{name: "another sampler", state: state, override: "sampler.seed=8", want: `"data"`},
		{name: "other data", state: state, override: "sizes=[1, 2, 3, 4, 5]", want: `"data"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := startResumable(t, loadResumable(t, strings.FieldsFunc(c.override, func(r rune) bool { return r == '\n' })...))
			run.train(t, 5, 4, 4, 4)
			before := run.save(t)
			require.ErrorContains(t, run.graph.Restore([]byte(c.state)), c.want)
			assert.Equal(t, before, run.save(t))
		})
	}
}

// cannedState saves what it is told to.
type cannedState struct {
	state string
	err   error
}

func (s cannedState) SaveState() ([]byte, error)          { return []byte(s.state), s.err }
func (cannedState) PrepareRestore([]byte) (func(), error) { return func() {}, nil }

func TestGraphRefusesBadAttachments(t *testing.T) {
	cfg := loadResumable(t)
	graph := startResumable(t, cfg).graph
	assert.ErrorContains(t, graph.Attach("data", cannedState{}), "already attached")
	assert.ErrorContains(t, graph.Attach("other", nil), "nothing to attach")

	require.NoError(t, graph.Attach("other", cannedState{state: "{"}))
	_, err := graph.Save()
	assert.ErrorContains(t, err, `"other": its state is not JSON`)

	graph = startResumable(t, cfg).graph
	require.NoError(t, graph.Attach("other", cannedState{err: os.ErrClosed}))
	_, err = graph.Save()
	assert.ErrorIs(t, err, os.ErrClosed)
}

func FuzzGraphRestore(f *testing.F) {
	cfg := loadResumable(f)
	run := startResumable(f, cfg)
	fresh := run.save(f)
	for _, seed := range []string{readFormat1(f), fresh, "", "null", `{"format": 1, "blocks": {}, "attached": {"data": null}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, state []byte) {
		require.NoError(t, run.graph.Restore([]byte(fresh)))
		if err := run.graph.Restore(state); err != nil {
			require.Equal(t, fresh, run.save(t), "a refused state changed the graph")
			return
		}
		taken := run.save(t)
		// Any state that is taken can be run on, if only to an error.
		run.cursor.Next()
		if value, err := run.head.Next(); err == nil {
			require.False(t, math.IsNaN(value) || math.IsInf(value, 0))
		}
		require.NoError(t, run.graph.Restore([]byte(taken)))
		require.Equal(t, taken, run.save(t))
	})
}
