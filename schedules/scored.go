package schedules

import (
	"encoding/json"
	"fmt"
	"math"
	"sync"

	"github.com/regimen/regimen/internal/state/statejson"
	"github.com/regimen/regimen/internal/stepcount"
)

// scoreKeeper holds the state of a schedule that follows scores, for any number of goroutines.
type scoreKeeper[S any] struct {
	mu    sync.Mutex
	state S
	// adopt fits a saved state to these parameters. It leaves alone one that they cannot lead to, and reports false.
	adopt func(saved *S) bool
}

// observe lets update take in the score of p, if it has one, and returns the state. An error changes nothing.
func (k *scoreKeeper[S]) observe(p Progress, update func(S, Progress) (S, error)) (S, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if p.Step < 0 {
		return k.state, stepcount.NegativeError(p.Step)
	}
	if !p.HasScore {
		return k.state, nil
	}
	if math.IsNaN(p.Score) {
		return k.state, nanScore(p.ScoreStep)
	}
	state, err := update(k.state, p)
	if err == nil {
		k.state = state
	}
	return state, err
}

func (k *scoreKeeper[S]) SaveState() ([]byte, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return json.Marshal(k.state)
}

func (k *scoreKeeper[S]) PrepareRestore(state []byte) (func(), error) {
	var saved S
	if err := statejson.Decode(state, &saved); err != nil {
		return nil, err
	}
	if !k.adopt(&saved) {
		text, _ := json.Marshal(saved) // What was just decoded can be encoded.
		return nil, fmt.Errorf("the state is damaged, or was saved with other parameters: %s", text)
	}
	return func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.state = saved
	}, nil
}

func nanScore(step int64) error { return fmt.Errorf("the score at step %d is NaN", step) }

func staleScore(step, latest int64) error {
	return fmt.Errorf("got a score from step %d after one from step %d", step, latest)
}
