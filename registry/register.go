package registry

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// Component is how Go code builds a registered component: a T, from the parameters P.
type Component[P, T any] struct {
	entry *catalog.Entry
	set   *Set
}

// Register adds a component to the default set, or to the one given by [Into].
//
// The name ends in a version, as in "acme.cosine.v1", and is a contract: other
// behaviour, parameters or defaults get another version. Register panics on a
// malformed name, a bad tag or default, or a name that another plugin has taken.
// A built-in of the same name gives way.
func Register[P, T any](r *Registry[T], name, doc string, construct func(P) (T, error), options ...Option) *Component[P, T] {
	reg := registration{set: Default(), entry: &catalog.Entry{Registry: r.info, Name: name, Doc: doc, Site: catalog.CallSite()}}
	if construct != nil {
		reg.entry.New = func(params any) (any, error) { return construct(*params.(*P)) }
	}
	for _, option := range options {
		option.apply(&reg)
	}
	if err := reg.add(reflect.TypeFor[P]()); err != nil {
		panic(fmt.Sprintf("registry: %s cannot register %q: %v", reg.entry.Site.Package, name, err))
	}
	return &Component[P, T]{reg.entry, reg.set}
}

type registration struct {
	entry      *catalog.Entry
	set        *Set
	deprecated bool
}

func (r registration) add(params reflect.Type) error {
	if err := catalog.CheckEntryName(r.entry.Name); err != nil {
		return err
	}
	if err := r.describe(params); err != nil {
		return err
	}
	kind := r.entry.Registry
	if !kind.Site.IsBuiltIn() && kind.ShorthandName == r.entry.Name && r.entry.Params.Field(kind.ShorthandKey) == nil {
		return fmt.Errorf("it lacks the parameter %s that the registry's shorthand sets", kind.ShorthandKey)
	}
	if _, problem := tomlread.Document(&tree.Source{Text: r.entry.Example}); problem != nil {
		return fmt.Errorf("its example is not TOML: %s", problem.Message)
	}
	return r.set.catalog().Add(r.entry)
}

// describe gives the entry its parameters, and checks what components and functions have in common.
func (r registration) describe(params reflect.Type) (err error) {
	switch {
	case r.entry.New == nil:
		return errors.New("its constructor is nil")
	case r.set == nil:
		return errors.New("the set given to Into is nil")
	case r.deprecated && r.entry.ReplacedBy == "":
		return errors.New("it is deprecated, but names no replacement")
	}
	r.entry.Params, err = catalog.TypeOf(params)
	if err != nil {
		return err
	}
	if r.entry.Params.Kind != catalog.Struct {
		return errors.New("its parameters must be a struct")
	}
	return bind.CheckDefaults(r.set.catalog(), r.entry.Params)
}

// An Option adjusts what [Register] does.
type Option struct{ apply func(*registration) }

// Pure says that the constructor is quick and touches nothing outside itself,
// so that lint may run it. Only a pure component's [Linter] is consulted.
func Pure() Option { return Option{func(r *registration) { r.entry.Pure = true }} }

// Deprecated makes lint warn of the component, and recommend the replacement, which must be named. It still builds.
func Deprecated(replacement string) Option {
	return Option{func(r *registration) {
		r.deprecated = true
		r.entry.ReplacedBy = replacement
	}}
}

// Example gives typical values of the required parameters, as lines of TOML, for the block that `describe` offers.
func Example(toml string) Option { return Option{func(r *registration) { r.entry.Example = toml }} }

// Into registers the component in set, and not in the default one.
func Into(set *Set) Option { return Option{func(r *registration) { r.set = set }} }

// Name returns the component's versioned name.
func (c *Component[P, T]) Name() string { return c.entry.Name }

// Defaults returns parameters that have their defaults, and are otherwise zero.
func (c *Component[P, T]) Defaults() P {
	var params P
	bind.SetDefaults(c.set.catalog(), c.entry.Params, reflect.ValueOf(&params).Elem())
	return params
}

// New validates params and builds the component. A zero in params is a zero, not a default: start from [Component.Defaults].
func (c *Component[P, T]) New(params P) (T, error) { return build[T](c.set, c.entry, params) }

// ParamErrorf returns an error about the parameter with the given key, for a constructor
// or a Validate method. Its diagnostic points at that key, and reads "KEY: MESSAGE".
// The key may be a path into a parameter, such as "changes.1".
func ParamErrorf(key, format string, args ...any) error {
	return &catalog.ParamError{Key: key, Err: fmt.Errorf(format, args...)}
}

// UnknownKeyErrorf is [ParamErrorf] for a key that must be one of the known ones, such as a key of a map that
// names something else in the block. If the last key of the path is like a known one, the error suggests
// that one, and its diagnostic has the fix.
func UnknownKeyErrorf(path string, known []string, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if keys, _ := tree.ParsePath(path); len(keys) > 0 {
		if meant, ok := suggest.Nearest(keys[len(keys)-1], known); ok {
			err = fmt.Errorf("%w; did you mean %s?", err, wording.Brief(meant))
		}
	}
	return &catalog.ParamError{Key: path, Err: err, Known: known}
}

// ErrIncomplete marks the error of a constructor or a function as being about something absent, which a
// config that extends this one may supply. Lint forgives an error that wraps it in a base or a partial file.
var ErrIncomplete = catalog.ErrIncomplete
