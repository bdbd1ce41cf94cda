package mixtures

import (
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/numeric/rng"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
)

// v1 is the object of [V1]. It does not change once it is built.
type v1 struct {
	p       V1Params
	sources []Source
	orders  []order // one for each source
	// dealKey decides the order in each step. It is the key of a source that cannot exist.
	dealKey uint64
	// stages has the stage of the sources' own weights, and then one for each of the parameter "stages".
	// A stage that starts at the same position as the next one draws nothing.
	stages []stage
	gaps   []gap
}

type stage struct {
	step, start int64
	// shares has the sources of positive weight, sorted by name.
	shares []share
	blend  blend
}

// share is a source's part in a stage.
type share struct {
	source int
	weight float64
	// before is how often the earlier stages draw the source.
	before int64
}

func newV1(p V1Params) (Mixture, error) {
	if _, err := p.Run.Samples(0); err != nil {
		return nil, registry.ParamErrorf("run", "%w", err)
	}
	m := &v1{p: p, dealKey: newOrder(p.Seed, Source{}).key}
	numbers := make(map[string]int, len(p.Sources))
	for i, name := range p.names() {
		source := Source{Name: name, Samples: p.Sources[name].Samples}
		numbers[name] = i
		m.sources = append(m.sources, source)
		m.orders = append(m.orders, newOrder(p.Seed, source))
	}
	weights, err := p.firstWeights()
	if err != nil {
		return nil, err
	}
	if m.gaps, err = gapsOf(p); err != nil {
		return nil, registry.ParamErrorf("skips", "%w", err)
	}
	counts := make([]int64, len(m.sources))
	m.stages = append(m.stages, newStage(0, 0, weights, numbers, counts))
	for i, params := range p.Stages {
		previous := &m.stages[i]
		step, start, err := m.beginning(params, previous.step)
		if err != nil {
			return nil, registry.ParamErrorf(stagePath(i), "%w", err)
		}
		previous.addCounts(counts, m.drawsOf(previous, start), 1)
		m.stages = append(m.stages, newStage(step, start, params.Weights, numbers, counts))
	}
	return m, nil
}

// beginning returns the step and the position at which a stage begins.
func (m *v1) beginning(params StageV1, previousStep int64) (step, start int64, err error) {
	point, err := params.Point()
	if err != nil {
		return 0, 0, err
	}
	step, err = m.p.Run.StepAt(point)
	if err != nil {
		return 0, 0, err
	}
	if step < previousStep {
		return 0, 0, fmt.Errorf("the stages are out of order: this one, at %v, would begin at step %d, before the previous one at step %d",
			point, step, previousStep)
	}
	start, err = m.p.Run.Samples(step)
	return step, start, err
}

// newStage gives a share to each positive weight, given each source's number and its count so far.
func newStage(step, start int64, weights map[string]float64, numbers map[string]int, counts []int64) stage {
	var shares []share
	var positive []float64
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		if source, weight := numbers[name], weights[name]; weight > 0 {
			shares = append(shares, share{source: source, weight: weight, before: counts[source]})
			positive = append(positive, weight)
		}
	}
	return stage{step: step, start: start, shares: shares, blend: newBlend(positive)}
}

// addCounts adds the stage's first draws to each source's count or, with the sign -1, takes them off.
func (s *stage) addCounts(counts []int64, draws, sign int64) {
	s.blend.count(draws, func(leaf int, count int64) { counts[s.shares[leaf].source] += sign * count })
}

func (m *v1) Params() any { return m.p }

func (m *v1) Run() *runs.Run { return m.p.Run }

func (m *v1) Sources() []Source { return slices.Clone(m.sources) }

func (m *v1) At(position int64) (Draw, error) {
	if position < 0 {
		return Draw{}, negativePosition(position)
	}
	stage := &m.stages[m.stageAt(position)]
	leaf, earlier := stage.blend.at(position - stage.start + m.skipped(stage.start, position))
	share := stage.shares[leaf]
	count := share.before + earlier
	if !m.p.Shuffle {
		return Draw{Source: share.source, Index: count % m.sources[share.source].Samples}, nil
	}
	return Draw{Source: share.source, Index: m.orders[share.source].index(count)}, nil
}

// Deal implements [Dealer].
func (m *v1) Deal(step, size, place int64) int64 {
	if !m.p.Shuffle {
		return place
	}
	return int64(permute(rng.Word(m.dealKey, uint64(step+mixing.Skips(m.p.Skips).Lead(step))), uint64(size), uint64(place)))
}

func (m *v1) Counts(position int64) ([]int64, error) {
	if position < 0 {
		return nil, negativePosition(position)
	}
	counts := make([]int64, len(m.sources))
	current := m.stageAt(position)
	for i := range current {
		m.stages[i].addCounts(counts, m.drawsOf(&m.stages[i], m.stages[i+1].start), 1)
	}
	m.stages[current].addCounts(counts, m.drawsOf(&m.stages[current], position), 1)
	m.takeOffSkipped(counts, position)
	return counts, nil
}

// stageAt returns the number of the stage that draws a position.
func (m *v1) stageAt(position int64) int {
	return sort.Search(len(m.stages), func(i int) bool { return m.stages[i].start > position }) - 1
}

// isOverruled reports whether a stage draws nothing, because the next one begins at the same step.
func (m *v1) isOverruled(i int) bool {
	return i+1 < len(m.stages) && m.stages[i+1].start == m.stages[i].start
}

// Events returns the beginning of each of the parameter "stages" that is not overruled, and each skip, also past the run's end.
func (m *v1) Events() []schedules.Event {
	events := mixing.Skips(m.p.Skips).Events()
	for i := range m.p.Stages {
		if !m.isOverruled(i + 1) {
			events = append(events, schedules.Event{Step: m.stages[i+1].step, What: "the weights become those of " + stagePath(i)})
		}
	}
	return events
}

func negativePosition(position int64) error {
	return fmt.Errorf("the position must be at least 0, but is %d", position)
}
