package registry

import (
	"iter"

	"github.com/regimen/regimen/internal/catalog/described"
)

// Walk yields an object, and then the components inside it, at any depth. It finds them among the
// parameters that each object tells through [Described], so it cannot see into an object without that method.
//
// An object comes before its components, which come in the order of the parameters, and within a map in the
// order of the keys. A component that is a pointer is yielded once, however many places share it.
// A nil component is not yielded.
func Walk(object any) iter.Seq[any] {
	return func(yield func(any) bool) {
		wantsMore := true
		described.Walk(object, func(part any) bool {
			wantsMore = wantsMore && yield(part)
			return wantsMore
		})
	}
}

// HasState reports whether an object, or any component that [Walk] finds inside it, is [Stateful].
func HasState(object any) bool {
	for part := range Walk(object) {
		if _, ok := part.(Stateful); ok {
			return true
		}
	}
	return false
}
