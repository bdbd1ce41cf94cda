package runs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
)

func Example() {
	cfg, err := config.Parse("run.toml", []byte(`
		"@runs" = "run.v1"
		tokens = 15.6e12
		batch_size = 1024
		seq_length = 4096
		changes = [{ tokens = 252e6, seq_length = 8192 }, { tokens = 2.87e12, batch_size = 2048 }]`))
	if err != nil {
		log.Fatal(err)
	}
	var run *runs.Run
	if _, err := cfg.Resolve(&run); err != nil {
		log.Fatal(err)
	}

	step, err := run.StepAt(runs.Point{Unit: runs.Tokens, Count: 3e12})
	if err != nil {
		log.Fatal(err)
	}
	batch, err := run.Split(step, 128)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Steps(), "steps; at step", step, "each rank takes", batch.MicroSize, "samples")
	// Output: 1100929 steps; at step 349911 each rank takes 16 samples
}

func ExampleCursor() {
	cfg, err := config.Parse("run.toml", []byte(`
		data = { "@datasets" = "given.v1" }

		[run]
		"@runs" = "sampled.v1"
		data = "${data}"
		sampler = { "@samplers" = "sortagrad.v1", batch_size = 2 }
		batches_per_step = 2
		epochs = 1`))
	if err != nil {
		log.Fatal(err)
	}
	sizes, err := samplers.NewSizes([]float64{80, 70, 60, 50, 40, 30, 20, 10})
	if err != nil {
		log.Fatal(err)
	}
	cfg, err = cfg.WithData(context.Background(), map[string]any{"data": sizes})
	if err != nil {
		log.Fatal(err)
	}
	var run *runs.Run
	if _, err := cfg.ResolveAt("run", &run); err != nil {
		log.Fatal(err)
	}
	const rank, worldSize = 0, 1
	cursor, err := runs.NewCursor(run, rank, worldSize)
	if err != nil {
		log.Fatal(err)
	}
	for cursor.Step() < run.Steps() {
		batches, err := cursor.Next()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(batches)
	}
	// Output:
	// [[7 6] [5 4]]
	// [[3 2] [1 0]]
}
