package acme

import (
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// Optimizer moves weights against their gradient.
type Optimizer interface {
	Step(p schedules.Progress, weights, gradient []float64) error
}

// Optimizers is the plugin's own registry. Its blocks say "@optimizers" = "...".
var Optimizers = registry.New[Optimizer]("optimizers", "Update rules.")

// SGDV1Params are the parameters of [SGDV1].
type SGDV1Params struct {
	LearnRate   schedules.Schedule `toml:"learn_rate" default:"0.01" doc:"The length of a step."`
	WeightDecay float64            `toml:"weight_decay" default:"0" validate:"finite,gte=0" doc:"The pull of the weights towards 0."`
}

// SGDV1 is plain gradient descent.
var SGDV1 = registry.Register(Optimizers, "acme.sgd.v1", "Stochastic gradient descent.", newSGD, registry.Pure())

type sgd struct{ params SGDV1Params }

func newSGD(p SGDV1Params) (Optimizer, error) { return &sgd{params: p}, nil }

func (o *sgd) Params() any { return o.params }

func (o *sgd) Step(p schedules.Progress, weights, gradient []float64) error {
	rate, err := o.params.LearnRate.At(p)
	if err != nil {
		return err
	}
	for i := range weights {
		weights[i] -= rate * (gradient[i] + o.params.WeightDecay*weights[i])
	}
	return nil
}
