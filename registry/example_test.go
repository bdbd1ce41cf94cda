package registry_test

import (
	"fmt"
	"log"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
)

// Optimizer is a kind of component of the program's own.
type Optimizer interface {
	Update(weight, gradient float64) float64
}

type SGDV1Params struct {
	Rate        float64 `validate:"finite,gt=0" doc:"The learning rate."`
	WeightDecay float64 `default:"0.5" validate:"gte=0,lt=1" doc:"The pull towards zero."`
}

type sgd struct{ SGDV1Params }

func (s sgd) Update(weight, gradient float64) float64 {
	return weight - s.Rate*(gradient+s.WeightDecay*weight)
}

func ExampleRegister() {
	// A plugin makes these two package variables, and leaves Into out to register in the default set.
	optimizers := registry.New[Optimizer]("optimizers", "Update rules.")
	sgdV1 := registry.Register(optimizers, "acme.sgd.v1", "Plain gradient descent.",
		func(p SGDV1Params) (Optimizer, error) { return sgd{p}, nil },
		registry.Pure(), registry.Into(new(registry.Set)))

	params := sgdV1.Defaults()
	_, err := sgdV1.New(params)
	fmt.Println(err)

	params.Rate = 0.25
	optimizer, err := sgdV1.New(params)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(optimizer.Update(2, 1))
	// Output:
	// acme.sgd.v1: rate must be greater than 0, but is 0.0
	// 1.5
}

func ExampleRegisterFunction() {
	type arguments struct {
		Rate  float64 `validate:"gt=0" doc:"The rate that was tuned at a width of 256."`
		Width int64   `validate:"gte=1" doc:"The width of the model."`
	}
	set := registry.Default().Clone()
	registry.RegisterFunction("acme.scale", "A rate for a model of another width.",
		func(a arguments) (float64, error) { return a.Rate * 256 / float64(a.Width), nil },
		registry.Into(set))

	cfg, err := config.Parse("run.toml", []byte(`rate = "${calc: acme.scale(0.01, width=512)}"`), config.Components(set))
	if err != nil {
		log.Fatal(err)
	}
	var rate float64
	if _, err := cfg.ResolveAt("rate", &rate); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rate)
	// Output: 0.005
}
