package cli

import (
	"cmp"
	"fmt"
	"slices"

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
func plannedSchedules(found fileRuns, run runBlock) ([]string, error) {
	paths := found.withoutParameters(outermost(found.cfg, schedules.Registry.Name()))
	recounted := recountedSchedules(found)
	paths = slices.DeleteFunc(paths, func(path string) bool { return recounted[path] })
	if len(found.blocks) < 2 {
		return paths, nil
	}

	// Only within one graph is a shared run the same object everywhere.
	var chosen *runs.Run
	built := map[string]*schedules.Schedule{}
	destinations := map[string]any{run.path: &chosen}
	for _, path := range paths {
		built[path] = new(schedules.Schedule)
		destinations[path] = built[path]
	}
	if _, err := found.cfg.ResolveEach(destinations); err != nil {
		return nil, err
	}
	followsAnotherRun := func(path string) bool {
		own := runInside(*built[path])
		return own != nil && own != chosen
	}
	return slices.DeleteFunc(paths, followsAnotherRun), nil
}

// recountedSchedules returns the paths of the schedules that a block such as by_tokens.v1
// gives another count than the step. Their events and values mean nothing in steps.
func recountedSchedules(found fileRuns) map[string]bool {
	paths := map[string]bool{}
	for _, block := range found.cfg.Blocks() {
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
func (p *planCommand) eventsOf(found fileRuns, run runBlock, group *scheduleGroup, planned []mixtureBlock, end int64) ([]planEvent, error) {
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
	others, err := p.otherEventful(found)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		add(blockName(other.path), other.Events()...)
	}
	add("", schedules.Event{Step: end, What: "the run ends"})
	slices.SortStableFunc(events, func(a, b planEvent) int { return cmp.Compare(a.Step, b.Step) })
	return events, nil
}

// changesBefore returns the changes of a run's batch, if the run ends at the given step in place of its own end.
func changesBefore(run *runs.Run, end int64) ([]schedules.Event, error) {
	params, isV1 := run.Params().(runs.V1Params)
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

// eventfulBlock is a block that names its own events.
type eventfulBlock struct {
	path string
	schedules.Eventful
}

// otherEventful builds the outermost pure blocks that are not schedules, runs or mixtures, and returns those that have events.
func (p *planCommand) otherEventful(found fileRuns) (eventful []eventfulBlock, _ error) {
	set, err := p.components.set()
	if err != nil {
		return nil, err
	}
	for _, block := range found.cfg.Blocks() {
		isCovered := block.Registry == schedules.Registry.Name() || found.at(block.Path) != nil || found.owner(block.Path) != nil
		entry, err := set.Lookup(block.Registry, block.Name)
		isPure := err == nil && entry.Pure
		if !block.Outermost || isCovered || !isPure {
			continue
		}
		var object any
		// The config has passed its checks, so this fails for a block that holds a declared or unknown one, and has no object.
		if _, err := found.cfg.ResolveAt(block.Path, &object); err != nil {
			continue
		}
		if _, isMixture := object.(mixtures.Mixture); isMixture && block.Registry == mixtures.Registry.Name() {
			continue
		}
		if withEvents, ok := object.(schedules.Eventful); ok {
			eventful = append(eventful, eventfulBlock{path: block.Path, Eventful: withEvents})
		}
	}
	return eventful, nil
}
