package runs_test

import (
	"fmt"
	"log"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/runs"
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
