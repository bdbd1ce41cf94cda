package config

import (
	"context"
	"errors"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/state"
	"github.com/regimen/regimen/registry"
)

// Resolve checks the whole config, and fills what dst points to from its root.
//
// Each call builds fresh objects, and only those that dst needs. Unknown keys are
// errors in the tables that dst names, and never at the root. On an error dst is
// unchanged, and if the config is at fault, no constructor but a pure one has run. If a
// constructor fails, the objects that were already built are closed, as by [Graph.Close].
func (c *Config) Resolve(dst any) (*Graph, error) { return c.ResolveAt("", dst) }

// ResolveAt is [Config.Resolve] for the value at a key path, such as "optimizer.learn_rate".
func (c *Config) ResolveAt(path string, dst any) (*Graph, error) {
	checked := c.engine.Check()
	used, err := checked.Fill(path, dst)
	// The first try stops before any constructor that is not pure, so the data is read only if the values need it.
	if errors.Is(err, registry.ErrNeedsData) && !c.engine.HasData() {
		checked = c.engine.Check().WithData(context.Background(), nil)
		used, err = checked.Fill(path, dst)
	}
	if err != nil {
		return nil, public(err)
	}
	return &Graph{state: *state.NewGraph(used), unclosed: checked.Blocks()}, nil
}

// Graph is the objects that one call of [Config.Resolve] built. It saves and restores
// their state, with that of whatever is attached. Do either between steps, while nothing else uses them.
type Graph struct {
	state    state.Graph
	unclosed []*bind.Block
}

// Attach makes a stepper, a tracker, a cursor or any state of yours part of the graph's, under a name of its own.
func (g *Graph) Attach(name string, object registry.Stateful) error {
	return g.state.Attach(name, object)
}

// Save returns the state of the graph as one JSON document, which every later release restores.
func (g *Graph) Save() ([]byte, error) { return g.state.Save() }

// Restore takes on a state that [Graph.Save] returned: all of it or, on an error, none.
// The graph must have the same stateful blocks and the same attachments as the one that was saved.
func (g *Graph) Restore(saved []byte) error { return g.state.Restore(saved) }

// Close closes each built object that is an [io.Closer], before the objects among its parameters, and returns
// all their errors. It leaves attachments alone, since they are the caller's. A second call does nothing.
func (g *Graph) Close() error {
	blocks := g.unclosed
	g.unclosed = nil
	return bind.Close(blocks)
}
