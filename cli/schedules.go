package cli

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

func isCalculator(cfg *engine.Checked, path string) bool {
	block, _ := cfg.BlockAt(path)
	return block.Registry == microbatches.Registry.Name()
}

// scheduleGroup is several schedules that one replay evaluates together. They may share
// a part that follows scores, so none of them may run ahead of the others.
type scheduleGroup struct {
	names   []string
	members []schedules.Schedule
	replay  *schedules.Replay
	values  []float64 // at the step that was evaluated last
}

// newScheduleGroup builds the schedules at paths. Its replay changes the state of those that follow scores.
func newScheduleGroup(cfg *engine.Checked, paths []string, scores []schedules.Score) (*scheduleGroup, error) {
	group := &scheduleGroup{values: make([]float64, len(paths))}
	for _, path := range paths {
		member, err := engine.Build[schedules.Schedule](cfg, path)
		if err != nil {
			return nil, err
		}
		group.members = append(group.members, member)
		group.names = append(group.names, blockName(path))
	}
	replay, err := schedules.NewReplay(group, scores)
	if err != nil {
		return nil, err
	}
	group.replay = replay
	if len(scores) == 0 {
		group.noteMissingScores()
	}
	return group, nil
}

// valuesAt moves on to a step, and returns the value of each member in a slice that it reuses.
func (g *scheduleGroup) valuesAt(step int64) ([]float64, error) {
	if _, err := g.replay.AdvanceTo(step); err != nil {
		return nil, err
	}
	return g.values, nil
}

// At makes the group a schedule for the replay. It stores the value of each member, and returns that of the first.
func (g *scheduleGroup) At(p schedules.Progress) (float64, error) {
	for i, member := range g.members {
		value, err := member.At(p)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", g.names[i], err)
		}
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return 0, fmt.Errorf("%s: the value at step %d is not finite", g.names[i], p.Step)
		}
		g.values[i] = value
	}
	return g.values[0], nil
}

// Events returns the events of the members that have state, at which the replay has to stop.
func (g *scheduleGroup) Events() []schedules.Event {
	var events []schedules.Event
	for _, member := range g.members {
		if registry.HasState(member) {
			events = append(events, schedules.Events(member)...)
		}
	}
	return events
}

// newRamp builds the calculator at path, and starts a ramp at a step with so many samples consumed.
func newRamp(cfg *engine.Checked, path string, step, consumed int64) (*microbatches.Ramp, error) {
	calculator, err := engine.Build[microbatches.Calculator](cfg, path)
	if err != nil {
		return nil, err
	}
	return microbatches.NewRamp(calculator, step, consumed), nil
}
