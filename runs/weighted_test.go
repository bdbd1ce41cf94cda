package runs_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/manifest"
)

// keepingSamplers has each built-in sampler in a form that uses every sample of a round, for sizes up to 50.
var keepingSamplers = []string{
	byFour,
	`"random.v1", batch_size = 3, drop_last = true, shuffle = false`,
	`"random.v1", batch_size = { "@schedules" = "linear.v1", start = 1, stop = 5, steps = 300 }`,
	`"sortagrad.v1", batch_size = 5`,
	`"length_grouped.v1", batch_size = 2, drop_last = true`,
	`"bucket.v1", max_pixel_nums = 200, seps = [10]`,
	byBudget,
	`"packed.v1", max_tokens = 100`,
}

func sizesOf(t *testing.T, numbers []float64) *samplers.Sizes {
	t.Helper()
	sizes, err := samplers.NewSizes(numbers)
	require.NoError(t, err)
	return sizes
}

// blendOf names the sources a, b and so on.
func blendOf(t *testing.T, by string, sizes [][]float64, weights []float64) samplers.Dataset {
	t.Helper()
	p := runs.BlendV1Params{By: by, Alpha: 1, Sources: map[string]runs.BlendSourceV1{}}
	for i := range sizes {
		p.Sources[string(rune('a'+i))] = runs.BlendSourceV1{Data: sizesOf(t, sizes[i]), Weight: &weights[i]}
	}
	data, err := runs.BlendV1.New(p)
	require.NoError(t, err)
	return data
}

func allBatches(t *testing.T, run *runs.Run, first, end int64) (all [][]int) {
	t.Helper()
	for step := first; step < end; step++ {
		batches, err := run.Batches(step, 0, 1)
		require.NoError(t, err)
		all = append(all, batches...)
	}
	return all
}

// checkPasses checks that no batch has a sample twice, and that after each batch the samples
// of one group have been drawn equally often, give or take 2. It returns each sample's draws.
func checkPasses(t *testing.T, batches [][]int, groupOf []int) (draws []int) {
	t.Helper()
	draws = make([]int, len(groupOf))
	// holding tells, for a group and a count, how many of its samples have that count.
	holding, least := map[[2]int]int{}, map[int]int{}
	for _, group := range groupOf {
		holding[[2]int{group, 0}]++
	}
	for _, batch := range batches {
		if len(slices.Compact(slices.Sorted(slices.Values(batch)))) != len(batch) {
			require.Fail(t, "a batch has a sample twice", batch)
		}
		for _, sample := range batch {
			group := groupOf[sample]
			holding[[2]int{group, draws[sample]}]--
			draws[sample]++
			holding[[2]int{group, draws[sample]}]++
			for holding[[2]int{group, least[group]}] == 0 {
				least[group]++
			}
			if draws[sample] > least[group]+2 {
				require.Fail(t, "a sample is more than two passes ahead", sample)
			}
		}
	}
	return draws
}

// checkOneStream checks that two ranks share the batches of one, and that a cursor restores on the other number.
func checkOneStream(t *testing.T, run, again *runs.Run, step int64) {
	t.Helper()
	saving, err := runs.NewCursor(run, 0, 1)
	require.NoError(t, err)
	require.NoError(t, saving.MoveTo(step))
	state, err := saving.SaveState()
	require.NoError(t, err)
	whole, err := saving.Next()
	require.NoError(t, err)
	for rank := range 2 {
		cursor, err := runs.NewCursor(again, rank, 2)
		require.NoError(t, err)
		commit, err := cursor.PrepareRestore(state)
		require.NoError(t, err)
		commit()
		own, err := cursor.Next()
		require.NoError(t, err)
		for i, batch := range own {
			assert.Equal(t, whole[2*i+rank], batch)
		}
	}
}

func TestABlendKeepsItsPromises(t *testing.T) {
	for number, sampler := range slices.Repeat(keepingSamplers, 3) {
		t.Run(fmt.Sprint(number, sampler), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(number), 1))
			var sizes [][]float64
			var weights []float64
			var sourceOf []int
			for source := range 3 + random.IntN(2) {
				longest := 10 + random.IntN(40)
				sizes, weights = append(sizes, nil), append(weights, float64(min(source, 1))*(1+3*random.Float64()))
				for range 100 + random.IntN(600) {
					sizes[source], sourceOf = append(sizes[source], float64(10+random.IntN(10*longest-10))/10), append(sourceOf, source)
				}
			}
			by := []string{"size", "samples"}[random.IntN(2)]
			p := runs.SampledV1Params{
				Data: blendOf(t, by, sizes, weights), Sampler: samplerOf(t, sampler),
				BatchesPerStep: 2 + 2*random.IntN(3), Samples: float64(10 * len(sourceOf)),
			}
			run := sampledRun(t, p)
			batches := allBatches(t, run, 0, run.Steps())
			draws, flat := checkPasses(t, batches, sourceOf), slices.Concat(sizes...)

			want, tokens, amount := make([]runs.Drawn, len(sizes)), 0.0, 0.0
			for position, count := range draws {
				own := map[string]float64{"size": flat[position], "samples": 1}[by] * float64(count)
				want[sourceOf[position]].Samples += int64(count)
				want[sourceOf[position]].Amount += own
				tokens, amount = tokens+flat[position]*float64(count), amount+own
			}
			got, err := run.Drawn(0, run.Steps())
			require.NoError(t, err)
			for source, weight := range weights {
				due := weight / sum(weights)
				assert.InDelta(t, due, want[source].Amount/amount, due/100)
				assert.Equal(t, want[source].Samples, got[source].Samples)
				assert.InDelta(t, want[source].Amount, got[source].Amount, 1e-6)
			}
			counted, err := run.Tokens(run.Steps())
			require.NoError(t, err)
			assert.InDelta(t, tokens, counted, 1)
			counted, err = run.Samples(run.Steps())
			require.NoError(t, err)
			assert.Len(t, slices.Concat(batches...), int(counted))

			for _, batch := range batches {
				padded, total := costsOf(batch, flat)
				if sampler == byBudget && padded > 100 || strings.Contains(sampler, "packed") && total > 100 {
					require.Fail(t, "a batch is over the budget", batch)
				}
			}
			checkOneStream(t, run, sampledRun(t, p), random.Int64N(run.Steps()))
		})
	}
}

func sum(numbers []float64) (total float64) {
	for _, number := range numbers {
		total += number
	}
	return total
}

func costsOf(batch []int, sizes []float64) (padded, total float64) {
	for _, sample := range batch {
		padded, total = max(padded, sizes[sample]*float64(len(batch))), total+sizes[sample]
	}
	return padded, total
}

func TestEachSampleIsDrawnByItsWeight(t *testing.T) {
	for number, sampler := range keepingSamplers {
		random := rand.New(rand.NewPCG(uint64(number), 2))
		var sizes, weights []float64
		var groupOf []int
		for i := range 400 {
			// Half of the samples share a few weights, of which one is 0, and each of the others has its own.
			group, weight := 5+i, 4*random.Float64()
			if i%2 == 0 {
				group = random.IntN(5)
				weight = float64(group)
			}
			sizes, weights, groupOf = append(sizes, float64(1+random.IntN(50))), append(weights, weight), append(groupOf, group)
		}
		data, err := runs.WeightedV1.New(runs.WeightedV1Params{Data: sizesOf(t, sizes), Weights: sizesOf(t, weights), Seed: int64(number)})
		require.NoError(t, err)
		run := sampledRun(t, runs.SampledV1Params{Data: data, Sampler: samplerOf(t, sampler), BatchesPerStep: 2, Samples: 20_000})
		batches := allBatches(t, run, 0, run.Steps())
		perWeight := float64(len(slices.Concat(batches...))) / sum(weights)
		for sample, draws := range checkPasses(t, batches, groupOf) {
			require.InDelta(t, weights[sample]*perWeight, draws, min(4, 1e9*weights[sample]), "sample %d under %s", sample, sampler)
		}
	}
}

// loadRun builds a run from its parameters. Its blocks of given.v1, which G stands for, get the data by key path.
func loadRun(t *testing.T, params string, given map[string]any) (run *runs.Run, err error) {
	t.Helper()
	params = strings.NewReplacer("G", "{ '@datasets' = 'given.v1' }", "BLEND", "'@datasets' = 'blend.v1'", "WEIGHTED", "'@datasets' = 'weighted.v1'").Replace(params)
	cfg, err := config.Parse("run.toml", []byte("'@runs' = 'sampled.v1'\n"+params))
	require.NoError(t, err)
	if cfg, err = cfg.WithData(t.Context(), given); err == nil {
		_, err = cfg.Resolve(&run)
	}
	return run, err
}

const byEight = "steps = 500\nsampler = { '@samplers' = 'random.v1', batch_size = 8 }\n"

func TestSharesOfSourcesAndClasses(t *testing.T) {
	long := sizesOf(t, slices.Repeat([]float64{4}, 100))
	classes := runs.Labels(slices.Concat(slices.Repeat([]string{"rare"}, 100), slices.Repeat([]string{"usual"}, 400)))
	for data, want := range map[string]float64{
		"{ BLEND, sources = { a.data = G, b.data = 400 } }":                                                 0.2,
		"{ BLEND, sources = { a.data = G, b.data = 400 }, alpha = 0 }":                                      0.2,
		"{ BLEND, sources = { a.data = G, b.data = 1600 }, alpha = 0.5 }":                                   1 / 9.0,
		"{ BLEND, sources = { a.data = G, b.data = 400 }, alpha = 0.5, by = 'samples' }":                    1 / 3.0,
		"{ WEIGHTED, data = 500, classes = G }":                                                             0.5,
		"{ WEIGHTED, data = 500, classes = G, alpha = 0.5 }":                                                1 / 3.0,
		"{ BLEND, alpha = 0, sources = { a.data = { WEIGHTED, data = 500, classes = G }, b.data = 1000 } }": 0.25,
	} {
		given := map[string]any{"data.sources.a.data": long}
		if strings.Contains(data, "classes") {
			given = map[string]any{map[bool]string{true: "data.sources.a.data.classes", false: "data.classes"}[strings.Contains(data, "BLEND")]: classes}
		}
		run, err := loadRun(t, byEight+"data = "+data, given)
		require.NoError(t, err, data)
		drawn := slices.Concat(allBatches(t, run, 0, 500)...)
		first := len(slices.DeleteFunc(drawn, func(position int) bool { return position >= 100 }))
		assert.InEpsilon(t, want, float64(first)/4000, 0.02, data)
	}
}

func TestSharesAreThoseOfTheSamplesThatAreKept(t *testing.T) {
	var filtered samplers.SizesBuilder
	for i := range 200 {
		if i%2 == 0 {
			filtered.Skip("unwanted")
		} else {
			require.NoError(t, filtered.Add(float64(1+i%4*10)))
		}
	}
	sizes, err := filtered.Build()
	require.NoError(t, err)
	run, err := loadRun(t, "steps = 900\nsampler = { '@samplers' = 'packed.v1', max_tokens = 30, oversize = 'skip' }\n"+
		"data = { BLEND, alpha = 0, sources = { a.data = 900, b.data = G } }", map[string]any{"data.sources.b.data": sizes})
	require.NoError(t, err)
	for _, position := range slices.Concat(allBatches(t, run, 0, 900)...) {
		source, index := run.Locate(position)
		require.True(t, source == 0 || index%4 == 1, position)
	}
	drawn, err := run.Drawn(0, 900)
	require.NoError(t, err)
	assert.InEpsilon(t, drawn[0].Amount, drawn[1].Amount, 0.02)
	assert.Equal(t, []runs.Source{{Name: "a", Samples: 900}, {Name: "b", Samples: 200}}, run.Sources())
	dropped, err := run.Dropped(0)
	require.NoError(t, err)
	require.Len(t, dropped, 2)
	assert.Equal(t, `too large for the sampler, in the source "b"`, dropped[1].Reason)
	assert.Equal(t, []int{3, 7}, dropped[1].Samples[:2])
}

func TestAllRoundsHaveOneGridOfBuckets(t *testing.T) {
	// The grid starts at the one sample of size 1, which few rounds have. A grid from 9 would put 11 over the budget.
	sizes := sizesOf(t, append(slices.Repeat([]float64{9, 11, 12}, 100), 1))
	run, err := loadRun(t, "steps = 2000\nsampler = { '@samplers' = 'bucket.v1', max_pixel_nums = 12, seps = [11], oversize = 'skip' }\n"+
		"data = { BLEND, by = 'samples', alpha = 0, sources = { a.data = G, b.data = G } }",
		map[string]any{"data.sources.a.data": sizes, "data.sources.b.data": sizesOf(t, slices.Repeat([]float64{9}, 20))})
	require.NoError(t, err)
	drawn, err := run.Drawn(0, 2000)
	require.NoError(t, err)
	assert.InEpsilon(t, 1000/201.0, drawn[0].Passes, 0.01)
}

func TestWeightedDataThatIsRefused(t *testing.T) {
	const uneven, budget = "data = { BLEND, sources = { a = { data = 1000, weight = 1 }, b = { data = 3, weight = 1 } } }\n", "steps = 9\nsampler = { '@samplers' = 'packed.v1', max_tokens = 8 }\n"
	heavy := append(slices.Repeat([]float64{1}, 99), 50)
	for params, c := range map[string]struct {
		given any
		want  string
	}{
		byEight + uneven: {want: `of the source "b" is due once in every 6 draws, and 8 are needed`},
		budget + uneven:  {want: `of the source "b" is due once in every 6 draws, and those do not fill a batch`},
		byEight + "data = { WEIGHTED, data = 100, weights = G }":                             {sizesOf(t, heavy), "sample 99 is due once in every 2 draws"},
		byEight + "data = { WEIGHTED, data = 101, weights = G }":                             {sizesOf(t, heavy), "data has 101 samples, but weights has 100"},
		byEight + "data = { WEIGHTED, data = 2, weights = G }":                               {sizesOf(t, []float64{0, 0}), "at least one weight must be above 0"},
		byEight + "data = { WEIGHTED, data = 1, weights = G }":                               {runs.Labels([]string{"1"}), "these are text"},
		byEight + "data = { WEIGHTED, data = 5, weights = 5 }":                               {want: "only 5 samples can be drawn"},
		byEight + "data = { WEIGHTED, data = 1, classes = G }":                               {sizesOf(t, []float64{1 << 60}), "the class of sample 0 is too large"},
		byEight + "data = { WEIGHTED, data = 50 }":                                           {want: "exactly one of weights and classes"},
		byEight + "data = { BLEND, sources.a.data = { BLEND, sources.b.data = 9 } }":         {want: "a source cannot be a blend"},
		byEight + "data = { BLEND, sources = { a.data = 9, b = { data = 9, weight = 1 } } }": {want: "either every source has a weight or none"},
		strings.Replace(byEight, "steps", "epochs", 1) + uneven:                              {want: "weighted data has no epochs"},
		strings.Replace(budget, "8", "0.5", 1) + uneven:                                      {want: `the source "a": sample 0 has the size 1, which is over max_tokens`},
		"steps = 900\nsampler = { '@samplers' = 'bucket.v1', fix_batch_size = 7, min_batch_size = 7, seps = [1] }\n" +
			"data = { BLEND, sources.a.data = 100 }": {want: "drops or repeats samples (in a bucket's last batch"},
	} {
		given := map[string]any{}
		if c.given != nil {
			given["data."+regexp.MustCompile(`(\w+) = G`).FindStringSubmatch(params)[1]] = c.given
		}
		_, err := loadRun(t, params, given)
		assert.ErrorContains(t, err, c.want, params)
	}
	_, err := samplers.Prepare(t.Context(), samplerOf(t, byFour), blendOf(t, "size", [][]float64{{1}}, []float64{1}))
	assert.ErrorContains(t, err, "can only be the data of a sampled.v1 run", "a sampler alone would ignore the weights")
}

func TestAScheduleOfTheBatchSizeCountsStepsThroughTheRounds(t *testing.T) {
	run, err := loadRun(t, "steps = 300\nbatches_per_step = 4\ndata = { BLEND, sources = { a.data = 100, b.data = 100 } }\n"+
		"sampler = { '@samplers' = 'random.v1', batch_size = { '@schedules' = 'sequence.v1', schedules = [2, 5], boundaries = [100] } }", nil)
	require.NoError(t, err)
	for i, batch := range allBatches(t, run, 0, 300) {
		require.Len(t, batch, map[bool]int{true: 2, false: 5}[i/4 < 100], "step %d", i/4)
	}
}

func TestAStateOfWeightedDataRefusesAnotherStream(t *testing.T) {
	const data = "data = { BLEND, seed = 1, sources = { a = { data = 100, weight = 3 }, b = { data = 50, weight = 2 } } }"
	restore := func(params string, state []byte) error {
		run, err := loadRun(t, params, nil)
		require.NoError(t, err)
		cursor, err := runs.NewCursor(run, 0, 1)
		require.NoError(t, err)
		_, err = cursor.PrepareRestore(state)
		return err
	}
	stored, err := os.ReadFile("testdata/cursor_weighted.json")
	require.NoError(t, err)
	require.NoError(t, restore(byEight+data+"\nskips = [{ at = 3, steps = 2 }, { at = 40, steps = 1 }]", stored))
	for edit, want := range map[[2]string]string{
		{"seed = 1", "seed = 2"}: "other weights or another seed", {"weight = 3", "weight = 4"}: "other weights", {"100", "101"}: "other data",
		{"= 8", "= 4"}: "saved", {"at = 3", "at = 4"}: "the skips before step 40 were [{ at = 3, steps = 2 }], and are [{ at = 4, steps = 2 }]",
	} {
		err := restore(strings.Replace(byEight+data+"\nskips = [{ at = 3, steps = 2 }]", edit[0], edit[1], 1), stored)
		assert.ErrorContains(t, err, want, edit)
	}
}

// The batches of weighted data are frozen. Never change these digests.
func TestGoldenWeightedBatches(t *testing.T) {
	numbers := func(count, step, period int) (all []float64) {
		for i := range count {
			all = append(all, float64(1+i*step%period)/10)
		}
		return all
	}
	weighted := func(p runs.WeightedV1Params) samplers.Dataset {
		data, err := runs.WeightedV1.New(p)
		require.NoError(t, err)
		return data
	}
	for want, data := range map[string]samplers.Dataset{
		"eb44477e6b7107e4": blendOf(t, "size", [][]float64{numbers(900, 37, 490), numbers(110, 11, 97)}, []float64{0.7, 0.3}),
		"07ed384bec0d4424": blendOf(t, "samples", [][]float64{numbers(150_000, 37, 490), numbers(40_000, 11, 97)}, []float64{2, 1}),
		"2b4a326418d8f8e7": weighted(runs.WeightedV1Params{Data: sizesOf(t, numbers(500, 37, 490)), Weights: sizesOf(t, numbers(500, 7, 300)), Seed: 5}),
		"9b5591d928597810": weighted(runs.WeightedV1Params{Data: sizesOf(t, numbers(500, 37, 490)), Classes: sizesOf(t, numbers(500, 1, 47)), Alpha: 0.3}),
	} {
		digest := sha256.New()
		for _, sampler := range keepingSamplers {
			run := sampledRun(t, runs.SampledV1Params{Data: data, Sampler: samplerOf(t, sampler), BatchesPerStep: 3, Steps: 3000})
			_, _ = fmt.Fprint(digest, allBatches(t, run, 0, 100), allBatches(t, run, 2900, 3000))
		}
		assert.Equal(t, want, fmt.Sprintf("%.8x", digest.Sum(nil)))
	}
}

// batchQuality has the means over some batches.
type batchQuality struct{ fill, padding, mixed float64 }

func qualityOf(batches [][]int, sizes []float64, firstOfSecond int) (q batchQuality) {
	var allPadded float64
	for _, batch := range batches {
		padded, total := costsOf(batch, sizes)
		allPadded, q.fill = allPadded+padded, q.fill+total
		if slices.Min(batch) < firstOfSecond && slices.Max(batch) >= firstOfSecond {
			q.mixed++
		}
	}
	return batchQuality{fill: q.fill / float64(len(batches)), padding: 1 - q.fill/allPadded, mixed: q.mixed / float64(len(batches))}
}

// With -v this prints the table of docs/development/performance.md.
func TestBlendsOfPublicData(t *testing.T) {
	folder := os.Getenv("REGIMEN_DATA")
	if folder == "" {
		t.Skip("REGIMEN_DATA is not set")
	}
	for file, c := range map[string]struct {
		fields []string
		budget int
	}{"librispeech-dev-clean.json": {[]string{"original_duration"}, 200}, "openchat-lengths.json": {nil, 32_768}} {
		dataset, err := manifest.V1.New(manifest.V1Params{Path: registry.NewPath(nil, filepath.Join(folder, file)), Fields: c.fields})
		require.NoError(t, err)
		read, err := dataset.Sizes(t.Context())
		require.NoError(t, err)
		var sources [2][]float64 // Every tenth sample is in the second, which gets three times its share.
		for i := range read.Len() {
			sources[i%10/9] = append(sources[i%10/9], read.Size(i, 0))
		}
		sizes := slices.Concat(sources[:]...)
		for _, sampler := range []string{
			`"random.v1", batch_size = 16`, `"sortagrad.v1", batch_size = 16`, `"length_grouped.v1", batch_size = 16`,
			fmt.Sprintf(`"bucket.v1", max_pixel_nums = %d, max_batch_size = 64, seps = [%d]`, c.budget, c.budget/100),
			fmt.Sprint(`"token_budget.v1", max_tokens = `, c.budget), fmt.Sprint(`"packed.v1", max_tokens = `, c.budget),
		} {
			batchesOf := func(data samplers.Dataset) (*runs.Run, [][]int) {
				run := sampledRun(t, runs.SampledV1Params{Data: data, Sampler: samplerOf(t, sampler), BatchesPerStep: 2, Samples: float64(10 * len(sizes))})
				return run, allBatches(t, run, 0, run.Steps())
			}
			_, plainBatches := batchesOf(sizesOf(t, sizes))
			run, batches := batchesOf(blendOf(t, "size", sources[:], []float64{0.7, 0.3}))
			checkPasses(t, batches, slices.Concat(make([]int, len(sources[0])), slices.Repeat([]int{1}, len(sources[1]))))
			drawn, err := run.Drawn(0, run.Steps())
			require.NoError(t, err)
			off := math.Abs(drawn[1].Amount/(drawn[0].Amount+drawn[1].Amount)/0.3 - 1)
			plain, blended := qualityOf(plainBatches, sizes, 0), qualityOf(batches, sizes, len(sources[0]))
			t.Logf("| %s | %s | %.2f%% | %.0f%% | %.2f | %.1f%% | %.1f%% |", file, sampler, 100*off, 100*blended.mixed, blended.fill/plain.fill, 100*blended.padding, 100*plain.padding)
			assert.Less(t, off, 0.01, sampler)
			assert.Greater(t, blended.mixed, 0.5, sampler)
			// Two goals are missed where rounds are small. Each round ends with a short batch in
			// each bucket, and sortagrad.v1 joins the round's longest samples with its shortest.
			leastFill, mostPadding := 0.9, 2*plain.padding+0.01
			if strings.Contains(sampler, "bucket") {
				leastFill = 0.85
			} else if strings.Contains(sampler, "sortagrad") {
				mostPadding += 0.02
			}
			assert.Greater(t, blended.fill/plain.fill, leastFill, sampler)
			assert.Less(t, blended.padding, mostPadding, sampler)
		}
	}
}

func TestSkipsMoveOnlyTheData(t *testing.T) {
	_, plain := randomData(t, 1, true)
	for _, data := range []samplers.Dataset{plain, blendOf(t, "size", [][]float64{slices.Repeat([]float64{9}, 90), slices.Repeat([]float64{20}, 30)}, []float64{1, 1})} {
		for _, sampler := range []string{byFour, byBudget} {
			p := runs.SampledV1Params{Data: data, Sampler: samplerOf(t, sampler), BatchesPerStep: 2, Samples: 400}
			whole := sampledRun(t, p)
			p.Skips = []runs.SkipV1{{At: 9, Steps: 30}, {At: 4, Steps: 2}, {At: 4, Steps: 1}}
			run, end := sampledRun(t, p), whole.Steps()
			require.Equal(t, end, run.Steps())
			batches := allBatches(t, run, 0, end)
			assert.Equal(t, slices.Concat(allBatches(t, whole, 0, 4), allBatches(t, whole, 7, 12), allBatches(t, whole, 42, end+33)), batches)
			want, _ := whole.Tokens(20)
			got, _ := run.Tokens(20)
			assert.Equal(t, want, got)
			if drawn, err := run.Drawn(2, end); run.IsBlend() {
				require.NoError(t, err)
				first := slices.DeleteFunc(slices.Concat(batches[4:]...), func(position int) bool { return position >= 90 })
				assert.Equal(t, runs.Drawn{Samples: int64(len(first)), Amount: 9 * float64(len(first)), Passes: float64(len(first)) / 90}, drawn[0])
			}
			checkOneStream(t, whole, run, 3)
			checkOneStream(t, run, run, 9)
		}
	}
}
