package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/catalog/manual"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

func run(b *testing.B, name string, w work) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := w(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkText(b *testing.B) {
	for _, count := range []int{1, 100} {
		run(b, fmt.Sprint("build/", count), building(count))
		run(b, fmt.Sprint("decode/", count), decoding(count))
	}
}

func BenchmarkValue(b *testing.B) {
	at := func(s schedules.Schedule, step int64) work {
		return func() error {
			_, err := s.At(schedules.Progress{Step: step})
			return err
		}
	}
	run(b, "graph", at(must(build(graphs(1)))["g0"], 1000))
	for _, entry := range registry.Default().Entries() {
		if entry.Registry != schedules.Registry.Name() {
			continue
		}
		var s schedules.Schedule
		_, err := must(config.Parse("example.toml", []byte(manual.Block(entry)))).ResolveAt("schedule", &s)
		require.NoError(b, err)
		for _, step := range []int64{10, 900, 1e12} {
			run(b, fmt.Sprint(entry.Name, "/", step), at(s, step))
		}
	}
}

func BenchmarkSampler(b *testing.B) {
	for name := range samplerParams {
		sizes := lengths(million)
		if name == "bucket.v1" {
			sizes = images()
		}
		run(b, name+"/setup", preparing(name, sizes))
		run(b, name+"/epoch", anEpoch(name, sizes))
	}
}

func BenchmarkManifest(b *testing.B) { run(b, "jsonl", reading(writeManifest(b.TempDir(), million))) }

func BenchmarkParquet(b *testing.B) { run(b, "column", reading(writeParquet(b.TempDir(), million))) }

func BenchmarkSampledRun(b *testing.B) { run(b, "resume", resumingSampled()) }

func BenchmarkMixture(b *testing.B) {
	run(b, "start", startingMixture())
	run(b, "1000 draws", drawing(1000))
}

func BenchmarkGrowth(b *testing.B) {
	for _, g := range growths {
		for _, count := range []int{g.small, 10 * g.small} {
			run(b, fmt.Sprint(g.what, "/", count), g.work(count))
		}
	}
}

func TestTheConfigsOfTheSamplersAreSound(t *testing.T) {
	for name := range samplerParams {
		_, err := config.Parse("sampler.toml", samplerConfig(name))
		require.NoError(t, err, name)
	}
}
