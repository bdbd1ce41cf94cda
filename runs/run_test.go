package runs_test

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

// load reads a config whose block "run" has the given parameters, followed by more text.
func load(t *testing.T, params string, more ...string) *config.Config {
	t.Helper()
	text := strings.Join(more, "\n") + "\n[run]\n\"@runs\" = \"run.v1\"\n" + params
	cfg, err := config.Parse("run.toml", []byte(text))
	require.NoError(t, err)
	return cfg
}

func build(t *testing.T, params string) (run *runs.Run) {
	t.Helper()
	_, err := load(t, params).ResolveAt("run", &run)
	require.NoError(t, err)
	return run
}

const ramp = `{ "@microbatches" = "rampup.v1", micro_batch_size = 2, data_parallel_size = 4, ` +
	`start_global_batch_size = 4, batch_size_increment = 4, global_batch_size = 64, rampup_samples = 3000 }`

func TestLengths(t *testing.T) {
	for params, want := range map[string]int64{
		"steps = 7":                       7,
		"epochs = 1.1\nepoch_steps = 100": 110,
		"epochs = 0.29\nepoch_steps = 100\nround = 'down'":                                               29,
		"epochs = 1.5\nepoch_samples = 101\nbatch_size = 10":                                             16,
		"samples = 100\nbatch_size = 10\nround = 'down'":                                                 10,
		"samples = 109.9\nbatch_size = 10\nround = 'down'":                                               10,
		"samples = 100.1\nbatch_size = 10":                                                               11,
		"tokens = 4e18\nbatch_size = 1000\nseq_length = 4000":                                            1e12,
		"samples = 5\nbatch_size = { '@schedules' = 'constant.v1', rate = 0.2 }":                         5,
		"samples = 2e12\nbatch_size = { '@schedules' = 'linear.v1', start = 1, stop = 3, steps = 1e12 }": 1e12 + 166_666_666_667,
	} {
		assert.Equal(t, want, build(t, params).Steps(), params)
	}
}

// The model walks every step, as a training loop would.
func TestCountsAgreeWithAWalkThroughEveryStep(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		size, err := schedules.Registry.Build(nil, "linear.v1", map[string]any{
			"start": 1 + random.IntN(50), "stop": 1 + random.IntN(900), "steps": 1 + random.IntN(400),
		})
		require.NoError(t, err)
		p := runs.V1Params{Steps: 500, Round: "up", BatchSize: size, SeqLength: 3}
		tokens := 0.0
		for range random.IntN(4) {
			tokens += 1e5 * random.Float64()
			change := runs.ChangeV1{PointParams: runs.PointParams{Tokens: new(tokens)}, SeqLength: 1 + random.Int64N(9)}
			change.BatchSize = random.Int64N(2) * random.Int64N(99)
			p.Changes = append(p.Changes, change)
		}
		run, err := runs.V1.New(p)
		require.NoError(t, err)
		checkAgainstWalk(t, run, p, 700)
	}
}

func TestALongTimelineKeepsOnlySomeOfItsSegments(t *testing.T) {
	size, err := schedules.Registry.Build(nil, "linear.v1", map[string]any{"start": 1, "stop": 1e6, "steps": 1e6})
	require.NoError(t, err)
	late := runs.ChangeV1{PointParams: runs.PointParams{Tokens: new(1e10)}, SeqLength: 5}
	p := runs.V1Params{Steps: 150_000, Round: "up", BatchSize: size, SeqLength: 1, Changes: []runs.ChangeV1{late}}
	run, err := runs.V1.New(p)
	require.NoError(t, err)
	checkAgainstWalk(t, run, p, 150_000)
}

func checkAgainstWalk(t *testing.T, run *runs.Run, p runs.V1Params, steps int64) {
	t.Helper()
	var samples, tokens, fixedSize int64
	seqLength, changes := p.SeqLength, p.Changes
	for step := range steps {
		for len(changes) > 0 && float64(tokens) >= *changes[0].Tokens {
			fixedSize = cmp.Or(changes[0].BatchSize, fixedSize)
			seqLength = changes[0].SeqLength
			changes = changes[1:]
		}
		value, _ := p.BatchSize.At(schedules.Progress{Step: step})
		want := runs.Batch{Size: cmp.Or(fixedSize, int64(value)), SeqLength: seqLength}

		batch, errBatch := run.Batch(step)
		gotSamples, errSamples := run.Samples(step)
		gotTokens, errTokens := run.Tokens(step)
		next, errNext := run.StepAt(runs.Point{Unit: runs.Samples, Count: float64(samples) + 0.5})
		same, errSame := run.StepAt(runs.Point{Unit: runs.Tokens, Count: float64(tokens)})
		if err := errors.Join(errBatch, errSamples, errTokens, errNext, errSame); err != nil {
			t.Fatal(err)
		}
		if batch != want || gotSamples != samples || gotTokens != tokens || next != step+1 || same != step {
			t.Fatalf("step %d: got %v, %d, %d, %d, %d; want %v, %d, %d", step, batch, gotSamples, gotTokens, next, same, want, samples, tokens)
		}
		samples += want.Size
		tokens += want.Size * want.SeqLength
	}
}

func TestABadRunGetsOneErrorAtItsLine(t *testing.T) {
	const plateau = `{ "@schedules" = "plateau.v1", max_patience = 1, scale = 0.5, schedule = 8 }`
	// The line that is at fault ends in a comment that the message must contain.
	for _, params := range []string{
		"steps = 5\ntokens = 9 # both steps and tokens",
		"batch_size = 8\ntokens = 1e9 # no seq_length",
		"samples = 10 # no batch_size",
		"batch_size = 8\nepochs = 2 # epoch_samples or epoch_steps",
		"steps = 5\nepoch_samples = 5\nepoch_steps = 5 # only one",
		"steps = 1e18 # samples overflows\nbatch_size = 100",
		"tokens = 1e30 # tokens overflows\nbatch_size = 1\nseq_length = 1",
		"steps = 1 # tokens overflows\nbatch_size = 1e10\nseq_length = 1e10",
		"samples = 5 # has no steps\nbatch_size = 8\nround = 'down'",
		"steps = 5\nbatch_size = " + plateau + " # stateless",
		"steps = 5\nbatch_size = 8\nbatch = " + ramp + " # only one",
		"steps = 5\nbatch = " + ramp + "\nmicro_batch_size = 2 # has its own",
		"steps = 5\nbatch = " + ramp + "\nchanges = [\n{ steps = 1, batch_size = 2 }, # only seq_length\n]",
		"steps = 5\n[run.batch]\n'@microbatches' = 'constant.v1'\nglobal_batch_size = 8\nmicro_batch_size = 1\ndata_parallel_size = 1\n" +
			"decrease_batch_size_if_needed = true # rewrite the run's past",
		"steps = 50\nbatch_size = 8\nchanges = [\n{ steps = 9, batch_size = 2 },\n{ samples = 64, batch_size = 4 }, # out of order\n]",
		"steps = 5\nbatch_size = 8\nchanges = [\n{ batch_size = 2 }, # needs a point\n]",
		"steps = 5\nbatch_size = 8\nchanges = [\n{ steps = 1, samples = 1, batch_size = 2 }, # both steps and samples\n]",
		"steps = 5\nbatch_size = 8\nchanges = [\n{ steps = 1 }, # a new batch_size\n]",
		"steps = 5\nbatch_size = 8\nchanges = [\n{ steps = 1, seq_length = 2 }, # no seq_length\n]",
		"batch_size = 8\nsamples = '${calc: 8 * steps(run)}' # cycle",
	} {
		before, after, _ := strings.Cut(params, " # ")
		want, _, _ := strings.Cut(after, "\n")
		const linesBefore = 4
		diagnostics, _ := errors.AsType[config.Diagnostics](load(t, params, `user = "${calc: steps(run)}"`).Check())
		if assert.Len(t, diagnostics, 1, params) {
			assert.Contains(t, diagnostics[0].Message, want)
			assert.Equal(t, linesBefore+strings.Count(before, "\n"), diagnostics[0].Line, params)
		}
	}
}

type untold struct{}

func (untold) At(schedules.Progress) (float64, error) { return 2, nil }

func TestLimitOnABatchSizeThatMustBeWalked(t *testing.T) {
	_, err := runs.V1.New(runs.V1Params{Steps: 1e12, Round: "up", BatchSize: untold{}})
	assert.ErrorContains(t, err, "ten million")
}

func TestSplit(t *testing.T) {
	run := build(t, "steps = 9\nbatch_size = 48\nmicro_batch_size = 4")
	batch, err := run.Split(0, 3)
	require.NoError(t, err)
	assert.Equal(t, microbatches.Batch{GlobalSize: 48, RunningSize: 48, NumMicrobatches: 4, MicroSize: 4, DataParallelSize: 3}, batch)
	for _, ranks := range []int{8, 5, 96} {
		_, err = run.Split(0, ranks)
		assert.ErrorAs(t, err, new(*microbatches.IndivisibleError), ranks)
	}

	batch, err = build(t, "steps = 9\nbatch_size = 48").Split(0, 8)
	require.NoError(t, err)
	assert.Equal(t, [2]int64{1, 6}, [2]int64{batch.NumMicrobatches, batch.MicroSize})

	// The first stage cannot be split over these ranks, and counts all the same.
	run = build(t, "steps = 500\nbatch = "+ramp)
	_, err = run.Split(0, 4)
	assert.ErrorAs(t, err, new(*microbatches.IndivisibleError))
	samples, err := run.Samples(2)
	require.NoError(t, err)
	assert.EqualValues(t, 8, samples)
	_, err = run.Split(499, 4)
	require.NoError(t, err)
	_, err = run.Split(499, 2)
	assert.ErrorContains(t, err, "data_parallel_size = 4")
}

func TestEventsFoldARamp(t *testing.T) {
	run := build(t, "steps = 500\nseq_length = 8\nbatch = "+ramp+"\nchanges = [{ steps = 300, seq_length = 2048 }, { steps = 500, seq_length = 1 }]")
	end, err := run.StepAt(runs.Point{Unit: runs.Samples, Count: 3000})
	require.NoError(t, err)
	assert.Equal(t, []schedules.Event{
		{Step: 50, What: "the batch size becomes 8, the first of 15 changes"},
		{Step: end, What: "the batch size becomes 64, the last of them"},
		{Step: 300, What: "the sequence length becomes 2,048"},
	}, run.Events())
}
