package runs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/regimen/regimen/internal/data/memory"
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
	epoch, start, err := s.epochOf(step)
	if err != nil {
		return nil, err
	}
	plan, err := r.Plan(int(epoch))
	if err != nil {
		return nil, err
	}
	if s.uniform != nil && int64(plan.Len()) != s.uniform.steps {
		return nil, fmt.Errorf("the sampler's FixedBatchSize promises %d steps, but epoch %d has %d", s.uniform.steps, epoch, plan.Len())
	}
	for planned := rank; planned < s.p.BatchesPerStep; planned += worldSize {
		batches = append(batches, plan.OfRank(planned).Batch(int(step-start)))
	}
	return batches, nil
}

// Plan returns an epoch of a sampled run, as its first planned rank sees it.
func (r *Run) Plan(epoch int) (*samplers.Plan, error) {
	if !r.IsSampled() {
		return nil, errNotSampled
	}
	if _, err := r.sampled.counter(Steps); err != nil {
		return nil, err
	}
	return r.sampled.plans.get(epoch, r.sampled.plan)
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

// recentPlans has the two epochs that were last asked for: a job's own, and the one before it for a checkpoint.
type recentPlans struct {
	mu     sync.Mutex
	epochs []int
	plans  []*samplers.Plan
}

func (p *recentPlans) get(epoch int, layOut func(epoch int) (*samplers.Plan, error)) (*samplers.Plan, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.epochs, epoch); i >= 0 {
		return p.plans[i], nil
	}
	if len(p.epochs) == 2 {
		p.epochs, p.plans = []int{p.epochs[1]}, []*samplers.Plan{p.plans[1]}
	}
	plan, err := layOut(epoch)
	if err == nil {
		p.epochs, p.plans = append(p.epochs, epoch), append(p.plans, plan)
	}
	return plan, err
}
