package microbatches

import (
	"encoding/json"
	"errors"
	"math"

	"github.com/regimen/regimen/internal/state/statejson"
)

// Tracker holds a run's consumed samples and current batch, in place of Megatron-LM's
// global. Its zero value awaits [Tracker.Init]. It is [registry.Stateful], and for
// one goroutine. A method that fails changes nothing.
type Tracker struct {
	calculator Calculator
	consumed   int64
	batch      Batch
}

// Init sets the calculator, with no samples consumed. A second call is an error: see [Tracker.Reconfigure].
//
// A first stage that cannot be split is no error here, because the run may be about to resume past it. Until
// the tracker is updated or restored to a later stage, its batch is zero and [Tracker.Advance] returns an
// [*IndivisibleError]. A run that starts afresh gets that error before its first step by calling Update(0).
func (t *Tracker) Init(c Calculator) error {
	if t.calculator != nil {
		return errors.New("the tracker already has a calculator; Reconfigure replaces it")
	}
	return t.Reconfigure(c)
}

// Reconfigure sets or replaces the calculator, and starts again with no samples consumed.
// It treats a first stage that cannot be split as [Tracker.Init] does.
func (t *Tracker) Reconfigure(c Calculator) error {
	err := t.moveTo(c, 0)
	if _, ok := errors.AsType[*IndivisibleError](err); ok {
		*t = Tracker{calculator: c} // Its empty batch consumes nothing, so Advance meets the same error.
		return nil
	}
	return err
}

// Update moves to the step that starts with so many samples consumed.
func (t *Tracker) Update(consumed int64) error { return t.moveTo(t.calculator, consumed) }

// Advance consumes the current batch, and moves to the next step.
func (t *Tracker) Advance() error {
	consumed, ok := t.consumedAfter(1)
	if !ok {
		return errors.New("the count of consumed samples overflows")
	}
	return t.Update(consumed)
}

// consumedAfter returns the consumed samples after some more steps of the current batch, unless that count overflows.
func (t *Tracker) consumedAfter(steps int64) (consumed int64, ok bool) {
	size := t.batch.RunningSize
	if size > 0 && steps > (math.MaxInt64-t.consumed)/size {
		return 0, false
	}
	return t.consumed + steps*size, true
}

// Batch returns the current step's batch.
func (t *Tracker) Batch() Batch { return t.batch }

// Consumed returns the samples consumed before the current step.
func (t *Tracker) Consumed() int64 { return t.consumed }

func (t *Tracker) moveTo(c Calculator, consumed int64) error {
	if c == nil {
		return errors.New("the tracker has no calculator; call Init with one")
	}
	batch, err := c.At(consumed)
	if err != nil {
		return err
	}
	*t = Tracker{calculator: c, consumed: consumed, batch: batch}
	return nil
}

type trackerState struct {
	Consumed int64 `json:"consumed_samples"`
}

// SaveState returns the consumed samples as JSON. The calculator is not
// part of the state, so that a run can resume on another number of ranks.
func (t *Tracker) SaveState() ([]byte, error) {
	return json.Marshal(trackerState{Consumed: t.consumed})
}

// PrepareRestore checks a saved position. Calling commit moves the tracker there.
func (t *Tracker) PrepareRestore(state []byte) (commit func(), err error) {
	var saved trackerState
	if err := statejson.Decode(state, &saved); err != nil {
		return nil, err
	}
	restored := *t
	if err := restored.Update(saved.Consumed); err != nil {
		return nil, err
	}
	return func() { *t = restored }, nil
}
