// Package state saves and restores the state of built objects. Users have stored its JSON, so every later release reads it.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/state/statejson"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// Graph is some built blocks, with the blocks among their parameters and whatever is attached.
type Graph struct {
	roots    []*bind.Block
	attached map[string]registry.Stateful
}

// NewGraph returns the graph that starts at some blocks.
func NewGraph(roots []*bind.Block) *Graph {
	return &Graph{roots: roots}
}

// stateFormat is the version of the document that Save writes.
const stateFormat = 1

type savedGraph struct {
	Format   int                        `json:"format"`
	Blocks   map[string]savedBlock      `json:"blocks"`
	Attached map[string]json.RawMessage `json:"attached"`
}

type savedBlock struct {
	Component string          `json:"component"`
	State     json.RawMessage `json:"state"`
}

// Attach makes the state of an object that is no block part of the graph's, under a name of its own.
func (g *Graph) Attach(name string, object registry.Stateful) error {
	switch {
	case object == nil:
		return fmt.Errorf("there is nothing to attach as %q", name)
	case g.attached[name] != nil:
		return fmt.Errorf("something is already attached as %q", name)
	case g.attached == nil:
		g.attached = map[string]registry.Stateful{}
	}
	g.attached[name] = object
	return nil
}

// NameOf returns the name of a block's state. That is the key path that defines the block, as it would be without any
// branch.v1 around it: a user puts a branch around the schedule of a running job, whose checkpoints must still fit.
func NameOf(block *bind.Block) string {
	path := block.Node.Segments()
	for n, depth := block.Node, len(path)-1; depth >= 0; n, depth = n.Parent, depth-1 {
		if marker := n.Parent.Marker(); marker != nil && marker.Key == "@schedules" && marker.Text() == "branch.v1" {
			path = slices.Delete(path, depth, depth+1)
		}
	}
	return tree.FormatPath(path)
}

// statefulBlocks returns the blocks that have state, by the name of that state.
func (g *Graph) statefulBlocks() map[string]*bind.Block {
	stateful := map[string]*bind.Block{}
	seen := map[*bind.Block]bool{}
	var visit func(blocks []*bind.Block)
	visit = func(blocks []*bind.Block) {
		for _, block := range blocks {
			if seen[block] {
				continue
			}
			seen[block] = true
			if _, ok := block.Object.(registry.Stateful); ok {
				stateful[NameOf(block)] = block
			}
			visit(block.Children)
		}
	}
	visit(g.roots)
	return stateful
}

// Save returns the state of the graph as one JSON document, which every later release restores.
func (g *Graph) Save() ([]byte, error) {
	saved := savedGraph{Format: stateFormat, Blocks: map[string]savedBlock{}, Attached: map[string]json.RawMessage{}}
	for path, block := range g.statefulBlocks() {
		state, err := stateOf(block.Object.(registry.Stateful))
		if err != nil {
			return nil, fmt.Errorf("cannot save the block %q: %w", path, err)
		}
		saved.Blocks[path] = savedBlock{Component: block.Entry.FullName(), State: state}
	}
	for name, object := range g.attached {
		state, err := stateOf(object)
		if err != nil {
			return nil, fmt.Errorf("cannot save the attachment %q: %w", name, err)
		}
		saved.Attached[name] = state
	}
	return json.MarshalIndent(saved, "", "  ")
}

func stateOf(object registry.Stateful) (json.RawMessage, error) {
	state, err := object.SaveState()
	if err == nil && !json.Valid(state) {
		err = errors.New("its state is not JSON")
	}
	return state, err
}

// Restore takes on a state that [Graph.Save] returned: all of it or, on an error, none.
// The graph must have the same stateful blocks and the same attachments as the one that was saved.
func (g *Graph) Restore(state []byte) error {
	saved, err := decodeGraph(state)
	if err != nil {
		return fmt.Errorf("cannot restore: %w", err)
	}
	var r restoration
	blocks := g.statefulBlocks()
	for _, path := range matchNames(&r, "block", blocks, saved.Blocks) {
		then, now := saved.Blocks[path].Component, blocks[path].Entry.FullName()
		if then != now {
			r.failf("the block %q is a %s, but its state is of a %s", path, now, then)
			continue
		}
		r.prepare("block", path, blocks[path].Object.(registry.Stateful), saved.Blocks[path].State)
	}
	for _, name := range matchNames(&r, "attachment", g.attached, saved.Attached) {
		r.prepare("attachment", name, g.attached[name], saved.Attached[name])
	}
	if len(r.errs) > 0 {
		return fmt.Errorf("cannot restore: %w", errors.Join(r.errs...))
	}
	for _, commit := range r.commits {
		commit()
	}
	return nil
}

func decodeGraph(state []byte) (saved savedGraph, err error) {
	// A newer format may have any shape, so the version is read alone.
	var header struct{ Format int }
	if json.Unmarshal(state, &header) == nil && header.Format > stateFormat {
		return saved, fmt.Errorf("the state has format %d, which is newer than this release's %d", header.Format, stateFormat)
	}
	if err := statejson.Decode(state, &saved); err != nil {
		return saved, err
	}
	if saved.Format != stateFormat {
		return saved, fmt.Errorf("the state has format %d, which never existed", saved.Format)
	}
	return saved, nil
}

// restoration gathers the first phase of a restore.
type restoration struct {
	commits []func()
	errs    []error
}

func (r *restoration) failf(format string, args ...any) {
	r.errs = append(r.errs, fmt.Errorf(format, args...))
}

func (r *restoration) prepare(kind, name string, object registry.Stateful, state []byte) {
	if commit, err := object.PrepareRestore(state); err != nil {
		r.failf("the %s %q: %w", kind, name, err)
	} else if commit != nil {
		r.commits = append(r.commits, commit)
	}
}

// matchNames returns the names that both the graph and the state have, and fails the others.
func matchNames[A, B any](r *restoration, kind string, inGraph map[string]A, inState map[string]B) (both []string) {
	for _, name := range slices.Sorted(maps.Keys(inGraph)) {
		if _, ok := inState[name]; ok {
			both = append(both, name)
		} else {
			r.failf("the state has nothing for the %s %q", kind, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inState)) {
		if _, ok := inGraph[name]; !ok {
			r.failf("the state has the %s %q, which the graph lacks", kind, name)
		}
	}
	return both
}
