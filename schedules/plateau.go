package schedules

import (
	"github.com/regimen/regimen/internal/numeric/pymath"
	"github.com/regimen/regimen/internal/state/statejson"
	"github.com/regimen/regimen/registry"
)

// PlateauV1Params are the parameters of [PlateauV1].
type PlateauV1Params struct {
	MaxPatience int64    `toml:"max_patience" validate:"gte=1" doc:"How many scores in a row must fail to beat the best."`
	Scale       float64  `toml:"scale" validate:"finite,gt=0" doc:"The factor applied at each plateau."`
	Schedule    Schedule `toml:"schedule" doc:"The schedule to scale."`
}

// PlateauV1 is Thinc's plateau. It is stateful, and higher scores are better.
var PlateauV1 = registry.Register(Registry, "plateau.v1", "Scales a schedule each time the score stops rising.",
	newPlateau, registry.Pure(),
	registry.Example("max_patience = 3\nscale = 0.5\nschedule = 1e-3"))

type plateau struct {
	wrapper[PlateauV1Params]
	scoreKeeper[plateauState]
	scale pymath.Base
}

type plateauState struct {
	HasScore  bool            `json:"has_score"`
	Best      statejson.Float `json:"best"`
	ScoreStep int64           `json:"score_step"`
	Patience  int64           `json:"patience"`
	Plateaus  int64           `json:"plateaus"`
	cutSizes
}

func newPlateau(p PlateauV1Params) (Schedule, error) {
	s := &plateau{wrapper: wrap(p, p.Schedule), scale: pymath.NewBase(p.Scale)}
	s.state.Factor = &p.Scale
	s.adopt = func(saved *plateauState) bool {
		return saved.Patience >= 0 && saved.Plateaus >= 0 && saved.adoptFactor(p.Scale, saved.Plateaus)
	}
	return s, nil
}

func (s *plateau) At(p Progress) (float64, error) {
	state, err := s.observe(p, s.update)
	if err != nil {
		return 0, err
	}
	inner, err := ask(s.p.Schedule, p)
	if err != nil || state.Plateaus == 0 {
		return inner, err
	}
	return finite(state.scale(s.scale, state.Plateaus)*inner, p.Step)
}

func (s *plateau) update(state plateauState, p Progress) (plateauState, error) {
	switch {
	case !state.HasScore || p.Score > float64(state.Best):
		state.HasScore = true
		state.Best = statejson.Float(p.Score)
		state.Patience = 0
	case p.ScoreStep < state.ScoreStep:
		return state, staleScore(p.ScoreStep, state.ScoreStep)
	case p.ScoreStep > state.ScoreStep:
		state.Patience++
		if state.Patience >= s.p.MaxPatience {
			state.Plateaus++
			state.Patience = 0
		}
	}
	state.ScoreStep = p.ScoreStep
	return state, nil
}

func (s *plateau) lastScoreStep() int64 {
	state, _ := s.observe(Progress{}, nil) // With no score it only reads.
	return state.ScoreStep
}

// HigherIsBetter implements [ScoreDirection].
func (s *plateau) HigherIsBetter() bool { return true }

// Events are those of the inner schedule. The steps of the plateaus are not known before the run.
func (s *plateau) Events() []Event { return s.eventsOf(s.p.Schedule) }

func (s *plateau) Lint(pass *registry.Pass) {
	if s.p.Scale > 1 {
		warnf(pass, wrongDirection, "scale", "scale multiplies the rate: make it less than 1",
			"with scale = %v each plateau raises the rate", s.p.Scale)
	}
	lintCutFactor(pass, "scale", s.p.Scale)
	pass.Descend("schedule", pass.Span)
}
