package samplers_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regimen/regimen/samplers"
)

// shortestFirst prepares batches from ten durations.
func shortestFirst(batchSize int) *samplers.Prepared {
	params := samplers.SortagradV1.Defaults()
	params.BatchSize = batchSize
	sampler, err := samplers.SortagradV1.New(params)
	if err != nil {
		log.Fatal(err)
	}
	durations, err := samplers.NewSizes([]float64{9, 1, 8, 2, 7, 3, 6, 4, 5, 10})
	if err != nil {
		log.Fatal(err)
	}
	prepared, err := samplers.Prepare(context.Background(), sampler, durations)
	if err != nil {
		log.Fatal(err)
	}
	return prepared
}

func ExamplePrepare() {
	params := samplers.PackedV1.Defaults()
	params.MaxTokens, params.Oversize = 100, "skip"
	sampler, err := samplers.PackedV1.New(params)
	if err != nil {
		log.Fatal(err)
	}
	lengths, err := samplers.NewSizes([]float64{70, 45, 30, 250, 55})
	if err != nil {
		log.Fatal(err)
	}
	prepared, err := samplers.Prepare(context.Background(), sampler, lengths)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := prepared.Plan(samplers.Position{WorldSize: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Len(), "packs; dropped:", plan.Dropped())
	// Output: 2 packs; dropped: [{larger than max_tokens [3]}]
}

// Each rank computes its own share, and all get as many batches.
func ExamplePrepared_Plan() {
	prepared := shortestFirst(2)
	for rank := range 2 {
		plan, err := prepared.Plan(samplers.Position{Epoch: 0, Rank: rank, WorldSize: 2})
		if err != nil {
			log.Fatal(err)
		}
		for step, batch := range plan.All() {
			fmt.Println("rank", rank, "step", step, batch)
		}
	}
	// Output:
	// rank 0 step 0 [1 3]
	// rank 0 step 1 [8 6]
	// rank 0 step 2 [0]
	// rank 1 step 0 [5 7]
	// rank 1 step 1 [4 2]
	// rank 1 step 2 [9]
}

// A run on two ranks is saved after one step, and goes on alone.
func ExampleCursor() {
	prepared := shortestFirst(2)
	cursor, err := prepared.Cursor(samplers.Position{WorldSize: 2})
	if err != nil {
		log.Fatal(err)
	}
	cursor.Next()
	state, err := cursor.SaveState()
	if err != nil {
		log.Fatal(err)
	}

	resumed, err := prepared.Cursor(samplers.Position{WorldSize: 1})
	if err != nil {
		log.Fatal(err)
	}
	commit, err := resumed.PrepareRestore(state)
	if err != nil {
		log.Fatal(err)
	}
	commit()
	for batch, ok := resumed.Next(); ok; batch, ok = resumed.Next() {
		fmt.Println(batch)
	}
	// Output:
	// [8 6]
	// [4 2]
	// [0]
	// [9]
}

// A run takes one batch of two, and goes on with batches of four.
func ExampleCursor_AllowRebatch() {
	cursor, err := shortestFirst(2).Cursor(samplers.Position{WorldSize: 1})
	if err != nil {
		log.Fatal(err)
	}
	first, _ := cursor.Next()
	fmt.Println(first)
	state, err := cursor.SaveState()
	if err != nil {
		log.Fatal(err)
	}

	resumed, err := shortestFirst(4).Cursor(samplers.Position{WorldSize: 1})
	if err != nil {
		log.Fatal(err)
	}
	resumed.AllowRebatch(nil)
	commit, err := resumed.PrepareRestore(state)
	if err != nil {
		log.Fatal(err)
	}
	commit()
	for batch, ok := resumed.Next(); ok; batch, ok = resumed.Next() {
		fmt.Println(batch)
	}
	// Output:
	// [1 3]
	// [5 7 8 6]
	// [4 2 0 9]
}
