package registry

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/expr"
)

// RegisterFunction adds a function that configs can call in calc, to the default set or to the one given by [Into].
//
// The name is words joined by dots, such as "acme.scale". It has no version, so its results must never change.
// The fields of P are the arguments, with the same tags as a component's parameters. They may be numbers and
// components. A call gives them by name, as in acme.scale(x, width=512), or those that are not optional in order.
//
// The function must be pure: quick, and with no effect. It is given only blocks that are [Pure].
//
// The options that apply are [Into] and [Example], which takes a whole call. [Pure] changes nothing.
// RegisterFunction panics where [Register] would, and on [Deprecated], since lint does not warn of calls.
func RegisterFunction[P any, N int64 | float64](name, doc string, call func(P) (N, error), options ...Option) {
	entry := &catalog.Entry{Registry: catalog.Functions, Name: name, Doc: doc, Pure: true, Site: catalog.CallSite(), Returns: catalog.Float}
	if reflect.TypeFor[N]() == reflect.TypeFor[int64]() {
		entry.Returns = catalog.Int
	}
	if call != nil {
		entry.New = func(params any) (any, error) { return call(*params.(*P)) }
	}
	reg := registration{set: Default(), entry: entry}
	for _, option := range options {
		option.apply(&reg)
	}
	if err := reg.addFunction(reflect.TypeFor[P]()); err != nil {
		panic(fmt.Sprintf("registry: %s cannot register the function %q: %v", entry.Site.Package, name, err))
	}
}

func (r registration) addFunction(params reflect.Type) error {
	if r.deprecated {
		return errors.New("the option Deprecated is only for components")
	}
	if err := r.describe(params); err != nil {
		return err
	}
	if err := expr.CheckFunctionName(r.entry.Name); err != nil {
		return err
	}
	for _, field := range r.entry.Params.Fields {
		if kind := field.Type.Target().Kind; kind != catalog.Int && kind != catalog.Float && kind != catalog.Component {
			return fmt.Errorf("its argument %s is %s, but a function takes only numbers and blocks", field.Key, field.Type.Wanted())
		}
	}
	return r.set.catalog().AddFunction(r.entry)
}

// Functions describes the functions that s adds to calc, sorted by name. Their [Entry.Registry] is "calc".
func (s *Set) Functions() []Entry {
	entries := []Entry{}
	for _, function := range s.catalog().Functions() {
		entry := describe(function)
		entry.Returns = (&catalog.Type{Kind: function.Returns}).String()
		entries = append(entries, entry)
	}
	return entries
}
