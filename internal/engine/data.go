package engine

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// A config is first resolved with its data unread, and a value that needs the data is left as an invalid node that
// awaits it. Lint and fingerprints stop there. For everything else, the config is resolved once more with the data.

// WithData returns the config with its data read, and with what the program gives to the blocks at some key paths.
// A value that needs what is not given still awaits it. A config that has mistakes reads nothing.
func (k *Checked) WithData(ctx context.Context, given map[string]any) *Checked {
	if len(k.Errors()) > 0 || !k.AwaitsData() && len(given) == 0 {
		return k
	}
	unread := k.config.WithoutData()
	config := *unread
	data := &bind.Data{Context: ctx, Given: given, AwaitsVariables: unread.data.AwaitsVariables}
	if unread.unresolved != nil {
		config = *resolveWith(data, unread.unresolved.Clone(), unread.options)
		config.trial = unread.trial
	}
	config.data = data
	config.withoutData = unread
	config.problems = slices.Concat(config.problems, k.checkGiven(given))
	return config.Check()
}

// checkGiven returns an error for each key path whose block receives nothing.
func (k *Checked) checkGiven(given map[string]any) (problems diag.List) {
	receivers := k.Receivers()
	pathOf := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(given)) {
		n, problem := k.Find(path)
		switch {
		case problem != nil:
			problem.Message = "cannot give sizes: " + problem.Message
			problem.Incomplete = false
			problems.Add(problem)
		case !slices.Contains(receivers, n.Def().Path()):
			problems.Add(diag.AtKey(n, diag.BadValue, "takes no sizes from the program")).About(n.Label()).
				WithHint(`a block that does is { "@datasets" = "given.v1" }`)
		case pathOf[n.Def().Path()] != "":
			problems.Add(diag.AtKey(n, diag.BadValue, "is given sizes twice, also as %s", pathOf[n.Def().Path()])).About(n.Label())
		default:
			pathOf[n.Def().Path()] = path
		}
	}
	return problems
}

// Receivers returns the key paths of the blocks that stand for data which the program has.
func (k *Checked) Receivers() (paths []string) {
	for _, block := range k.binder.Blocks {
		if _, ok := block.Object.(catalog.Receiver); ok {
			paths = append(paths, block.Node.Path())
		}
	}
	return paths
}

// AwaitsData reports whether any block needs data that has not been read or given.
func (k *Checked) AwaitsData() bool { return k.config.data.IsAwaited() }

// HasData reports whether the config is a result of [Checked.WithData].
func (c *Config) HasData() bool { return c.withoutData != nil }

// WithoutData returns the config as it was before its data was read.
func (c *Config) WithoutData() *Config {
	if c.HasData() {
		return c.withoutData
	}
	return c
}

// mayReadData reports whether n has a block that could be a [catalog.DataReader]. Only then is a tree worth copying.
func mayReadData(n *tree.Node, set *catalog.Set) bool {
	if marker := n.Marker(); marker != nil {
		name, _ := marker.Registry()
		kind := set.Registry(name)
		if kind != nil && kind.Type != nil && kind.Type.Implements(reflect.TypeFor[catalog.DataReader]()) {
			return true
		}
	}
	// A block may also be the default of a reference, which is still text.
	isInText := expr.HasReference(n.Text()) && slices.Contains([]byte(n.Text()), '@')
	return isInText || slices.ContainsFunc(n.Items, func(item *tree.Node) bool { return mayReadData(item, set) })
}

// remembering returns a lookup that repeats its first answer for each variable, so that resolving twice gives one config.
func remembering(lookup func(string) (string, bool)) func(string) (string, bool) {
	var answers sync.Map
	return func(name string) (string, bool) {
		answer, _ := answers.LoadOrStore(name, sync.OnceValues(func() (string, bool) { return lookup(name) }))
		return answer.(func() (string, bool))()
	}
}
