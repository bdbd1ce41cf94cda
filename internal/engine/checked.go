package engine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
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
	// meaning returns what the whole config means. A faulty value in it means nothing.
	meaning func() *export.Value
}

// Check types the config and checks every block of it. It opens no data, unless the config came from [Checked.WithData].
func (c *Config) Check() *Checked {
	checked := newChecked(c, c.Typed())
	checked.binder.Check(&checked.tree.Root)
	return checked
}

func newChecked(c *Config, types *typed.Tree) *Checked {
	binder := &bind.Binder{Set: c.options.Set, AllowUnknown: c.options.AllowUnknown, Problems: slices.Clip(c.problems), Data: c.data}
	meaning := sync.OnceValue(func() *export.Value { return export.Of(types, c.Top, binder.PureObjects(types.Blocks)) })
	return &Checked{config: c, tree: types, binder: binder, meaning: meaning}
}

// Anew returns the config with no object built yet, for a caller that needs objects whose state is their own.
// The config has been checked, so only the blocks that the caller asks for are looked at again.
func (k *Checked) Anew() *Checked { return newChecked(k.config, k.tree) }

// Config returns the config that was checked.
func (k *Checked) Config() *Config { return k.config }

// Errors returns the mistakes that have been found so far.
func (k *Checked) Errors() diag.List { return k.config.errorsAmong(k.binder.Problems) }

// Err is [Checked.Errors] as an error, which is nil if there are none.
func (k *Checked) Err() error { return k.ErrorOf(k.Errors()...) }

// ErrorOf returns some mistakes of the config as an error, or nil if there are none.
func (k *Checked) ErrorOf(problems ...*diag.Diagnostic) error {
	return diag.Error(k.config.Top, problems...)
}

// Conceal returns an error of the objects at a key path, which the config has, without the values of their variables.
func (k *Checked) Conceal(path string, err error) error {
	n, _ := k.Find(path)
	if message := bind.NewConcealer(n).Message(err.Error()); message != err.Error() {
		return errors.New(message)
	}
	return err
}

// Fill fills what a pointer points to from the value at a key path, and returns the blocks that the value uses directly.
// If the config is at fault, it changes nothing, closes what it has built, and adds to [Checked.Errors].
func (k *Checked) Fill(path string, pointer any) ([]*bind.Block, error) {
	target, err := k.target(path, pointer)
	if err != nil {
		return nil, err
	}
	used := k.binder.Fill(target)
	return used, k.Err()
}

// Build returns the object at a key path, for a caller that asks for objects one at a time. A number serves where it may
// stand for a T. Each block is built once, whatever path leads to it. A failure spoils nothing that was built before.
func Build[T any](k *Checked, path string) (object T, err error) {
	target, err := k.target(path, &object)
	if err == nil {
		err = k.ErrorOf(k.config.errorsAmong(k.binder.FillMore(target))...)
	}
	return object, err
}

func (k *Checked) target(path string, pointer any) (bind.Target, error) {
	into := reflect.ValueOf(pointer)
	if into.Kind() != reflect.Pointer || into.IsNil() {
		return bind.Target{}, fmt.Errorf("config: resolving needs a pointer to what it is to fill, not a %T", pointer)
	}
	t, err := catalog.TypeOf(into.Type().Elem())
	if err != nil {
		return bind.Target{}, fmt.Errorf("config: cannot resolve into %s: %w", into.Type(), err)
	}
	n, problem := k.Find(path)
	if problem != nil {
		return bind.Target{}, k.ErrorOf(k.config.errorsAmong(append(slices.Clip(k.binder.Problems), problem))...)
	}
	if errs := NeedsFolder(n); errs != nil {
		return bind.Target{}, k.ErrorOf(errs...)
	}
	// The root of a config is shared with other programs, so it may have keys that the caller's struct lacks.
	isRoot := path == ""
	return bind.Target{From: k.tree.As(n, t), Into: into.Elem(), Type: t, Open: isRoot}, nil
}

// Find returns the node at a key path, which may be a default.
func (k *Checked) Find(path string) (*tree.Node, *diag.Diagnostic) {
	return k.config.find(k.tree, path)
}

// Has reports whether the config has a value at a key path. A default counts, and so does a faulty value.
func (k *Checked) Has(path string) bool {
	_, problem := k.Find(path)
	return problem == nil
}

// Blocks returns all the blocks that have been met, children before their parents.
func (k *Checked) Blocks() []*bind.Block { return k.binder.Blocks }

// segmentsOf returns the keys of a path at which a sound config has a value, or else the errors.
func (k *Checked) segmentsOf(path string) ([]string, error) {
	if err := k.Err(); err != nil {
		return nil, err
	}
	if _, problem := k.Find(path); problem != nil {
		return nil, k.ErrorOf(problem)
	}
	return tree.ParsePath(path)
}
