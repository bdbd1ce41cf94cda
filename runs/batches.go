package runs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/samplers"
)

var errNotSampled = errors.New("the run has no sampler, so it knows no batches; a sampled.v1 run does")

// Batches returns what a real rank takes at a step of a sampled run: the batches of the planned ranks
// rank, rank + worldSize, and so on. They hold positions in the data as the user gave it.
func (r *Run) Batches(step int64, rank, worldSize int) (batches [][]int, err error) {
	defer memory.Catch(&err)
	if err := r.checkRank(rank, worldSize); err != nil {
		return nil, err
	}
	s := r.sampled
	first, err := s.firstRow(step)
	if err != nil {
		return nil, err
	}
	width := s.p.BatchesPerStep / int(s.rowsPerStep)
	for planned := rank; planned < s.p.BatchesPerStep; planned += worldSize {
		_, own, row, err := s.find(first + int64(planned/width))
		if err != nil {
			return nil, err
		}
		batches = append(batches, own.batch(row, planned%width))
	}
	return batches, nil
}

// firstRow returns the row at which the data of a step starts. No row of the step overflows.
func (s *sampled) firstRow(step int64) (int64, error) {
	if step < 0 {
		return 0, stepcount.NegativeError(step)
	}
	_, err := s.count(Epochs, s.dataStep(step)+1)
	return s.dataStep(step) * s.rowsPerStep, err
}

// find returns the epoch that has a row of the run, and which of its own rows that is.
func (s *sampled) find(row int64) (epoch int, _ layout, own int, _ error) {
	number, start, err := s.epochOf(row)
	if err != nil {
		return 0, layout{}, 0, err
	}
	found, err := s.layouts.get(int(number), s.layOut)
	if err == nil && s.uniform != nil && int64(found.Len()) != s.uniform.steps {
		err = fmt.Errorf("the sampler's FixedBatchSize promises %d steps, but epoch %d has %d", s.uniform.steps, number, found.Len())
	}
	return int(number), found, int(row - start), err
}

// Plan returns an epoch of a sampled run, as its first planned rank sees it. Weighted data has no epochs.
func (r *Run) Plan(epoch int) (*samplers.Plan, error) {
	if !r.IsSampled() {
		return nil, errNotSampled
	}
	if _, err := r.sampled.counter(Steps); err != nil {
		return nil, err
	}
	if err := r.require(Epochs); err != nil {
		return nil, err
	}
	found, err := r.sampled.layouts.get(epoch, r.sampled.layOut)
	return found.Plan, err
}

// checkRank returns an error unless the run is sampled, and the rank is one of a number that can share its steps.
func (r *Run) checkRank(rank, worldSize int) error {
	if !r.IsSampled() {
		return errNotSampled
	}
	if rank < 0 || rank >= worldSize {
		return fmt.Errorf("there is no rank %d among %d", rank, worldSize)
	}
	planned := r.sampled.p.BatchesPerStep
	if planned%worldSize == 0 {
		return nil
	}
	var divisors []string
	for ranks := 1; ranks <= planned; ranks++ {
		if planned%ranks == 0 {
			divisors = append(divisors, strconv.Itoa(ranks))
		}
	}
	return fmt.Errorf("%d ranks cannot share batches_per_step = %d; the number of ranks must be %s, or else set batches_per_step to a multiple of %[1]d",
		worldSize, planned, wording.List(divisors, "or"))
}

// recentLayouts has the two epochs that were last asked for: a job's own, and the one before it for a checkpoint.
type recentLayouts struct {
	mu      sync.Mutex
	epochs  []int
	layouts []layout
}

func (p *recentLayouts) get(epoch int, layOut func(epoch int) (layout, error)) (layout, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.epochs, epoch); i >= 0 {
		return p.layouts[i], nil
	}
	if len(p.epochs) == 2 {
		p.epochs, p.layouts = []int{p.epochs[1]}, []layout{p.layouts[1]}
	}
	found, err := layOut(epoch)
	if err == nil {
		p.epochs, p.layouts = append(p.epochs, epoch), append(p.layouts, found)
	}
	return found, err
}
