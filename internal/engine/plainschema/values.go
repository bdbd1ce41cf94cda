package plainschema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

func about(n *tree.Node, code, format string, args ...any) mistake {
	return mistake{node: n, problem: diag.AtValue(n, code, format, args...).About(n.Label())}
}

func wrongType(n *tree.Node, wanted []string) mistake {
	return mismatch(n, wanted, nil)
}

func notAChoice(n *tree.Node, choices []any) mistake {
	return mismatch(n, spellAll(choices), choices)
}

// mismatch reports a value that is none of the wanted things. Choices are those among them that are single values.
func mismatch(n *tree.Node, wanted []string, choices []any) mistake {
	code := diag.WrongType
	if slices.ContainsFunc(choices, func(choice any) bool { return hasTypeOf(n, choice) }) {
		code = diag.BadValue
	}
	found := about(n, code, "must be %s, but is %s", alternatives(wanted), n.Describe())
	found.wanted = append([]string{}, wanted...)
	found.choices = choices
	var words []string
	for _, choice := range choices {
		if word, ok := choice.(string); ok {
			words = append(words, word)
		}
	}
	if meant, ok := suggest.Nearest(n.Text(), words); ok && n.Kind == tree.String {
		found.problem.WithHint(fmt.Sprintf("did you mean %s?", wording.Quote(meant))).WithFix(n.Origin.Value, wording.Quote(meant))
	} else {
		adviseOnQuotes(found.problem, n, wanted)
	}
	return found
}

func hasTypeOf(n *tree.Node, choice any) bool {
	switch choice.(type) {
	case string:
		return n.Kind == tree.String
	case json.Number:
		return n.Kind == tree.Int || n.Kind == tree.Float
	case bool:
		return n.Kind == tree.Bool
	case []any:
		return n.Kind == tree.Array
	case map[string]any:
		return n.Kind == tree.Table
	}
	return false
}

// adviseOnQuotes gives a problem its hint, if the value n would fit with its quotes or brackets changed.
func adviseOnQuotes(problem *diag.Problem, n *tree.Node, wanted []string) {
	wants := func(jsonType string) bool { return slices.Contains(wanted, typeWords[jsonType]) }
	unquoted := strings.ToLower(strings.TrimSpace(n.Text()))
	number, _ := tree.ParseNumber(unquoted)
	_, isInteger := number.(int64)
	isBoolean := unquoted == "true" || unquoted == "false"
	switch {
	case number != nil && wants("number"), isInteger && wants("integer"), isBoolean && wants("boolean"):
		problem.Hint = "drop the quotes: " + wording.Shorten(unquoted)
		if _, notTOML := tomlread.Value(&tree.Source{Text: unquoted}, 0); notTOML == nil {
			problem.WithFix(n.Origin.Value, unquoted)
		}
	case wants("string") && !n.IsContainer():
		problem.Hint = "put it in quotes"
	case wants("array") && n.Kind == tree.Table && n.Form == tree.Header:
		problem.Hint = fmt.Sprintf("for an item of an array write [[%s]]", n.Path())
	case wants("array") && !n.IsContainer():
		problem.Hint = fmt.Sprintf("for one item write [%s]", n.Describe())
	}
}

// brokenRule reports a value of the right type that fails a keyword of its schema.
func brokenRule(n *tree.Node, failed jsonschema.ErrorKind, part *jsonschema.Schema) mistake {
	switch failed := failed.(type) {
	case *kind.UniqueItems:
		return about(n, diag.BadValue, "must have no item twice, but repeats %s", n.Items[failed.Duplicates[1]].Describe())
	case *kind.RefCycle:
		return about(n, diag.Cycle, "cannot be checked, since the schema's #%s refers to itself", wording.Printable(fragmentOf(failed.URL)))
	}
	return about(n, diag.BadValue, "must %s, but is %s", demand(failed, part), n.Describe())
}

// demand words a failed keyword as what follows "must".
func demand(failed jsonschema.ErrorKind, part *jsonschema.Schema) string {
	switch failed := failed.(type) {
	case *kind.Minimum:
		return "be at least " + spellBound(failed.Want)
	case *kind.Maximum:
		return "be at most " + spellBound(failed.Want)
	case *kind.ExclusiveMinimum:
		return "be greater than " + spellBound(failed.Want)
	case *kind.ExclusiveMaximum:
		return "be less than " + spellBound(failed.Want)
	case *kind.MultipleOf:
		return "be a multiple of " + spellBound(failed.Want)
	case *kind.MinItems:
		return lengthDemand("at least", failed.Want, part)
	case *kind.MaxItems:
		return lengthDemand("at most", failed.Want, part)
	case *kind.MinLength:
		return "have at least " + wording.Count(failed.Want, "character")
	case *kind.MaxLength:
		return "have at most " + wording.Count(failed.Want, "character")
	case *kind.MinProperties:
		return "have at least " + wording.Count(failed.Want, "key")
	case *kind.MaxProperties:
		return "have at most " + wording.Count(failed.Want, "key")
	case *kind.Pattern:
		return "match the pattern " + wording.Quote(failed.Want)
	case *kind.Format:
		return "be a valid " + wording.Printable(failed.Want)
	case *kind.Not:
		return "be something that the schema's \"not\" does not rule out"
	}
	return "meet the schema's " + wording.Quote(strings.Join(failed.KeywordPath(), "/"))
}

func lengthDemand(comparison string, length int, part *jsonschema.Schema) string {
	if part.MinItems != nil && part.MaxItems != nil && *part.MinItems == *part.MaxItems {
		comparison = "exactly"
	}
	return fmt.Sprintf("have %s %s", comparison, wording.Count(length, "item"))
}

func spellBound(bound *big.Rat) string {
	if bound.IsInt() && bound.Num().IsInt64() {
		return bound.Num().String()
	}
	nearest, _ := bound.Float64()
	return tree.FormatFloat(nearest)
}
