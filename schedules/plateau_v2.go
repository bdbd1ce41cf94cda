package schedules

import (
	"math"

	"github.com/regimen/regimen/internal/numeric/pymath"
	"github.com/regimen/regimen/internal/state/statejson"
	"github.com/regimen/regimen/registry"
)

// PlateauV2Params are the parameters of [PlateauV2].
type PlateauV2Params struct {
	Schedule  Schedule `toml:"schedule" doc:"The schedule to scale."`
	Mode      string   `toml:"mode" default:"min" validate:"oneof=min max" doc:"Whether lower or higher scores are better."`
	Factor    float64  `toml:"factor" default:"0.1" validate:"finite,gte=0,lt=1" doc:"The factor applied at each cut."`
	Patience  int64    `toml:"patience" default:"10" validate:"gte=0" doc:"How many bad scores in a row are put up with."`
	Threshold float64  `toml:"threshold" default:"1e-4" validate:"finite,gte=0,lt=1" doc:"The share by which a score must beat the best."`
	Cooldown  int64    `toml:"cooldown" default:"0" validate:"gte=0" doc:"How many scores after a cut do not count as bad."`
	MinRate   float64  `toml:"min_rate" default:"0" validate:"finite,gte=0" doc:"Cuts go no lower than this."`
}

// PlateauV2 is torch's ReduceLROnPlateau, with a relative threshold and eps = 0. It is stateful.
var PlateauV2 = registry.Register(Registry, "plateau.v2", "Cuts a schedule each time the score stops improving.",
	newPlateauV2, registry.Pure(),
	registry.Example("schedule = 1e-3\nfactor = 0.5\npatience = 2"))

type plateauV2 struct {
	wrapper[PlateauV2Params]
	scoreKeeper[plateauV2State]
	factor pymath.Base
}

type plateauV2State struct {
	Mode      string          `json:"mode"`
	HasScore  bool            `json:"has_score"`
	Best      statejson.Float `json:"best"`
	ScoreStep int64           `json:"score_step"`
	Bad       int64           `json:"bad_scores"`
	Cooldown  int64           `json:"cooldown"`
	Cuts      int64           `json:"cuts"`
	cutSizes
}

func newPlateauV2(p PlateauV2Params) (Schedule, error) {
	s := &plateauV2{wrapper: wrap(p, p.Schedule), factor: pymath.NewBase(p.Factor)}
	s.state = plateauV2State{Mode: p.Mode, Best: statejson.Float(math.Inf(1))}
	s.state.Factor = &p.Factor
	if p.Mode == "max" {
		s.state.Best = -s.state.Best
	}
	s.adopt = func(saved *plateauV2State) bool {
		isSound := saved.Mode == p.Mode && min(saved.Bad, saved.Cooldown, saved.Cuts) >= 0
		return isSound && saved.adoptFactor(p.Factor, saved.Cuts)
	}
	return s, nil
}

func (s *plateauV2) At(p Progress) (float64, error) {
	state, err := s.observe(p, s.update)
	if err != nil {
		return 0, err
	}
	inner, err := ask(s.p.Schedule, p)
	if err != nil || state.Cuts == 0 {
		return inner, err
	}
	cut := max(inner*state.scale(s.factor, state.Cuts), s.p.MinRate)
	// The floor must not raise a value that is below min_rate before any cut.
	return finite(min(inner, cut), p.Step)
}

func (s *plateauV2) update(state plateauV2State, p Progress) (plateauV2State, error) {
	switch {
	case state.HasScore && p.ScoreStep == state.ScoreStep:
		return state, nil
	case state.HasScore && p.ScoreStep < state.ScoreStep:
		return state, staleScore(p.ScoreStep, state.ScoreStep)
	}
	state.HasScore = true
	state.ScoreStep = p.ScoreStep
	if s.beats(p.Score, float64(state.Best)) {
		state.Best = statejson.Float(p.Score)
		state.Bad = 0
	} else {
		state.Bad++
	}
	if state.Cooldown > 0 {
		state.Cooldown--
		state.Bad = 0
	}
	if state.Bad > s.p.Patience {
		state.Cuts++
		state.Cooldown = s.p.Cooldown
		state.Bad = 0
	}
	return state, nil
}

func (s *plateauV2) beats(score, best float64) bool {
	if s.p.Mode == "min" {
		return score < best*(1-s.p.Threshold)
	}
	return score > best*(1+s.p.Threshold)
}

func (s *plateauV2) lastScoreStep() int64 {
	state, _ := s.observe(Progress{}, nil) // With no score it only reads.
	return state.ScoreStep
}

// HigherIsBetter implements [ScoreDirection].
func (s *plateauV2) HigherIsBetter() bool { return s.p.Mode == "max" }

// Events are those of the inner schedule. The steps of the cuts are not known before the run.
func (s *plateauV2) Events() []Event { return s.eventsOf(s.p.Schedule) }

func (s *plateauV2) Lint(pass *registry.Pass) {
	if s.p.MinRate == 0 {
		lintCutFactor(pass, "factor", s.p.Factor)
	}
	lintFloor(pass, s.p.Schedule, "min_rate", s.p.MinRate, "no cut changes the rate")
	pass.Descend("schedule", pass.Span)
}
