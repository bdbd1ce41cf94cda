package regimen_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/testenv"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/manifest"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

// goldenCase is an output of an original. Which fields it has tells its kind.
type goldenCase struct {
	Config string
	Exact  bool

	Steps  []int64
	Values []float64
	Scores [][2]float64

	Rows [][5]int64

	Timeline [][5]int64 // an unknown count is null, and so stays 0
	Resolved map[string]float64
	Logged   [][2]any

	Epoch int
	Sizes [][]float64
	Ranks [][][]int

	Data      string
	Fields    []string
	WorldSize int `json:"world_size"`
	SHA256    string
}

func eachGoldenCase(t *testing.T, pattern string, check func(*testing.T, goldenCase)) {
	t.Helper()
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
			var c goldenCase
			require.NoError(t, json.Unmarshal([]byte(line), &c))
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(file), i+1), func(t *testing.T) { check(t, c) })
		}
	}
}

func subject[T any](t *testing.T, c goldenCase) (built T) {
	t.Helper()
	cfg, err := config.Parse("case.toml", []byte(c.Config))
	require.NoError(t, err)
	_, err = cfg.ResolveAt("subject", &built)
	require.NoError(t, err)
	return built
}

func TestGolden(t *testing.T) {
	eachGoldenCase(t, "testdata/golden/*.jsonl", func(t *testing.T, c goldenCase) {
		switch {
		case c.Values != nil:
			checkValues(t, c)
		case c.Timeline != nil:
			checkTimeline(t, c)
		case c.Resolved != nil:
			got := subject[map[string]float64](t, c)
			assert.Len(t, got, len(c.Resolved))
			for key, want := range c.Resolved {
				assert.InDelta(t, want, got[key], toleranceOf(want), key)
			}
		case c.Logged != nil:
			checkLogged(t, c)
		case c.Rows != nil:
			checkRows(t, c)
		default:
			var b samplers.SizesBuilder
			for _, sizes := range c.Sizes {
				require.NoError(t, b.Add(sizes...))
			}
			sizes, err := b.Build()
			require.NoError(t, err)
			assert.Equal(t, c.Ranks, allRanks(t, c, sizes, len(c.Ranks)))
		}
	})
}

func TestGoldenOnPublicData(t *testing.T) {
	eachGoldenCase(t, filepath.Join(testenv.Golden(t), "real_*.jsonl"), func(t *testing.T, c goldenCase) {
		dataset, err := manifest.V1.New(manifest.V1Params{Path: registry.NewPath(nil, testenv.Data(t, c.Data)), Fields: c.Fields})
		require.NoError(t, err)
		text, err := json.Marshal(allRanks(t, c, dataset, c.WorldSize))
		require.NoError(t, err)
		assert.Equal(t, c.SHA256, fmt.Sprintf("%x", sha256.Sum256(text)))
	})
}

func checkValues(t *testing.T, c goldenCase) {
	t.Helper()
	schedule, largest := subject[schedules.Schedule](t, c), 0.0
	for _, value := range c.Values {
		largest = max(largest, math.Abs(value))
	}
	for i, step := range c.Steps {
		p := schedules.Progress{Step: step}
		for _, score := range c.Scores {
			if int64(score[0]) <= step {
				p = p.WithScore(int64(score[0]), score[1])
			}
		}
		got, err := schedule.At(p)
		require.NoError(t, err)
		tolerance := 1e-10*math.Abs(c.Values[i]) + 1e-15*largest
		if c.Exact {
			tolerance = 0
		}
		require.InDelta(t, c.Values[i], got, tolerance, "step %d", step)
	}
}

// toleranceOf lets only a count of epochs, which has a fraction, differ.
func toleranceOf(want float64) float64 {
	if want == math.Trunc(want) {
		return 0
	}
	return 1e-12 * want
}

func checkTimeline(t *testing.T, c goldenCase) {
	t.Helper()
	run := subject[*runs.Run](t, c)
	for _, want := range c.Timeline {
		step := want[0]
		batch, err := run.Batch(step)
		require.NoError(t, err)
		samples, err := run.Samples(step)
		require.Equal(t, run.Knows(runs.Samples), err == nil)
		tokens, err := run.Tokens(step)
		require.Equal(t, run.Knows(runs.Tokens), err == nil)
		assert.Equal(t, want, [5]int64{step, samples, tokens, batch.Size, batch.SeqLength})
	}
}

func checkLogged(t *testing.T, c goldenCase) {
	t.Helper()
	schedule := subject[schedules.Schedule](t, c)
	for _, logged := range c.Logged {
		rate, err := schedule.At(schedules.Progress{Step: int64(logged[0].(float64))})
		require.NoError(t, err)
		assert.Equal(t, logged[1], fmt.Sprintf("%.3E", rate))
	}
}

func checkRows(t *testing.T, c goldenCase) {
	t.Helper()
	var tracker microbatches.Tracker
	require.NoError(t, tracker.Init(subject[microbatches.Calculator](t, c)))
	for step, want := range c.Rows {
		batch := tracker.Batch()
		require.Equal(t, want, [5]int64{int64(step), tracker.Consumed(), batch.GlobalSize, batch.RunningSize, batch.NumMicrobatches})
		require.NoError(t, tracker.Advance())
	}
}

func allRanks(t *testing.T, c goldenCase, dataset samplers.Dataset, worldSize int) [][][]int {
	t.Helper()
	if strings.Contains(c.Config, `"bucket.v1"`) {
		c.Config += "oversize = 'skip'\n" // as the original does
	}
	prepared, err := samplers.Prepare(context.Background(), subject[samplers.Sampler](t, c), dataset)
	require.NoError(t, err)
	ranks := make([][][]int, worldSize)
	for rank := range ranks {
		plan, err := prepared.Plan(samplers.Position{Epoch: c.Epoch, Rank: rank, WorldSize: worldSize})
		require.NoError(t, err)
		ranks[rank] = [][]int{}
		for _, batch := range plan.All() {
			ranks[rank] = append(ranks[rank], batch)
		}
	}
	return ranks
}
