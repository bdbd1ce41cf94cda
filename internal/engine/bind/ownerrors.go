package bind

import (
	"errors"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file places the errors that a component's own code returns.

// validate runs the Validate method of the struct that the table n has filled, if it has one.
func (b *Binder) validate(n *tree.Node, t *catalog.Type, dst reflect.Value, sofar outcome) (result outcome) {
	validator, ok := dst.Addr().Interface().(interface{ Validate() error })
	if !ok {
		return built
	}
	for _, err := range split(guard(validator.Validate)) {
		// With nil in place of unbuilt blocks, only a complaint about a plain parameter can be trusted.
		field := fieldAtFault(t, err)
		aboutPlainParameter := field != nil && !field.Type.Leaf().Kind.MayHoldBlocks()
		if sofar == built || aboutPlainParameter {
			b.reportOwnError(n, t, err, diag.BadValue)
			result = faulty
		}
	}
	return result
}

// split returns the errors that were joined into err.
func split(err error) (errs []error) {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		errs = append(errs, split(part)...)
	}
	return errs
}

func fieldAtFault(t *catalog.Type, err error) *catalog.Field {
	if paramErr, ok := errors.AsType[*catalog.ParamError](err); ok {
		return t.Field(paramErr.Key)
	}
	return nil
}

// reportOwnErrors reports each of the errors that were joined into one.
func (b *Binder) reportOwnErrors(table *tree.Node, t *catalog.Type, joined error, code string) {
	for _, err := range split(joined) {
		b.reportOwnError(table, t, err, code)
	}
}

// reportOwnError reports an error at the parameter that it names, or else at the table with the given code.
func (b *Binder) reportOwnError(table *tree.Node, t *catalog.Type, err error, code string) {
	problem := b.Problems.Add(atTable(table, code, "%s", Conceal(err.Error(), table)))
	problem.Err = err
	isRoot := table.Parent == nil
	if !isRoot {
		problem.Under(table.Path())
	}
	field := fieldAtFault(t, err)
	if field == nil {
		return
	}
	problem.Code = diag.BadValue
	problem.Path = tree.JoinPath(table.Path(), field.Key)
	_, startsWithKey := err.(*catalog.ParamError) //nolint:errorlint // A wrapped one has other words before its key.
	if startsWithKey && !isRoot {
		problem.Lead = table.Path() + "."
	}
	if item := given(table, field.Key); item != nil {
		problem.Source = item.Origin.Source
		problem.Span = item.Origin.Whole()
		addProvenance(problem, item)
		return
	}
	problem.Incomplete = true
	if field.Default == nil {
		problem.Code = diag.MissingParameter
	}
}
