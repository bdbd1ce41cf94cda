package bind

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// given returns the value that a table has for key. A null counts as none.
func given(table *tree.Node, key string) *tree.Node {
	if n := table.Get(key); n != nil && n.Kind != tree.Null {
		return n
	}
	return nil
}

// fields binds a table to a struct: a block's parameters, or the caller's own.
func (b *Binder) fields(n *tree.Node, t *catalog.Type, open bool, dst reflect.Value) outcome {
	misspelt, result := b.unknownKeys(n, t, open || t.Open)
	sound := make([]*tree.Node, len(t.Fields))
	for i, f := range t.Fields {
		field := dst.FieldByIndex(f.Index)
		item := given(n, f.Key)
		if item == nil && slices.Contains(misspelt, f.Key) {
			continue
		}
		if item == nil {
			item = f.StandIn(n)
		}
		switch {
		case item != nil:
			got := b.value(item, slot{f.Type, f.Rules, f.Open}, field)
			if result = max(result, got); got == built {
				sound[i] = item
			}
		case f.Optional:
			field.SetZero()
		default:
			b.reportMissing(n, f)
			result = faulty
		}
	}
	if result = max(result, b.compareSiblings(t, sound, dst)); result == faulty {
		return faulty
	}
	return max(result, b.validate(n, t, dst, result))
}

// unknownKeys returns the parameters that unknown keys seem to mean, so that those are not also reported missing.
func (b *Binder) unknownKeys(n *tree.Node, t *catalog.Type, open bool) (misspelt []string, result outcome) {
	for _, item := range n.Items {
		if item.IsMarker() || t.Field(item.Key) != nil {
			continue
		}
		if open {
			continue // Its blocks are checked with the rest of the config, and are not needed.
		}
		b.Check(item)
		result = faulty
		message := fmt.Sprintf("%s is not a known key", item.Path())
		if marker := n.Marker(); marker != nil {
			message = fmt.Sprintf("%s is not a parameter of %s", item.Path(), marker.Describe())
		}
		problem := b.Problems.Add(diag.AtKey(item, diag.UnknownParameter, "%s", message))
		unset := slices.DeleteFunc(t.Keys(), func(key string) bool { return given(n, key) != nil })
		nearest, ok := suggest.Nearest(item.Key, unset)
		if !ok {
			problem.Hint = cmp.Or(suggest.Hint(item.Key, t.Keys()), "the keys here are "+cmp.Or(wording.List(t.Keys(), "and"), "none"))
			continue
		}
		problem.Hint = fmt.Sprintf("did you mean %s?", nearest)
		misspelt = append(misspelt, nearest)
	}
	return misspelt, result
}

// atTable returns an error at a block's "@" key, or at the key of a plain table.
func atTable(n *tree.Node, code, format string, args ...any) *diag.Problem {
	problem := diag.AtKey(n, code, format, args...)
	if marker := n.Marker(); marker != nil {
		problem.Source, problem.Span = marker.Origin.Source, tree.Span{Start: marker.Origin.Key.Start, End: marker.Origin.Value.End}
	}
	return problem
}

func (b *Binder) reportMissing(n *tree.Node, f *catalog.Field) {
	path := tree.JoinPath(n.Path(), f.Key)
	problem := b.Problems.Add(atTable(n, diag.MissingParameter, "%s is missing", path))
	if marker := n.Marker(); marker != nil {
		problem.Message += fmt.Sprintf(", and %s needs it", marker.Describe())
	}
	problem.Path, problem.Incomplete = path, true
	if problem.Hint = fmt.Sprintf("%s is %s", f.Key, f.Type.Wanted()); f.Doc != "" {
		problem.Hint += ". " + f.Doc
	}
}

// compareSiblings runs the rules between two fields, where both have passed their own.
func (b *Binder) compareSiblings(t *catalog.Type, sound []*tree.Node, dst reflect.Value) (result outcome) {
	value := func(i int) any { return reflect.Indirect(dst.FieldByIndex(t.Fields[i].Index)).Interface() }
	for i, f := range t.Fields {
		if f.Rules == nil || sound[i] == nil {
			continue
		}
		for _, rule := range f.Rules.Siblings {
			other := sound[rule.Sibling]
			if other == nil || rule.HoldsAgainst(value(i), value(rule.Sibling)) {
				continue
			}
			problem := b.complain(sound[i], diag.BadValue, fmt.Sprintf("be %s %s (%s)", rule.Comparison(), other.Key, other.Describe()))
			if sound[i].IsDefault {
				problem.Source, problem.Span = other.Origin.Source, other.Origin.Key
			}
			result = faulty
			break
		}
	}
	return result
}

// validate runs a struct's Validate method, if it has one.
func (b *Binder) validate(n *tree.Node, t *catalog.Type, dst reflect.Value, sofar outcome) (result outcome) {
	validator, ok := dst.Addr().Interface().(interface{ Validate() error })
	if !ok {
		return built
	}
	for _, err := range split(guard(validator.Validate)) {
		// With nil in place of unbuilt blocks, only a complaint about a plain parameter can be trusted.
		if f := fieldAtFault(t, err); sofar == unbuilt && (f == nil || f.Type.Leaf().Kind >= catalog.Struct) {
			continue
		}
		b.reportOwnErrors(n, t, err, diag.BadValue)
		result = faulty
	}
	return result
}

func split(err error) (errs []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok && err != nil {
		return []error{err}
	}
	if ok {
		for _, err := range joined.Unwrap() {
			errs = append(errs, split(err)...)
		}
	}
	return errs
}

func fieldAtFault(t *catalog.Type, err error) *catalog.Field {
	if paramErr, ok := errors.AsType[*catalog.ParamError](err); ok {
		return t.Field(paramErr.Key)
	}
	return nil
}

// reportOwnErrors reports what a constructor or a Validate method returned, each at the parameter that it names.
func (b *Binder) reportOwnErrors(n *tree.Node, t *catalog.Type, joined error, code string) {
	for _, err := range split(joined) {
		problem := atTable(n, code, "%s", Conceal(err.Error(), n))
		separator := ": "
		if f := fieldAtFault(t, err); f != nil {
			problem.Code, problem.Path = diag.BadValue, tree.JoinPath(n.Path(), f.Key)
			if _, direct := err.(*catalog.ParamError); direct { //nolint:errorlint // Only then does the message start with the key.
				separator = "."
			}
			if item := given(n, f.Key); item != nil {
				at := diag.AtValue(item, code, "")
				problem.Source, problem.Span = at.Source, at.Span
				problem.Message += provenance(item)
			} else if problem.Incomplete = true; f.Default == nil {
				problem.Code = diag.MissingParameter
			}
		}
		if n.Parent != nil {
			problem.Message = n.Path() + separator + problem.Message
		}
		problem.Err = err
		b.Problems.Add(problem)
	}
}
