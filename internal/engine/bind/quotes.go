package bind

import (
	"fmt"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// adviseOnQuotes gives a problem its hint and its fix, if the value n would fit with its quotes or brackets changed.
func adviseOnQuotes(problem *diag.Diagnostic, n *tree.Node, wanted catalog.Kind) {
	if n.Masked() != "" || n.Origin.Source == nil {
		return
	}
	text := strings.TrimSpace(n.Text())
	unquoted := strings.ToLower(text)
	_, spellsNumber := tree.ParseNumber(unquoted)
	spellsBool := unquoted == "true" || unquoted == "false"
	isScalar := !n.IsContainer() && n.Kind != tree.Null
	switch {
	case n.Kind == tree.String && isBare(n.Def()):
		problem.Hint = bareTextHint(text, wanted)
	case spellsNumber && (wanted == catalog.Int || wanted == catalog.Float), spellsBool && wanted == catalog.Bool:
		problem.Hint = "drop the quotes: " + wording.Shorten(inTOML(unquoted))
		problem.Fix = mend.Unquote(n, unquotedKinds[wanted])
	case wanted == catalog.String && isScalar && n.Kind != tree.String:
		problem.Hint = "put it in quotes"
		problem.Fix = mend.Quote(n)
	case wanted == catalog.List && n.Kind == tree.Table && n.Form == tree.Header && !n.IsAlias():
		problem.Hint = fmt.Sprintf("for an item of an array write [[%s]]", n.Path())
		problem.Fix = mend.ArrayOfTables(n)
	case wanted == catalog.List && isScalar:
		problem.Hint = fmt.Sprintf("for one item write [%s]", n.Describe())
		problem.Fix = mend.Enclose(n, "[", "]")
	}
}

var unquotedKinds = map[catalog.Kind]tree.Kind{catalog.Bool: tree.Bool, catalog.Int: tree.Int, catalog.Float: tree.Float}

// inTOML returns a number or a boolean as it is, if TOML reads that, and else as TOML spells it.
func inTOML(text string) string {
	number, isNumber := tree.ParseNumber(text)
	if _, problem := tomlread.Value(&tree.Source{Text: text}, 0); problem != nil && isNumber {
		return tree.Literal(number)
	}
	return text
}

// isBare reports whether a string was written with no quotes, as only an override can be.
func isBare(n *tree.Node) bool {
	source := n.Origin.Source
	return source != nil && source.IsOverride && source.Slice(n.Origin.Value) == n.Text()
}

// bareTextHint is for an override that became text since it is not valid TOML. Reading it as TOML says how to spell it.
func bareTextHint(text string, wanted catalog.Kind) string {
	_, problem := tomlread.Value(&tree.Source{Text: text}, 0)
	switch {
	case problem != nil && !problem.HintIsGuess:
		return problem.Hint
	case wanted == catalog.List:
		return `write an array as TOML does, with its text in quotes: ["a", "b"]`
	}
	return ""
}

// namesABlock reports whether n is text that would lead to a block if it were a reference.
func namesABlock(n *tree.Node) bool {
	path, _ := tree.ParsePath(n.Text())
	if len(path) == 0 || n.Ref != nil {
		return false
	}
	named := n.Root().Find(path)
	return named != nil && named.Marker() != nil
}
