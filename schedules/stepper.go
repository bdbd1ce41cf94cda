package schedules

import (
	"encoding/json"
	"errors"
	"math"

	"github.com/regimen/regimen/internal/state/statejson"
)

// Stepper walks a schedule one step at a time, and passes on the latest score. It is
// [registry.Stateful]; its state is its position, without the schedule's own state.
// It is for one goroutine.
type Stepper struct {
	schedule Schedule
	next     Progress
}

// NewStepper returns a stepper before step 0 of s.
func NewStepper(s Schedule) *Stepper { return &Stepper{schedule: s} }

// Step returns the step that the next call of [Stepper.Next] is for.
func (s *Stepper) Step() int64 { return s.next.Step }

// Next returns the value at the current step, and moves on unless that is an error.
func (s *Stepper) Next() (float64, error) {
	if s.next.Step == math.MaxInt64 {
		return 0, stepOverflow(s.next.Step)
	}
	value, err := s.schedule.At(s.next)
	if err == nil {
		s.next.Step++
	}
	return value, err
}

// Observe records an evaluation, which the current step and later ones see. A second one
// before the next call of [Stepper.Next] replaces it. NaN is an error, and changes nothing.
func (s *Stepper) Observe(score float64) error {
	if math.IsNaN(score) {
		return nanScore(s.next.Step)
	}
	s.next = s.next.WithScore(s.next.Step, score)
	return nil
}

type stepperState struct {
	Step      int64           `json:"step"`
	Score     statejson.Float `json:"score"`
	ScoreStep int64           `json:"score_step"`
	HasScore  bool            `json:"has_score"`
}

// SaveState returns the stepper's position as JSON.
func (s *Stepper) SaveState() ([]byte, error) {
	return json.Marshal(stepperState{
		Step:      s.next.Step,
		Score:     statejson.Float(s.next.Score),
		ScoreStep: s.next.ScoreStep,
		HasScore:  s.next.HasScore,
	})
}

// PrepareRestore checks a saved position. Calling commit moves the stepper there.
func (s *Stepper) PrepareRestore(state []byte) (commit func(), err error) {
	var saved stepperState
	if err := statejson.Decode(state, &saved); err != nil {
		return nil, err
	}
	if saved.ScoreStep < 0 || saved.ScoreStep > saved.Step {
		return nil, errors.New("the state is damaged: its steps are negative or out of order")
	}
	next := Progress{Step: saved.Step, Score: float64(saved.Score), ScoreStep: saved.ScoreStep, HasScore: saved.HasScore}
	return func() { s.next = next }, nil
}
