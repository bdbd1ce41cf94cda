package catalog

import (
	"reflect"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Verbatim is a value as a config wrote it, with its references unresolved.
//
// registry.Value embeds it. Its methods are unexported so that Value shows users none of
// them, while [NodeOf] and [SetVerbatim] can still reach into a Value without importing registry.
type Verbatim struct{ node *tree.Node }

// VerbatimHolder is a [Verbatim], or a struct that embeds one.
type VerbatimHolder interface{ held() Verbatim }

func (v Verbatim) held() Verbatim       { return v }
func (v *Verbatim) hold(other Verbatim) { *v = other }

// NewVerbatim returns the value that n holds. Nothing may change n afterwards.
func NewVerbatim(n *tree.Node) Verbatim { return Verbatim{n} }

// NodeOf returns a holder's value, which the caller must not change. That of a zero holder is a null.
func NodeOf(holder VerbatimHolder) *tree.Node {
	n := holder.held().node
	if n == nil {
		return &tree.Node{Kind: tree.String, Value: "${null}"}
	}
	return n
}

// SetVerbatim gives a holder's value to dst, which is addressable and of a type that [Type.IsVerbatim].
func SetVerbatim(dst reflect.Value, holder VerbatimHolder) {
	dst.Addr().Interface().(interface{ hold(Verbatim) }).hold(holder.held())
}

// IsVerbatim reports whether t takes any value, and keeps it as it is written.
func (t *Type) IsVerbatim() bool { return t.Kind == Any && t.Go != nil && isVerbatim(t.Go) }

// isVerbatim looks only at the struct's own fields, since a user's struct that embeds a registry.Value is a table.
func isVerbatim(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for field := range t.Fields() {
		if field.Anonymous && field.Type == reflect.TypeFor[Verbatim]() {
			return true
		}
	}
	return false
}
