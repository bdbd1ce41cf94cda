package registry

import (
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
)

// Registry is a kind of component, whose members are all a T. It is only a key: entries live in a [Set].
type Registry[T any] struct{ info *catalog.Registry }

// New returns a registry whose blocks say "@name" = "...". Call it before registering
// a component that has a T among its parameters. It panics on a malformed name.
// A built-in registry of the same name gives way, with all its components.
func New[T any](name, doc string, options ...KindOption) *Registry[T] {
	info := &catalog.Registry{Name: name, Doc: doc, Type: reflect.TypeFor[T](), Site: catalog.CallSite()}
	if err := catalog.CheckRegistryName(name); err != nil {
		panic(fmt.Sprintf("registry: %s: %v", info.Site, err))
	}
	for _, option := range options {
		option.apply(info)
	}
	catalog.Announce(info)
	return &Registry[T]{info}
}

// A KindOption adjusts what [New] makes.
type KindOption struct{ apply func(*catalog.Registry) }

// Shorthand lets a number stand for a block: that of the entry name, with the number as its parameter key.
func Shorthand(name, key string) KindOption {
	return KindOption{func(r *catalog.Registry) { r.ShorthandName, r.ShorthandKey = name, key }}
}

// Name returns the registry's name, without the "@".
func (r *Registry[T]) Name() string { return r.info.Name }

// Build builds the entry that set has under name. The params are checked and
// defaulted as a block's are, and may hold built components and nested blocks.
// The set is [Default], unless the program keeps its own.
func (r *Registry[T]) Build(set *Set, name string, params map[string]any) (T, error) {
	entry, err := set.lookup(r.info.Name, name)
	if err != nil {
		var none T
		return none, err
	}
	return build[T](set, entry, params)
}

func build[T any](set *Set, entry *catalog.Entry, params any) (T, error) {
	object, err := bind.Build(set.catalog(), entry, params)
	built, ok := object.(T)
	if err == nil && !ok {
		err = fmt.Errorf("%s builds a %T, not a %s", entry.FullName(), object, reflect.TypeFor[T]())
	}
	return built, err
}
