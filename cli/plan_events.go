package cli

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
)

// planEvent is an event, with the name of the block that it happens to. The run's own events have no name.
type planEvent struct {
	schedules.Event
	block string
}

func (e planEvent) String() string {
	if e.block == "" {
		return e.What
	}
	return e.block + ": " + e.What
}

// plannedSchedules returns the paths of the outermost schedules that count the steps of a run.
func plannedSchedules(found fileRuns, run runBlock) []string {
	paths := found.withoutParameters(outermost(found.cfg, schedules.Registry.Name()))
	recounted := recountedSchedules(found)
	return slices.DeleteFunc(paths, func(path string) bool {
		schedule, _ := engine.Build[schedules.Schedule](found.cfg, path) // Evaluating it reports the error.
		own := runInside(schedule)
		return recounted[path] || len(found.blocks) > 1 && own != nil && own != run.Run
	})
}

// recountedSchedules returns the paths of the schedules that a block such as by_tokens.v1
// gives another count than the step. Their events and values mean nothing in steps.
func recountedSchedules(found fileRuns) map[string]bool {
	paths := map[string]bool{}
	for _, block := range found.cfg.Config().Blocks() {
		if block.Registry != schedules.Registry.Name() || found.at(childPath(block.Path, "run")) == nil {
			continue
		}
		if inner, ok := found.cfg.BlockAt(childPath(block.Path, "schedule")); ok {
			paths[inner.Path] = true
		}
	}
	return paths
}

// eventsOf returns what happens from the run's start to its end, in order.
func eventsOf(found fileRuns, run runBlock, group *scheduleGroup, planned []mixtureBlock, end int64) ([]planEvent, error) {
	var events []planEvent
	add := func(block string, more ...schedules.Event) {
		for _, event := range more {
			isGuess := event.What == ""
			if !isGuess && event.Step >= 0 && event.Step <= end {
				events = append(events, planEvent{Event: event, block: block})
			}
		}
	}
	add("", schedules.Event{Step: 0, What: "the run begins"})
	if run.Run != nil {
		changes, err := changesBefore(run.Run, end)
		if err != nil {
			return nil, err
		}
		add("", changes...)
	}
	for i, member := range group.members {
		add(group.names[i], schedules.Events(member)...)
	}
	for _, mixture := range planned {
		add(blockName(mixture.path), mixture.events()...)
	}
	for path, other := range otherEventful(found) {
		add(blockName(path), other.Events()...)
	}
	add("", schedules.Event{Step: end, What: "the run ends"})
	slices.SortStableFunc(events, func(a, b planEvent) int { return cmp.Compare(a.Step, b.Step) })
	return events, nil
}

// changesBefore returns the changes of a run's batch, if the run ends at the given step in place of its own end.
func changesBefore(run *runs.Run, end int64) ([]schedules.Event, error) {
	params, isV1 := run.Params().(runs.V1Params)
	if sampled, ok := run.Params().(runs.SampledV1Params); ok {
		return mixing.Skips(sampled.Skips).Before(end).Events(), nil
	}
	if end == run.Steps() || !isV1 {
		return run.Events(), nil
	}
	// A run names only the changes before its own end, and folds a ramp's stages up to there.
	params.Steps = end
	params.Samples, params.Tokens, params.Epochs = 0, 0, 0
	resized, err := runs.V1.New(params)
	if err != nil {
		return nil, fmt.Errorf("--steps %d: %w", end, err)
	}
	return resized.Events(), nil
}

// otherEventful yields the outermost pure blocks that have events and are not schedules, runs or mixtures, by key path.
func otherEventful(found fileRuns) iter.Seq2[string, schedules.Eventful] {
	return func(yield func(string, schedules.Eventful) bool) {
		for _, block := range found.cfg.Config().Blocks() {
			isCovered := block.Registry == schedules.Registry.Name() || found.at(block.Path) != nil || found.owner(block.Path) != nil
			entry := found.cfg.Config().Set().Entry(block.Registry, block.Name)
			if !block.Outermost || isCovered || entry == nil || !entry.Pure {
				continue
			}
			// The config has passed its checks, so this fails only for a block that holds a declared or unknown one.
			object, _ := engine.Build[any](found.cfg, block.Path)
			_, isMixture := object.(mixtures.Mixture)
			eventful, hasEvents := object.(schedules.Eventful)
			if hasEvents && (!isMixture || block.Registry != mixtures.Registry.Name()) && !yield(block.Path, eventful) {
				return
			}
		}
	}
}
