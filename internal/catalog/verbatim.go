package catalog

import (
	"reflect"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Verbatim is what registry.Value is made of: a value as a config wrote it, with its references unresolved.
type Verbatim struct{ node *tree.Node }

// NewVerbatim returns the value that n holds. Nothing may change n afterwards.
func NewVerbatim(n *tree.Node) Verbatim { return Verbatim{n} }

// Node returns the value, which the caller must not change. The zero value is a null.
func (v Verbatim) Node() *tree.Node {
	if v.node == nil {
		return &tree.Node{Kind: tree.String, Value: "${null}"}
	}
	return v.node
}

// IsVerbatim reports whether t takes any value, and keeps it as it is written.
func (t *Type) IsVerbatim() bool { return t.Kind == Any && t.Go != nil && isVerbatim(t.Go) }

func isVerbatim(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[Verbatim]())
}
