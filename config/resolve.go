package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Resolve checks the whole config, and fills what dst points to from its root.
//
// Each call builds fresh objects, and only those that dst needs. Unknown keys are
// errors in the tables that dst names, and never at the root. On an error dst is
// unchanged, and if the config is at fault, no constructor but a pure one has run.
func (c *Config) Resolve(dst any) (*Graph, error) { return c.ResolveAt("", dst) }

// ResolveAt is [Config.Resolve] for the value at a key path, such as "optimizer.learn_rate".
func (c *Config) ResolveAt(path string, dst any) (*Graph, error) {
	return c.ResolveEach(map[string]any{path: dst})
}

// ResolveEach is [Config.ResolveAt] for several paths at once. They make one graph, and share their shared blocks.
func (c *Config) ResolveEach(dsts map[string]any) (*Graph, error) {
	b := c.check()
	targets := make([]bind.Target, 0, len(dsts))
	for _, path := range slices.Sorted(maps.Keys(dsts)) {
		pointer := reflect.ValueOf(dsts[path])
		if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
			return nil, fmt.Errorf("config: resolving needs a pointer to what it is to fill, not a %T", dsts[path])
		}
		t, err := catalog.TypeOf(pointer.Type().Elem())
		if err != nil {
			return nil, fmt.Errorf("config: cannot resolve into %s: %w", pointer.Type(), err)
		}
		if n, problem := c.find(path); problem != nil {
			b.Problems.Add(problem)
		} else {
			targets = append(targets, bind.Target{Node: n, Type: t, Value: pointer.Elem(), Open: path == ""})
		}
	}
	used := b.Fill(targets...)
	if err := c.errorOf(b.Problems); err != nil {
		return nil, err
	}
	return &Graph{roots: used}, nil
}

// Block is a block of a config.
type Block struct {
	// Path is the key path that defines it.
	Path           string
	Registry, Name string
	// Outermost is set unless it is written inside another block of its registry.
	Outermost bool
}

// Blocks lists the blocks that the config writes out, in order, known or not. It checks nothing.
func (c *Config) Blocks() (blocks []Block) {
	var walk func(n *tree.Node, within []string)
	walk = func(n *tree.Node, within []string) {
		if n.Def() != n {
			return
		}
		if marker := n.Marker(); marker != nil {
			registry, _ := marker.Registry()
			blocks = append(blocks, Block{n.Path(), registry, marker.Text(), !slices.Contains(within, registry)})
			within = append(within, registry)
		}
		for _, item := range n.Items {
			walk(item, within)
		}
	}
	walk(c.root, nil)
	return blocks
}

// BlockAt describes the block that a key path defines or refers to, if it does.
func (c *Config) BlockAt(path string) (Block, bool) {
	if n, _ := c.find(path); n != nil {
		defining := n.Def().Path()
		for _, block := range c.Blocks() {
			if block.Path == defining {
				return block, true
			}
		}
	}
	return Block{}, false
}
