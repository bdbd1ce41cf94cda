package serve

import (
	"fmt"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// servedSchedule is a built schedule, with the blocks that hold its state.
type servedSchedule struct {
	schedules.Schedule
	config *loaded
	path   string
	// stateful has the blocks with state among the schedule's own block and those inside it.
	stateful []*bind.Block
}

// scheduleAt returns the schedule that a key path defines.
func scheduleAt(c *loaded, path string) (*servedSchedule, error) {
	if served := c.schedules[path]; served != nil {
		return served, nil
	}
	schedule, err := engine.Build[schedules.Schedule](c.checked, path)
	if err != nil {
		return nil, err
	}
	served := &servedSchedule{Schedule: schedule, config: c, path: path}
	for _, block := range c.checked.Blocks() {
		if block.Node.Path() == path {
			served.findStateful(block, map[*bind.Block]bool{})
		}
	}
	c.schedules[path] = served
	return served, nil
}

func (s *servedSchedule) findStateful(block *bind.Block, seen map[*bind.Block]bool) {
	if seen[block] {
		return
	}
	seen[block] = true
	if _, ok := block.Object.(registry.Stateful); ok {
		s.stateful = append(s.stateful, block)
	}
	for _, child := range block.Children {
		s.findStateful(child, seen)
	}
}

// followsScores reports whether the schedule keeps state. The step alone needs none, so that state comes from scores.
func (s *servedSchedule) followsScores() bool { return len(s.stateful) > 0 }

// replay returns a function that gives the values of steps in rising order, as eval does with these scores.
func (s *servedSchedule) replay(scores ...schedules.Score) (func(step int64) (float, error), error) {
	replay, err := schedules.NewReplay(s.Schedule, scores)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	return func(step int64) (float, error) {
		value, err := replay.AdvanceTo(step)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", s.path, err)
		}
		if !isFinite(value) {
			return 0, fmt.Errorf("%s: the value at step %d is not finite", s.path, step)
		}
		return float(value), nil
	}, nil
}

type scheduleFacts struct {
	FollowsScores bool `json:"follows_scores"`
	// IsScored is set once the schedule, or one that shares state with it, has been given a score.
	IsScored bool `json:"is_scored"`
	// ScoredStep is the step of the schedule's own latest score, or 0.
	ScoredStep int64 `json:"scored_step"`
	// Runs has the key paths of the runs that the schedule holds or refers to.
	Runs []string `json:"runs"`
	// HigherIsBetter has the answer of each [schedules.ScoreDirection] in the schedule, by the path of its block.
	HigherIsBetter map[string]bool `json:"higher_is_better"`
}

func describeSchedule(s *servedSchedule, _ pathParams) (*scheduleFacts, error) {
	facts := &scheduleFacts{
		FollowsScores: s.followsScores(), IsScored: len(s.scoredSharers()) > 0, ScoredStep: s.config.scores[s.path].Step,
		Runs: []string{}, HigherIsBetter: map[string]bool{},
	}
	for _, block := range s.stateful {
		if direction, ok := block.Object.(schedules.ScoreDirection); ok {
			facts.HigherIsBetter[block.Node.Path()] = direction.HigherIsBetter()
		}
	}
	for path := range s.config.runBlocks() {
		if s.config.reachedFrom(s.path)[path] {
			facts.Runs = append(facts.Runs, path)
		}
	}
	return facts, nil
}

// scheduleValues returns the values that a range of steps has if no further score comes. It changes no state.
//
// A later step may bring a part into use, which then sees the latest score. Another score may yet arrive before
// that step, so the part is made to forget what it saw here. Only [observeScore] lets a part remember a score.
func scheduleValues(schedule *servedSchedule, p stepRange) ([]float, error) {
	var scores []schedules.Score
	if latest, ok := schedule.config.scores[p.Path]; ok {
		if p.Start < latest.Step {
			return nil, fmt.Errorf("%s: it has a score from step %d, and cannot go back to step %d; "+
				"restore an earlier state, or load the config again", p.Path, latest.Step, p.Start)
		}
		undo, err := rememberState(schedule)
		if err != nil {
			return nil, err
		}
		defer undo()
		scores = append(scores, latest.score())
	}
	at, err := schedule.replay(scores...)
	if err != nil {
		return nil, err
	}
	return fetchAhead(p, at)
}

// rememberState returns a function that puts the blocks of some schedules back into the state that they have now.
func rememberState(all ...*servedSchedule) (undo func(), err error) {
	var commits []func()
	for _, schedule := range all {
		for _, block := range schedule.stateful {
			commit, err := prepareUndo(block.Object.(registry.Stateful))
			if err != nil {
				return nil, fmt.Errorf("%s: cannot copy its state: %w", block.Node.Path(), err)
			}
			if commit != nil {
				commits = append(commits, commit)
			}
		}
	}
	return func() {
		for _, commit := range commits {
			commit()
		}
	}, nil
}

func prepareUndo(object registry.Stateful) (commit func(), err error) {
	state, err := object.SaveState()
	if err != nil {
		return nil, err
	}
	return object.PrepareRestore(state)
}
