package plainschema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

func about(n *tree.Node, code, format string, args ...any) mistake {
	return mistake{node: n, problem: diag.AtValue(n, code, format, args...).About(n.Label())}
}

// mismatch reports a value that is none of the wanted things. Choices are those among them that are single values.
func mismatch(n *tree.Node, wanted []string, choices []any) mistake {
	code := diag.WrongType
	if slices.ContainsFunc(choices, func(choice any) bool { return hasTypeOf(n, choice) }) {
		code = diag.BadValue
	}
	found := about(n, code, "must be %s, but is %s", alternatives(wanted), n.Describe())
	found.isMismatch = true
	found.wanted = wanted
	found.choices = choices
	if meant, ok := suggest.Nearest(n.Text(), wordsAmong(choices)); ok && n.Kind == tree.String {
		found.problem.WithHint(fmt.Sprintf("did you mean %s?", wording.Quote(meant)))
		found.problem.Fix = mend.Choice(n, meant, wordsAmong(choices))
	} else {
		adviseOnQuotes(found.problem, n, wanted)
	}
	return found
}

func wordsAmong(choices []any) (words []string) {
	for _, choice := range choices {
		if word, ok := choice.(string); ok {
			words = append(words, word)
		}
	}
	return words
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

// adviseOnQuotes gives a problem its hint and its fix, if the value n would fit with its quotes or brackets changed.
func adviseOnQuotes(problem *diag.Diagnostic, n *tree.Node, wanted []string) {
	wants := func(jsonType string) bool { return slices.Contains(wanted, types[jsonType].words) }
	unquoted := strings.ToLower(strings.TrimSpace(n.Text()))
	number, _ := tree.ParseNumber(unquoted)
	_, isInteger := number.(int64)
	isBoolean := unquoted == "true" || unquoted == "false"
	switch {
	case number != nil && wants("number"), isInteger && wants("integer"), isBoolean && wants("boolean"):
		problem.Hint = "drop the quotes: " + wording.Shorten(unquoted)
		problem.Fix = cmp.Or(mend.Unquote(n, tree.Float), mend.Unquote(n, tree.Bool))
	case wants("string") && !n.IsContainer():
		problem.Hint = "put it in quotes"
		problem.Fix = mend.Quote(n)
	case wants("array") && n.Kind == tree.Table && n.Form == tree.Header:
		problem.Hint = fmt.Sprintf("for an item of an array write [[%s]]", n.Path())
		problem.Fix = mend.ArrayOfTables(n)
	case wants("array") && !n.IsContainer():
		problem.Hint = fmt.Sprintf("for one item write [%s]", n.Describe())
		problem.Fix = mend.Enclose(n, "[", "]")
	}
}
