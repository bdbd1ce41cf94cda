package bind

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file places the errors that a component's own code returns.

// validate runs the Validate method of the struct that the table n has filled, if it has one.
func (b *Binder) validate(n *tree.Node, t *catalog.Type, dst reflect.Value, sofar outcome) outcome {
	validator, ok := dst.Addr().Interface().(interface{ Validate() error })
	if !ok {
		return built
	}
	errs := slices.DeleteFunc(split(guard(validator.Validate)), needsData)
	if sofar != built {
		// With nil in place of unbuilt blocks, only a complaint about a plain parameter can be trusted.
		errs = slices.DeleteFunc(errs, func(err error) bool {
			field, _ := fieldAtFault(t, err)
			return field == nil || field.Type.Leaf().Kind.MayHoldBlocks()
		})
	}
	if len(errs) == 0 {
		return built
	}
	b.reportOwnErrors(n, t, errs, diag.BadValue)
	return faulty
}

// split returns the errors that were joined into err. An error that wraps several and has words of its own stays whole.
func split(err error) (errs []error) {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || !onlyJoins(err, joined.Unwrap()) {
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		errs = append(errs, split(part)...)
	}
	return errs
}

// onlyJoins reports whether an error says no more than its parts, so that showing them alone loses nothing.
func onlyJoins(err error, parts []error) bool {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = fmt.Sprint(part)
	}
	whole := err.Error()
	return len(parts) > 0 && (whole == strings.Join(texts, "\n") || whole == strings.Join(texts, "; "))
}

// fieldAtFault returns the parameter that an error names, or nil, and the key path that it names in it.
func fieldAtFault(t *catalog.Type, err error) (*catalog.Field, []string) {
	if paramErr, ok := errors.AsType[*catalog.ParamError](err); ok {
		return t.FieldOn(paramErr.Key)
	}
	return nil, nil
}

// reportOwnErrors reports each error at the parameter that it names, or else at the table with the given code.
func (b *Binder) reportOwnErrors(table *tree.Node, t *catalog.Type, errs []error, code string) {
	concealer := NewConcealer(table)
	for _, err := range errs {
		problem := b.Problems.Add(atTable(table, code, "%s", concealer.Message(err.Error())))
		problem.Err = err
		problem.Incomplete = errors.Is(err, catalog.ErrIncomplete)
		place(problem, table, t)
	}
}

// place moves the problem of a component's own error to the parameter that it names, if it names one.
func place(problem *diag.Diagnostic, table *tree.Node, t *catalog.Type) {
	isRoot := table.Parent == nil
	if !isRoot {
		problem.Under(table.Path())
	}
	field, path := fieldAtFault(t, problem.Err)
	if field == nil {
		return
	}
	problem.Code = diag.BadValue
	problem.Path = table.Path()
	for _, segment := range path {
		problem.Path = tree.JoinPath(problem.Path, segment)
	}
	_, startsWithKey := problem.Err.(*catalog.ParamError) //nolint:errorlint // A wrapped one has other words before its key.
	if startsWithKey && !isRoot {
		problem.Lead = table.Path() + "."
	}
	if item := given(table, field.Key); item != nil {
		item, left := item.Follow(path[1:])
		if paramErr, ok := errors.AsType[*catalog.ParamError](problem.Err); ok && len(left) == 0 {
			problem.Fix = mend.UnknownKey(item, paramErr.Known)
		}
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
