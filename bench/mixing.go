package main

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
)

const (
	mixedSources = 100
	mixedSamples = 100 * million
)

// mixingRows compare a mixture with an index that is built in advance, as Megatron-LM builds one.
func mixingRows() []row {
	const peer = "a greedy blend"
	return []row{
		{
			what: "`mixture.v1`, until the first batch", peer: peer, goal: "10000",
			ours: startingMixture, yardstick: func() work { return blending(mixedSamples) },
		},
		{
			what: "`mixture.v1`, one shuffled draw", peer: peer + ", for each sample", goal: "0.5",
			ours: func() work { return drawing(million) }, yardstick: func() work { return blending(million) }, per: million,
		},
	}
}

// mixedShares returns shares that rise evenly from the first source to the last, and add up to 1.
func mixedShares() []float64 {
	shares := make([]float64, mixedSources)
	for i := range shares {
		shares[i] = float64(i+1) / (mixedSources * (mixedSources + 1) / 2)
	}
	return shares
}

func newMixture() mixtures.Mixture {
	run := runs.V1.Defaults()
	run.Samples = mixedSamples
	run.BatchSize = must(schedules.ConstantV1.New(schedules.ConstantV1Params{Rate: 1024}))
	params := mixtures.V1.Defaults()
	params.Run = must(runs.V1.New(run))
	params.Sources = map[string]mixtures.SourceV1{}
	for i, share := range mixedShares() {
		params.Sources[fmt.Sprint("source", i)] = mixtures.SourceV1{Samples: million, Weight: &share}
	}
	return must(mixtures.V1.New(params))
}

// startingMixture builds a mixture, and takes the first step of rank 0 of 8.
func startingMixture() work {
	return func() error {
		_, err := mixtures.Microbatches(newMixture(), 0, 0, 8)
		return err
	}
}

// drawing takes so many draws from position 10¹² on.
func drawing(count int64) work {
	mixture := newMixture()
	return func() error {
		for i := range count {
			if _, err := mixture.At(1e12 + i); err != nil {
				return err
			}
		}
		return nil
	}
}

// blending builds an index of 10 bytes a sample, in which each sample goes to the source that is furthest behind its share.
func blending(count int) work {
	shares := mixedShares()
	return func() error {
		sources := make([]int16, count)
		indices := make([]int64, count)
		drawn := make([]float64, len(shares))
		for position := range count {
			due := float64(position + 1)
			furthest := 0
			mostBehind := math.Inf(-1)
			for source, share := range shares {
				if behind := share*due - drawn[source]; behind > mostBehind {
					furthest = source
					mostBehind = behind
				}
			}
			sources[position] = int16(furthest)
			indices[position] = int64(drawn[furthest])
			drawn[furthest]++
		}
		return nil
	}
}
