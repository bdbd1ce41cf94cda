package serve

import (
	"encoding/json"

	"github.com/regimen/regimen/internal/state"
)

func init() {
	configMethod("save", save)
	configMethod("restore", restore)
	configMethod("unscored", unscoredState)
}

// graph returns all the blocks of the config. Those with pure constructors, such as
// a plateau, exist from the start, so their state does not depend on what the client has asked for.
// The latest scores of its schedules are attached.
func (c *loaded) graph() *state.Graph {
	graph := state.NewGraph(c.checked.Blocks())
	_ = graph.Attach(scoresName, savedScores{config: c}) // A new graph has no attachment to clash with.
	return graph
}

// save returns the state of the config's blocks, as the text that [state.Graph.Save] writes.
func save(c *loaded, _ nothing) (string, error) {
	saved, err := c.graph().Save()
	return string(saved), withKind(kindState, err)
}

// unscoredState is [save] for the blocks as they are before any score. A schedule that starts anew takes its part.
func unscoredState(c *loaded, _ nothing) (string, error) {
	saved, err := state.NewGraph(c.unscored().Blocks()).Save()
	return string(saved), withKind(kindState, err)
}

type restoreParams struct {
	State string `json:"state"`
}

// restore takes on what save returned: all of it or, on an error, none.
func restore(c *loaded, p restoreParams) (nothing, error) {
	if err := c.buildSaved(p.State); err != nil {
		return nothing{}, err
	}
	return nothing{}, withKind(kindState, c.graph().Restore([]byte(p.State)))
}

// buildSaved builds the blocks that a state names, since one whose constructor touches files may not exist yet.
func (c *loaded) buildSaved(state string) error {
	var saved struct{ Blocks map[string]json.RawMessage }
	_ = json.Unmarshal([]byte(state), &saved) // Restoring explains what is wrong with a state.
	for _, block := range c.checked.Blocks() {
		path := block.Node.Path()
		if block.Object != nil || saved.Blocks[path] == nil {
			continue
		}
		if _, err := objectAt[any](c, path); err != nil {
			return err
		}
	}
	return nil
}
