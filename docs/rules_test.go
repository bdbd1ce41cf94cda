package docs_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/regimen/regimen/config" // It links the rules about a config as a whole.
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/syntax/diag"
)

func TestTheTablesOfCodesAreCurrent(t *testing.T) {
	page := read(t, "reference/lint-codes.md")
	fill := func(kind, table string) {
		at := regexp.MustCompile(`(?s)<!-- ` + kind + `: .*?-->\n(.*?)<!-- end -->`).FindStringSubmatchIndex(page)
		require.NotNil(t, at)
		page = page[:at[2]] + "\n" + table + "\n" + page[at[3]:]
	}
	listed := func(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }
	fill("purposes", "| The key has | It is | Rules about rates |\n|---|---|---|\n"+
		"| "+listed(lint.RateWords)+", also as two words | a rate | All apply. |\n"+
		"| One of those, and "+listed(lint.FactorWords)+"; or no word of this table | unknown | Those that need no rate's name apply. |\n"+
		"| "+listed(lint.OtherWords)+" | something else | None applies. A ramp that outlasts the run, or a milestone past its end, is still found. |\n")
	for kind, isWarning := range map[string]bool{"warnings": true, "errors": false} {
		table := "| Code | What it finds |\n|---|---|\n"
		for _, rule := range diag.Rules() {
			if rule.IsWarning == isWarning {
				table += fmt.Sprintf("| `%s` | %s |\n", rule.Code, rule.Summary)
			}
		}
		fill(kind, table)
	}
	current(t, "reference/lint-codes.md", page)
}

func TestEveryRuleHasAnExampleAndEveryExampleARule(t *testing.T) {
	shown := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?:warning|error)\[([a-z-]+)\]`).FindAllStringSubmatch(read(t, "reference/lint-codes.md"), -1) {
		shown[match[1]] = true
		assert.NotEmpty(t, diag.RuleOf(match[1]).Summary, match[1])
	}
	for _, rule := range diag.Rules() {
		assert.True(t, shown[rule.Code], rule.Code)
	}
}
