package declare

import (
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file compares declarations with the plugins that this binary has.

// isLinked reports whether n declares something of a plugin that this binary has, and so must not be added.
// It reports where the two differ. Known is the entry that has the name of n, or nil.
func (r *reader) isLinked(n *tree.Node, known *catalog.Entry) bool {
	plugin := text(n, "plugin")
	switch {
	case !r.mayDescribePlugins:
		return false
	case known != nil && isOfLinkedPlugin(known):
		r.compare(n, newWriter(r.set).entry(known))
		return true
	case plugin != "" && r.hasPlugin(plugin):
		r.reportStale(n, "it is declared, but "+wording.Printable(plugin)+" does not register it")
		return true
	}
	return false
}

func isOfLinkedPlugin(entry *catalog.Entry) bool { return entry.New != nil && entry.Site.Plugin != "" }

func (r *reader) hasPlugin(plugin string) bool {
	return slices.ContainsFunc(slices.Concat(r.set.Entries(), r.set.Functions()), func(entry *catalog.Entry) bool {
		return isOfLinkedPlugin(entry) && entry.Site.Plugin == plugin
	})
}

// remarks are the keys of a description that change no check. They may differ, so that a better doc stops nobody's work.
var remarks = []string{"doc", "example", "plugin"}

// compare reports where a description in a file differs from the actual one.
func (r *reader) compare(declared, actual *tree.Node) {
	for _, key := range keysOfBoth(declared, actual) {
		ours, theirs := declared.Get(key), actual.Get(key)
		switch {
		case slices.Contains(remarks, key):
		case key == "params" && (ours == nil || ours.Kind == tree.Table):
			r.compareParams(declared, ours, theirs)
		case key == "values" && ours != nil && ours.Kind == tree.Table && theirs != nil:
			r.compare(ours, theirs)
		case ours == nil:
			r.reportStale(declared, "the plugin has "+setting(theirs)+", which is not declared")
		case theirs == nil && ours.Value == false: // That is what an absent switch means.
		case theirs == nil:
			r.reportStale(ours, setting(ours)+" is declared, which the plugin does not have")
		case !isSame(ours, theirs):
			r.reportStale(ours, setting(ours)+" is declared, but the plugin has "+setting(theirs))
		}
	}
}

// compareParams compares two tables of parameters, either of which may be absent. Owner is the description that has the first.
func (r *reader) compareParams(owner, declared, actual *tree.Node) {
	for _, param := range items(declared) {
		switch {
		case actual == nil || actual.Get(param.Key) == nil:
			r.reportStale(param, "the plugin has no such parameter")
		case r.is(param, tree.Table):
			r.compare(param, actual.Get(param.Key))
		}
	}
	for _, param := range items(actual) {
		if declared == nil || declared.Get(param.Key) == nil {
			r.reportStale(owner, "the plugin has the parameter "+tree.FormatKey(param.Key)+", which is not declared")
		}
	}
}

func keysOfBoth(a, b *tree.Node) []string {
	keys := slices.Concat(a.Keys(), b.Keys())
	slices.Sort(keys)
	return slices.Compact(keys)
}

// isSame reports whether two values mean the same. The order of keys does not count, and 1 is 1.0.
func isSame(a, b *tree.Node) bool {
	switch {
	case b == nil:
		return false
	case a.Kind == tree.Int && b.Kind == tree.Float, a.Kind == tree.Float && b.Kind == tree.Int:
		return tree.AsFloat(a.Value) == tree.AsFloat(b.Value)
	case a.Kind != b.Kind || len(a.Items) != len(b.Items):
		return false
	case a.Kind == tree.Array:
		return slices.EqualFunc(a.Items, b.Items, isSame)
	case a.Kind == tree.Table:
		return !slices.ContainsFunc(a.Items, func(item *tree.Node) bool { return !isSame(item, b.Get(item.Key)) })
	}
	return a.Unresolved() == b.Unresolved()
}

func setting(n *tree.Node) string {
	return tree.FormatKey(n.Key) + " = " + wording.Shorten(n.Unresolved())
}

func (r *reader) reportStale(n *tree.Node, difference string) {
	r.fail(n, "the declaration no longer matches this binary: %s", difference).
		WithHint("either may be stale: if the file is newer, rebuild the binary with `regimen build`; " +
			"if the binary is newer, renew the file with its `list --format components`")
}
