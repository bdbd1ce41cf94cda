package mixtures_test

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/schedules/microbatches"
)

const (
	twoSources = "sources.web = { samples = 900, weight = 0.75 }\nsources.'co de' = { samples = 400, weight = 0.25 }\n"
	newSource  = "sources.math = { samples = 300, weight = 0 }\n"
	early      = "{ steps = 10, weights = { web = 1, 'co de' = 1 } }"
)

func stages(entries ...string) string { return "stages = [" + strings.Join(entries, ", ") + "]\n" }

func restore(cursor *mixtures.Cursor, state []byte) error {
	commit, err := cursor.PrepareRestore(state)
	if err == nil {
		commit()
	}
	return err
}

func TestRanksTakeTurnsByMicrobatch(t *testing.T) {
	m := build(t, "steps = 9, batch_size = 12, micro_batch_size = 2", "sources.a.samples = 100\nshuffle = false")
	got, err := mixtures.Microbatches(m, 2, 1, 3)
	require.NoError(t, err)
	assert.Equal(t, [][]mixtures.Draw{{{Index: 26}, {Index: 27}}, {{Index: 32}, {Index: 33}}}, got)

	_, err = mixtures.Microbatches(m, 2, 3, 3)
	assert.ErrorContains(t, err, "the rank must be from 0 to 2")
	_, err = mixtures.NewCursor(m, 0, 0)
	assert.ErrorContains(t, err, "the world size must be at least 1")
	_, err = mixtures.Microbatches(m, -1, 0, 1)
	assert.ErrorContains(t, err, "the step must be at least 0")
	_, err = mixtures.Microbatches(build(t, "steps = 1, batch_size = 1e15", twoSources), 0, 0, 1)
	assert.ErrorContains(t, err, "the limit is")
}

func TestAStepThatCannotBeSplitFailsWhenItIsReached(t *testing.T) {
	cursor := cursorAt(t, build(t, plainRun+", changes = [{ steps = 1, batch_size = 6 }]", twoSources), 0, 0, 4)
	_, err := cursor.Next()
	require.NoError(t, err)
	_, err = cursor.Next()
	assert.ErrorAs(t, err, new(*microbatches.IndivisibleError))
	assert.Error(t, cursor.MoveTo(-1))
	assert.EqualValues(t, 1, cursor.Step())
}

func TestAStreamThatGainsAStageAndRanksLosesAndRepeatsNothing(t *testing.T) {
	const run = "batch_size = 12, micro_batch_size = 2, steps = "
	var trained []sample
	train := func(m mixtures.Mixture, worldSize int, state []byte) (saved []byte) {
		for rank := range worldSize {
			cursor := cursorAt(t, m, 0, rank, worldSize)
			if state != nil {
				require.NoError(t, restore(cursor, state))
			}
			for {
				batches, err := cursor.Next()
				if err != nil {
					require.ErrorIs(t, err, io.EOF)
					break
				}
				for _, batch := range batches {
					for _, draw := range batch {
						trained = append(trained, named(m, draw))
					}
				}
			}
			if rank > 0 {
				require.Equal(t, saved, save(t, cursor), "the state is the same on all ranks")
			}
			saved = save(t, cursor)
		}
		return saved
	}
	// The weights are such that the two legs use up every source exactly.
	const sources = "sources = { web = { samples = 480, weight = 3 }, code = { samples = 360, weight = 1 }"
	state := train(build(t, run+"40", sources+" }"), 3, nil)
	resumed := build(t, run+"80", sources+", math = { samples = 120, weight = 0 } }\n"+stages("{ steps = 40, weights = { web = 1, code = 2, math = 1 } }"))
	train(resumed, 2, state)

	var all []sample
	for _, source := range resumed.Sources() {
		for index := range source.Samples {
			all = append(all, sample{source.Name, index})
		}
	}
	assert.ElementsMatch(t, all, trained)
}

func TestRestoreAllowsWhatLeavesThePastAlone(t *testing.T) {
	state := save(t, cursorAt(t, build(t, plainRun, twoSources+stages(early, "{ steps = 20, weights.web = 1 }")), 20, 0, 1))
	for what, c := range map[string][2]string{
		"a stage at the saved step goes": {plainRun, twoSources + stages(early)},
		"a new source and stage":         {plainRun, twoSources + newSource + stages(early, "{ steps = 20, weights.math = 1 }")},
		"an overruled stage":             {plainRun, twoSources + stages("{ steps = 10, weights.web = 1 }", early)},
		"another unit, and a zero":       {plainRun, twoSources + newSource + stages("{ samples = 73, weights = { web = 1, 'co de' = 1, math = 0 } }")},
		"a longer run, with a change":    {"steps = 999, batch_size = 8, changes = [{ steps = 20, batch_size = 64 }]", twoSources + stages(early)},
	} {
		cursor := cursorAt(t, build(t, c[0], c[1]), 0, 1, 2)
		commit, err := cursor.PrepareRestore(state)
		require.NoError(t, err, what)
		assert.Zero(t, cursor.Step(), "nothing changes before the commit")
		commit()
		assert.EqualValues(t, 20, cursor.Step())
	}
}

func TestRestoreNamesWhatDiffersAndItsAdviceWorks(t *testing.T) {
	saved := twoSources + stages(early)
	edit := func(from, to string) string { return strings.Replace(saved, from, to, 1) }
	original := build(t, plainRun, saved)
	state := save(t, cursorAt(t, original, 20, 0, 1))
	advice := regexp.MustCompile("add to (?:the run's )?(changes|stages): (.*)$")
	for _, c := range []struct{ run, params, want, entry string }{
		{plainRun, saved + "seed = 3", "seed was 0 and is 3", ""},
		{plainRun, saved + "shuffle = false", "shuffle was true and is false", ""},
		{plainRun, edit("400", "401"), `sources."co de".samples was 400 and is 401`, ""},
		{plainRun, "sources.web.samples = 900", `it lacks sources."co de" (samples = 400)`, "{ steps = 20, weights = { web = 900 } }"},
		{plainRun, strings.Replace(twoSources, "0.25", "1e-7", 1), `the weight of "co de" was 0.25 and is 1e-07`, `{ steps = 20, weights = { "co de" = 1e-07, web = 0.75 } }`},
		{plainRun, edit("web = 1", "web = 3"), "after 80 samples, the weight of web was 1 and is 3", `{ steps = 20, weights = { "co de" = 1, web = 3 } }`},
		{plainRun, edit("steps = 10", "steps = 50"), "a stage began after 80 samples, where none does", `{ steps = 20, weights = { "co de" = 0.25, web = 0.75 } }`},
		{plainRun, twoSources + stages(early, "{ steps = 19, weights.web = 2 }"), "a stage begins after 152 samples", "{ steps = 20, weights = { web = 2 } }"},
		{"steps = 100, batch_size = 16", saved, "after 160 samples, but this run has consumed 320", "{ steps = 20, batch_size = 16 }"},
		{"steps = 100, batch = { '@microbatches' = 'constant.v1', global_batch_size = 4, micro_batch_size = 1, data_parallel_size = 1 }", saved, "the run's batch gave", ""},
	} {
		err := restore(cursorAt(t, build(t, c.run, c.params), 0, 0, 1), state)
		require.ErrorContains(t, err, c.want)
		match := advice.FindStringSubmatch(err.Error())
		if c.entry == "" {
			assert.Nil(t, match)
			continue
		}
		require.NotNil(t, match, err)
		assert.Equal(t, c.entry, match[2])
		advised := [2]string{plainRun, twoSources + stages(early, match[2])}
		if match[1] == "changes" {
			advised = [2]string{plainRun + ", changes = [" + match[2] + "]", saved}
		}
		m := build(t, advised[0], advised[1])
		assert.NoError(t, restore(cursorAt(t, m, 0, 0, 1), state))
		assert.Equal(t, samples(t, original, 0, 160), samples(t, m, 0, 160))
	}
}

// The fixture is of a released format, and must never be edited.
func TestGoldenStateRestores(t *testing.T) {
	state, err := os.ReadFile("testdata/cursor-state-1.json")
	require.NoError(t, err)
	m := build(t, plainRun, "sources = { web.samples = 900, 'co de'.samples = 17 }\nalpha = 0.3\nseed = 7\n"+stages(early))
	cursor := cursorAt(t, m, 0, 0, 1)
	require.NoError(t, restore(cursor, state))
	assert.EqualValues(t, 20, cursor.Step())

	for _, damage := range [][2]string{
		{`"step":20`, `"step":-1`}, {`"position":160,`, ""}, {`"start":0,`, ""}, {`"seed":7`, `"seed":null`},
		{`"draws":"`, `"draws":"0`}, {`"stages":[`, `"stages":[null,`}, {`"weights":{`, `"weights":{"x":1,`},
	} {
		assert.Error(t, restore(cursor, []byte(strings.Replace(string(state), damage[0], damage[1], 1))), damage[0])
	}
}

func TestANilMixtureIsRefusedAtOnce(t *testing.T) {
	_, err := mixtures.NewCursor(nil, 0, 1)
	assert.EqualError(t, err, "the mixture is nil")
	_, err = mixtures.Microbatches(nil, 0, 0, 1)
	assert.EqualError(t, err, "the mixture is nil")
}
