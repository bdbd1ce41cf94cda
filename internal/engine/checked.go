package engine

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Checked is a config that has been typed and checked, with the objects that pure constructors made of it.
type Checked struct {
	config *Config
	tree   *typed.Tree
	binder *bind.Binder
}

// Check types the config and checks every block of it. It opens no data, unless the config came from [Checked.WithData].
func (c *Config) Check() *Checked {
	checked := &Checked{config: c, tree: c.Typed()}
	checked.binder = &bind.Binder{Set: c.options.Set, AllowUnknown: c.options.AllowUnknown, Problems: slices.Clip(c.problems), Data: c.data}
	checked.binder.Check(&checked.tree.Root)
	return checked
}

// Errors returns the mistakes that have been found so far.
func (k *Checked) Errors() diag.List { return k.config.Errors(k.binder.Problems) }

// Build fills what each pointer points to from the value at its key path, and returns the blocks that
// those values use directly. If the config is at fault, it changes nothing and adds to [Checked.Errors].
// The error is for a pointer that no config could fill.
func (k *Checked) Build(pointers map[string]any) ([]*bind.Block, error) {
	targets := make([]bind.Target, 0, len(pointers))
	for _, path := range slices.Sorted(maps.Keys(pointers)) {
		pointer := reflect.ValueOf(pointers[path])
		if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
			return nil, fmt.Errorf("resolving needs a pointer to what it is to fill, not a %T", pointers[path])
		}
		t, err := catalog.TypeOf(pointer.Type().Elem())
		if err != nil {
			return nil, fmt.Errorf("cannot resolve into %s: %w", pointer.Type(), err)
		}
		target, problem := k.target(path, pointer.Elem(), t)
		if problem != nil {
			k.binder.Problems.Add(problem)
			continue
		}
		targets = append(targets, target)
	}
	return k.binder.Fill(targets...), nil
}

// BuildMore fills a variable of type t from the value at a key path, for a caller that asks for objects one
// at a time. All calls share their blocks. A failure returns its errors, and spoils nothing that was built before.
func (k *Checked) BuildMore(path string, into reflect.Value, t *catalog.Type) diag.List {
	target, problem := k.target(path, into, t)
	if problem != nil {
		return diag.List{problem}
	}
	return k.binder.FillMore(target)
}

func (k *Checked) target(path string, into reflect.Value, t *catalog.Type) (bind.Target, *diag.Problem) {
	n, problem := k.Find(path)
	if problem != nil {
		return bind.Target{}, problem
	}
	// The root of a config is shared with other programs, so it may have keys that the caller's struct lacks.
	isRoot := path == ""
	return bind.Target{From: k.tree.As(n, t), Into: into, Type: t, Open: isRoot}, nil
}

// Find returns the node at a key path, which may be a default.
func (k *Checked) Find(path string) (*tree.Node, *diag.Problem) { return k.config.find(k.tree, path) }

// Meaning returns what the value at a key path means, to be printed, hashed or compared; or else the config's errors.
func (k *Checked) Meaning(path string) (*export.Value, diag.List) {
	if errs := k.Errors(); len(errs) > 0 {
		return nil, errs
	}
	if _, problem := k.config.find(k.tree, path); problem != nil {
		return nil, diag.List{problem}
	}
	value := k.meaning()
	segments, _ := tree.ParsePath(path) // It has been found.
	for _, segment := range segments {
		value = value.Get(segment)
	}
	return value, nil
}

// meaning returns what the whole config means. A faulty value in it means nothing.
func (k *Checked) meaning() *export.Value {
	return export.Of(k.tree, k.config.Top, k.binder.PureObjects(k.tree.Blocks))
}

// Blocks returns all the blocks that have been met, children before their parents.
func (k *Checked) Blocks() []*bind.Block { return k.binder.Blocks }

// Filled returns the text of the top file with its missing defaults added, or else the config's errors.
func (k *Checked) Filled() (string, diag.List) {
	if errs := k.Errors().Without(k.config.forgives); len(errs) > 0 {
		return "", errs
	}
	if lint.IsPartial(k.config.Top) {
		// A default that was written into a part would beat the value of the base that it is combined with.
		return k.config.Top.Text, nil
	}
	return export.Fill(k.config.Top, &k.tree.Root), nil
}
