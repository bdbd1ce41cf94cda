package mixtures

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
)

// V1Params are the parameters of [V1].
type V1Params struct {
	Run     *runs.Run           `toml:"run" doc:"The run, which cuts the stream into steps. It must have a batch size."`
	Sources map[string]SourceV1 `toml:"sources" doc:"The sources, by name. Either every source has a weight or none has."`
	Alpha   float64             `toml:"alpha" default:"1" validate:"finite,gte=0" doc:"Without weights, a source weighs samples ** alpha."`
	Stages  []StageV1           `toml:"stages,optional" doc:"Later weights, in the order in which they begin."`
	Skips   []runs.SkipV1       `toml:"skips,optional" doc:"Steps at which the stream passes over the samples of some steps, as after a loss spike."`
	Shuffle bool                `toml:"shuffle" default:"true" doc:"Whether each pass over a source has its own random order. If not, each source is read in order."`
	Seed    int64               `toml:"seed" default:"0" doc:"The seed of the shuffling."`
}

// SourceV1 is one source of [V1].
type SourceV1 struct {
	Samples int64    `toml:"samples" validate:"gte=1,lte=9007199254740992" doc:"The number of samples in the source."`
	Weight  *float64 `toml:"weight" validate:"finite,gte=0" doc:"The source's weight until the first of the stages. Weights need not add up to 1."`
}

// StageV1 gives [V1] new weights, which hold from a point on.
type StageV1 struct {
	runs.PointParams
	Weights map[string]float64 `toml:"weights" validate:"dive,finite,gte=0" doc:"All the weights of the stage, by source. A source that is not named is not drawn."`
}

// V1 is a mixture that makes four promises:
//
//  1. Exact shares. At every position of the first stage, each source's count is within 2 of its ideal share.
//     Each further stage may add 2.
//  2. Whole passes. A source gives each of its samples once before it gives any again. The order of a pass
//     depends only on the seed, the source's name and size, and the pass's number.
//  3. One stream. A stage's order depends only on the names and values of its positive weights, and not on the
//     ranks, the batch sizes or any later stage.
//  4. Constant cost. Time and memory depend on the numbers of sources and stages, and not on the position or the sizes.
//
// Its object is [Resumable]. Its method Events tells the steps at which its stages and its skips begin.
var V1 = registry.Register(Registry, "mixture.v1", "Sources drawn in exact shares and whole passes, with weights that may change in stages.",
	newV1, registry.Pure(),
	registry.Example(`run = { "@runs" = "run.v1", steps = 1000, batch_size = 64 }
sources = { web = { samples = 1_000_000, weight = 0.85 }, code = { samples = 50_000, weight = 0.15 } }
stages = [{ steps = 900, weights = { web = 0.6, code = 0.4 } }]`))

// Validate checks that the stage has one point, and draws something.
func (s StageV1) Validate() error {
	if _, err := s.Point(); err != nil {
		return err
	}
	for _, weight := range s.Weights {
		if weight > 0 {
			return nil
		}
	}
	return registry.ParamErrorf("weights", "%w", mixing.ErrNoWeight)
}

// Validate checks that the sources agree on having weights, and that the stages name only sources.
func (p V1Params) Validate() error {
	if p.Run != nil && p.Run.IsSampled() {
		return registry.ParamErrorf("run", "a mixture draws its own samples, so it needs a run.v1, and not a run over a sampler")
	}
	if err := p.weights().Validate(); err != nil {
		return err
	}
	for i, stage := range p.Stages {
		for _, name := range slices.Sorted(maps.Keys(stage.Weights)) {
			if _, exists := p.Sources[name]; !exists {
				path := tree.JoinPath(stagePath(i)+".weights", name)
				return registry.UnknownKeyErrorf(path, p.names(), "there is no source %s", wording.Brief(name))
			}
		}
	}
	return nil
}

// names returns the sources' names, sorted.
func (p V1Params) names() []string { return slices.Sorted(maps.Keys(p.Sources)) }

func (p V1Params) weights() mixing.Weights {
	weights := mixing.Weights{}
	for name, source := range p.Sources {
		weights[name] = source.Weight
	}
	return weights
}

// firstWeights returns the weights that hold before any of the stages.
func (p V1Params) firstWeights() (map[string]float64, error) {
	weights := make(map[string]float64, len(p.Sources))
	for _, name := range p.names() {
		source := p.Sources[name]
		if source.Weight != nil {
			weights[name] = *source.Weight
			continue
		}
		weights[name] = mixing.Power(float64(source.Samples), p.Alpha)
		if math.IsInf(weights[name], 0) {
			return nil, registry.ParamErrorf("alpha", "the weight of %s, %d ** %v, overflows", wording.Brief(name), source.Samples, p.Alpha)
		}
	}
	return weights, nil
}

func stagePath(i int) string { return fmt.Sprint("stages.", i) }
