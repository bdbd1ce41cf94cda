package plainschema

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// mistake is one thing that is wrong with a file.
type mistake struct {
	// node is the faulty value, the unknown key's value, or the table that lacks a key.
	node    *tree.Node
	problem *diag.Problem
	// wanted describes the types or the values that would do, if the node is none of them.
	wanted []string
	// choices are the values that would do, if the schema lists them.
	choices []any
	// meant is the path of the key that an unknown key seems to mean.
	meant string
}

// checker explains the violations of one file.
type checker struct {
	schema *Schema
	root   *tree.Node
}

// Check returns one problem for each mistake in the tree of a plain file, in the order of the file.
func (s *Schema) Check(root *tree.Node) diag.List {
	c := checker{schema: s, root: root}
	values := instance{nanAs: math.Inf(1)}
	mistakes := c.validate(values.value(root))
	if values.hasNaN {
		// A nan is within no bound, so it is tried at both ends of the numbers.
		values.nanAs = math.Inf(-1)
		mistakes = append(mistakes, c.validate(values.value(root))...)
	}
	var problems diag.List
	for _, found := range distinct(mistakes) {
		// The reader has reported the fault of an invalid value.
		if found.node.Kind != tree.Invalid {
			problems.Add(found.problem)
		}
	}
	return problems
}

func (c checker) validate(value any) []mistake {
	violation, isInvalid := errors.AsType[*jsonschema.ValidationError](c.schema.root.Validate(value))
	if !isInvalid {
		return nil
	}
	return c.explain(violation)
}

// explain returns the mistakes behind a violation and its causes.
func (c checker) explain(violation *jsonschema.ValidationError) []mistake {
	n, _ := c.root.Follow(violation.InstanceLocation)
	part := c.schema.part(violation.SchemaURL)
	switch failed := violation.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var mistakes []mistake
		for _, cause := range violation.Causes {
			mistakes = append(mistakes, c.explain(cause)...)
		}
		return mistakes
	case *kind.AnyOf:
		return c.explainUnion(n, part.AnyOf, violation.Causes)
	case *kind.OneOf:
		if failed.Subschemas != nil {
			return ambiguous(n, part.OneOf)
		}
		return c.explainUnion(n, part.OneOf, violation.Causes)
	case *kind.AdditionalProperties:
		return unknownKeys(n, failed.Properties, part)
	case *kind.Required:
		return missingKeys(n, failed.Missing, part, "")
	case *kind.DependentRequired:
		return missingKeys(n, failed.Missing, part, failed.Prop)
	case *kind.Dependency:
		return missingKeys(n, failed.Missing, part, failed.Prop)
	case *kind.PropertyNames:
		return []mistake{c.badKey(violation, failed.Property)}
	case *kind.FalseSchema:
		return []mistake{c.forbidden(n, violation.SchemaURL)}
	case *kind.Type:
		if choices := choicesOf(part); choices != nil {
			return []mistake{notAChoice(n, choices)}
		}
		return []mistake{wrongType(n, wantedBy(part))}
	case *kind.Enum:
		return []mistake{notAChoice(n, failed.Want)}
	case *kind.Const:
		return []mistake{notAChoice(n, []any{failed.Want})}
	case *kind.Format:
		// A date or a time of TOML may lack the offset that JSON Schema's formats demand.
		if n.Kind == tree.Time && isTimeFormat(failed.Want) {
			return nil
		}
	}
	return []mistake{brokenRule(n, violation.ErrorKind, part)}
}

// distinct sorts mistakes, and keeps one for each key. A key that was misspelt is not also missing.
func distinct(mistakes []mistake) []mistake {
	slices.SortStableFunc(mistakes, func(a, b mistake) int {
		return cmp.Or(cmp.Compare(a.problem.Span.Start, b.problem.Span.Start), cmp.Compare(a.problem.Path, b.problem.Path))
	})
	covered := map[string]bool{}
	for _, found := range mistakes {
		if found.meant != "" {
			covered[found.meant] = true
		}
	}
	return slices.DeleteFunc(mistakes, func(found mistake) bool {
		isRepeat := covered[found.problem.Path]
		covered[found.problem.Path] = true
		return isRepeat
	})
}
