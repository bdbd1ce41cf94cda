package plainschema

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// mistake is one thing that is wrong with a file.
type mistake struct {
	// node is the faulty value, the unknown key's value, or the table that lacks a key.
	node    *tree.Node
	problem *diag.Diagnostic
	// A mismatch is a node that is none of the wanted types or values. Choices are the values among those.
	isMismatch bool
	wanted     []string
	choices    []any
	// meant is the path of the key that an unknown key seems to mean.
	meant string
	// mayFollow marks a key that may be unknown only because the part that declares it has failed for another reason.
	mayFollow bool
}

// explainer turns the library's errors about one value into mistakes.
type explainer struct {
	parts map[string]*jsonschema.Schema
	root  *tree.Node
	// explained is needed because a remembered error is the cause of many others.
	explained map[*jsonschema.ValidationError][]mistake
}

// explain returns the mistakes that an error stands for, which the caller must not change.
func (e explainer) explain(err *jsonschema.ValidationError) []mistake {
	mistakes, isKnown := e.explained[err]
	// The reader has reported the fault of an invalid value.
	if n := e.root.Find(err.InstanceLocation); !isKnown && n.Kind != tree.Invalid {
		mistakes = distinct(e.mistakesAt(n, err))
		e.explained[err] = mistakes
	}
	return mistakes
}

func (e explainer) mistakesAt(n *tree.Node, err *jsonschema.ValidationError) (mistakes []mistake) {
	part := e.parts[err.SchemaURL]
	switch k := err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range err.Causes {
			mistakes = append(mistakes, e.explain(cause)...)
		}
	case *kind.AnyOf:
		return e.explainUnion(n, part.AnyOf, err)
	case *kind.OneOf:
		if k.Subschemas != nil {
			return []mistake{ambiguous(n, part.OneOf)}
		}
		return e.explainUnion(n, part.OneOf, err)
	case *kind.Type, *kind.Const, *kind.Enum:
		wanted, _ := offers(part)
		return []mistake{mismatch(n, wanted, choicesOf(part))}
	case *kind.Required:
		return missingKeys(n, k.Missing, part, "")
	case *kind.DependentRequired:
		return missingKeys(n, k.Missing, part, k.Prop)
	case *kind.Dependency:
		return missingKeys(n, k.Missing, part, k.Prop)
	case *kind.AdditionalProperties:
		for _, key := range k.Properties {
			mistakes = append(mistakes, unknownKey(n.Get(key), keysOf(part)))
		}
	case *kind.PropertyNames:
		return []mistake{e.badName(n.Get(k.Property), err)}
	case *kind.AdditionalItems:
		for _, item := range n.Items[len(n.Items)-k.Count:] {
			mistakes = append(mistakes, about(item, diag.BadValue, "is not allowed by the schema"))
		}
	case *kind.FalseSchema:
		if owner := e.parts[strings.TrimSuffix(err.SchemaURL, "/unevaluatedProperties")]; owner != nil {
			return []mistake{unevaluatedKey(n, owner)}
		}
		return []mistake{about(n, diag.BadValue, "is not allowed by the schema")}
	case *kind.RefCycle:
		return []mistake{about(n, diag.Cycle, "cannot be checked, since its schema refers to itself")}
	default:
		return []mistake{about(n, diag.BadValue, "%s", complaint(n, part, k))}
	}
	return mistakes
}

// complaint says which limit of a part the value n breaks.
func complaint(n *tree.Node, part *jsonschema.Schema, broken jsonschema.ErrorKind) string {
	must := func(demand string) string { return "must " + demand + ", but is " + n.Describe() }
	contain := func(count string, matches []int) string {
		return "must " + count + ` like the schema's "contains", but has ` + strconv.Itoa(len(matches))
	}
	switch k := broken.(type) {
	case *kind.Minimum:
		return must("be at least " + spellBound(k.Want))
	case *kind.Maximum:
		return must("be at most " + spellBound(k.Want))
	case *kind.ExclusiveMinimum:
		return must("be greater than " + spellBound(k.Want))
	case *kind.ExclusiveMaximum:
		return must("be less than " + spellBound(k.Want))
	case *kind.MultipleOf:
		return must("be a multiple of " + spellBound(k.Want))
	case *kind.Pattern:
		return must("match the pattern " + wording.Quote(k.Want))
	case *kind.MinLength, *kind.MaxLength:
		return must(haveCount(k, part.MinLength, part.MaxLength, "character"))
	case *kind.MinItems, *kind.MaxItems:
		return must(haveCount(k, part.MinItems, part.MaxItems, "item"))
	case *kind.MinProperties, *kind.MaxProperties:
		return must(haveCount(k, part.MinProperties, part.MaxProperties, "key"))
	case *kind.Contains:
		return contain("have at least 1 item", nil)
	case *kind.MinContains:
		return contain(haveCount(k, part.MinContains, part.MaxContains, "item"), k.Got)
	case *kind.MaxContains:
		return contain(haveCount(k, part.MinContains, part.MaxContains, "item"), k.Got)
	case *kind.UniqueItems:
		return "must have no item twice, but repeats " + n.Items[k.Duplicates[1]].Describe()
	case *kind.Not:
		return `is ruled out by the schema's "not"`
	}
	return "does not fit the schema"
}

// haveCount words the broken one of a pair of keywords, such as minItems and maxItems.
func haveCount(broken jsonschema.ErrorKind, least, most *int, noun string) string {
	switch {
	case least != nil && most != nil && *least == *most:
		return "have exactly " + wording.Count(*most, noun)
	case strings.HasPrefix(broken.KeywordPath()[0], "min"):
		return "have at least " + wording.Count(*least, noun)
	}
	return "have at most " + wording.Count(*most, noun)
}

func spellBound(limit *big.Rat) string {
	if limit.IsInt() && limit.Num().IsInt64() {
		return limit.Num().String()
	}
	nearest, _ := limit.Float64()
	return tree.FormatFloat(nearest)
}

// distinct sorts mistakes, and keeps one for each key. A key that was misspelt is not also missing.
func distinct(mistakes []mistake) []mistake {
	mistakes = slices.SortedStableFunc(slices.Values(mistakes), func(a, b mistake) int {
		first, second := a.problem, b.problem
		// The library's order varies, so the message decides which of two mistakes at one key is kept.
		return cmp.Or(cmp.Compare(first.Span.Start, second.Span.Start), cmp.Compare(first.Path, second.Path),
			cmp.Compare(first.Message, second.Message))
	})
	hasCause := slices.ContainsFunc(mistakes, func(found mistake) bool { return !found.mayFollow })
	covered := map[string]bool{}
	for _, found := range mistakes {
		if found.meant != "" && !found.mayFollow {
			covered[found.meant] = true
		}
	}
	return slices.DeleteFunc(mistakes, func(found mistake) bool {
		if covered[found.problem.Path] || found.mayFollow && hasCause {
			return true
		}
		covered[found.problem.Path] = true
		return false
	})
}
