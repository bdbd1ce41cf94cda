// Package scheduletest checks that a schedule keeps the promises that runs rely on.
package scheduletest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// Check returns the first broken promise of the schedule that build makes, or nil:
//
//   - a negative step is an error, and no value is NaN or infinite;
//   - two instances give the same values, also to several goroutines at once;
//   - a call with no score changes no state, and neither does a score seen before;
//   - a schedule that remembers scores is [registry.Stateful], and a run that is
//     saved and restored into a new instance goes on as if it had not stopped;
//   - a restore changes nothing before its commit, and refuses what is no state;
//   - a schedule that is [schedules.Eventful] gives no event a negative step, and two instances give the same events;
//   - a schedule that is [schedules.Piecewise] holds its value for as long as it says;
//   - a schedule that is [schedules.Monotonic] keeps its direction for as long as it says.
//
// Each call of build must return a new instance. The state of schedules
// inside it is found if it is [registry.Described].
func Check(build func() (schedules.Schedule, error)) (err error) {
	defer catchPanic(&err)
	resuming := func(a, b schedules.Schedule) error { return checkResuming(a, b, build) }
	checks := []func(a, b schedules.Schedule) error{
		checkValues, checkScores, checkHiddenState, resuming, checkEvents, checkPieces, checkStretches,
	}
	for _, check := range checks {
		a, errA := build()
		b, errB := build()
		if err := errors.Join(errA, errB); err != nil {
			return fmt.Errorf("the schedule does not build: %w", err)
		}
		if err := check(a, b); err != nil {
			return err
		}
	}
	return nil
}

func catchPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the schedule panicked: %v", cause)
	}
}

const runLength = 2000

// progress is a step of a run that has a score every ten steps. The score rises, stalls
// and falls, so that a schedule meets plateaus whether it wants high scores or low ones.
func progress(step int64) schedules.Progress {
	scored := step / 10 * 10
	score := 2 + math.Round(3*math.Sin(float64(scored)/150))/2
	return schedules.Progress{Step: step}.WithScore(scored, score)
}

// plain is a step of a run that has no scores.
func plain(step int64) schedules.Progress { return schedules.Progress{Step: step} }

func values(s schedules.Schedule, from, to int64, at func(int64) schedules.Progress) ([]float64, error) {
	var all []float64
	for step := from; step < to; step++ {
		value, err := s.At(at(step))
		if err != nil {
			return nil, fmt.Errorf("step %d fails: %w", step, err)
		}
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, fmt.Errorf("the value at step %d is %v, which is not finite", step, value)
		}
		all = append(all, value)
	}
	return all, nil
}

// expect requires that s gives the wanted values from a step on. If it does not, broken is the error's text.
func expect(s schedules.Schedule, from int64, at func(int64) schedules.Progress, want []float64, broken string) error {
	got, err := values(s, from, from+int64(len(want)), at)
	if err == nil && !slices.Equal(got, want) {
		return errors.New(broken)
	}
	return err
}

func checkValues(a, b schedules.Schedule) error {
	if _, err := a.At(plain(-1)); err == nil {
		return errors.New("a negative step is not an error")
	}
	want, err := values(a, 0, runLength, plain)
	if err != nil {
		return err
	}
	if err := expect(b, 0, plain, want, "two instances give different values: it is not deterministic"); err != nil {
		return err
	}
	// So far out a schedule may return an error, but still no value that is not finite.
	for _, step := range []int64{1e6, 1e12, math.MaxInt64} {
		value, err := a.At(plain(step))
		if err == nil && (math.IsNaN(value) || math.IsInf(value, 0)) {
			return fmt.Errorf("the value at step %d is %v, which is not finite", step, value)
		}
	}
	const changed = "calls with no score change its values"
	if err := expect(a, 0, plain, want, changed); err != nil {
		return err
	}
	errs := make([]error, 4)
	var group sync.WaitGroup
	for i := range errs {
		group.Go(func() {
			defer catchPanic(&errs[i])
			errs[i] = expect(a, 0, plain, want, "it gives other values to concurrent callers")
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

func checkScores(a, b schedules.Schedule) error {
	want, err := values(a, 0, runLength, progress)
	if err != nil {
		return err
	}
	const changed = "a score that it has seen changes it again"
	for step := range int64(runLength) {
		// b is asked for each step twice. The second call reports any error.
		_, _ = b.At(progress(step))
		if err := expect(b, step, progress, want[step:step+1], changed); err != nil {
			return err
		}
	}
	return nil
}

func statefulParts(s schedules.Schedule) (parts []registry.Stateful) {
	for object := range registry.Walk(s) {
		if part, ok := object.(registry.Stateful); ok {
			parts = append(parts, part)
		}
	}
	return parts
}

func checkHiddenState(used, fresh schedules.Schedule) error {
	if _, err := values(used, 0, runLength, progress); err != nil {
		return err
	}
	if registry.HasState(used) {
		return nil
	}
	want, err := values(fresh, 0, runLength, plain)
	if err != nil {
		return err
	}
	return expect(used, 0, plain, want, "it remembers scores, but is not registry.Stateful")
}

// checkResuming restores a again and again: into a new instance, which knows only what
// the state tells it, and into b, whose own history must not show through.
func checkResuming(a, b schedules.Schedule, build func() (schedules.Schedule, error)) error {
	const leg = 73
	for step := int64(0); step < runLength; step += 2 * leg {
		fresh, err := build()
		if err != nil {
			return fmt.Errorf("the schedule does not build: %w", err)
		}
		if err := cmp.Or(transfer(a, fresh), transfer(a, b)); err != nil {
			return err
		}
		want, err := values(a, step, step+2*leg, progress)
		if err != nil {
			return err
		}
		const differs = "a restored run differs from the one that was saved"
		if err := expect(fresh, step, progress, want, differs); err != nil {
			return err
		}
		// b stops halfway, so that it lags behind and the next restore has something to change.
		if err := expect(b, step, progress, want[:leg], differs); err != nil {
			return err
		}
	}
	return nil
}

// transfer restores each stateful part of one schedule into the same part of another.
func transfer(from, to schedules.Schedule) error {
	targets := statefulParts(to)
	for i, source := range statefulParts(from) {
		state, err := source.SaveState()
		if err != nil {
			return fmt.Errorf("its state cannot be saved: %w", err)
		}
		if !json.Valid(state) {
			return errors.New("its state is not JSON")
		}
		if _, err := targets[i].PrepareRestore([]byte(`"no state"`)); err == nil {
			return errors.New("it restores what is no state")
		}
		before, _ := targets[i].SaveState()
		commit, err := targets[i].PrepareRestore(state)
		if err != nil {
			return fmt.Errorf("it refuses its own state: %w", err)
		}
		after, _ := targets[i].SaveState()
		if !bytes.Equal(before, after) {
			return errors.New("a restore changes it before the commit")
		}
		commit()
	}
	return nil
}
