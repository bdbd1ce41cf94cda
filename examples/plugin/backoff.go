package acme

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// BackoffV1Params are the parameters of [BackoffV1].
type BackoffV1Params struct {
	Schedule schedules.Schedule `toml:"schedule" doc:"The schedule to scale."`
	Spike    float64            `toml:"spike" default:"1.5" validate:"finite,gt=1" doc:"How many times the last loss counts as a spike."`
	Factor   float64            `toml:"factor" default:"0.5" validate:"finite,gt=0,lte=1" doc:"The factor applied at each spike."`
}

// BackoffV1 lowers a rate each time the loss spikes.
var BackoffV1 = registry.Register(schedules.Registry, "acme.backoff.v1", "Scales a schedule at each spike of the loss.",
	newBackoff, registry.Pure(), registry.Example("schedule = 1e-3"))

type backoff struct {
	params BackoffV1Params

	mu    sync.Mutex
	state backoffState
}

type backoffState struct {
	LossStep int64   `json:"loss_step"` // -1 before the first loss
	Loss     float64 `json:"loss"`
	Scale    float64 `json:"scale"`
}

func newBackoff(p BackoffV1Params) (schedules.Schedule, error) {
	return &backoff{params: p, state: backoffState{LossStep: -1, Scale: 1}}, nil
}

func (b *backoff) At(p schedules.Progress) (float64, error) {
	if p.HasScore && (math.IsNaN(p.Score) || math.IsInf(p.Score, 0)) {
		return 0, fmt.Errorf("the loss at step %d is not finite", p.ScoreStep)
	}
	rate, err := b.params.Schedule.At(p)
	if err != nil {
		return 0, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// Many steps carry the same loss, and only the first of them may change the state.
	if p.HasScore && p.ScoreStep > b.state.LossStep {
		if b.state.LossStep >= 0 && p.Score > b.params.Spike*b.state.Loss {
			b.state.Scale *= b.params.Factor
		}
		b.state.LossStep = p.ScoreStep
		b.state.Loss = p.Score
	}
	return b.state.Scale * rate, nil
}

func (b *backoff) Params() any { return b.params }

func (b *backoff) Events() []schedules.Event { return schedules.Events(b.params.Schedule) }

func (b *backoff) SaveState() ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return json.Marshal(b.state)
}

func (b *backoff) PrepareRestore(state []byte) (commit func(), err error) {
	saved := backoffState{Scale: -1} // The -1 stays if the state lacks a scale.
	if err := json.Unmarshal(state, &saved); err != nil {
		return nil, err
	}
	if saved.Scale < 0 {
		return nil, errors.New("the state has no scale")
	}
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.state = saved
	}, nil
}

func (b *backoff) Lint(pass *registry.Pass) {
	if b.params.Spike < 1.05 {
		pass.Report(registry.Warning{
			Code:  "acme-hair-trigger",
			Param: "spike",
			Message: fmt.Sprintf("with spike = %v, the noise of the loss will soon cut the rate to nothing",
				b.params.Spike),
			Hint: "make spike at least 1.05",
		})
	}
	pass.Descend("schedule", pass.Span)
}
