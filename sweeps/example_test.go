package sweeps_test

import (
	"fmt"
	"log"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/sweeps"
)

// ablation sets one key at a time, and leaves the others as the config has them.
type ablation struct {
	Keys  []string       `toml:"keys" validate:"min=1" doc:"The key paths to set, one in each trial."`
	Value registry.Value `toml:"value" doc:"The value that turns a key off."`
}

func (a ablation) Trials() int64   { return int64(len(a.Keys)) }
func (a ablation) Paths() []string { return a.Keys }

func (a ablation) Trial(n int64) map[string]registry.Value {
	return map[string]registry.Value{a.Keys[n]: a.Value}
}

func init() {
	registry.Register(sweeps.Registry, "acme.ablation.v1", "Turns off one key at a time.",
		func(a ablation) (sweeps.Sweep, error) { return a, nil }, registry.Pure())
}

func Example() {
	cfg, err := config.Parse("ablation.toml", []byte(`
model = { dropout = 0.1, noise = 0.3 }
sweep = { "@sweeps" = "acme.ablation.v1", keys = ["model.dropout", "model.noise"], value = 0.0 }
`))
	if err != nil {
		log.Fatal(err)
	}
	count, err := cfg.Trials()
	if err != nil {
		log.Fatal(err)
	}
	for n := range count {
		trial, err := cfg.Trial(n)
		if err != nil {
			log.Fatal(err)
		}
		var model struct{ Dropout, Noise float64 }
		if _, err := trial.ResolveAt("model", &model); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d: %+v\n", n, model)
	}
	// Output:
	// 0: {Dropout:0 Noise:0.3}
	// 1: {Dropout:0.1 Noise:0}
}
