package compose

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Setting is a value that a trial of a sweep gives a key.
type Setting struct {
	// Path is the key path as the sweep spells it, and Segments are its parts.
	Path     string
	Segments []string
	// PathOrigin is where the sweep names the path.
	PathOrigin tree.Origin
	// Value has an origin, and is never changed.
	Value *tree.Node
}

// Set applies settings to the tree as it would overrides, in order. It passes over the choices of parts.
func (c *Composed) Set(settings []Setting, defaults *typed.Preview) {
	c.nextOrder() // The settings count as a source, since they can take the tree past a limit.
	o := overrider{loader: loader{Composed: c}, defaults: defaults}
	for _, setting := range settings {
		if !c.Chooses(setting) {
			o.set(setting)
		}
	}
}

func (o *overrider) set(s Setting) {
	if o.postpone(s.Segments, func(o *overrider) { o.set(s) }) {
		return
	}
	target, found := o.find(Assignment{Path: s.Segments, inSweep: true}, s.PathOrigin)
	if !found {
		return
	}
	problem := s.checkKeysAreKept(target.node)
	isText := s.Value.Kind == tree.String && !isReference(s.Value)
	if isText && !target.hasType() && o.replacedKind(target) == tree.Table {
		origin := s.Value.Origin
		problem = diag.In(origin.Source, origin.Value, diag.BadOverride, "is a table, and cannot become the text %s", s.Value.Describe())
		problem.About(tree.FormatPath(s.Segments)).WithHint(`to swap in a file, write the value as { "@extends" = "FILE.toml" }`)
	}
	if problem != nil {
		o.Problems.Add(problem).Path = tree.FormatPath(s.Segments)
		return
	}
	target.set(s.Value.Clone())
}

// checkKeysAreKept refuses a plain table that would drop keys of the table that it replaces.
// That is what TOML makes of model.width = 768, where "model.width" = 768 was meant.
func (s Setting) checkKeysAreKept(old *tree.Node) *diag.Diagnostic {
	dropped := droppedKeys(old, s.Value)
	if len(dropped) == 0 {
		return nil
	}
	origin := s.Value.Origin
	problem := diag.In(origin.Source, origin.Whole(), diag.BadOverride, "is replaced by a table that drops %s", wording.List(dropped, "and"))
	problem.About(tree.FormatPath(s.Segments))
	problem.Hint = `to replace the table on purpose, add "@extends" = { only = [] } to the value`
	meant := slices.Clone(s.Segments)
	for n := s.Value; isPlainTable(n) && len(n.Items) > 0; n = n.Items[0] {
		meant = append(meant, n.Items[0].Key)
	}
	if len(meant) > len(s.Segments) {
		problem.Hint = fmt.Sprintf("to set one key, quote its whole path: %s; %s", wording.Quote(tree.FormatPath(meant)), problem.Hint)
	}
	return problem
}

// droppedKeys returns the paths, at any depth, that old has and that a plain table in its place would lack.
func droppedKeys(old, value *tree.Node) (paths []string) {
	if old.Kind != tree.Table || old.IsDefault || !isPlainTable(value) {
		return nil
	}
	for _, item := range old.Items {
		if kept := value.Get(item.Key); kept != nil {
			paths = append(paths, droppedKeys(item, kept)...)
		} else {
			paths = append(paths, item.Path())
		}
	}
	return paths
}

// isPlainTable reports whether n is a table that was written with no "@" key.
func isPlainTable(n *tree.Node) bool { return n.Kind == tree.Table && n.Marker() == nil && !n.Extends }
