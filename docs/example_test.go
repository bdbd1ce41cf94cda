package docs_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/schedules"
)

func Example() {
	var run struct {
		Training struct {
			Steps int64 `toml:"steps" validate:"gte=1"`
		} `toml:"training"`
		Optimizer struct {
			LearnRate schedules.Schedule `toml:"learn_rate"`
		} `toml:"optimizer"`
		Data struct {
			Train   samplers.Dataset `toml:"train"`
			Sampler samplers.Sampler `toml:"sampler"`
		} `toml:"data"`
	}
	cfg, err := config.Load("../examples/speech/run.toml", config.Override("training.steps=100"))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := cfg.Resolve(&run); err != nil {
		log.Fatal(err)
	}

	rate, err := run.Optimizer.LearnRate.At(schedules.Progress{Step: 1200}.WithScore(1000, 0.61))
	if err != nil {
		log.Fatal(err)
	}

	prepared, err := samplers.Prepare(context.Background(), run.Data.Sampler, run.Data.Train)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := prepared.Plan(samplers.Position{Epoch: 0, Rank: 0, WorldSize: 4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d steps, rate %.3g, %d batches\n", run.Training.Steps, rate, plan.Len())
	// Output: 100 steps, rate 0.000549, 3 batches
}

func Example_diagnostics() {
	_, err := config.Parse("run.toml", []byte("shuffle = True"))
	if diagnostics, ok := errors.AsType[config.Diagnostics](err); ok {
		err = diagnostics.Render(os.Stdout, config.RenderOptions{})
	}
	fmt.Println(err)
	// Output:
	// run.toml:1:11: error[syntax]: the value of shuffle is not valid TOML: True is no number, boolean, date or quoted string
	//  1 | shuffle = True
	//    |           ^^^^
	//    = hint: write true, in lower case
	// <nil>
}

func Example_fromGo() {
	params := schedules.WarmupCosineV1.Defaults()
	params.MaxRate, params.WarmupSteps, params.TotalSteps = 0.1, 10, 100
	cosine, err := schedules.WarmupCosineV1.New(params)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cosine.At(schedules.Progress{Step: 5}))
	// Output: 0.05 <nil>
}
