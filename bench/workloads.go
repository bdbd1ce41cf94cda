package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/manifest"
	"github.com/regimen/regimen/schedules"
)

const million = 1_000_000

// graphs returns a config of count graphs. A graph is three nested schedules: constant_then, plateau and compounding.
func graphs(count int) []byte {
	var text bytes.Buffer
	for i := range count {
		fmt.Fprintf(&text, `[g%[1]d]
"@schedules" = "constant_then.v1"
rate = 0.0001
steps = 100
[g%[1]d.schedule]
"@schedules" = "plateau.v1"
max_patience = 2
scale = 0.5
[g%[1]d.schedule.schedule]
"@schedules" = "compounding.v1"
start = 0.001
stop = 0.00001
compound = 0.999
`, i)
	}
	return text.Bytes()
}

func build(text []byte) (built map[string]schedules.Schedule, err error) {
	cfg, err := config.Parse("graphs.toml", text)
	if err == nil {
		_, err = cfg.Resolve(&built)
	}
	return built, err
}

func building(count int) work {
	text := graphs(count)
	return func() error {
		_, err := build(text)
		return err
	}
}

// decoding is the yardstick for building: it decodes the same text into maps, and checks nothing.
func decoding(count int) work {
	text := string(graphs(count))
	return func() error {
		var plain map[string]any
		_, err := toml.Decode(text, &plain)
		return err
	}
}

const valuesAtOnce = 100_000

func evaluating() work {
	graph := must(build(graphs(1)))["g0"]
	return func() error {
		for step := range int64(valuesAtOnce) {
			if _, err := graph.At(schedules.Progress{Step: step}); err != nil {
				return err
			}
		}
		return nil
	}
}

// sizeRange holds the whole sizes from low up to, but not including, high.
type sizeRange struct{ low, high int }

// randomSizes returns count samples. A sample has one size for each range, drawn evenly from it.
func randomSizes(count int, ranges ...sizeRange) *samplers.Sizes {
	random := rand.New(rand.NewPCG(1, 1))
	sample := make([]float64, len(ranges))
	var b samplers.SizesBuilder
	for range count {
		for i, r := range ranges {
			sample[i] = float64(r.low + random.IntN(r.high-r.low))
		}
		check(b.Add(sample...))
	}
	return must(b.Build())
}

func lengths(count int) *samplers.Sizes { return randomSizes(count, sizeRange{low: 1, high: 2048}) }

func images() *samplers.Sizes {
	return randomSizes(million, sizeRange{low: 64, high: 1223}, sizeRange{low: 18, high: 742}, sizeRange{low: 2, high: 2080})
}

var samplerParams = map[string]map[string]any{
	"sortagrad.v1":      {"batch_size": 32},
	"random.v1":         {"batch_size": 32},
	"length_grouped.v1": {"batch_size": 32},
	"bucket.v1":         {"max_pixel_nums": 3 * million, "oversize": "skip"},
	"token_budget.v1":   {"max_tokens": 16384},
	"packed.v1":         {"max_tokens": 4096},
}

func prepare(name string, sizes *samplers.Sizes) (*samplers.Prepared, error) {
	sampler := must(samplers.Registry.Build(registry.Default(), name, samplerParams[name]))
	return samplers.Prepare(context.Background(), sampler, sizes)
}

func preparing(name string, sizes *samplers.Sizes) work {
	return func() error {
		_, err := prepare(name, sizes)
		return err
	}
}

// anEpoch plans epoch 1 for rank 0 of 8, and reads every batch of it.
func anEpoch(name string, sizes *samplers.Sizes) work {
	return readingPlan(must(prepare(name, sizes)), samplers.Position{Epoch: 1, WorldSize: 8})
}

// resuming reads the rest of an epoch of random.v1 for rank 0 of 8, after 1,000 batches were taken in so many legs.
func resuming(legs int) work {
	prepared := must(prepare("random.v1", lengths(million)))
	done := slices.Repeat([]samplers.Leg{{WorldSize: 8, Batches: 1000 / legs}}, legs)
	return readingPlan(prepared, samplers.Position{Epoch: 1, WorldSize: 8, Done: done})
}

// readingPlan plans from a position, and reads every batch.
func readingPlan(prepared *samplers.Prepared, at samplers.Position) work {
	return func() error {
		for i, batch := range must(prepared.Plan(at)).All() {
			if len(batch) == 0 {
				return fmt.Errorf("batch %d is empty", i)
			}
		}
		return nil
	}
}

// sorting is the yardstick for the samplers that have no original.
func sorting() work {
	random := rand.New(rand.NewPCG(1, 1))
	values := make([]float64, million)
	return func() error {
		for i := range values {
			values[i] = random.Float64()
		}
		slices.Sort(values)
		return nil
	}
}

// writeManifest writes JSON Lines of count recordings that last from 1 to 30 seconds, and returns the file's path.
func writeManifest(dir string, count int) string {
	random := rand.New(rand.NewPCG(1, 1))
	text := strings.Repeat("some words that were spoken aloud, ", 3)
	var lines bytes.Buffer
	for i := range count {
		milliseconds := math.Round(1000 + 29000*random.Float64())
		fmt.Fprintf(&lines, `{"audio_filepath": "audio/%08d.flac", "text": %q, "duration": %v}`+"\n", i, text, milliseconds/1000)
	}
	return writeFile(dir, "manifest.jsonl", lines.Bytes())
}

func reading(file string) work {
	return func() error {
		params := manifest.V1Params{Path: registry.NewPath(nil, file), Fields: []string{"duration"}}
		dataset := must(manifest.V1.New(params))
		_, err := dataset.Sizes(context.Background())
		return err
	}
}
