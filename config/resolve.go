package config

import (
	"context"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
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
	return c.ResolveEach(map[string]any{path: dst})
}

// ResolveEach is [Config.ResolveAt] for several paths at once. They make one graph, and share their shared blocks.
func (c *Config) ResolveEach(dsts map[string]any) (*Graph, error) {
	checked := c.engine.Check()
	used, err := checked.Build(dsts)
	// The first try stops before any constructor that is not pure, so the data is read only if the values need it.
	if !c.engine.HasData() && slices.ContainsFunc(checked.Errors(), func(p *diag.Problem) bool { return p.Code == diag.NeedsData }) {
		checked = c.engine.Check().WithData(context.Background(), nil)
		used, err = checked.Build(dsts)
	}
	if err != nil {
		return nil, fmt.Errorf("config: %w", err)
	}
	if err := c.errorOf(checked.Errors()); err != nil {
		return nil, err
	}
	return &Graph{roots: used, unclosed: checked.Blocks()}, nil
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
	for _, block := range c.engine.Blocks() {
		blocks = append(blocks, Block(block))
	}
	return blocks
}

// BlockAt describes the block that a key path defines or refers to, if it does.
func (c *Config) BlockAt(path string) (Block, bool) {
	n, problem := c.engine.Find(path)
	if problem != nil {
		return Block{}, false
	}
	defining := n.Def().Path()
	for _, block := range c.Blocks() {
		if block.Path == defining {
			return block, true
		}
	}
	return Block{}, false
}
