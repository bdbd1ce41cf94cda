package serve

import (
	"encoding/json"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/state"
)

type stateParams struct {
	// Paths are those of the schedules whose state is meant. If it is nil, the whole config's is.
	Paths []string `json:"paths"`
	// State is what to restore.
	State string `json:"state"`
}

// graph returns the blocks of some schedules, or all those of the config, with the latest scores attached. Blocks with
// pure constructors, such as a plateau, exist from the start, so their state does not depend on what the client has asked for.
func (c *loaded) graph(paths []string) (*state.Graph, error) {
	var blocks []*bind.Block
	if paths == nil {
		blocks = c.checked.Blocks()
	}
	for _, path := range paths {
		schedule, err := scheduleAt(c, path)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, schedule.stateful...)
	}
	graph := state.NewGraph(blocks)
	return graph, graph.Attach(scoresName, savedScores{config: c, only: paths})
}

// save returns the text that [state.Graph.Save] writes.
func save(c *loaded, p stateParams) (string, error) {
	if lacking := c.changedSchedules(); p.Paths == nil && len(lacking) > 0 {
		return "", c.checked.ErrorOf(bind.NeedsData(lacking[0].Node, lacking[0].Awaits))
	}
	graph, err := c.graph(p.Paths)
	if err != nil {
		return "", err
	}
	saved, err := graph.Save()
	return string(saved), withKind(kindState, err)
}

// unscoredState is [save] for the blocks as they are before any score. A schedule that starts anew takes its part.
func unscoredState(c *loaded, _ nothing) (string, error) {
	saved, err := state.NewGraph(c.unscored().Blocks()).Save()
	return string(saved), withKind(kindState, err)
}

// restore takes on what save returned: all of it or, on an error, none.
func restore(c *loaded, p stateParams) (nothing, error) {
	if p.Paths == nil {
		p.State = c.withoutChangedSchedules(p.State)
		if err := c.buildSaved(p.State); err != nil {
			return nothing{}, err
		}
	}
	graph, err := c.graph(p.Paths)
	if err != nil {
		return nothing{}, err
	}
	return nothing{}, withKind(kindState, graph.Restore([]byte(p.State)))
}

// buildSaved builds the blocks that a state names, since one whose constructor touches files may not exist yet.
func (c *loaded) buildSaved(text string) error {
	var saved struct{ Blocks map[string]json.RawMessage }
	_ = json.Unmarshal([]byte(text), &saved) // Restoring explains what is wrong with a state.
	for _, block := range c.checked.Blocks() {
		path := block.Node.Path()
		if block.Object != nil || saved.Blocks[state.NameOf(block)] == nil {
			continue
		}
		if _, err := objectAt[any](c, path); err != nil {
			return err
		}
	}
	return nil
}
