package declare

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// IsFunction reports whether an item of a top-level table declares a function of calc.
// Its key "returns" tells it from a component, since users may have a registry that is called calc.
func IsFunction(n *tree.Node) bool {
	return n.Parent.Key == catalog.Functions.Name && n.Kind == tree.Table && n.Get("returns") != nil
}

var resultKinds = map[string]catalog.Kind{"int": catalog.Int, "float": catalog.Float}

// function reads the declaration of a plugin's function, against which the arguments of a call are checked.
func (r *reader) function(n *tree.Node) {
	if !r.hasShape(n, functionShape) || r.isLinked(n, r.set.Function(n.Key)) {
		return
	}
	if err := expr.CheckFunctionName(n.Key); err != nil {
		r.fail(n, "%v", err)
	}
	if text(n, "plugin") == "" {
		r.fail(n, "a function needs the key plugin, since only a Go plugin can have its code")
	}
	result, isNumber := resultKinds[text(n, "returns")]
	if !isNumber {
		r.fail(n.Get("returns"), `it must be "int" or "float", but is %s`, n.Get("returns").Describe())
	}
	entry := r.entry(catalog.Functions, n)
	entry.Returns = result
	r.apply(n, func(set *catalog.Set) error { return set.AddFunction(entry) })
}
