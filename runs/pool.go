package runs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/numeric/bysize"
	"github.com/regimen/regimen/internal/numeric/rounds"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/samplers"
)

// This file reads a blend or a weighted dataset, and gives each sample its weight.

// pool is the samples of all the sources. A sample is known by its position in the sources together, as the user gave them.
type pool struct {
	// sources has one with no name if the data is no blend.
	sources []*source
	count   int
	// sizes has dims numbers for each position. It is nil if all sizes are 1.
	sizes  []float64
	dims   int
	bySize bool
	seed   int64
	strata rounds.Strata
	// sampler is the run's, as it serves all the sources and rounds.
	sampler samplers.Sampler
}

type source struct {
	name string
	// start is the position of its first sample.
	start int
	sizes *samplers.Sizes
	// planner is the sampler's for this source alone. It is nil if the source has the weight 0.
	planner samplers.Planner
	// kept has the positions of the samples that a batch may hold, and leftOut the source's own indices of the others.
	kept    []int32
	leftOut []samplers.Group
	// weights has a number for each of kept, of which the greatest is 1. It is nil if all weigh the same.
	weights []float64
	// drawable is the length of kept, which is dropped once the strata have it.
	drawable int
	// due is the source's share of the draws.
	due float64
}

func readPool(ctx context.Context, data samplers.Dataset, sampler samplers.Sampler) (*pool, error) {
	params := BlendV1Params{Sources: map[string]BlendSourceV1{"": {Data: data}}}
	switch data := data.(type) {
	case *blend:
		params = data.p
	case *weighted:
		params.Seed = data.p.Seed
	}
	p := &pool{bySize: params.By == "size", seed: params.Seed, sampler: sampler}
	for _, name := range params.weights().Names() {
		s := &source{name: name, start: p.count}
		if err := s.read(ctx, params.Sources[name]); err != nil {
			return nil, s.blame(err)
		}
		if p.dims == 0 {
			p.dims = s.sizes.Dims()
		}
		if s.sizes.Dims() != p.dims {
			return nil, s.blame(fmt.Errorf("its samples have %d sizes, but those of the sources before it have %d", s.sizes.Dims(), p.dims))
		}
		p.sources, p.count = append(p.sources, s), p.count+s.sizes.SourceLen()
		if inner, ok := params.Sources[name].Data.(*weighted); ok && inner != data {
			p.seed = p.seed*31 + inner.p.Seed // One stream draws for all the sources, so no seed may go unused.
		}
	}
	// The grid of bucket.v1 starts at the least sizes, which would differ from round to round.
	if gridded, ok := sampler.(interface {
		WithLeastSizes([]float64) samplers.Sampler
	}); ok {
		p.sampler = gridded.WithLeastSizes(p.leastSizes())
	}
	for _, s := range p.sources {
		if err := s.judge(ctx, params.Sources[s.name], p.sampler); err != nil {
			return nil, s.blame(err)
		}
	}
	p.gatherSizes()
	return p, p.weigh(params)
}

func (p *pool) leastSizes() []float64 {
	least := slices.Repeat([]float64{math.Inf(1)}, p.dims)
	for _, s := range p.sources {
		for sample := range s.sizes.Len() {
			for dim := range least {
				least[dim] = min(least[dim], s.sizes.Size(sample, dim))
			}
		}
	}
	return least
}

func (s *source) blame(err error) error {
	if s.name == "" {
		return err
	}
	return fmt.Errorf("the source %s: %w", wording.Brief(s.name), err)
}

func (s *source) read(ctx context.Context, params BlendSourceV1) (err error) {
	data := params.Data
	if inner, ok := data.(*weighted); ok {
		data = inner.p.Data
	}
	if s.sizes, err = sizesOf(ctx, data); err != nil {
		return err
	}
	if s.sizes.SourceLen() > math.MaxInt32-s.start {
		return fmt.Errorf("the sources have more samples than the limit of %d", math.MaxInt32)
	}
	return nil
}

// judge finds the samples that can be drawn, and their weights. The sampler sees the source alone, so that its errors have the user's own indices.
func (s *source) judge(ctx context.Context, params BlendSourceV1, sampler samplers.Sampler) (err error) {
	if params.Weight != nil && *params.Weight == 0 {
		return nil
	}
	if s.planner, err = sampler.Prepare(ctx, s.sizes); err != nil {
		return err
	}
	s.findKept()
	if inner, ok := params.Data.(*weighted); ok {
		return s.readWeights(ctx, inner.p)
	}
	return nil
}

func sizesOf(ctx context.Context, data samplers.Dataset) (*samplers.Sizes, error) {
	sizes, err := data.Sizes(ctx)
	if err == nil && sizes == nil {
		err = errors.New("the dataset has no samples")
	}
	return sizes, err
}

// findKept leaves out the samples that no batch may hold, so that the shares are those of what is delivered.
func (s *source) findKept() {
	const isFiltered, isTooLarge, isKept = 0, 1, 2
	fates := memory.Make[uint8](s.sizes.SourceLen())
	for sample := range s.sizes.Len() {
		fates[s.sizes.Index(sample)] = isKept
	}
	if limited, ok := s.planner.(samplers.SizeLimited); ok {
		for _, sample := range limited.TooLarge() {
			fates[s.sizes.Index(sample)] = isTooLarge
		}
	}
	groups := []samplers.Group{isFiltered: {Reason: "left out by the dataset"}, isTooLarge: {Reason: "too large for the sampler"}}
	s.kept = memory.Make[int32](s.sizes.Len())[:0]
	for index, fate := range fates {
		if fate == isKept {
			s.kept = append(s.kept, int32(s.start+index))
		} else {
			groups[fate].Samples = append(groups[fate].Samples, index)
		}
	}
	s.drawable = len(s.kept)
	s.leftOut = slices.DeleteFunc(groups, func(g samplers.Group) bool { return g.Samples == nil })
}

func (s *source) readWeights(ctx context.Context, p WeightedV1Params) error {
	param, column := "weights", p.Weights
	if p.Classes != nil {
		param, column, ctx = "classes", p.Classes, context.WithValue(ctx, forClasses{}, true)
	}
	numbers, err := sizesOf(ctx, column)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", param, err)
	case numbers.Len() != numbers.SourceLen():
		return fmt.Errorf("%s leaves samples out, but every sample needs its number; set min_size and max_size only in data", param)
	case numbers.Len() != s.sizes.SourceLen():
		return fmt.Errorf("data has %d samples, but %s has %d", s.sizes.SourceLen(), param, numbers.Len())
	case numbers.Dims() != 1:
		return fmt.Errorf("%s must have one number for each sample, but has %d", param, numbers.Dims())
	}
	s.weights = memory.Make[float64](len(s.kept))
	for i, position := range s.kept {
		s.weights[i] = numbers.Size(int(position)-s.start, 0)
		if p.Classes != nil && s.weights[i] >= 1<<53 {
			return fmt.Errorf("the class of sample %d is too large a number to be told from its neighbours; number the classes from 0, or give them as text", int(position)-s.start)
		}
	}
	if p.Classes != nil {
		weighClasses(s.weights, p.Alpha)
	}
	most := 0.0
	for _, weight := range s.weights {
		most = max(most, weight)
	}
	if most == 0 {
		return fmt.Errorf("%s: %w", param, mixing.ErrNoWeight)
	}
	for i := range s.weights {
		s.weights[i] /= most
	}
	return nil
}

// weighClasses replaces the class of each sample by its weight.
func weighClasses(numbers []float64, alpha float64) {
	classes := equalAmong(numbers)
	largest := 0
	for _, class := range classes {
		largest = max(largest, len(class))
	}
	weightOf := map[int]float64{}
	for _, class := range classes {
		size := len(class)
		if _, isKnown := weightOf[size]; !isKnown {
			weightOf[size] = mixing.Power(float64(size)/float64(largest), alpha) * float64(largest) / float64(size)
		}
		for _, i := range class {
			numbers[i] = weightOf[size]
		}
	}
}

// equalAmong returns the places of some numbers in groups, each of which has those of one value. The least come first.
func equalAmong(numbers []float64) (groups [][]int32) {
	places := bysize.Ascending(len(numbers), func(i int) float64 { return numbers[i] })
	for len(places) > 0 {
		end := 1
		for end < len(places) && numbers[places[end]] == numbers[places[0]] {
			end++
		}
		groups, places = memory.Append(groups, places[:end]), places[end:]
	}
	return groups
}

func (p *pool) gatherSizes() {
	if !slices.ContainsFunc(p.sources, func(s *source) bool { return !s.sizes.AreEqual() }) {
		return
	}
	p.sizes = memory.Make[float64](p.count * p.dims)
	for _, s := range p.sources {
		for sample := range s.sizes.Len() {
			for dim := range p.dims {
				p.sizes[(s.start+s.sizes.Index(sample))*p.dims+dim] = s.sizes.Size(sample, dim)
			}
		}
	}
}

// amount returns what a draw of a sample adds to its source's share.
func (p *pool) amount(position int32) float64 {
	if p.sizes == nil || !p.bySize {
		return 1
	}
	return p.sizes[int(position)*p.dims]
}

// weigh fills the strata. A sample's weight is its source's, divided by the amount that one pass over the source delivers.
func (p *pool) weigh(params BlendV1Params) error {
	weights, amounts, draws := make([]float64, len(p.sources)), make([]float64, len(p.sources)), make([]float64, len(p.sources))
	for i, s := range p.sources {
		for k, position := range s.kept {
			weight := 1.0
			if s.weights != nil {
				weight = s.weights[k]
			}
			weights[i] += p.amount(position)
			amounts[i] += float64(weight * p.amount(position))
			draws[i] += weight
		}
		if s.planner != nil && (amounts[i] == 0 || math.IsInf(weights[i], 0)) {
			return s.blame(fmt.Errorf(`the sizes that can be drawn add up to %v, so it can have no share of them; set by = "samples"`, amounts[i]))
		}
	}
	largest := slices.Max(weights)
	for i, s := range p.sources {
		if given := params.Sources[s.name].Weight; given != nil {
			weights[i] = *given
		} else {
			weights[i] = mixing.Power(weights[i]/largest, params.Alpha)
		}
	}
	heaviest, allDraws := slices.Max(weights), 0.0
	for i, s := range p.sources {
		if s.planner != nil {
			weight := min(weights[i]/heaviest/amounts[i], 1e290) // Sizes next to 0 must not overflow it.
			s.addStrata(&p.strata, weight)
			s.due = weight * draws[i]
			allDraws += float64(s.due)
		}
	}
	for _, s := range p.sources {
		s.due /= allDraws
	}
	p.strata.Shuffle(p.seed)
	return nil
}

// addStrata hands the source's samples over, where the heaviest of them has a weight.
func (s *source) addStrata(strata *rounds.Strata, weight float64) {
	if s.weights == nil {
		strata.Add(s.kept, weight)
	}
	for _, group := range equalAmong(s.weights) {
		own := s.weights[group[0]]
		for i, place := range group {
			group[i] = s.kept[place]
		}
		strata.Add(group, weight*own)
	}
	s.kept, s.weights = nil, nil
}

// sourceOf returns the number of the source that has a position.
func (p *pool) sourceOf(position int) int {
	return sort.Search(len(p.sources), func(i int) bool { return p.sources[i].start > position }) - 1
}

// subset returns the sizes of the samples at some positions, in their order.
func (p *pool) subset(positions []int32) (*samplers.Sizes, error) {
	if p.sizes == nil {
		return samplers.EqualSizes(len(positions))
	}
	if p.dims == 1 {
		sizes := memory.Make[float64](len(positions))
		for i, position := range positions {
			sizes[i] = p.sizes[position]
		}
		var builder samplers.SizesBuilder
		if err := builder.AddSamples(sizes); err != nil {
			return nil, err
		}
		return builder.Build()
	}
	var builder samplers.SizesBuilder
	for _, position := range positions {
		if err := builder.Add(p.sizes[int(position)*p.dims:][:p.dims]...); err != nil {
			return nil, err
		}
	}
	return builder.Build()
}
