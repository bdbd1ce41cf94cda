package main

import (
	"slices"

	"github.com/regimen/regimen/samplers"
)

// resumingRow compares an epoch that is resumed after many legs with the same batches after one leg.
func resumingRow() row {
	return row{
		what: "An epoch resumed after 1,000 legs", peer: "the same after one leg", goal: "0.5",
		ours:      func() work { return resuming(1000) },
		yardstick: func() work { return resuming(1) },
	}
}

// resuming reads what is left of an epoch of random.v1 for rank 0 of 8, after 1,000 batches were taken in so many legs.
func resuming(legs int) work {
	prepared := must(prepare("random.v1", lengths(million)))
	done := slices.Repeat([]samplers.Leg{{WorldSize: 8, Batches: 1000 / legs}}, legs)
	return readingPlan(prepared, samplers.Position{Epoch: 1, WorldSize: 8, Done: done})
}
