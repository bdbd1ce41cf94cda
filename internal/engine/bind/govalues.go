package bind

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Build builds an entry from Go values: its parameter struct, or a map with string keys.
// They go through the same checks as a config's.
func Build(set *catalog.Set, entry *catalog.Entry, params any) (any, error) {
	n := fromGo(reflect.ValueOf(params), entry.Params, 0)
	n.Kind = tree.Table
	n.Add(&tree.Node{Kind: tree.String, Key: "@" + entry.Registry.Name, Value: entry.Name})
	b := &Binder{Set: set, building: true, Data: &Data{Context: context.Background()}}
	block := b.block(typed.New(set).BlockOf(entry, n))
	if block.Object == nil {
		b.abandon()
	}
	if err := asError(b.Problems); err != nil {
		return nil, fmt.Errorf("%s: %w", entry.Name, err)
	}
	if block.Object == nil {
		return nil, fmt.Errorf("%s is declared, and this program has no code that builds it", entry.Name)
	}
	return block.Object, nil
}

func asError(problems diag.List) error {
	var errs []error
	for _, p := range problems {
		switch {
		case p.Warning:
		case p.Err != nil:
			errs = append(errs, p.Err)
		case p.Hint != "":
			errs = append(errs, fmt.Errorf("%s (%s)", p.Text(), p.Hint))
		default:
			errs = append(errs, errors.New(p.Text()))
		}
	}
	return errors.Join(errs...)
}

// SetDefaults gives the fields of dst, a struct of type t, their defaults.
func SetDefaults(set *catalog.Set, t *catalog.Type, dst reflect.Value) {
	b := &Binder{Set: set, building: true}
	defaults := typed.New(set)
	for _, field := range t.Fields {
		into := dst.FieldByIndex(field.Index)
		switch {
		case field.Default != nil:
			value := defaults.Default(field)
			b.value(&value, slotOf(field), into)
		case field.Type.Kind == catalog.Struct:
			SetDefaults(set, field.Type, into)
		}
	}
}

// CheckDefaults returns an error if a default anywhere in t breaks its own type or rules.
func CheckDefaults(set *catalog.Set, t *catalog.Type) error {
	// Packages register in any order, so a default may name a component that is still to come.
	// A default path starts at the folder of a config, of which there is none yet.
	b := &Binder{Set: set, AllowUnknown: true, ignoresFiles: true}
	b.checkDefaults(typed.New(set), t.Leaf(), map[*catalog.Type]bool{})
	if err := asError(b.Problems); err != nil {
		return fmt.Errorf("bad default: %w", err)
	}
	return nil
}

func (b *Binder) checkDefaults(defaults *typed.Tree, t *catalog.Type, seen map[*catalog.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	for _, field := range t.Fields {
		leaf := field.Type.Leaf()
		_, shorthand := b.Set.Shorthand(leaf)
		// A number cannot be judged before the component that it stands for is registered.
		tooEarly := leaf.Kind == catalog.Component && shorthand == nil
		if field.Default != nil && !tooEarly {
			value := defaults.Default(field)
			b.value(&value, slotOf(field), reflect.New(field.Type.Go).Elem())
		}
		b.checkDefaults(defaults, leaf, seen)
	}
}
