package mixtures_test

import (
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/mixtures"
)

func Example() {
	cfg, err := config.Parse("data.toml", []byte(`
		"@mixtures" = "mixture.v1"
		run = { "@runs" = "run.v1", steps = 1_000_000, batch_size = 8 }
		sources.web = { samples = 2_200_000_000, weight = 0.75 }
		sources.code = { samples = 150_000_000, weight = 0.25 }
		shuffle = false`))
	if err != nil {
		log.Fatal(err)
	}
	var mixture mixtures.Mixture
	if _, err := cfg.Resolve(&mixture); err != nil {
		log.Fatal(err)
	}

	const step, rank, worldSize = 500_000, 1, 2
	microbatches, err := mixtures.Microbatches(mixture, step, rank, worldSize)
	if err != nil {
		log.Fatal(err)
	}
	sources := mixture.Sources()
	for _, draw := range microbatches[0] {
		fmt.Println(sources[draw.Source].Name, draw.Index)
	}
	// Output:
	// web 3000003
	// code 1000001
	// web 3000004
	// web 3000005
}

// A run stops after one step on two ranks, and goes on with one rank.
func ExampleCursor() {
	cfg, err := config.Parse("data.toml", []byte(`
		"@mixtures" = "mixture.v1"
		run = { "@runs" = "run.v1", steps = 3, batch_size = 2 }
		sources.web = { samples = 100 }
		shuffle = false`))
	if err != nil {
		log.Fatal(err)
	}
	var mixture mixtures.Mixture
	if _, err := cfg.Resolve(&mixture); err != nil {
		log.Fatal(err)
	}

	cursor, err := mixtures.NewCursor(mixture, 0, 2)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := cursor.Next(); err != nil {
		log.Fatal(err)
	}
	state, err := cursor.SaveState()
	if err != nil {
		log.Fatal(err)
	}

	resumed, err := mixtures.NewCursor(mixture, 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	commit, err := resumed.PrepareRestore(state)
	if err != nil {
		log.Fatal(err)
	}
	commit()
	for {
		step := resumed.Step()
		microbatches, err := resumed.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("step %d: %+v\n", step, microbatches)
	}
	// Output:
	// step 1: [[{Source:0 Index:2} {Source:0 Index:3}]]
	// step 2: [[{Source:0 Index:4} {Source:0 Index:5}]]
}
