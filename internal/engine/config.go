package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// Config is a config whose overrides are applied and whose references are resolved.
type Config struct {
	// Top is the file that was asked for, and Encoding is how it was stored.
	Top      *tree.Source
	Encoding textfile.Encoding
	// Bases has the ID of each file that the config extends, at any remove.
	Bases []string
	// Groups are those of the config, with their choices. HasGroupKeys is set if any of its files has a "@groups" or a "@root".
	Groups       []compose.Group
	HasGroupKeys bool

	options Options
	root    *tree.Node // nil if loading got nowhere
	// problems are those of the stages before checking. They wait to be reported together with the rest.
	problems diag.List
	// broken is set if a file could not be read, so that any key may be missing.
	broken bool
	// damaged is set if a file has syntax errors. The tree marks what they took.
	damaged bool
	// plainKeys has, for each value of an overlay, the plain keys that it came from.
	plainKeys map[*tree.Node][]*tree.Node

	merges [][]*tree.Node

	data *bind.Data
	// unresolved is the tree before its references were resolved. It is nil if none of them can need data.
	unresolved *compose.Composed
	// withoutData is set if this is that config with its data read.
	withoutData *Config

	sweep *sweep // set if the config is a sweep of which no trial is chosen
	trial *trial // set if the config is a trial
}

// IsWhole reports whether all the files could be read and merged, within the limits.
func (c *Config) IsWhole() bool { return c.root != nil && !c.broken && !c.damaged }

// Root returns the resolved tree, or nil if loading got nowhere.
func (c *Config) Root() *tree.Node { return c.root }

// MountOf returns the key path at which a file lies, if the config has chosen it as a part.
func (c *Config) MountOf(id string) (mount []string, isChosen bool) {
	for _, g := range c.Groups {
		for _, name := range g.Chosen {
			switch {
			case (compose.Part{Folder: g.Folder, Name: name}).ID() != id:
			case g.IsRoot:
				return nil, true
			default:
				return g.Path, true
			}
		}
	}
	return nil, false
}

// PartsOf returns the names of the parts that one of the config's groups can choose.
func (c *Config) PartsOf(g compose.Group) []string { return c.options.Files.Parts(g.Folder, c.Groups) }

// Set returns the components that the config is checked against.
func (c *Config) Set() *catalog.Set { return c.options.Set }

// errorsAmong returns those of the config's problems that keep it from being used.
// It leaves out those that only follow from text that could not be read.
func (c *Config) errorsAmong(problems diag.List) diag.List {
	if c.sweep != nil {
		problems = c.problems // Only a trial tells whether the rest is at fault.
	}
	errs := c.atPlainKeys(problems).Without(func(p *diag.Diagnostic) bool { return p.Warning || c.isFollowOn(p) })
	return c.trial.attribute(errs)
}

// isFollowOn reports whether p may be only a result of a file or a statement that could not be read.
func (c *Config) isFollowOn(p *diag.Diagnostic) bool {
	if p.Incomplete && c.broken {
		return !p.LacksChoice
	}
	if !c.damaged || p.Source == nil || p.Code == diag.Syntax || p.Code == diag.DuplicateKey {
		return false
	}
	return p.Source.IsUnread(p.Span.Start)
}

// forgives reports whether p is a follow-on, or only that something is missing from a file that need not be complete.
func (c *Config) forgives(p *diag.Diagnostic) bool {
	return c.isFollowOn(p) || (p.Incomplete && lint.IsPartial(c.Top))
}

// Typed runs the stage that gives types and defaults. Each call looks the names up anew, since the set may have grown.
func (c *Config) Typed() *typed.Tree {
	return typed.Of(cmp.Or(c.root, tree.NewInvalid()), c.options.Set)
}

// find returns a problem that points at the top of the file, since the path is written in none.
func (c *Config) find(config *typed.Tree, path string) (*tree.Node, *diag.Diagnostic) {
	segments, err := tree.ParsePath(path)
	if err != nil {
		return nil, diag.In(c.Top, tree.Span{}, diag.BadReference, "%v", err)
	}
	reached, left := config.Root.Follow(segments)
	if len(left) == 0 || reached.Node.Kind == tree.Invalid {
		return reached.Node, nil
	}
	if gap := reached.Node.Gap(left[0]); gap != nil {
		return gap, nil
	}
	problem := diag.In(c.Top, tree.Span{}, diag.DanglingReference, "the config has no key %s", path)
	problem.Path = path
	problem.Incomplete = true
	if nearest, ok := suggest.Nearest(left[0], reached.Keys()); ok {
		left[0] = nearest // That mends segments, of which left is the end.
		problem.Hint = fmt.Sprintf("did you mean %s?", tree.FormatPath(segments))
	}
	return nil, problem
}

// Block is a block that a config writes out.
type Block struct {
	Path           string
	Registry, Name string
	// Outermost is set unless it is written inside another block of its registry.
	Outermost bool
}

// Blocks lists the blocks that the config writes out, in order, known or not.
func (c *Config) Blocks() []Block { return appendBlocks(nil, c.root, nil) }

// BlockAt describes the block that a key path defines or refers to, if it does.
func (k *Checked) BlockAt(path string) (Block, bool) {
	n, problem := k.Find(path)
	if problem != nil {
		return Block{}, false
	}
	blocks, defining := k.config.Blocks(), n.Def().Path()
	if i := slices.IndexFunc(blocks, func(block Block) bool { return block.Path == defining }); i >= 0 {
		return blocks[i], true
	}
	return Block{}, false
}

// appendBlocks appends the blocks in n, which lies within blocks of the given registries.
func appendBlocks(blocks []Block, n *tree.Node, within []string) []Block {
	if n.IsAlias() {
		return blocks
	}
	if marker := n.Marker(); marker != nil {
		registry, _ := marker.Registry()
		outermost := !slices.Contains(within, registry)
		blocks = append(blocks, Block{Path: n.Path(), Registry: registry, Name: marker.Text(), Outermost: outermost})
		within = append(within, registry)
	}
	for _, item := range n.Items {
		blocks = appendBlocks(blocks, item, within)
	}
	return blocks
}
