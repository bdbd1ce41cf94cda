package runs

import (
	"context"
	"errors"

	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

// This file has the datasets whose samples have weights. Only a sampled run can draw from them.

// BlendV1Params are the parameters of [BlendV1].
type BlendV1Params struct {
	Sources map[string]BlendSourceV1 `toml:"sources" doc:"The sources, by name. Either every source has a weight or none has."`
	By      string                   `toml:"by" default:"size" validate:"oneof=size samples" doc:"What the weights are shares of: the sum of the sizes, as in tokens or seconds, or the number of samples."`
	Alpha   float64                  `toml:"alpha" default:"1" validate:"finite,gte=0" doc:"Without weights, a source weighs its amount ** alpha, in the unit of by."`
	Seed    int64                    `toml:"seed" default:"0" doc:"The seed of the order in which samples are drawn."`
}

// BlendSourceV1 is one source of [BlendV1].
type BlendSourceV1 struct {
	Data   samplers.Dataset `toml:"data" doc:"The sizes of the source's samples, or their number. A weighted.v1 weighs the samples within the source."`
	Weight *float64         `toml:"weight" validate:"finite,gte=0" doc:"The source's weight. Weights need not add up to 1."`
}

// BlendV1 is the data of a [SampledV1] run that draws from several sources. The run's batches hold positions in
// all the sources together, in the order of their names, and [Run.Locate] tells the source of each.
var BlendV1 = registry.Register(samplers.Datasets, "blend.v1", "Several datasets in given shares, as the data of a sampled run.",
	func(p BlendV1Params) (samplers.Dataset, error) { return &blend{p}, nil }, registry.Pure(),
	registry.Example(`sources = { books = { data = 30_000, weight = 0.7 }, calls = { data = 5000, weight = 0.3 } }`))

// WeightedV1Params are the parameters of [WeightedV1].
type WeightedV1Params struct {
	Data    samplers.Dataset `toml:"data" doc:"The sizes of the samples, or their number."`
	Weights samplers.Dataset `toml:"weights,optional" doc:"One number for each sample, to which its draws are in proportion. Either this or classes is given."`
	Classes samplers.Dataset `toml:"classes,optional" doc:"One number for each sample, which names its class. A program may give text."`
	Alpha   float64          `toml:"alpha" default:"0" validate:"finite,gte=0" doc:"A class of n samples gets a share in proportion to n ** alpha, so 0 balances the classes."`
	Seed    int64            `toml:"seed" default:"0" doc:"The seed of the order in which samples are drawn."`
}

// WeightedV1 is the data of a [SampledV1] run that draws some samples more often than others.
var WeightedV1 = registry.Register(samplers.Datasets, "weighted.v1", "A dataset with a weight or a class for each sample, as the data of a sampled run.",
	func(p WeightedV1Params) (samplers.Dataset, error) { return &weighted{p}, nil }, registry.Pure(),
	registry.Example(`data = 50_000
classes = { "@datasets" = "manifest.v2", paths = ["train.csv"], fields = ["label"] }`))

var errNeedsRun = errors.New("a blend.v1 or a weighted.v1 has no epochs, so it can only be the data of a sampled.v1 run; " +
	"give that run to the loader or the command, in place of the sampler")

type blend struct{ p BlendV1Params }

func (b *blend) Params() any { return b.p }

func (b *blend) Sizes(context.Context) (*samplers.Sizes, error) { return nil, errNeedsRun }

func (b *blend) Lint(pass *registry.Pass) { b.p.weights().Lint(pass, b.p.Alpha) }

func (p BlendV1Params) weights() mixing.Weights {
	weights := mixing.Weights{}
	for name, source := range p.Sources {
		weights[name] = source.Weight
	}
	return weights
}

// Validate checks the sources' weights, and that no source is itself a blend.
func (p BlendV1Params) Validate() error {
	for _, name := range p.weights().Names() {
		if _, isBlend := p.Sources[name].Data.(*blend); isBlend {
			return registry.ParamErrorf(mixing.SourcePath(name)+".data", "a source cannot be a blend; write its sources in this one")
		}
	}
	return p.weights().Validate()
}

type weighted struct{ p WeightedV1Params }

func (w *weighted) Params() any { return w.p }

func (w *weighted) Sizes(context.Context) (*samplers.Sizes, error) { return nil, errNeedsRun }

func (w *weighted) Lint(pass *registry.Pass) {
	if w.p.Weights != nil && w.p.Alpha != 0 {
		pass.Report(registry.Warning{
			Code: diag.NoEffect, Param: "alpha", Message: "alpha has no effect, since the samples have weights and no classes", Hint: "remove alpha",
		})
	}
}

// Validate checks that there are either weights or classes, and that the datasets have no weights of their own.
func (p WeightedV1Params) Validate() error {
	switch {
	case (p.Weights == nil) == (p.Classes == nil):
		return errors.New("exactly one of weights and classes is needed")
	case hasWeights(p.Data) || hasWeights(p.Weights) || hasWeights(p.Classes):
		return errors.New("its datasets cannot have weights of their own; to weigh within a source, make weighted.v1 the data of that source")
	}
	return nil
}

func hasWeights(data samplers.Dataset) bool {
	switch data.(type) {
	case *blend, *weighted:
		return true
	}
	return false
}

// isAtHand reports whether lint may count a run over the data: it has no file to read, and takes little memory.
func isAtHand(data samplers.Dataset) bool {
	const mostWeighted = 1 << 22
	samples := 0
	for part := range registry.Walk(data) {
		switch part := part.(type) {
		case *blend, *weighted:
		case *samplers.Sizes:
			samples += part.Len()
		default:
			return false
		}
	}
	return samples <= mostWeighted || !hasWeights(data)
}

// Labels returns the classes of a [WeightedV1] from their names, to give to a block of given.v1.
// Anywhere else they are an error, since they are no sizes.
func Labels(names []string) samplers.Dataset { return labels(names) }

type labels []string

// forClasses is a key of the context in which labels give their numbers. A context gets through any dataset that wraps them.
type forClasses struct{}

func (l labels) Sizes(ctx context.Context) (*samplers.Sizes, error) {
	if ctx.Value(forClasses{}) == nil {
		return nil, errors.New("sizes must be numbers, but these are text, which only the classes of a weighted.v1 may be")
	}
	numberOf := map[string]float64{}
	numbers := make([]float64, len(l))
	for i, name := range l {
		if _, isKnown := numberOf[name]; !isKnown {
			numberOf[name] = float64(len(numberOf))
		}
		numbers[i] = numberOf[name]
	}
	return samplers.NewSizes(numbers)
}
