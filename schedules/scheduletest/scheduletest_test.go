package scheduletest_test

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/scheduletest"
)

// formula refuses negative steps, so that each case below breaks one promise alone.
type formula func(schedules.Progress) float64

func (f formula) At(p schedules.Progress) (float64, error) {
	if p.Step < 0 {
		return 0, errors.New("negative step")
	}
	return f(p), nil
}

type fixed struct{ err error }

func (f fixed) At(schedules.Progress) (float64, error) { return 1, f.err }

func oddAt(step int64, value float64) formula {
	return func(p schedules.Progress) float64 {
		if p.Step == step {
			return value
		}
		return 1
	}
}

func TestCheckFindsBrokenValues(t *testing.T) {
	var count atomic.Int64
	instances := 0.0
	for want, build := range map[string]func() schedules.Schedule{
		"a negative step is not an error": func() schedules.Schedule { return fixed{} },
		"step 0 fails: EOF":               func() schedules.Schedule { return fixed{io.EOF} },
		"step 1500 is NaN":                func() schedules.Schedule { return oddAt(1500, math.NaN()) },
		"step 1000000 is +Inf":            func() schedules.Schedule { return oddAt(1e6, math.Inf(1)) },
		"panicked: oops": func() schedules.Schedule {
			return formula(func(schedules.Progress) float64 { panic("oops") })
		},
		"panicked: late": func() schedules.Schedule {
			return formula(func(schedules.Progress) float64 {
				if count.Add(1) > 10_000 { // By then the callers are concurrent.
					panic("late")
				}
				return 1
			})
		},
		"not deterministic": func() schedules.Schedule {
			instances++
			return oddAt(7, instances)
		},
		"calls with no score change its values": func() schedules.Schedule {
			calls := 0.0
			return formula(func(schedules.Progress) float64 { calls++; return calls })
		},
		"a score that it has seen changes it again": func() schedules.Schedule {
			sum := 0.0
			return formula(func(p schedules.Progress) float64 {
				if p.HasScore {
					sum += p.Score
				}
				return sum
			})
		},
		"is not registry.Stateful": func() schedules.Schedule { return formula((&lastGood{}).value) },
	} {
		assert.ErrorContains(t, scheduletest.Check(func() (schedules.Schedule, error) { return build(), nil }), want)
	}
}

func TestCheckReportsAFailedBuild(t *testing.T) {
	assert.ErrorIs(t, scheduletest.Check(func() (schedules.Schedule, error) { return nil, io.EOF }), io.EOF)
}

// lastGood gives the step of the latest score above a bar. It is sound, unless it has a fault.
type lastGood struct {
	bar   float64
	step  int64
	fault string
}

func (b *lastGood) value(p schedules.Progress) float64 {
	if p.HasScore && p.Score > b.bar {
		b.step = p.ScoreStep
	}
	return float64(b.step)
}

func (b *lastGood) At(p schedules.Progress) (float64, error) { return formula(b.value).At(p) }

func (b *lastGood) SaveState() ([]byte, error) {
	switch b.fault {
	case "cannot be saved":
		return nil, io.EOF
	case "is not JSON":
		return []byte("{"), nil
	}
	return json.Marshal(b.step)
}

func (b *lastGood) PrepareRestore(state []byte) (func(), error) {
	var step int64
	err := json.Unmarshal(state, &step)
	commit := func() { b.step = step }
	switch b.fault {
	case "restores what is no state":
		err = nil
	case "refuses its own state":
		err = io.EOF
	case "before the commit":
		commit()
	case "a restored run differs":
		commit = func() {}
	}
	return commit, err
}

func TestCheckFindsBrokenState(t *testing.T) {
	for _, fault := range []string{
		"cannot be saved", "is not JSON", "restores what is no state", "refuses its own state", "before the commit", "a restored run differs",
	} {
		assert.ErrorContains(t, scheduletest.Check(func() (schedules.Schedule, error) { return &lastGood{bar: 2, fault: fault}, nil }), fault)
		assert.ErrorContains(t, scheduletest.Check(func() (schedules.Schedule, error) {
			return schedules.ProductV1.New(schedules.ProductV1Params{Schedules: []schedules.Schedule{&lastGood{bar: 2, fault: fault}}})
		}), fault, "inside another schedule")
	}
}

// sum holds its parts in a map, which has no order to pair the states of two instances by.
type sum struct{ Parts map[string]schedules.Schedule }

func (s sum) Params() any { return s }

func (s sum) At(p schedules.Progress) (total float64, err error) {
	for _, part := range s.Parts {
		value, partErr := part.At(p)
		total, err = total+value, errors.Join(err, partErr)
	}
	return total, err
}

func TestCheckPassesSoundSchedules(t *testing.T) {
	assert.NoError(t, scheduletest.Check(func() (schedules.Schedule, error) { return &lastGood{bar: 2}, nil }))
	assert.NoError(t, scheduletest.Check(func() (schedules.Schedule, error) {
		return sum{map[string]schedules.Schedule{"a": &lastGood{bar: 1}, "b": &lastGood{bar: 2}, "c": &lastGood{bar: 3}, "d": &lastGood{bar: 9}}}, nil
	}))
}

type withEvent struct {
	formula
	step int64
}

func (s withEvent) Events() []schedules.Event {
	return []schedules.Event{{Step: s.step, What: "it turns"}}
}

type withPieces struct {
	formula
	length int64
}

func (s withPieces) HoldsUntil(step int64) int64 { return step + s.length }

type withStretches withPieces

func (s withStretches) MonotonicUntil(step int64) int64 { return step + s.length }

func TestCheckFindsBrokenOptionalInterfaces(t *testing.T) {
	var instances int64
	for want, build := range map[string]func() schedules.Schedule{
		"at the negative step -1": func() schedules.Schedule { return withEvent{oddAt(7, 2), -1} },
		"different events": func() schedules.Schedule {
			instances++
			return withEvent{oddAt(7, 2), instances}
		},
		"MonotonicUntil(1999) is 1999":                        func() schedules.Schedule { return withStretches{oddAt(7, 2), 0} },
		"MonotonicUntil(6) is 9, but the value":               func() schedules.Schedule { return withStretches{oddAt(7, 2), 3} },
		"no later step":                                       func() schedules.Schedule { return withPieces{oddAt(7, 2), 0} },
		"HoldsUntil(7) is 9, but the value changes at step 8": func() schedules.Schedule { return withPieces{oddAt(7, 2), 2} },
	} {
		assert.ErrorContains(t, scheduletest.Check(func() (schedules.Schedule, error) { return build(), nil }), want)
	}
}
