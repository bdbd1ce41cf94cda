package engine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// This file finds the sweep's block in a config, and builds it.

// ErrTrialNotChosen is behind the problem of a sweep that is used as if it were one config.
var ErrTrialNotChosen = errors.New("the config is a sweep, and no trial is chosen")

// sweep is a config that stands for many. It never changes.
type sweep struct {
	options Options
	// base is the config with its overrides and without the sweep's block. Each trial starts from a copy.
	base *compose.Composed
	// files is the config before any choice, use or override, if the sweep chooses parts. Each trial then starts from that.
	files *compose.Composed
	// marker is the "@" key of the sweep's block.
	marker *tree.Node
	// object is nil if the block has errors.
	object registry.Sweep
	// problems are those of the block, and of overrides that clash with it.
	problems diag.List
	// keys has the first place at which the block has each key, which for a key path is where the sweep names it.
	keys map[string]tree.Origin
}

// sweepBlocks appends the outermost sweeps in n. They are known by the type of their registry.
func sweepBlocks(blocks []*tree.Node, n *tree.Node, options Options) []*tree.Node {
	if n.IsAlias() {
		return blocks
	}
	if isSweep(n, options) {
		return append(blocks, n)
	}
	for _, item := range n.Items {
		if item.IsContainer() {
			blocks = sweepBlocks(blocks, item, options)
		}
	}
	return blocks
}

func isSweep(n *tree.Node, options Options) bool {
	marker := n.Marker()
	if marker == nil || expr.HasReference(marker.Text()) {
		return false
	}
	name, _ := marker.Registry()
	if kind := options.Set.Registry(name); kind == nil || !IsSweepRegistry(kind) {
		return false
	}
	entry := options.Set.EntryOf(n)
	if entry == nil {
		return !options.AllowUnknown // The name is then reported, and the values in the block are not.
	}
	return entry.New != nil || entry.AwaitsPlugin() // Any other declared component only shares the registry's name.
}

// IsSweepRegistry reports whether the components of r are sweeps.
func IsSweepRegistry(r *catalog.Registry) bool {
	return r.Type != nil && r.Type.Implements(reflect.TypeFor[registry.Sweep]())
}

// takeSweep returns the sweep of a composed config, which it takes over, or nil if the config has none.
func takeSweep(composed *compose.Composed, options Options) *sweep {
	if composed.Root == nil {
		return nil
	}
	blocks := sweepBlocks(nil, composed.Root, options)
	if len(blocks) == 0 || !composed.Clone().WithinLimits() {
		return nil
	}
	block := blocks[0]
	s := &sweep{options: options, base: composed, marker: block.Marker(), keys: map[string]tree.Origin{}}
	if block.Parent == nil {
		s.fail(s.marker, diag.BadBlock, "the top level cannot be a sweep").WithHint("put the sweep in a table of its own, such as [sweep]")
		return s
	}
	for _, other := range blocks[1:] {
		s.fail(other.Marker(), diag.BadBlock, "%s is a second sweep, but a config can have only one", other.Path()).
			WithHint(fmt.Sprintf("combine it with %s in one block, whose parts they are", block.Path())).
			WithRelated(s.marker, "the first sweep")
	}
	if len(blocks) == 1 {
		s.build(composed.Clone())
	}
	if s.object != nil {
		s.checkOverrides(options.Overrides)
	}
	if s.problems.HasErrors() {
		s.object = nil
	}
	block.Parent.Remove(block)
	return s
}

// keepIfItChooses keeps the config as its files have it, if the sweep sets the name of a group.
func (s *sweep) keepIfItChooses(files *compose.Composed) {
	isGroup := func(path string) bool {
		segments, _ := tree.ParsePath(path)
		return s.base.IsGroup(segments)
	}
	if s.object != nil && slices.ContainsFunc(s.object.Paths(), isGroup) {
		// Only a trial tells whether the choices and the overrides are at fault.
		s.files, s.base.Problems = files, files.Problems
	}
}

// startOf returns the config, without the sweep's block, from which a trial with some settings starts.
func (s *sweep) startOf(settings []compose.Setting) *compose.Composed {
	if s.files == nil {
		return s.base.Clone()
	}
	composed := s.files.Clone()
	composed.Apply(s.options.request(settings), s.options.preview())
	if block := composed.Root.Find(s.marker.Parent.Segments()); block != nil && isSweep(block, s.options) {
		block.Parent.Remove(block)
	}
	return composed
}

func (s *sweep) fail(n *tree.Node, code, format string, args ...any) *diag.Diagnostic {
	return s.problems.Add(diag.AtValue(n, code, format, args...))
}

// build makes the sweep's object from a scratch copy of the config. The block's own
// parameters, such as a number of trials, may refer to the rest of that config.
func (s *sweep) build(scratch *compose.Composed) {
	block := sweepBlocks(nil, scratch.Root, s.options)[0]
	s.setValuesAside(block, nil)
	scratch.Problems = nil
	scratch.Damage = nil
	resolved := resolve(scratch, s.options)
	if resolved.root == nil {
		s.problems = resolved.problems
		return
	}
	// Mistakes outside the block are left to the trials, whose values may mend them.
	prefix := block.Path() + "."
	inBlock := resolved.problems.Without(func(p *diag.Diagnostic) bool { return !strings.HasPrefix(p.Path, prefix) })
	binder := bind.Binder{Set: s.options.Set, AllowUnknown: s.options.AllowUnknown, Problems: inBlock}
	value := typed.New(s.options.Set).As(block, nil)
	binder.Check(&value)
	s.problems = append(binder.Problems, lint.Components(&binder, lint.Length{})...)
	s.adviseOnQuotes(scratch.Root, block)

	s.object, _ = binder.BlockOf(value.Block).Object.(registry.Sweep)
	awaited := awaitedIn(binder.Blocks, map[*bind.Block]bool{})
	switch {
	case s.problems.HasErrors():
	case s.object == nil && len(s.base.Damage) > 0: // The block may have lost a part.
	case s.object == nil && awaited != nil:
		s.fail(s.marker, diag.NeedsPlugin, "the sweep's trials cannot be found or checked, since %s is only declared", awaited.Name).
			WithHint(awaited.PluginHint())
	case s.object == nil && resolved.problems.HasErrors():
		s.problems = resolved.problems // A parameter refers to a faulty value.
	case s.object == nil:
		s.fail(s.marker, diag.BuildFailed, "the sweep has a part that is unknown, only declared or not pure, so its trials cannot be found")
	case s.object.Trials() < 1:
		s.fail(s.marker, diag.BadValue, "the sweep has no trials")
	}
}

// setValuesAside turns each value that is meant for a trial into an object, which the later stages do not look into.
func (s *sweep) setValuesAside(n *tree.Node, wanted *catalog.Type) {
	if _, seen := s.keys[n.Key]; !seen {
		s.keys[n.Key] = n.Origin
	}
	// Nothing tells which of an unknown block's parameters are such values, so all are taken to be.
	inUnknownBlock := n.Parent.Marker() != nil && s.options.Set.EntryOf(n.Parent) == nil && !n.IsMarker()
	if n.Kind == tree.Invalid {
		return // A syntax error has taken the value, and the block is at fault with it.
	}
	if inUnknownBlock || (wanted != nil && wanted.Target().IsVerbatim()) {
		written := *n
		n.Become(&tree.Node{Kind: tree.Object, Value: catalog.NewVerbatim(&written)})
		return
	}
	if entry := s.options.Set.EntryOf(n); entry != nil {
		wanted = entry.Params
	}
	for _, item := range n.Items {
		s.setValuesAside(item, wanted.Item(item))
	}
}

// straySweeps reports the sweeps that a resolved config still has. Passing over one would run a single config in silence.
func straySweeps(root *tree.Node, options Options) (problems diag.List) {
	for _, block := range sweepBlocks(nil, root, options) {
		if options.Set.EntryOf(block) != nil {
			problems.Add(diag.AtValue(block.Marker(), diag.BadBlock, "a sweep cannot be named by a reference, or be a value of another sweep"))
		}
	}
	return problems
}
