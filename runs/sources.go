package runs

import (
	"errors"
	"slices"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/samplers"
)

// Source is a dataset that a sampled run draws from by weight.
type Source struct {
	// Name is the source's key in a blend, and "" for the data of a [WeightedV1].
	Name string
	// Samples is the length of the user's dataset.
	Samples int64
}

// IsBlend reports whether the run's data is a [BlendV1].
func (r *Run) IsBlend() bool {
	if !r.IsSampled() {
		return false
	}
	_, isBlend := r.sampled.p.Data.(*blend)
	return isBlend
}

// Sources returns the sources of a run over weighted data, sorted by name. Any other run has none.
func (r *Run) Sources() (sources []Source) {
	if r.IsSampled() && r.sampled.batcher != nil {
		for _, s := range r.sampled.batcher.sources {
			sources = append(sources, Source{Name: s.name, Samples: int64(s.sizes.SourceLen())})
		}
	}
	return sources
}

// Locate takes an item of a batch, and returns the number of its source in [Run.Sources] and its index in that source.
func (r *Run) Locate(position int) (source, index int) {
	if !r.IsSampled() || r.sampled.batcher == nil || position < 0 {
		return 0, position
	}
	source = r.sampled.batcher.sourceOf(position)
	return source, position - r.sampled.batcher.sources[source].start
}

// Dropped returns the samples that a sampled run leaves out around a step, and why. Those are the ones
// of the epoch whose data the step gets or, with weighted data, the ones that no batch may hold.
func (r *Run) Dropped(step int64) (groups []samplers.Group, _ error) {
	if !r.IsSampled() {
		return nil, errNotSampled
	}
	s := r.sampled
	row, err := s.firstRow(step)
	if err != nil {
		return nil, err
	}
	if s.batcher == nil {
		_, epoch, _, err := s.find(row)
		if err != nil {
			return nil, err
		}
		return epoch.Dropped(), nil
	}
	for _, source := range s.batcher.sources {
		for _, group := range source.leftOut {
			if source.name != "" {
				group.Reason += ", in the source " + wording.Brief(source.name)
			}
			groups = append(groups, group)
		}
	}
	return groups, nil
}

// Drawn is what some steps take from one source.
type Drawn struct {
	Samples int64
	// Amount is in the unit that the blend's weights are shares of: the sum of the sizes, or the samples again.
	Amount float64
	// Passes is the samples, divided by those of the source that can be drawn.
	Passes float64
}

// Drawn returns what the steps from first up to end take from each of [Run.Sources]. It leaves out what is skipped.
func (r *Run) Drawn(first, end int64) (_ []Drawn, err error) {
	defer memory.Catch(&err)
	drawn := make([]Drawn, len(r.Sources()))
	if len(drawn) == 0 {
		return nil, errors.New("the run's data has no weights, so it has no sources")
	}
	s := r.sampled
	for _, skip := range slices.Concat(mixing.Skips(s.p.Skips).Before(end), mixing.Skips{{At: end}}) {
		if skip.At <= first {
			continue
		}
		start, err := s.firstRow(first)
		if err != nil {
			return nil, err
		}
		last, err := s.firstRow(skip.At - 1)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(s.addDrawn(drawn, last+s.rowsPerStep, 1), s.addDrawn(drawn, start, -1)); err != nil {
			return nil, err
		}
		first = skip.At
	}
	for i, source := range s.batcher.sources {
		drawn[i].Passes = float64(drawn[i].Samples) / float64(max(1, source.drawable))
	}
	return drawn, nil
}

// addDrawn adds what the rows before one draw or, with the sign -1, takes it off.
func (s *sampled) addDrawn(drawn []Drawn, end, sign int64) error {
	if end == 0 {
		return nil
	}
	round, last, row, err := s.find(end - 1)
	if err != nil {
		return err
	}
	b := s.batcher
	add := func(position int32, times int64) {
		own := &drawn[b.sourceOf(int(position))]
		own.Samples += sign * times
		own.Amount += float64(float64(sign*times) * b.amount(position))
	}
	b.stream.Drawn(round, func(positions []int32, times int64) {
		for _, position := range positions {
			add(position, times)
		}
	})
	for batch := range (row + 1) * b.width {
		for _, position := range last.batch(batch/b.width, batch%b.width) {
			add(int32(position), 1)
		}
	}
	return nil
}
