package registry

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Sweep is an object that turns one config into many, which are its trials. Each trial is the config with
// some keys set, and without the sweep's block. A block is a sweep if the type of its registry has these
// methods, as that of package sweeps has. Its component must be [Pure].
//
// Each method depends on its argument alone, and is safe for concurrent use.
type Sweep interface {
	// Trials returns the number of trials, which is at least 1.
	Trials() int64
	// Paths returns every key path that some trial sets. The caller must not change the result.
	Paths() []string
	// Trial returns the values of trial n by key path, for n from 0 to Trials()-1. Its time must not grow with n.
	// The built-in sweeps panic for any other n. The caller must not change the result.
	Trial(n int64) map[string]Value
}

// Value is a parameter of a [Sweep] that takes any value, and keeps it as it is written. Its references
// are resolved, and its blocks are checked, only once it is set in a trial. It remembers the line
// and the folder of the file that wrote it. The zero Value is "${null}".
//
// Values cannot be compared with ==, or be the keys of a map. Compare their [Value.String].
type Value struct {
	_ [0]func()
	verbatim
}

// verbatim gives the embedded field an unexported name.
type verbatim = catalog.Verbatim

// ValueOf returns a value that a sweep has computed. A string may have references, as in a config.
func ValueOf[T bool | int | int64 | float64 | string](scalar T) Value {
	var value any = scalar
	if whole, isInt := value.(int); isInt {
		value = int64(whole)
	}
	return Value{verbatim: catalog.NewVerbatim(tree.NewScalar(value))}
}

// String returns the value as TOML on one line.
func (v Value) String() string { return catalog.NodeOf(v).Unresolved() }
