package serve

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/state/statejson"
	"github.com/regimen/regimen/schedules"
)

// latestScore is the last score that a schedule was given. It is state,
// since a part of the schedule that comes into use later has yet to see it.
type latestScore struct {
	Step  int64           `json:"step"`
	Value statejson.Float `json:"score"`
}

func (l latestScore) score() schedules.Score {
	return schedules.Score{Step: l.Step, Value: float64(l.Value)}
}

// scoredSharers returns the schedules that have a score and share state with s. It may be one of them itself.
func (s *servedSchedule) scoredSharers() (sharers []*servedSchedule) {
	isInside := func(block *bind.Block) bool { return slices.Contains(s.stateful, block) }
	for _, path := range slices.Sorted(maps.Keys(s.config.scores)) {
		// Only a schedule that has been built gets a score.
		if other := s.config.schedules[path]; slices.ContainsFunc(other.stateful, isInside) {
			sharers = append(sharers, other)
		}
	}
	return sharers
}

type observeParams struct {
	pathParams
	Step  int64 `json:"step"`
	Score float `json:"score"`
}

// observeScore gives a score to a schedule that follows scores. An error changes nothing.
//
// The steps up to the new score are settled by it, so the parts that they used get to see the previous score first.
// That goes for every schedule that shares a plateau with this one, since the plateau must see its scores in order.
func observeScore(schedule *servedSchedule, p observeParams) (nothing, error) {
	scores := schedule.config.scores
	score := latestScore{Step: p.Step, Value: statejson.Float(p.Score)}
	if previous, ok := scores[p.Path]; ok && previous == score {
		return nothing{}, nil
	}
	sharers := schedule.scoredSharers()
	var outdated []*servedSchedule
	for _, sharer := range sharers {
		previous := scores[sharer.path]
		switch {
		case previous.Step < score.Step:
			outdated = append(outdated, sharer)
		case previous != score:
			return nothing{}, refuseScore(schedule, score, sharer, previous)
		}
	}

	undo, err := rememberState(append(sharers, schedule)...)
	if err != nil {
		return nothing{}, err
	}
	isObserved := false
	defer func() {
		if !isObserved { // This covers a panic too.
			undo()
		}
	}()
	for _, sharer := range outdated {
		if err := sharer.showScore(scores[sharer.path], score.Step-1); err != nil {
			return nothing{}, err
		}
	}
	if err := schedule.showScore(score, score.Step); err != nil {
		return nothing{}, err
	}
	isObserved = true
	for _, sharer := range outdated {
		delete(scores, sharer.path)
	}
	scores[p.Path] = score
	return nothing{}, nil
}

// showScore shows a score to the parts that are in use from the score's step up to and including a last step.
func (s *servedSchedule) showScore(score latestScore, lastStep int64) error {
	at, err := s.replay(score.score())
	if err != nil {
		return err
	}
	_, err = at(lastStep)
	return err
}

// refuseScore explains why a score for s cannot follow the previous score of holder, which is s or shares its state.
func refuseScore(s *servedSchedule, score latestScore, holder *servedSchedule, previous latestScore) error {
	who := "it"
	if holder != s {
		who = fmt.Sprintf("it shares state with %s, which", holder.path)
	}
	return fmt.Errorf("%s: cannot take the score %v at step %d: %s already has the score %v from step %d; "+
		"give scores in order, and one for a step", s.path, score.Value, score.Step, who, previous.Value, previous.Step)
}

// scoresName is the name of the latest scores among the attachments of a saved graph.
const scoresName = "scores"

// savedScores makes the latest scores of a config [registry.Stateful].
type savedScores struct {
	config *loaded
	// only has the paths of the schedules whose scores count. If it is nil, all do.
	only []string
}

func (s savedScores) covers(path string) bool { return s.only == nil || slices.Contains(s.only, path) }

func (s savedScores) SaveState() ([]byte, error) {
	scores := maps.Clone(s.config.scores)
	maps.DeleteFunc(scores, func(path string, _ latestScore) bool { return !s.covers(path) })
	return json.Marshal(scores)
}

func (s savedScores) PrepareRestore(state []byte) (commit func(), err error) {
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(state, &entries); err != nil {
		return nil, fmt.Errorf("the state is damaged: %w", err)
	}
	saved := map[string]latestScore{}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		saved[path], err = s.decode(path, entries[path])
		if err != nil {
			return nil, err
		}
	}
	return func() {
		maps.DeleteFunc(s.config.scores, func(path string, _ latestScore) bool { return s.covers(path) })
		maps.Copy(s.config.scores, saved)
	}, nil
}

func (s savedScores) decode(path string, entry []byte) (score latestScore, err error) {
	if err := statejson.Decode(entry, &score); err != nil {
		return score, err
	}
	if score.Step < 0 {
		return score, fmt.Errorf("the state is damaged: the score of %q is from step %d", path, score.Step)
	}
	schedule, err := scheduleAt(s.config, path)
	if err != nil || !schedule.followsScores() || !s.covers(path) {
		return score, fmt.Errorf("the state has a score for %q, but no schedule that follows scores is there", path)
	}
	return score, nil
}
