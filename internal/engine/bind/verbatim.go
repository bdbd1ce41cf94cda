package bind

import (
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// verbatim stores n in a parameter that keeps its value as it is written.
func verbatim(n *tree.Node, dst reflect.Value) outcome {
	holder, isHeld := n.Value.(catalog.VerbatimHolder)
	if !isHeld {
		holder = catalog.NewVerbatim(unresolved(n))
	}
	catalog.SetVerbatim(dst, holder)
	return built
}

// unresolved returns a copy of n that has its references back, and lacks the defaults that were placed in it.
// A value has been resolved if it reached the parameter through a reference, as the items of "${rates}" do.
func unresolved(n *tree.Node) *tree.Node {
	written := &tree.Node{Key: n.Key, Kind: n.Kind, Form: n.Form, Value: n.Value, Origin: n.Origin, Extends: n.Extends}
	if n.Ref != nil {
		written.Kind = tree.String
		written.Value = n.Ref.Written
		return written
	}
	for _, item := range n.Items {
		if !item.IsDefault {
			written.Add(unresolved(item))
		}
	}
	return written
}
