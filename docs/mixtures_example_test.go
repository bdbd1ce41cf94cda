package docs_test

import (
	"fmt"
	"log"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/mixtures"
)

func Example_mixture() {
	cfg, err := config.Load("../examples/recipes/llama3-405b.toml")
	if err != nil {
		log.Fatal(err)
	}
	var mixture mixtures.Mixture
	if _, err := cfg.ResolveAt("data", &mixture); err != nil {
		log.Fatal(err)
	}
	const step, rank, worldSize = 1_000_000, 3, 128
	microbatches, err := mixtures.Microbatches(mixture, step, rank, worldSize)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(microbatches), "microbatch of", len(microbatches[0]))
	// Output: 1 microbatch of 16
}
