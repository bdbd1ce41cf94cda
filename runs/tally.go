package runs

import (
	"fmt"
	"math"
	"runtime"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/regimen/regimen/internal/wording"
)

// The limits on laying out epochs only to count them. Each is some minutes of work.
const (
	mostTalliedEpochs  = 1_000_000
	mostTalliedSamples = 20_000_000_000
)

// mostStepsKept bounds the memory for the counts within epochs, to 16 MiB. Others are worked out again when they are asked for.
const mostStepsKept = 1 << 20

// delivered is what some steps have delivered.
type delivered struct {
	samples int64
	size    float64
}

// epochStart is what the steps before an epoch have delivered.
type epochStart struct {
	step int64
	delivered
}

// tally is the [epochCounter] of any sampler. It lays the epochs out, in order and only as far as it is asked.
type tally struct {
	plan func(epoch int) (layout, error)

	mu sync.Mutex
	// starts has the start of each epoch that has been counted, and of the next one.
	starts []epochStart
	// within has, for some epochs, what each has delivered by the end of each of its steps.
	within    map[int][]delivered
	kept      []int // the keys of within, the oldest first
	stepsKept int
	// mostEpochs is how far it counts. Once the run's end is known, isPastEnd says that this is the reason.
	mostEpochs, samples int
	isPastEnd           bool
}

func newTally(plan func(epoch int) (layout, error), samples int) *tally {
	return &tally{
		plan:       plan,
		starts:     make([]epochStart, 1),
		within:     map[int][]delivered{},
		mostEpochs: int(min(mostTalliedEpochs, mostTalliedSamples/int64(samples))),
		samples:    samples,
	}
}

// endRunAfter keeps a point far past the run's end, such as a milestone that is never reached, from costing much more than the run.
func (t *tally) endRunAfter(epochs int64) {
	const quickSamples, quickEpochs = 10_000_000, 10_000
	if most := 2*(min(epochs, mostTalliedEpochs)+1) + int64(min(quickEpochs, quickSamples/t.samples)); most < int64(t.mostEpochs) {
		t.mostEpochs = int(most)
		t.isPastEnd = true
	}
}

func (d delivered) plus(more delivered) delivered {
	return delivered{samples: d.samples + more.samples, size: d.size + more.size}
}

func (d delivered) of(unit Unit) int64 {
	if unit == Samples {
		return d.samples
	}
	tokens, fits := whole(d.size, math.Floor)
	if !fits {
		return math.MaxInt64
	}
	return tokens
}

// before returns the count of a unit at the start of an epoch.
func (t *tally) before(epoch int, unit Unit) int64 {
	switch unit {
	case Epochs:
		return int64(epoch)
	case Steps:
		return t.starts[epoch].step
	}
	return t.starts[epoch].of(unit)
}

func (t *tally) count(unit Unit, step int64) (int64, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	epoch, err := t.firstEpochWith(Steps, step)
	switch {
	case err != nil:
		return 0, err
	case t.starts[epoch].step == step:
		return t.before(epoch, unit), nil
	case unit == Epochs:
		return int64(epoch - 1), nil
	}
	start := t.starts[epoch-1]
	steps, err := t.stepsOf(epoch - 1)
	if err != nil {
		return 0, err
	}
	return start.plus(steps[step-start.step-1]).of(unit), nil
}

func (t *tally) firstStepWith(unit Unit, count int64) (int64, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	epoch, err := t.firstEpochWith(unit, count)
	if err != nil || epoch == 0 || unit == Epochs {
		return t.starts[epoch].step, err
	}
	start := t.starts[epoch-1]
	steps, err := t.stepsOf(epoch - 1)
	last := sort.Search(len(steps), func(i int) bool { return start.plus(steps[i]).of(unit) >= count })
	return start.step + int64(last) + 1, err
}

// firstEpochWith returns the first epoch at whose start the count of a unit is at least count.
func (t *tally) firstEpochWith(unit Unit, count int64) (int, error) {
	for {
		counted := len(t.starts) - 1
		reached := t.before(counted, unit)
		if reached >= count {
			return sort.Search(counted, func(epoch int) bool { return t.before(epoch, unit) >= count }), nil
		}
		needed := 1.0
		if perEpoch := t.perEpoch(unit); counted > 0 {
			needed = max(1, math.Floor(float64(count-reached)/perEpoch))
		}
		if needed > float64(t.mostEpochs-counted) {
			return 0, t.tooFar(Point{unit, float64(count)})
		}
		if err := t.countEpochs(int(needed)); err != nil {
			return 0, err
		}
	}
}

// perEpoch returns the mean count of a unit in the epochs so far.
func (t *tally) perEpoch(unit Unit) float64 {
	counted := len(t.starts) - 1
	if unit == Tokens {
		return t.starts[counted].size / float64(counted)
	}
	return float64(t.before(counted, unit)) / float64(counted)
}

func (t *tally) tooFar(point Point) error {
	if t.isPastEnd {
		return fmt.Errorf("the point at %v is too far past the run's end to be counted", point)
	}
	return fmt.Errorf("reaching %v takes more than %s epochs of this data, which is too many to count",
		point, wording.Thousands(int64(t.mostEpochs)))
}

// countEpochs counts the next epochs on all cores, each of which holds one epoch at a time.
func (t *tally) countEpochs(count int) error {
	first := len(t.starts) - 1
	totals := make([]epochStart, count)
	errs := make([]error, count)
	var next atomic.Int64
	var hasFailed atomic.Bool
	var keeping sync.Mutex
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for !hasFailed.Load() {
				i := int(next.Add(1) - 1)
				if i >= count {
					return
				}
				steps, err := t.layOut(first + i)
				if errs[i] = err; err != nil {
					hasFailed.Store(true)
					return
				}
				totals[i] = epochStart{step: int64(len(steps)), delivered: steps[len(steps)-1]}
				keeping.Lock()
				t.keep(first+i, steps)
				keeping.Unlock()
			}
		})
	}
	workers.Wait()
	for i, total := range totals {
		if errs[i] != nil {
			return errs[i]
		}
		start := t.starts[first+i]
		t.starts = append(t.starts, epochStart{step: start.step + total.step, delivered: start.plus(total.delivered)})
	}
	return nil
}

// layOut returns what an epoch has delivered by the end of each of its steps. It has at least one.
func (t *tally) layOut(epoch int) (steps []delivered, err error) {
	// A plugin's sampler may run on a goroutine of ours here, where nothing else could catch its panic.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("epoch %d cannot be laid out: %v", epoch, cause)
		}
	}()
	plan, err := t.plan(epoch)
	if err != nil {
		return nil, err
	}
	if plan.Len() == 0 {
		return nil, emptyEpoch(epoch)
	}
	steps = make([]delivered, 0, plan.Len())
	var sum delivered
	for samples, size := range plan.StepTotals() {
		sum = sum.plus(delivered{samples: int64(samples), size: size})
		steps = append(steps, sum)
	}
	return steps, nil
}

// stepsOf is [tally.layOut] for an epoch that may have been kept.
func (t *tally) stepsOf(epoch int) (steps []delivered, err error) {
	if steps = t.within[epoch]; steps == nil {
		if steps, err = t.layOut(epoch); err == nil {
			t.keep(epoch, steps)
		}
	}
	return steps, err
}

func (t *tally) keep(epoch int, steps []delivered) {
	if t.within[epoch] != nil {
		return
	}
	t.within[epoch] = steps
	t.kept = append(t.kept, epoch)
	t.stepsKept += len(steps)
	for t.stepsKept > mostStepsKept && len(t.kept) > 2 {
		t.stepsKept -= len(t.within[t.kept[0]])
		delete(t.within, t.kept[0])
		t.kept = t.kept[1:]
	}
}
