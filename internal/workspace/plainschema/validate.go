package plainschema

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// A step applies one part of a schema to one value. These limits end a check that would take exponential time.
const (
	stepsForAFile  = 200_000
	stepsForAValue = 200
)

// The library takes no inf or nan. These stand for them: they are beyond every float, and a multiple of nothing.
var (
	infinity   = json.Number("1" + strings.Repeat("0", 800) + "1e-400")
	notANumber = "1" + infinity
)

// Schema is a compiled JSON Schema. Several goroutines may use it at once.
type Schema struct {
	root *jsonschema.Schema
	// parts has the schema and all its subschemas, by the location that the library's errors give.
	parts map[string]*jsonschema.Schema
	// needsContext is set by a keyword that needs more of a reference than its verdict, or resolves it by its route.
	needsContext bool

	// The library passes no state to its hooks, so checks take turns with these fields.
	turn      sync.Mutex
	stepsLeft int
	verdicts  map[question]error
}

// question asks whether a value fits a part. The name of a key has no path, so a string is told by its text too.
type question struct {
	part              *jsonschema.Schema
	path, text        string
	isString, isBlank bool
}

// Check returns one problem for each mistake in the tree of a plain file, in the order of the file.
func (s *Schema) Check(root *tree.Node) (problems diag.List) {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.stepsLeft, s.verdicts = stepsForAFile, map[question]error{}
	failure, failed := errors.AsType[*jsonschema.ValidationError](s.root.Validate(s.valueOf(root)))
	switch {
	case s.stepsLeft < 0:
		problems.Add(about(root, diag.Limit, "cannot be checked, since the schema has too many ways to match it").
			problem.WithHint(`nest fewer of "anyOf", "oneOf" and "allOf" in the schema`))
	case failed:
		e := explainer{s.parts, root, map[*jsonschema.ValidationError][]mistake{}}
		for _, found := range e.explain(failure) {
			problems.Add(found.problem)
		}
	}
	return problems
}

// valueOf returns a node as JSON, and grants the steps for its values.
func (s *Schema) valueOf(n *tree.Node) any {
	s.stepsLeft += stepsForAValue
	switch n.Kind {
	case tree.Table:
		object := make(map[string]any, len(n.Items))
		for _, item := range n.Items {
			object[item.Key] = s.valueOf(item)
		}
		return object
	case tree.Array:
		array := make([]any, len(n.Items))
		for i, item := range n.Items {
			array[i] = s.valueOf(item)
		}
		return array
	case tree.Time:
		return tree.ScalarText(n.Value)
	case tree.Float:
		switch number := tree.AsFloat(n.Value); {
		case math.IsNaN(number):
			return notANumber
		case math.IsInf(number, 1):
			return infinity
		case math.IsInf(number, -1):
			return "-" + infinity
		}
	}
	return n.Value
}

// hook is a check that the library runs as if it were a keyword.
type hook func(*jsonschema.ValidatorContext, any)

// Validate implements jsonschema.SchemaExt.
func (h hook) Validate(ctx *jsonschema.ValidatorContext, value any) { h(ctx, value) }

// collect notes the part that is being compiled, and returns the checks of it that the library cannot make.
func (s *Schema) collect(ctx *jsonschema.CompilerContext, _ map[string]any) (jsonschema.SchemaExt, error) {
	part := ctx.Enqueue(nil)
	s.parts[part.Location] = part
	s.needsContext = s.needsContext || part.UnevaluatedProperties != nil || part.UnevaluatedItems != nil ||
		part.DynamicRef != nil || part.RecursiveRef != nil
	// Before draft 2019-09 a reference hides the keywords beside it, and the library overlooks this one.
	if part.Ref != nil && part.DraftVersion < 2019 {
		part.Const = nil
	}
	// The library's own error for a key's name shares its path with later errors, which overwrite it.
	names := part.PropertyNames
	part.PropertyNames = nil
	return hook(func(ctx *jsonschema.ValidatorContext, value any) {
		if object, isObject := value.(map[string]any); isObject && names != nil {
			for key := range object {
				if failure, failed := errors.AsType[*jsonschema.ValidationError](names.Validate(key)); failed {
					ctx.AddErrors(failure.Causes, &kind.PropertyNames{Property: key})
				}
			}
		}
		// A nan is within no bound. What stands for it breaks the upper ones by itself.
		if value == notANumber && part.Minimum != nil {
			ctx.AddError(&kind.Minimum{Want: part.Minimum})
		} else if value == notANumber && part.ExclusiveMinimum != nil {
			ctx.AddError(&kind.ExclusiveMinimum{Want: part.ExclusiveMinimum})
		}
	}), checkPatterns(part)
}

// limitWork keeps nested unions from taking exponential time. Only references can lead to one part twice for the
// same value, so their verdicts are remembered where that is sound. The count of steps ends all other cases.
func (s *Schema) limitWork() {
	// The library checks a format before it descends, so this one stops it. It also replaces the formats that drafts
	// before 2019-09 enforce, by which a date of TOML with no zone would be wrong.
	countStep := &jsonschema.Format{Validate: func(any) error {
		if s.stepsLeft--; s.stepsLeft < 0 {
			return errors.ErrUnsupported
		}
		return nil
	}}
	for _, part := range s.parts {
		part.Format = countStep
		if part.Ref != nil && !s.needsContext {
			part.Ref = &jsonschema.Schema{Extensions: []jsonschema.SchemaExt{remembered{s, part.Ref}}}
		}
	}
}

var fitsNothing = &jsonschema.Schema{Bool: new(false)}

// remembered applies the target of a reference once to each value.
type remembered struct {
	schema *Schema
	target *jsonschema.Schema
}

// Validate implements jsonschema.SchemaExt.
func (r remembered) Validate(ctx *jsonschema.ValidatorContext, value any) {
	asked := question{part: r.target, path: tree.FormatPath(ctx.ValueLocation())}
	asked.text, asked.isString = value.(string)
	// Where only yes or no counts, as under "not", the library leaves its errors blank. Those explain nothing
	// elsewhere, so they are kept apart. A part that nothing fits shows which kind is being made.
	probe, _ := errors.AsType[*jsonschema.ValidationError](ctx.Validate(fitsNothing, value, nil))
	asked.isBlank = probe.ErrorKind == nil
	verdict, isKnown := r.schema.verdicts[asked]
	if !isKnown {
		verdict = ctx.Validate(r.target, value, nil)
		r.schema.verdicts[asked] = verdict
	}
	ctx.AddErr(verdict)
}
